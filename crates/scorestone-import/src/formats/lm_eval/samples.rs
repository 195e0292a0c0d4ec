//! A samples file. It has all documents under one filter and then all under the next, so it is indexed first.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::Arc;

use super::document;
use super::task::Task;
use crate::base::{
    MAX_RESULT_BYTES, Object, Out, Place, Source, Unreadable, check_plan, mend_surrogates, too_large,
};

/// Where a line is.
struct Line {
    number: u64,
    start: u64,
    length: usize,
}

/// The lines of each document.
type Index = BTreeMap<u64, Vec<Line>>;

/// The documents of a run's tasks so far.
#[derive(Default)]
pub(super) struct Counts {
    planned: u64,
    held: usize,
}

impl Counts {
    fn add(&mut self, task: &Task, index: &Index) -> Result<(), Unreadable> {
        self.planned = self.planned.saturating_add(task.size.unwrap_or(0));
        self.held += index.len();
        check_plan(self.planned, self.held)
    }
}

pub(super) fn read(
    task: &Arc<Task>,
    path: Option<PathBuf>,
    counts: &mut Counts,
    source: &mut Source<'_>,
) -> Result<(), Unreadable> {
    let Some(path) = path.map(Arc::new) else {
        source.warn(format!("task {} has no samples file", task.name));
        counts.add(task, &Index::new())?;
        plan_missing(task, &Index::new(), source);
        return Ok(());
    };
    let mut file = File::open(&*path).map_err(|cause| format!("{}: {cause}", path.display()))?;
    let index = index(&file, &path, source)?;
    counts.add(task, &index)?;
    plan_missing(task, &index, source);
    source.expect(index.len() as u64);
    for (id, lines) in index {
        let task = task.clone();
        let place = Place::File(path.clone(), Some(lines[0].number));
        let size = lines.iter().map(|line| line.length).sum();
        let read_line = |line: &Line| {
            let mut bytes = vec![0; line.length];
            file.seek(SeekFrom::Start(line.start))?;
            file.read_exact(&mut bytes).map(|()| bytes).map_err(Unreadable::from)
        };
        let lines =
            if size > MAX_RESULT_BYTES { Err(too_large()) } else { lines.iter().map(read_line).collect() };
        source.work(place, size, move |out| {
            let read = lines.and_then(|lines| document::read(&task, id, lines, out));
            read.inspect_err(|_| out.planned(task.execution(id, None)))
        })?;
    }
    Ok(())
}

fn index(file: &File, path: &Arc<PathBuf>, out: &mut Out<'_>) -> Result<Index, Unreadable> {
    let mut text = BufReader::with_capacity(64 << 10, file);
    let mut index = Index::new();
    let mut start = if text.fill_buf()?.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    text.consume(start as usize);
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        let mut length = text.by_ref().take(MAX_RESULT_BYTES as u64).read_until(b'\n', &mut line)?;
        if length == 0 {
            break;
        }
        let id = if length == MAX_RESULT_BYTES && !line.ends_with(b"\n") {
            length += text.skip_until(b'\n')?;
            Err(too_large())
        } else if line.trim_ascii().is_empty() {
            start += length as u64;
            continue;
        } else {
            mend_surrogates(&mut line);
            Object::parse(&line).and_then(|line| Ok(line.get("doc_id").count().ok_or("it has no doc_id")?))
        };
        match id {
            Ok(id) => index.entry(id).or_default().push(Line { number, start, length }),
            Err(cause) => out.unreadable(Place::File(path.clone(), Some(number)), cause),
        }
        start += length as u64;
    }
    Ok(index)
}

/// A run takes the first documents of a task, unless it was given a list of them, which it does not record.
fn plan_missing(task: &Task, index: &Index, out: &mut Out<'_>) {
    let Some(size) = task.size.filter(|size| *size > index.len() as u64) else { return };
    if index.range(size..).next().is_some() {
        let held = format!("task {} has samples for {} of {size} documents", task.name, index.len());
        out.warn(format!("{held}, and does not name the others"));
        return;
    }
    (0..size).filter(|id| !index.contains_key(id)).for_each(|id| out.planned(task.execution(id, None)));
}
