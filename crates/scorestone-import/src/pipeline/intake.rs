//! Certifying what the sources give, in one batch that starts as late as it can.

use std::collections::{BTreeSet, HashMap};
use std::mem::take;
use std::path::Path;

use scorestone::{Batch, Offer, Room, Sealed};

use super::search::Claimed;
use crate::base::{Found, Place, Stated, shown};
use crate::{Error, Options, Problem, Report, Warning};

/// How much is sealed before it is written. An import that fails within this much creates no ledger.
const WRITE_BYTES: usize = 8 << 20;

/// How many unreadable results a refusal names.
const MOST_NAMED: usize = 5;

/// Everything that one source gave.
#[derive(Default)]
pub(crate) struct Gathered {
    pub(crate) offers: Vec<(Place, Offer)>,
    pub(crate) scorers: BTreeSet<String>,
    pub(crate) stated: Vec<Stated>,
    pub(crate) experiment: Option<String>,
    is_discarded: bool,
}

pub(crate) struct Intake<'a> {
    room: &'a Room,
    options: &'a Options,
    sources: &'a [Claimed],
    report: Report,
    gathered: Vec<Gathered>,
    /// Where each message is among the report's warnings.
    warned: HashMap<String, usize>,
    unwritten: Vec<((usize, Place), Sealed)>,
    unwritten_bytes: usize,
    batch: Option<Batch>,
}

impl<'a> Intake<'a> {
    pub(crate) fn new(room: &'a Room, options: &'a Options, sources: &'a [Claimed]) -> Self {
        Self {
            room,
            options,
            sources,
            report: Report::default(),
            gathered: sources.iter().map(|_| Gathered::default()).collect(),
            warned: HashMap::new(),
            unwritten: Vec::new(),
            unwritten_bytes: 0,
            batch: None,
        }
    }

    pub(crate) fn take(&mut self, source: usize, found: Found) -> Result<(), Error> {
        let path = &self.sources[source].path;
        let problems = found.unreadable.iter();
        self.unreadable(
            problems.map(|(place, cause)| Problem { at: place.within(path), cause: shown(&cause.0) }),
        )?;
        found.warnings.into_iter().for_each(|(place, message)| self.warn(path, &place, message));
        self.report.left_behind.extend(found.left_behind);

        let given = &mut self.gathered[source];
        given.offers.extend(found.planned.into_iter().map(|offer| (Place::Whole, offer)));
        given.scorers.extend(found.scorers);
        given.stated.extend(found.stated);
        given.is_discarded |= found.discards;
        given.experiment = found.experiment.or(given.experiment.take());

        self.room.watcher().advance(found.attempts.len() as u64);
        for (place, sealed) in found.attempts {
            self.unwritten_bytes += sealed.bytes_in_memory();
            self.unwritten.push(((source, place), sealed));
        }
        if self.unwritten_bytes >= WRITE_BYTES {
            self.batch = Some(self.write()?);
        }
        Ok(())
    }

    /// Fails if there are any, unless they are to be skipped.
    pub(crate) fn unreadable(&mut self, problems: impl IntoIterator<Item = Problem>) -> Result<(), Error> {
        let mut problems: Vec<Problem> = problems.into_iter().collect();
        problems.sort_by(|left, right| (&left.at.path, left.at.line).cmp(&(&right.at.path, right.at.line)));
        if problems.is_empty() || self.options.skip_unreadable {
            self.report.unreadable.append(&mut problems);
            return Ok(());
        }
        problems.truncate(MOST_NAMED);
        Err(Error::Unreadable(problems))
    }

    /// Writes the rest. There is no batch if nothing was found.
    pub(crate) fn finish(mut self) -> Result<(Report, Vec<Gathered>, Option<Batch>), Error> {
        self.unwritten.retain(|((source, _), _)| !self.gathered[*source].is_discarded);
        self.gathered.iter_mut().filter(|given| given.is_discarded).for_each(|given| given.offers.clear());
        let is_empty = self.unwritten.is_empty() && self.gathered.iter().all(|given| given.offers.is_empty());
        let batch = if is_empty { None } else { Some(self.write()?) };
        Ok((self.report, self.gathered, batch))
    }

    fn warn(&mut self, path: &Path, place: &Place, message: String) {
        let warnings = &mut self.report.warnings;
        let index = *self.warned.entry(message).or_insert_with_key(|message| {
            warnings.push(Warning { at: place.within(path), message: shown(message), count: 0 });
            warnings.len() - 1
        });
        warnings[index].count += 1;
    }

    fn write(&mut self) -> Result<Batch, Error> {
        let mut batch = self.batch.take().map_or_else(|| self.room.begin(), Ok)?;
        if self.options.restore_purged {
            batch.restore_purged();
        }
        let (places, sealed): (Vec<_>, Vec<_>) = take(&mut self.unwritten).into_iter().unzip();
        self.unwritten_bytes = 0;
        for ((source, place), offer) in places.into_iter().zip(batch.certify(sealed)?) {
            self.gathered[source].offers.push((place, offer));
        }
        Ok(batch)
    }
}
