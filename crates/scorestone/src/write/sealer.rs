//! The one way in: every import, run and recorded Attempt is redacted, priced, fitted and sealed here.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Draft, NewAttachment, Sealed};
use crate::prices::Prices;
use crate::secrets::Redactor;
use crate::{Result, parallel};

/// Turns drafts into sealed Attempts. Threads can share one.
#[derive(Debug, Default)]
pub struct Sealer {
    redactor: Redactor,
    prices: Option<Prices>,
    unpriced: Mutex<BTreeSet<String>>,
}

impl Sealer {
    /// One that removes what `redactor` finds, and prices tokens that have no cost.
    pub fn new(redactor: Redactor, prices: Option<Prices>) -> Self {
        Self { redactor, prices, unpriced: Mutex::default() }
    }

    /// For text that must be clean before it is in a draft, such as a name that goes into an origin.
    pub fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    /// Removes secrets, prices tokens, moves aside what a bounded read would refuse, and encodes.
    pub fn seal(&self, draft: Draft) -> Result<Sealed> {
        self.seal_with(draft, Vec::new())
    }

    /// Seals drafts on all cores, keeping their order.
    pub fn seal_all(&self, drafts: impl IntoIterator<Item = Draft>) -> Result<Vec<Sealed>> {
        parallel::map_many(drafts.into_iter().collect(), |draft| self.seal(draft))
    }

    /// Seals a draft with further Attachments that have already passed through the redactor.
    pub fn seal_with(&self, mut draft: Draft, redacted: Vec<NewAttachment>) -> Result<Sealed> {
        draft.redact(&self.redactor)?;
        draft.attachments.extend(redacted);
        if let Some(prices) = &self.prices {
            let unknown = prices.apply(&mut draft.facts);
            self.unpriced_models().extend(unknown);
        }
        draft.fit().encode()
    }

    /// The models so far that had tokens and no cost, and that the prices lack.
    pub fn unpriced_models(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.unpriced.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
