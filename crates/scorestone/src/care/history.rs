//! What an experiment's log shows of its past. What is damaged there shows nothing.

use foldhash::{HashMap, HashSet};

use crate::error::separate_damage;
use crate::read::RecordReader;
use crate::record::{Candidate, Scorecard};
use crate::store::{Snapshot, Version};
use crate::{AttemptId, Digest, Offer, Result};

/// The first version that has each of some Attempts.
pub(super) type FirstSeen = HashMap<AttemptId, Version>;

/// A log, newest first, with a reader of its Room.
pub(super) struct History<'a, R: ?Sized> {
    pub(super) reader: &'a RecordReader<'a, R>,
    pub(super) log: &'a [Version],
}

impl<R: Snapshot + ?Sized> History<'_, R> {
    pub(super) fn first_seen<'a>(
        &self,
        attempts: impl Iterator<Item = (AttemptId, &'a Candidate)>,
    ) -> Result<FirstSeen> {
        let (ids, candidates): (HashSet<_>, _) = attempts.unzip();
        let mut seen = FirstSeen::default();
        self.each_scorecard(&candidates, |version, card| {
            for scored in card.members().filter(|scored| ids.contains(&scored.id)) {
                seen.entry(scored.id).or_insert(version);
            }
            Ok(())
        })?;
        Ok(seen)
    }

    /// The origins of those `entries` that some version has had, planned or filled.
    pub(super) fn origins_among(&self, entries: &[Offer]) -> Result<HashSet<Digest>> {
        let mut wanted: HashSet<Digest> = entries.iter().filter_map(Offer::origin).collect();
        let mut found = HashSet::default();
        self.each_scorecard(&entries.iter().map(Offer::candidate).collect(), |_, card| {
            let offers = separate_damage(Offer::of_entries(self.reader.rows, card))?.unwrap_or_default();
            found.extend(offers.iter().filter_map(|offer| wanted.take(&offer.origin()?)));
            Ok(())
        })?;
        Ok(found)
    }

    /// Visits each Scorecard of these candidates once, with the first version that has it.
    fn each_scorecard(
        &self,
        candidates: &HashSet<&Candidate>,
        mut visit: impl FnMut(Version, &Scorecard) -> Result<()>,
    ) -> Result<()> {
        if candidates.is_empty() {
            return Ok(());
        }
        let mut visited = HashSet::default();
        for &version in self.log.iter().rev() {
            let Ok(Some(book)) = separate_damage(self.reader.open_book(version.id))? else { continue };
            for tile in &book.list.tiles {
                if book.list.candidates[tile.candidates.clone()].iter().any(|one| candidates.contains(one))
                    && visited.insert(tile.layers.clone())
                    && let Ok(card) = separate_damage(self.reader.tile(tile))?
                {
                    visit(version, &card)?;
                }
            }
        }
        Ok(())
    }
}
