//! What `run` needs to know of an experiment's past.

use foldhash::HashSet;

use super::{Experiment, Offer};
use crate::store::Hold;
use crate::{AttemptId, Damage, Result};

impl Experiment {
    /// Visits once each Attempt of `run` that is pending or in any version, whatever its definitions.
    #[doc(hidden)]
    pub fn each_ever_run(&self, mut visit: impl FnMut(&Offer)) -> Result<()> {
        let mut attempts = HashSet::default();
        let mut consider = |offer: &Offer| {
            if offer.scored().is_some_and(|scored| attempts.insert(scored.id)) && offer.could_be_of_run() {
                visit(offer);
            }
        };
        self.room.with_snapshot(|rows| {
            let reader = self.room.ordinary(rows);
            let pending: Vec<_> =
                rows.held(&Hold::Pending(self.name.clone()))?.into_iter().map(AttemptId).collect();
            reader.offers_of_attempts(&pending)?.iter().for_each(&mut consider);
            let mut cards = HashSet::default();
            for (_, version) in rows.versions(Some(&self.name))? {
                self.room.check_interrupt()?;
                let list = reader.open_book(version.id)?.ok_or(Damage::RecordMissing)?.list;
                for tile in list.tiles.iter().filter(|tile| cards.insert(tile.layers.clone())) {
                    reader.offers_of_tile(tile)?.iter().for_each(&mut consider);
                }
            }
            Ok(())
        })
    }

    /// Whether lower is better in the current verdicts that `run` did not make, if there are any.
    #[doc(hidden)]
    pub fn direction_apart_from_run(&self) -> Result<Option<bool>> {
        self.room.with_snapshot(|rows| {
            let Some(current) = rows.version(&self.name, 0)? else { return Ok(None) };
            let mut is_lower_better = None;
            self.room.ordinary(rows).each_offer(current.id, |offer| {
                let verdict = offer.scored().map(|scored| scored.outcome).filter(|it| it.reward().is_some());
                if let Some(verdict) = verdict.filter(|_| !offer.could_be_of_run()) {
                    is_lower_better = Some(verdict.is_lower_better());
                }
                Ok(())
            })?;
            Ok(is_lower_better)
        })
    }
}
