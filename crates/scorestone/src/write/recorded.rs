//! What an experiment has recorded, for a loop that is run again.

use foldhash::HashMap;

use super::{Experiment, Offer};
use crate::error::separate_damage;
use crate::record::Candidate;
use crate::store::{Hold, Snapshot};
use crate::{AttemptId, Damage, Result, RunKey};

impl Experiment {
    /// Its Attempts, published or pending. With a label, those that were recorded under it.
    #[doc(hidden)]
    pub fn recorded(&self) -> Result<Vec<Offer>> {
        self.room.with_snapshot(|rows| self.recorded_in(rows, true, usize::MAX))
    }

    /// Those of [`recorded`](Self::recorded) that a loop which starts now is likely to repeat: up to `most` that
    /// are pending, and the current version's if its writer stopped early or any version had the same label.
    #[doc(hidden)]
    pub fn left_over(&self, most: usize) -> Result<Vec<Offer>> {
        let found = self.room.with_snapshot(|rows| {
            let reader = self.room.ordinary(rows);
            let Some(version) = rows.version(&self.name, 0)? else {
                return self.recorded_in(rows, false, most);
            };
            let notes = reader.notes(version.id)?;
            let has_label = self.label.is_some() && notes.label(&self.name, &version) == self.label.as_ref();
            if has_label || notes.is_unfinished(&self.name, &version) {
                return self.recorded_in(rows, true, most);
            }
            // The whole log is read only for a run's first result, as each may come with a new Room.
            let pending = self.recorded_in(rows, false, most)?;
            let is_back = self.label.is_some()
                && pending.is_empty()
                && reader.labelled_versions(&self.name)?.iter().any(|entry| entry.label == self.label);
            if is_back { self.recorded_in(rows, true, most) } else { Ok(pending) }
        });
        // Damage to earlier work must not keep new work from being saved.
        Ok(separate_damage(found)?.unwrap_or_default())
    }

    /// One candidate's entries in the current version. Only its own Scorecards are read.
    #[doc(hidden)]
    pub fn published_of(&self, candidate: &Candidate) -> Result<Vec<Offer>> {
        let found = self.room.with_snapshot(|rows| {
            let mut offers = Vec::new();
            let Some(current) = rows.version(&self.name, 0)? else { return Ok(offers) };
            let reader = self.room.ordinary(rows);
            let list = reader.open_book(current.id)?.ok_or(Damage::RecordMissing)?.list;
            let Ok(index) = list.candidates.binary_search(candidate) else { return Ok(offers) };
            for tile in list.tiles.iter().filter(|tile| tile.candidates.contains(&index)) {
                let entries = reader.offers_of_tile(tile)?;
                offers.extend(entries.into_iter().filter(|offer| offer.candidate() == candidate));
            }
            Ok(offers)
        });
        Ok(separate_damage(found)?.unwrap_or_default())
    }

    fn recorded_in(
        &self,
        rows: &dyn Snapshot,
        with_current: bool,
        most_pending: usize,
    ) -> Result<Vec<Offer>> {
        let reader = self.room.ordinary(rows);
        let mut offers = match rows.version(&self.name, 0)? {
            Some(current) if with_current => reader.offers(current.id)?,
            _ => Vec::new(),
        };
        let pending = rows.held(&Hold::Pending(self.name.clone()))?.into_iter().take(most_pending);
        offers.extend(reader.offers_of_attempts(&pending.map(AttemptId).collect::<Vec<_>>())?);

        let series = self.label.as_ref().map(|label| RunKey::labelled(label.as_str()).series);
        let mut by_origin = HashMap::default();
        for offer in offers {
            if let Some(provenance) = offer.provenance()
                && series.is_none_or(|series| provenance.position.series == series)
            {
                by_origin.insert(provenance.origin, offer);
            }
        }
        Ok(by_origin.into_values().collect())
    }
}
