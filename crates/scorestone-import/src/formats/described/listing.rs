//! Where a run's rows are, and which it meant to have.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use scorestone::Digest;

use super::header::Header;
use crate::base::{
    Execution, Object, Out, Place, RowText, Unreadable, check_plan, each_line, each_member, open_text,
    read_file,
};

/// One place that holds rows.
pub(crate) enum Rows {
    /// JSON Lines.
    Lines(PathBuf),
    /// The array that these keys lead to, if it is there.
    Array(PathBuf, Vec<&'static str>),
    /// A file that is one row.
    File(PathBuf),
}

impl Rows {
    pub(crate) fn each(
        &self,
        mut visit: impl FnMut(Place, RowText) -> Result<(), Unreadable>,
    ) -> Result<(), Unreadable> {
        let (Self::Lines(path) | Self::Array(path, _) | Self::File(path)) = self;
        let file = Arc::new(path.clone());
        let at = |line| Place::File(file.clone(), line);
        match self {
            Self::Lines(_) => each_line(open_text(path)?, |line, row| visit(at(Some(line)), row)),
            Self::Array(_, keys) => {
                each_member(open_text(path)?, keys, |line, _, row| visit(at(Some(line)), row))
            }
            Self::File(_) => visit(at(None), read_file(path)),
        }
    }

    /// What `look` finds in the first row in which it finds anything. Damaged rows are passed over.
    pub(crate) fn find<T>(
        &self,
        mut look: impl FnMut(&Object<'_>) -> Option<T>,
    ) -> Result<Option<T>, Unreadable> {
        let mut found = None;
        let read = self.each(|_, row| {
            if found.is_none() {
                found = row.ok().and_then(|row| look(&Object::parse(&row).ok()?));
            }
            // An error is the way to stop.
            found.as_ref().map_or(Ok(()), |_| Err("".into()))
        });
        if found.is_some() { Ok(found) } else { read.map(|()| None) }
    }
}

/// The results that a run was to have. Those that it lacks are missing cells.
#[derive(Default)]
pub(crate) struct Plan {
    /// By name, with the digest of each definition that the run states apart from its rows.
    pub(crate) tasks: BTreeMap<String, Option<Digest>>,
    /// How many tasks there are, where the run does not name them. They are then numbered from 0.
    pub(crate) size: Option<u64>,
    pub(crate) repetitions: u64,
}

#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) rows: Vec<Rows>,
    pub(crate) plan: Plan,
    /// Set where the rows go through this many tasks in turn, whatever tasks they state.
    pub(crate) tasks_in_turn: Option<u64>,
}

impl Listing {
    pub(crate) fn of(rows: impl IntoIterator<Item = Rows>, plan: Plan) -> Self {
        Self { rows: rows.into_iter().collect(), plan, tasks_in_turn: None }
    }
}

/// The repetitions that each task has had.
pub(super) type Seen = BTreeMap<String, Vec<u64>>;

impl Plan {
    /// States what is missing. Where rows are not numbered, only how many there should be is known.
    pub(super) fn state(
        &self,
        seen: &Seen,
        are_numbered: bool,
        header: &Header,
        out: &mut Out<'_>,
    ) -> Result<(), Unreadable> {
        let size = self.size.unwrap_or(self.tasks.len() as u64);
        check_plan(size.saturating_mul(self.repetitions.max(1)), seen.values().map(Vec::len).sum())?;
        let mut tasks: BTreeSet<String> = self.tasks.keys().cloned().collect();
        if let Some(size) = self.size {
            tasks.extend(seen.keys().cloned());
            if seen.keys().all(|task| task.parse::<u64>().is_ok_and(|number| number < size)) {
                tasks.extend((0..size).map(|number| number.to_string()));
            } else if (seen.len() as u64) < size {
                out.warn(format!(
                    "the run has results for {} of its {size} tasks, and does not name the others",
                    seen.len()
                ));
            }
        }
        for task in &tasks {
            let had = seen.get(task).map_or(&[][..], Vec::as_slice);
            let lacking = self.repetitions.saturating_sub(had.len() as u64);
            let had: BTreeSet<u64> = had.iter().copied().collect();
            let absent = (0..self.repetitions).filter(|repetition| !had.contains(repetition));
            let mut absent =
                absent.take(lacking as usize).map(|repetition| header.execution(task, None, repetition));
            if are_numbered {
                absent.for_each(|execution| out.planned(execution));
            } else if let Some(Execution { candidate, environment, .. }) = absent.next() {
                out.at_least(candidate, environment, self.repetitions as u32);
            }
        }
        Ok(())
    }
}
