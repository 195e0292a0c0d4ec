//! Putting sound copies in the place of damaged records.

use crate::error::separate_damage;
use crate::read::member_headers;
use crate::write::payload::Overwrite;
use crate::{Batch, Name, Result, Sealed};

impl Batch {
    /// Rewrites an Attempt whose record is damaged, under the key that its Scorecards know it by.
    pub(super) fn repair_attempt(&self, attempt: &Sealed) -> Result<()> {
        let rows = self.rows();
        let key = rows.attempt_key(attempt.id())?;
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
        let reader = self.reader();
        let Some(current) = self.rows().version(experiment, 0)? else { return Ok(0) };
        let Ok(Some(book)) = separate_damage(reader.open_book(current.id))? else { return Ok(0) };
        let mut repaired = 0;
        for id in book.list.scorecards() {
            if !matches!(separate_damage(reader.scorecard(id))?, Ok(Some(_)))
                && let Ok(card) = separate_damage(reader.encoded(id))?
                && separate_damage(member_headers(self.rows(), &card.record))?
                    .is_ok_and(|headers| headers.iter().all(Result::is_ok))
            {
                self.put_scorecard(&card)?;
                repaired += 1;
            }
        }
        Ok(repaired)
    }
}
