//! Putting sound copies in the place of damaged records.

use super::sound;
use crate::read::scorecard::vouchers;
use crate::record::{Scorecard, codec};
use crate::store::{Class, RowKey};
use crate::write::layout::Encoded;
use crate::write::payload::Overwrite;
use crate::{Batch, Limit, Name, Result, Sealed};

impl Batch {
    /// Rewrites an Attempt whose record is damaged, under the key that its Scorecards know it by.
    pub(super) fn repair_attempt(&self, attempt: &Sealed) -> Result<()> {
        let rows = self.rows();
        let key: Option<RowKey> = rows.attempt_key(attempt.id())?;
        rows.delete_attempts(key.as_slice())?;
        rows.delete_runs(&attempt.runs.iter().map(|run| run.id).collect::<Vec<_>>())?;
        rows.insert_runs(&attempt.runs)?;
        let payloads = attempt.payloads.iter().filter(|payload| !payload.is_withheld());
        self.put_payloads(payloads, Overwrite { present: true, ..self.overwrite })?;
        rows.insert_attempts(&[(key, &attempt.projection)])
    }

    /// Rebuilds the rows of those Scorecards of an experiment's current version that are damaged while their
    /// payloads and Attempts are sound, as when a lost Attempt has come back under a new key. Returns how many.
    pub(super) fn relink(&self, experiment: &Name) -> Result<u64> {
        let reading = self.reading();
        let Some(current) = self.rows().version(experiment, 0)? else { return Ok(0) };
        let Ok(Some(walk)) = sound(reading.walk(current.id))? else { return Ok(0) };
        let mut repaired = 0;
        for tile in &walk.list.tiles {
            let id = tile.scorecard;
            if sound(reading.tile(tile, u64::MAX))?.is_err()
                && let Ok(card) =
                    sound(reading.record::<Scorecard>(Class::Record, id, reading.byte_cap(Limit::Bytes)))?
                && sound(vouchers(self.rows(), &card))?.is_ok_and(|headers| headers.iter().all(Result::is_ok))
            {
                let card = card.into_record();
                self.put_scorecard(&Encoded { bytes: codec::encode(&card)?, id, card })?;
                repaired += 1;
            }
        }
        Ok(repaired)
    }
}
