//! A format's description, and reading a source by it.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use scorestone::record::{Message, Timing, Usage};
use scorestone::{Digest, NewAttachment};

use super::conversation::conversation;
use super::header::Header;
use super::listing::{Listing, Seen};
use super::trial::Trial;
use crate::base::{
    Json, Object, Out, RUN_WIDE, Source, Unreadable, check_names, compact, excerpt, instant,
    metadata_attachment, microseconds, nanodollars,
};

/// Paths such as `info.task`. Several serve the versions of a format: the first that has a value counts, unless
/// it says that all do.
type Keys = &'static [&'static str];

/// Where a row has what.
pub(crate) struct Paths {
    /// All that defines the task.
    pub(crate) definition: Keys,
    /// All that tells the row from the run's others.
    pub(crate) identity: Keys,
    pub(crate) reward: Keys,
    pub(crate) passed: Keys,
    /// An object of figures.
    pub(crate) scores: Keys,
    /// All the parts of the conversation, each a list of messages or a text, with the role of a text.
    pub(crate) messages: &'static [(&'static str, &'static str)],
    pub(crate) input_tokens: Keys,
    pub(crate) output_tokens: Keys,
    /// In dollars; 0 is unknown.
    pub(crate) cost: Keys,
    /// Times with a zone.
    pub(crate) started: Keys,
    pub(crate) ended: Keys,
    pub(crate) seconds: Keys,
    /// All that `metadata.json` keeps: an object's fields, or another value under its key.
    pub(crate) metadata: Keys,
}

impl Paths {
    pub(crate) const NONE: Self = Self {
        definition: &[],
        identity: &[],
        reward: &[],
        passed: &[],
        scores: &[],
        messages: &[],
        input_tokens: &[],
        output_tokens: &[],
        cost: &[],
        started: &[],
        ended: &[],
        seconds: &[],
        metadata: &[],
    };
}

