//! Finding the entries that offers could replace or fill, under whatever names they stand.

use foldhash::HashSet;

use super::{Standing, each_payload};
use crate::projection::name_hash;
use crate::read::RecordReader;
use crate::record::{Filling, Scorecard};
use crate::{AttemptId, ContentId, Damage, Digest, Offer, Result};

impl Standing {
    /// Wants the whole rows of the offers' candidates too, since their other entries may be earlier readings.
    pub(in crate::write) fn want_contested_by(
        &mut self,
        reader: &RecordReader<'_>,
        offers: &[Offer],
    ) -> Result<()> {
        let offered: HashSet<Digest> = offers.iter().map(|offer| offer.candidate.digest).collect();
        self.want_candidates(|candidate| offered.contains(&candidate.digest));
        self.want_rivals_of(reader, offers)
    }

    /// Wants the offers' own pairs, and every entry that has one of their origins, now or formerly.
    pub(in crate::write) fn want_rivals_of(
        &mut self,
        reader: &RecordReader<'_>,
        offers: &[Offer],
    ) -> Result<()> {
        if offers.is_empty() || self.is_spent() {
            return Ok(());
        }
        self.want_pairs_of(offers);
        let origins: HashSet<Digest> = offers.iter().flat_map(Offer::all_origins).collect();
        let Some(found) = reader.rows.attempts_of_origins(&Vec::from_iter(origins.iter().copied()))? else {
            self.want_all();
            return Ok(());
        };
        // An offered Attempt can only stand in its own pair.
        let offered: HashSet<AttemptId> =
            offers.iter().filter_map(|offer| Some(offer.scored()?.id)).collect();
        let others = found.into_iter().filter(|(id, _)| !offered.contains(id));
        let names: HashSet<i64> = others.map(|(_, name)| name).collect();
        if !names.is_empty() {
            self.want_candidates(|candidate| names.contains(&name_hash(&candidate.name)));
        }
        self.want_plans_of(reader, &origins)
    }

    /// A missing entry has its origin in its Scorecard alone.
    fn want_plans_of(&mut self, reader: &RecordReader<'_>, origins: &HashSet<Digest>) -> Result<()> {
        let header = reader.rows.matrix_header(self.id)?.ok_or(Damage::RecordMissing)?;
        let with_gaps: HashSet<ContentId> =
            reader.rows.scorecards_with_gaps(header.key)?.into_iter().collect();
        let plans_one = |card: Scorecard| {
            (card.entries.iter())
                .any(|entry| matches!(entry.filling, Filling::Missing(Some(slot)) if origins.contains(&slot.origin)))
        };
        let mut blocks = Vec::new();
        each_payload(
            reader,
            self.closed().filter(|(_, id)| with_gaps.contains(id)),
            plans_one,
            |tile, is_wanted| {
                if is_wanted {
                    blocks.push(self.block_of(tile));
                }
            },
        )?;
        self.want(blocks);
        Ok(())
    }
}
