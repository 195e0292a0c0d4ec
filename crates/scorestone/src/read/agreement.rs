//! A judge's agreement with people and with the certified verdicts, on a stored board.

use foldhash::HashSet;

use super::Scorebook;
use crate::record::Scale;
use crate::rulings::{Agreements, Rulings};
use crate::{AttemptId, Damage, Result};

impl Scorebook {
    /// How the judges' scores of this name, read on `scale`, compare with other judgments of these Attempts.
    pub fn agreement(&self, score: &str, scale: Scale, attempts: &[AttemptId]) -> Result<Agreements> {
        let wanted: HashSet<&AttemptId> = attempts.iter().collect();
        let raw = Self::read(&self.room.raw(), &self.id().into(), self.access)?;
        let mut certified = Vec::new();
        raw.ok_or(Damage::RecordMissing)?.for_each_cell(|cell| -> Result<()> {
            if let Some(scored) = cell.attempt.filter(|scored| wanted.contains(&scored.id)) {
                certified.push((scored.id, scored.outcome));
            }
            Ok(())
        })?;
        Ok(Rulings::new(&self.assessments()?).agreement(score, scale, certified))
    }
}
