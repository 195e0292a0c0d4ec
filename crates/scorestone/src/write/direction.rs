//! Keeping an experiment's pending Attempts publishable.

use super::{Batch, Sealed};
use crate::error::separate_damage;
use crate::record::{Outcome, mixes_directions};
use crate::{Error, Name, Result};

impl Batch {
    /// As [`record`](Self::record), but refuses verdicts of another direction than the experiment's. Once they
    /// were pending, no version of it could be published.
    pub fn record_checked(&self, experiment: &Name, sealed: &[Sealed]) -> Result<()> {
        let outcomes = sealed.iter().map(|one| one.scored().outcome);
        if outcomes.clone().any(is_verdict) && mixes_directions(outcomes.chain(self.any_verdict(experiment)?))
        {
            return Err(Error::MixedDirections);
        }
        self.record(experiment, sealed)
    }

    /// All of an experiment's verdicts have one direction, so any of them shows it.
    fn any_verdict(&self, experiment: &Name) -> Result<Option<Outcome>> {
        match self.rows().pending_verdict(experiment)? {
            Some(outcome) => Ok(Some(outcome)),
            // Damage to an earlier version must not keep new work from being saved.
            None => Ok(separate_damage(self.published_verdict(experiment))?.unwrap_or(None)),
        }
    }

    fn published_verdict(&self, experiment: &Name) -> Result<Option<Outcome>> {
        let reader = self.reader();
        let Some(current) = self.rows().version(experiment, 0)? else { return Ok(None) };
        let Some(mut book) = reader.open_book(current.id)? else { return Ok(None) };
        while let Some(card) = book.next(&reader)? {
            if let Some(outcome) = card.any_verdict() {
                return Ok(Some(outcome));
            }
        }
        Ok(None)
    }
}

fn is_verdict(outcome: Outcome) -> bool {
    outcome.reward().is_some()
}
