//! What a run that has not published yet set out to do.

use crate::store::Hold;
use crate::{ContentId, Damage, Name, Result, Room};

impl Room {
    /// How many cells the unfinished run of an experiment has planned. `None` if no run has declared a plan.
    pub fn planned_cells(&self, experiment: &Name) -> Result<Option<u64>> {
        let room = self.within_ceilings();
        room.with_snapshot(|rows| {
            let Some(plan) = rows.held(&Hold::Plan(experiment.clone()))?.pop() else { return Ok(None) };
            let reader = room.ordinary(rows);
            let mut book = reader.open_book(ContentId(plan))?.ok_or(Damage::RecordMissing)?;
            let mut cells = 0;
            book.each(&reader, |_, card| {
                cells += card.entries.len() as u64;
                Ok(())
            })?;
            Ok(Some(cells))
        })
    }
}
