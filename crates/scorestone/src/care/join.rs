//! Merging a copied version into an experiment of the target.

use foldhash::HashSet;

use super::definitions::Unmatched;
use super::history::{FirstSeen, History};
use super::source::Source;
use super::submission::{Dispute, Witness};
use crate::write::Ruling;
use crate::{Batch, Digest, Error, MergeOptions, Merged, Merging, Name, Offer, OnConflict, Result, Room};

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

/// What the source's log shows of the entries in doubt.
#[derive(Default)]
struct SourcePast {
    first_seen: FirstSeen,
    /// The origins of the target's that it has had and no longer has.
    taken_out: HashSet<Digest>,
}

impl Join<'_> {
    /// The source's Attempts must be in the target already.
    pub(super) fn merge(&self) -> Result<Joined> {
        let offers = self.from.with_reader(|reader| {
            let mut offers = reader.offers(self.source.id)?;
            Offer::load_rules(reader.rows, offers.iter_mut()).map(|()| offers)
        })?;
        let mut past = (self.source.earlier.len() < 2).then(SourcePast::default);
        loop {
            let batch = self.to.begin()?;
            let repaired = batch.relink(self.name)?;
            let options = MergeOptions { fresh: false, on_conflict: self.on_conflict };
            let mut merging = Merging::start(self.to, Some(&batch), self.name, options)?;
            // Older rules than this ledger's may have read the offers.
            merging.load_all_rules()?;
            let unmatched = Unmatched::find(&mut merging, &offers)?;
            let disputes = Dispute::all(&batch, &merging, &offers)?;

            if past.is_none() && !(disputes.is_empty() && unmatched.others.is_empty()) {
                // The source is read between two tries: in memory, it could not be while its ledger is written.
                drop(merging);
                drop(batch);
                past = Some(self.source_past(&disputes, &unmatched)?);
                continue;
            }
            let past = past.unwrap_or_default();
            let dropped = self.drop_outdated(&mut merging, &unmatched.outdated(&past.taken_out))?;
            self.settle(&batch, &mut merging, &disputes, &past.first_seen)?;
            let (merged, _) = merging.finish(offers)?;
            return Ok(Joined { batch, merged, repaired, dropped });
        }
    }

    fn source_past(&self, disputes: &[Dispute], unmatched: &Unmatched) -> Result<SourcePast> {
        self.from.with_reader(|reader| {
            let history = History { reader, log: &self.source.earlier };
            Ok(SourcePast {
                first_seen: history.first_seen(disputes.iter().flat_map(Dispute::attempts))?,
                taken_out: history.origins_among(&unmatched.others)?,
            })
        })
    }

    /// Returns how many of them are Attempts.
    fn drop_outdated(&self, merging: &mut Merging<'_>, outdated: &[Offer]) -> Result<u64> {
        if !outdated.is_empty() && self.on_conflict != OnConflict::Replace {
            return Err(Error::OtherDefinition);
        }
        outdated.iter().filter_map(Offer::origin).for_each(|origin| merging.withdraw(origin));
        Ok(outdated.iter().filter_map(Offer::scored).count() as u64)
    }

    fn settle(
        &self,
        batch: &Batch,
        merging: &mut Merging<'_>,
        disputes: &[Dispute],
        seen_in_source: &FirstSeen,
    ) -> Result<()> {
        if self.on_conflict == OnConflict::Replace || disputes.is_empty() {
            disputes.iter().for_each(|dispute| merging.rule(dispute.ids(), Ruling::Replaces));
            return Ok(());
        }
        let log: Vec<_> =
            batch.rows().versions(Some(self.name))?.into_iter().map(|(_, version)| version).collect();
        let history = History { reader: &batch.reader(), log: &log };
        let first_seen = history.first_seen(disputes.iter().flat_map(Dispute::attempts))?;
        let source = Witness { log: &self.source.earlier, first_seen: seen_in_source };
        let target = Witness { log: &log, first_seen: &first_seen };
        disputes.iter().for_each(|dispute| merging.rule(dispute.ids(), dispute.ruling(&source, &target)));
        Ok(())
    }
}
