//! Merging a copied version into an experiment of the target, on its keeper's terms.

use std::sync::Arc;

use foldhash::HashSet;

use super::arrival::Arrival;
use super::census::Census;
use super::definitions::{Unmatched, count_redefined};
use super::history::{FirstSeen, History};
use super::naming::RowNames;
use super::receipts::{self, Receipts};
use super::sides::Sides;
use super::source::Source;
use super::submission::{Dispute, Witness};
use super::terms::{SubmitError, Terms};
use crate::record::Logged;
use crate::rulings::Rulings;
use crate::write::{Prepared, Ruling, Taken};
use crate::{Batch, Digest, Error, MergeOptions, Merged, Merging, Name, Offer, OnConflict, Result, Room};

#[derive(Clone, Copy)]
pub(super) struct Join<'a> {
    pub(super) from: &'a Room,
    pub(super) to: &'a Room,
    pub(super) source: &'a Source,
    pub(super) name: &'a Name,
    pub(super) on_conflict: OnConflict,
    pub(super) terms: &'a Terms,
    pub(super) arrival: &'a Arrival,
}

pub(super) struct Joined {
    /// It has the new version, and is not yet committed.
    pub(super) batch: Batch,
    pub(super) merged: Merged,
    pub(super) repaired: u64,
    /// The target's Attempts that were left out because they ran under another definition.
    pub(super) dropped: u64,
    pub(super) redefined: u64,
}

/// A merge that has taken the submission, and has yet to make a version of it.
pub(super) struct Admitted<'a> {
    pub(super) merging: Merging<'a>,
    pub(super) taken: Taken,
    pub(super) dropped: u64,
    pub(super) redefined: u64,
    /// The keeper's new Assessments, and the log with them.
    pub(super) renames: Prepared,
    pub(super) log: Vec<Logged>,
    /// The names of the submission's rows on the board.
    pub(super) rows: HashSet<Arc<str>>,
}

/// The entries that only the two logs can decide on.
struct Doubts {
    unmatched: Unmatched,
    disputes: Vec<Dispute>,
}

/// What the source's log shows of the entries in doubt.
#[derive(Default)]
struct SourcePast {
    first_seen: FirstSeen,
    /// The origins of the target's that it has had and no longer has.
    taken_out: HashSet<Digest>,
}

