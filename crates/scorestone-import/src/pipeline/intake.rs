//! Certifying what the sources give, in one batch that starts as late as it can.

use std::collections::HashMap;
use std::mem::take;
use std::path::Path;
use std::sync::Arc;

use scorestone::{Batch, Offer, Room, Sealed};

use super::search::Claimed;
use crate::base::{Basis, Found, Place, Told, shown};
use crate::{Error, Options, Problem, Report, Warning};

/// How much is sealed before it is written. An import that fails within this much creates no ledger.
const WRITE_BYTES: usize = 8 << 20;

/// After that, how much is worth writing while there is nothing else to do.
const IDLE_WRITE_BYTES: usize = 1 << 20;

/// How many unreadable results a refusal names.
const MOST_NAMED: usize = 5;

/// Where an offer comes from.
pub(crate) struct Arrival {
    pub(crate) source: usize,
    pub(crate) place: Place,
    pub(crate) basis: Arc<Basis>,
}

/// Everything that one source gave.
#[derive(Default)]
pub(crate) struct Gathered {
    pub(crate) offers: Vec<Offer>,
    /// For each offer.
    pub(crate) arrivals: Vec<Arrival>,
    pub(crate) told: Told,
}

impl Gathered {
    fn add(&mut self, arrival: Arrival, offer: Offer) {
        self.arrivals.push(arrival);
        self.offers.push(offer);
    }
}

pub(crate) struct Intake<'a> {
    room: &'a Room,
    options: &'a Options,
    sources: &'a [Claimed],
    report: Report,
    gathered: Vec<Gathered>,
    /// Where each message is among the report's warnings.
    warned: HashMap<String, usize>,
    unwritten: Vec<(Arrival, Sealed)>,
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
        let basis = Arc::<Basis>::default();
        for offer in found.planned {
            given.add(Arrival { source, place: Place::Whole, basis: basis.clone() }, offer);
        }
        given.told.add(found.told);

        self.room.watcher().advance(found.attempts.len() as u64);
        for (place, basis, sealed) in found.attempts {
            self.unwritten_bytes += sealed.bytes_in_memory();
            self.unwritten.push((Arrival { source, place, basis }, sealed));
        }
        if self.unwritten_bytes >= WRITE_BYTES {
            self.write()?;
        }
        Ok(())
    }

    /// Uses a wait for the next results, so that little is left to write once the other threads are done.
    pub(crate) fn catch_up(&mut self) -> Result<(), Error> {
        if self.batch.is_some() && self.unwritten_bytes >= IDLE_WRITE_BYTES { self.write() } else { Ok(()) }
    }

    /// Lets the writers who wait for this import go first.
    pub(crate) fn give_way(&mut self) -> Result<(), Error> {
        self.batch = self.batch.take().map(Batch::give_way).transpose()?;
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

    /// Gives the offers of all Attempts, and those that are still to be certified. There is a batch only if
    /// some are written already.
    pub(crate) fn finish(mut self) -> Taken {
        self.unwritten.retain(|(arrival, _)| !self.gathered[arrival.source].told.discards);
        for given in self.gathered.iter_mut().filter(|given| given.told.discards) {
            given.offers.clear();
            given.arrivals.clear();
        }
        let uncertified = self.take_unwritten();
        Taken { report: self.report, gathered: self.gathered, uncertified, batch: self.batch }
    }

    fn warn(&mut self, path: &Path, place: &Place, message: String) {
        let warnings = &mut self.report.warnings;
        let index = *self.warned.entry(message).or_insert_with_key(|message| {
            warnings.push(Warning { at: place.within(path), message: shown(message), count: 0 });
            warnings.len() - 1
        });
        warnings[index].count += 1;
    }

    fn write(&mut self) -> Result<(), Error> {
        let sealed = self.take_unwritten();
        self.batch = certify(self.room, self.batch.take(), sealed, self.options)?;
        Ok(())
    }

    fn take_unwritten(&mut self) -> Vec<Sealed> {
        self.unwritten_bytes = 0;
        let offer = |(arrival, sealed): (Arrival, Sealed)| {
            self.gathered[arrival.source].add(arrival, sealed.offer().clone());
            sealed
        };
        take(&mut self.unwritten).into_iter().map(offer).collect()
    }
}

/// What one reading of all sources gave.
pub(crate) struct Taken {
    pub(crate) report: Report,
    pub(crate) gathered: Vec<Gathered>,
    pub(crate) uncertified: Vec<Sealed>,
    pub(crate) batch: Option<Batch>,
}

/// Certifies in `batch`, or else in a new one. A dry run has none.
pub(crate) fn certify(
    room: &Room,
    batch: Option<Batch>,
    sealed: Vec<Sealed>,
    options: &Options,
) -> Result<Option<Batch>, Error> {
    if options.dry_run {
        return Ok(None);
    }
    let mut batch = batch.map_or_else(|| room.begin(), Ok)?;
    if options.restore_purged {
        batch.restore_purged();
    }
    batch.certify(sealed)?;
    Ok(Some(batch))
}
