//! Merging a copied version into an experiment of the target.

use super::definitions::of_another_definition;
use super::source::Source;
use super::submission::{Dispute, FirstSeen, first_seen};
use crate::write::Ruling;
use crate::{Batch, Error, MergeOptions, Merged, Merging, Name, Offer, OnConflict, Result, Room};

pub(super) struct Join<'a> {
    pub(super) from: &'a Room,
    pub(super) to: &'a Room,
    pub(super) source: &'a Source,
    pub(super) name: &'a Name,
    pub(super) on_conflict: OnConflict,
}

pub(super) struct Joined {
    /// It has the new version, and is not yet committed.
    pub(super) batch: Batch,
    pub(super) merged: Merged,
    pub(super) repaired: u64,
    /// The target's Attempts that were left out because they ran under another definition.
    pub(super) dropped: u64,
}

impl Join<'_> {
    /// The source's Attempts must be in the target already.
    pub(super) fn merge(&self) -> Result<Joined> {
        let offers = self.from.with_reader(|reader| {
            let mut offers = reader.offers(self.source.id)?;
            Offer::load_rules(reader.rows, offers.iter_mut()).map(|()| offers)
        })?;
        let mut in_source = None;
        loop {
            let batch = self.to.begin()?;
            let repaired = batch.relink(self.name)?;
            let options = MergeOptions { fresh: false, on_conflict: self.on_conflict };
            let mut merging = Merging::start(self.to, Some(&batch), self.name, options)?;
            // Older rules than this ledger's may have read the offers.
            merging.load_all_rules()?;
            let dropped = self.drop_other_definitions(&mut merging, &offers)?;
            let disputes = Dispute::all(&batch, &merging, &offers)?;

            if self.on_conflict == OnConflict::Replace || disputes.is_empty() {
                disputes.iter().for_each(|dispute| merging.rule(dispute.ids(), Ruling::Replaces));
            } else if let Some(in_source) = &in_source {
                let in_target = self.seen_in_target(&batch, &disputes)?;
                for dispute in &disputes {
                    merging.rule(dispute.ids(), dispute.ruling(in_source, &in_target));
                }
            } else {
                // The source is read between two tries: in memory, it could not be while its ledger is written.
                drop(merging);
                drop(batch);
                let log = &self.source.earlier;
                in_source = Some(self.from.with_reader(|reader| first_seen(reader, log, &disputes))?);
                continue;
            }
            let (merged, _) = merging.finish(offers)?;
            return Ok(Joined { batch, merged, repaired, dropped });
        }
    }

    fn drop_other_definitions(&self, merging: &mut Merging<'_>, offers: &[Offer]) -> Result<u64> {
        let other = of_another_definition(merging, offers)?;
        if !other.is_empty() && self.on_conflict != OnConflict::Replace {
            return Err(Error::OtherDefinition);
        }
        other.iter().filter_map(Offer::origin).for_each(|origin| merging.withdraw(origin));
        Ok(other.iter().filter_map(Offer::scored).count() as u64)
    }

    fn seen_in_target(&self, batch: &Batch, disputes: &[Dispute]) -> Result<FirstSeen> {
        let log = batch.rows().versions(Some(self.name))?.into_iter().map(|(_, version)| version);
        first_seen(&batch.reader(), &log.collect::<Vec<_>>(), disputes)
    }
}