impl<'a> Join<'a> {
    /// Merges without writing. It needs none of the source's Attempts in the target.
    pub(super) fn rehearse(&self) -> Result<Admitted<'a>, SubmitError> {
        let sides = Sides { from: self.from, to: self.to, batch: None };
        let (merging, doubts) = self.start(sides)?;
        let past = if self.needs_past(&doubts) { self.source_past(&doubts)? } else { SourcePast::default() };
        self.admit(sides, merging, doubts, &past)
    }

    /// The source's Attempts must be in the target already.
    pub(super) fn merge(&self) -> Result<Joined, SubmitError> {
        let mut past = None;
        loop {
            let batch = self.to.begin()?;
            let repaired = batch.relink(self.name)?;
            let sides = Sides { from: self.from, to: self.to, batch: Some(&batch) };
            let (merging, doubts) = self.start(sides)?;
            if past.is_none() && self.needs_past(&doubts) {
                // The source is read between two tries: in memory, it could not be while its ledger is written.
                drop(merging);
                drop(batch);
                past = Some(self.source_past(&doubts)?);
                continue;
            }
            let Admitted { merging, taken, dropped, redefined, renames, .. } =
                self.admit(sides, merging, doubts, &past.unwrap_or_default())?;
            let (merged, _) = merging.conclude(&taken, renames)?;
            receipts::write(&batch, &merged, self.source.id)?;
            return Ok(Joined { batch, merged, repaired, dropped, redefined });
        }
    }

    fn start<'b>(&self, sides: Sides<'b>) -> Result<(Merging<'b>, Doubts)> {
        let options = MergeOptions { fresh: false, on_conflict: self.on_conflict };
        let mut merging = Merging::start(sides.to, sides.batch, self.name, options)?;
        // Older rules than this ledger's may have read the offers.
        merging.load_all_rules()?;
        let unmatched = Unmatched::find(sides, merging.held(), &self.arrival.offers)?;
        let disputes = Dispute::all(sides, &merging, &self.arrival.offers)?;
        Ok((merging, Doubts { unmatched, disputes }))
    }

    fn needs_past(&self, Doubts { unmatched, disputes }: &Doubts) -> bool {
        self.source.earlier.len() > 1 && !(disputes.is_empty() && unmatched.others.is_empty())
    }

    fn source_past(&self, Doubts { unmatched, disputes }: &Doubts) -> Result<SourcePast> {
        self.from.with_reader(|reader| {
            let history = History { reader, log: &self.source.earlier };
            Ok(SourcePast {
                first_seen: history.first_seen(disputes.iter().flat_map(Dispute::attempts))?,
                taken_out: history.origins_among(&unmatched.others)?,
            })
        })
    }

    fn admit<'b>(
        &self,
        sides: Sides<'_>,
        mut merging: Merging<'b>,
        Doubts { unmatched, disputes }: Doubts,
        past: &SourcePast,
    ) -> Result<Admitted<'b>, SubmitError> {
        let Arrival { offers, renaming, .. } = self.arrival;
        let mut log = sides.read_target(|reader| reader.current_log(self.name))?;
        let mut renames = Prepared::default();
        if let Some(renaming) = renaming {
            renames = renaming.assessments(offers, &merging, &Rulings::new(&log))?;
            log.extend(renames.assessments.iter().cloned());
        }
        let rulings = Rulings::new(&log);
        let mut names = RowNames::new(&rulings);
        let rows = offers.iter().map(|offer| names.of(offer)).collect();
        let allows_all =
            self.terms.allow_repetitions && self.terms.allow_environments && self.terms.allow_scale;
        let is_guarded = !allows_all && !merging.held().is_empty();
        let before = is_guarded.then(|| Census::of(merging.held(), &rulings, &rows));

        let dropped = self.drop_outdated(&mut merging, &unmatched.outdated(&past.taken_out))?;
        let redefined = count_redefined(merging.held(), offers);
        self.settle(sides, &mut merging, &disputes, &past.first_seen)?;
        let mut taken = merging.take(offers.clone())?;
        if renaming.is_some() && !self.terms.allow_repetitions {
            // They are counted by the submitted name, and go to a row of their own.
            taken.further_repetitions = 0;
        }
        if let Some(before) = before {
            self.terms
                .permit(Census::of(merging.held(), &rulings, &rows).beyond(&before, &taken.successors))?;
        }
        Ok(Admitted { merging, taken, dropped, redefined, renames, log, rows })
    }

    /// Returns how many of them are Attempts.
    fn drop_outdated(&self, merging: &mut Merging<'_>, outdated: &[Offer]) -> Result<u64> {
        if !outdated.is_empty() && self.on_conflict != OnConflict::Replace {
            return Err(Error::OtherDefinition);
        }
        outdated.iter().filter_map(Offer::origin).try_for_each(|origin| merging.withdraw(origin))?;
        Ok(outdated.iter().filter_map(Offer::scored).count() as u64)
    }

    fn settle(
        &self,
        sides: Sides<'_>,
        merging: &mut Merging<'_>,
        disputes: &[Dispute],
        seen_in_source: &FirstSeen,
    ) -> Result<()> {
        if self.on_conflict == OnConflict::Replace || disputes.is_empty() {
            disputes.iter().for_each(|dispute| merging.rule(dispute.ids(), Ruling::Replaces));
            return Ok(());
        }
        let (log, first_seen, receipts) = sides.read_target(|reader| {
            let log: Vec<_> =
                reader.rows.versions(Some(self.name))?.into_iter().map(|(_, version)| version).collect();
            let first_seen =
                History { reader, log: &log }.first_seen(disputes.iter().flat_map(Dispute::attempts))?;
            let receipts = receipts::read(reader, first_seen.values().map(|version| version.id))?;
            Ok((log, first_seen, receipts))
        })?;
        let source =
            Witness { log: &self.source.earlier, first_seen: seen_in_source, receipts: &Receipts::default() };
        let target = Witness { log: &log, first_seen: &first_seen, receipts: &receipts };
        disputes.iter().for_each(|dispute| merging.rule(dispute.ids(), dispute.ruling(&source, &target)));
        Ok(())
    }
}