pub(crate) struct Description {
    /// Reads what the run says of itself.
    pub(crate) open: fn(&Path) -> Result<(Header, Listing), Unreadable>,
    /// The name of a row's task.
    pub(crate) task: fn(&Object<'_>) -> Option<String>,
    /// Which try at that task it is, from 0. Without this the rows of a task are counted.
    pub(crate) repetition: Option<fn(&Object<'_>) -> Option<u64>>,
    pub(crate) paths: Paths,
    /// Adds to a result what no path says.
    pub(crate) particular: fn(&Object<'_>, &Header, &mut Trial, &mut Out<'_>),
}

/// What the rows before a row have a say in.
struct Placed {
    task: String,
    repetition: u64,
    /// That of the task as the run defines it.
    definition: Option<Digest>,
}

impl Description {
    pub(crate) fn read(&'static self, path: &Path, source: &mut Source<'_>) -> Result<(), Unreadable> {
        let (header, listing) = (self.open)(path)?;
        header.announce(source)?;
        source.left_behind(RUN_WIDE);
        let header = Arc::new(header);
        let mut seen = Seen::new();
        let mut count = 0;
        for rows in &listing.rows {
            rows.each(|place, row| {
                let size = row.as_ref().map_or(0, Vec::len);
                let placed = row.and_then(|row| Ok((self.place(&row, count, &listing, &mut seen)?, row)));
                count += 1;
                let header = header.clone();
                source.work(place, size, move |out| {
                    let (placed, row) = placed?;
                    self.read_row(compact(&row), placed, &header, out)
                })
            })?;
        }
        listing.plan.state(&seen, self.repetition.is_some(), &header, source)
    }

    fn place(
        &self,
        row: &[u8],
        index: u64,
        listing: &Listing,
        seen: &mut Seen,
    ) -> Result<Placed, Unreadable> {
        let row = Object::parse(row)?;
        let in_turn = listing.tasks_in_turn.map(|tasks| (index % tasks).to_string());
        let task = in_turn.or_else(|| (self.task)(&row));
        let task = task.ok_or("it does not name its task; the file may be of an unknown version")?;
        let earlier = seen.entry(task.clone()).or_default();
        let repetition = self.repetition.and_then(|number| number(&row)).unwrap_or(earlier.len() as u64);
        earlier.push(repetition);
        let definition = listing.plan.tasks.get(&task).copied().flatten();
        Ok(Placed { task, repetition, definition })
    }

    fn read_row(
        &self,
        record: Vec<u8>,
        placed: Placed,
        header: &Header,
        out: &mut Out<'_>,
    ) -> Result<(), Unreadable> {
        let row = Object::parse(&record)?;
        let paths = &self.paths;
        let mut trial = paths.trial(&row, record.len())?;
        (self.particular)(&row, header, &mut trial, out);
        trial.attachments.extend(paths.metadata(&row));

        let definition = placed.definition.or_else(|| paths.definition(&row));
        let mut execution = header.execution(&placed.task, definition, placed.repetition);
        let identity = Digest::of(paths.identity.iter().map(|path| row.at(path).bytes()));
        if self.repetition.is_some() {
            trial.fingerprint = Some(identity);
        } else {
            execution.slot.origin = Digest::of([execution.slot.origin, identity]);
        }
        trial.attachments.push(NewAttachment::json("source.json", record));
        trial.certify(execution, header, out)
    }
}

impl Paths {
    fn trial(&self, row: &Object<'_>, source_bytes: usize) -> Result<Trial, Unreadable> {
        let first = |keys: Keys| keys.iter().fold(Json::NULL, |found, path| found.or(row.at(path)));
        let started = instant(first(self.started));
        let between =
            instant(first(self.ended)).zip(started).and_then(|(end, start)| (end - start).try_into().ok());
        let mut trial = Trial {
            reward: strictly(row, self.reward, Json::figure, "a number")?,
            passed: strictly(row, self.passed, Json::flag, "true or false")?,
            usage: Usage {
                nanodollars: nanodollars(first(self.cost)),
                input: first(self.input_tokens).count(),
                output: first(self.output_tokens).count(),
                ..Usage::default()
            },
            timing: Timing {
                started_us: started,
                duration_us: first(self.seconds).number().and_then(microseconds).or(between),
            },
            ..Trial::default()
        };
        let scores = first(self.scores).object();
        check_names("scores", scores.keys().map(str::len))?;
        scores.iter().for_each(|(name, value)| trial.score(name, value));
        for (path, role) in self.messages {
            let part = row.at(path);
            match part.string() {
                Some(text) => trial.messages.push(Message::new(*role, text)),
                None => trial.messages.extend(conversation(part.objects(), source_bytes)),
            }
        }
        Ok(trial)
    }

    fn definition(&self, row: &Object<'_>) -> Option<Digest> {
        let parts: Vec<_> = self.definition.iter().map(|path| row.at(path).canonical()).collect();
        let parts: Vec<_> =
            parts.into_iter().filter(|part| !["null", "{}", "\"\""].contains(&&**part)).collect();
        (!parts.is_empty()).then(|| Digest::of(parts))
    }

    fn metadata(&self, row: &Object<'_>) -> Option<NewAttachment> {
        let values =
            || self.metadata.iter().map(|path| (path.rsplit('.').next().unwrap_or(path), row.at(path)));
        let objects: Vec<_> = values().map(|(_, value)| value.object()).collect();
        let singles = values().filter(|(_, value)| !value.is_object() && !value.is_null());
        metadata_attachment(objects.iter().flat_map(Object::iter).chain(singles).unique_by(|(key, _)| *key))
    }
}

/// A part of the verdict, which must not pass for absent when it is of another type.
fn strictly<'j, T>(
    row: &Object<'j>,
    keys: Keys,
    read: fn(Json<'j>) -> Option<T>,
    wanted: &str,
) -> Result<Option<T>, Unreadable> {
    let Some((path, value)) =
        keys.iter().map(|path| (path, row.at(path))).find(|(_, value)| !value.is_null())
    else {
        return Ok(None);
    };
    let refusal = || format!("its {path} is {:?}, and not {wanted}", excerpt(&value.text(), 40)).into();
    read(value).map(Some).ok_or_else(refusal)
}
