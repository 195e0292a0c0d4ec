//! A `.eval` log: a header, and each sample as one member or as a folder of chunks.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::archive::{Archive, Packed};
use super::header::Log;
use super::ids::{Id, SampleKey};
use super::sample::{self, Form};
use crate::base::{Json, MAX_RESULT_BYTES, Object, Source, Unreadable, compact, push_field, too_large};

const SEQUENCES: [&str; 4] = ["messages", "events", "calls", "attachments"];

/// What a member is to its sample.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Whole,
    Shell,
    Metadata,
    /// The items of a sequence from an index on.
    Chunk(&'static str, u64),
    /// It only lists what the other parts hold.
    Index,
}

pub(super) fn read(path: &Path, source: &mut Source<'_>) -> Result<(), Unreadable> {
    let mut archive = Archive::open(path)?;
    let header = archive.find("header.json").or_else(|| archive.find("_journal/start.json"));
    let header =
        header.ok_or("it has neither header.json nor _journal/start.json, so it is no Inspect log")?;
    let header = archive.packed(header)?.unpack()?;

    let mut samples: BTreeMap<SampleKey, Vec<(Part, usize)>> = BTreeMap::new();
    for (index, name) in archive.names() {
        match classify(name) {
            Some((_, Part::Index)) => {}
            Some((cell, part)) => samples.entry(cell).or_default().push((part, index)),
            None if name.starts_with("samples/") && name.ends_with(".json") => {
                let cell = SampleKey { id: name.into(), epoch: 0 };
                samples.insert(cell, vec![(Part::Whole, index)]);
            }
            None => {}
        }
    }
    let ids: Vec<_> = samples.keys().map(|cell| Id { text: cell.id.clone(), is_string: true }).collect();
    let mut log = Log::parse(&header, &ids, source)?;
    let twins = twins(path, &archive, &log)?;
    log.hold(twins.iter().map(|(cell, _)| cell));
    let log = Arc::new(log);
    let twins: BTreeMap<_, _> = twins.into_iter().collect();
    samples.retain(|cell, parts| !log.ids.has_twin(&cell.id) || parts.iter().all(|it| it.0 != Part::Whole));
    let count = samples.len() + twins.len();
    log.plan(count, |cell| samples.contains_key(cell) || twins.contains_key(cell), source)?;
    source.expect(count as u64);

    for (cell, packed) in twins {
        sample::queue(source, &log, cell, packed.size, Form::Member, || packed.unpack())?;
    }
    for (cell, mut parts) in samples {
        parts.sort_unstable();
        let form = if parts[0].0 == Part::Whole { Form::Member } else { Form::Other };
        if form == Form::Member {
            parts.truncate(1);
        }
        let size = parts
            .iter()
            .try_fold(0_u64, |sum, (_, index)| archive.size(*index).map(|n| sum.saturating_add(n)))?;
        if size > MAX_RESULT_BYTES as u64 {
            let summary = summary_of(&mut archive, &log, &cell);
            sample::queue(source, &log, cell, 0, Form::Summary, || summary)?;
            continue;
        }
        let packed = parts.into_iter().map(|(part, index)| Ok((part, archive.packed(index)?)));
        let packed: Result<Vec<_>, Unreadable> = packed.collect();
        sample::queue(source, &log, cell, size as usize, form, || assemble(packed?))?;
    }
    Ok(())
}

/// The samples with ids such as 1 and "1". Their members have one name, so only their content tells them apart.
fn twins(path: &Path, archive: &Archive, log: &Log) -> Result<Vec<(SampleKey, Packed)>, Unreadable> {
    let is_twin =
        |name: &str| matches!(classify(name), Some((cell, Part::Whole)) if log.ids.has_twin(&cell.id));
    let mut twins = Vec::new();
    if archive.names().any(|(_, name)| is_twin(name)) {
        for packed in archive.all_named(path, is_twin)? {
            let cell = log.cell(&Object::parse(&packed.clone().unpack()?)?);
            twins.push((cell.ok_or("a sample has no id, or its epoch is not a count")?, packed));
        }
    }
    Ok(twins)
}

/// The sample that a member belongs to, and what it is to that sample.
fn classify(name: &str) -> Option<(SampleKey, Part)> {
    let (id, rest) = name.strip_prefix("samples/")?.strip_suffix(".json")?.rsplit_once("_epoch_")?;
    let mut path = rest.split('/');
    let cell = SampleKey { id: id.into(), epoch: path.next()?.parse().ok()? };
    let part = match (path.next(), path.next()) {
        (None, _) => Part::Whole,
        (Some("sample"), None) => Part::Shell,
        (Some("metadata"), None) => Part::Metadata,
        (Some(sequence), start) => {
            let sequence = SEQUENCES.into_iter().find(|known| *known == sequence);
            let start = start.and_then(|start| start.parse().ok());
            sequence.zip(start).map_or(Part::Index, |(name, at)| Part::Chunk(name, at))
        }
    };
    Some((cell, part))
}

/// One object for a sample, in which each sequence of a chunked one is an array.
fn assemble(parts: Vec<(Part, Packed)>) -> Result<Vec<u8>, Unreadable> {
    let mut parts = parts.into_iter().peekable();
    let mut record = match parts.next() {
        Some((Part::Whole, packed)) => return packed.unpack(),
        Some((Part::Shell, packed)) => compact(&packed.unpack()?),
        _ => return Err("its sample.json is missing".into()),
    };
    Object::parse(&record)?;
    record.pop();
    while let Some((part, packed)) = parts.next() {
        let Part::Chunk(sequence, _) = part else {
            push_field(&mut record, "metadata", &packed.unpack()?);
            continue;
        };
        push_field(&mut record, sequence, b"[");
        let mut next = Some((part, packed));
        let mut count = 0;
        while let Some((part, packed)) = next {
            if part != Part::Chunk(sequence, count) {
                return Err(format!("a chunk of its {sequence} is missing").into());
            }
            for item in Json::parse(&packed.unpack()?)?.items() {
                if count > 0 {
                    record.push(b',');
                }
                record.extend_from_slice(item.bytes());
                count += 1;
            }
            next = parts.next_if(|(part, _)| matches!(part, Part::Chunk(name, _) if *name == sequence));
        }
        record.push(b']');
    }
    record.push(b'}');
    Ok(record)
}

/// The log's summary of a sample that is too large to read. It has the scores, the usage and the times.
fn summary_of(archive: &mut Archive, log: &Log, cell: &SampleKey) -> Result<Vec<u8>, Unreadable> {
    let is_wanted = |summary: &Json<'_>| log.cell(&summary.object()).as_ref() == Some(cell);
    let lists =
        archive.names().filter(|(_, name)| *name == "summaries.json" || name.starts_with("_journal/summ"));
    for index in lists.map(|(index, _)| index).collect::<Vec<_>>().into_iter().rev() {
        let list = archive.packed(index)?.unpack()?;
        let summaries = Json::parse(&list)?.items();
        if let Some(summary) = summaries.filter(is_wanted).last() {
            return Ok(summary.bytes().to_vec());
        }
    }
    Err(too_large())
}
