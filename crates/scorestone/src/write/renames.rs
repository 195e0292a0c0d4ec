//! When Attempts are read again under other names, the missing entries beside them follow.

use foldhash::HashMap;

use super::Offer;
use crate::record::{Candidate, Environment};

#[derive(Default)]
pub(super) struct Renames {
    candidates: HashMap<Candidate, Candidate>,
    environments: HashMap<Environment, Environment>,
}

/// As a missing entry has it.
fn undefined(environment: &Environment) -> Environment {
    Environment { digest: None, ..environment.clone() }
}

impl Renames {
    pub(super) fn note(&mut self, old: &Offer, new: &Offer) {
        if old.scored().is_none() {
            return;
        }
        if old.candidate != new.candidate {
            self.candidates.insert(old.candidate.clone(), new.candidate.clone());
        }
        if undefined(&old.environment) != undefined(&new.environment) {
            self.environments.insert(undefined(&old.environment), undefined(&new.environment));
        }
    }

    /// Moves the missing entries of each name that no Attempt has any more. Returns where the environments went.
    pub(super) fn apply(mut self, offers: &mut [Offer]) -> HashMap<Environment, Environment> {
        if self.candidates.is_empty() && self.environments.is_empty() {
            return self.environments;
        }
        for offer in offers.iter().filter(|offer| offer.scored().is_some()) {
            self.candidates.remove(&offer.candidate);
            self.environments.remove(&undefined(&offer.environment));
        }
        for offer in offers.iter_mut().filter(|offer| offer.scored().is_none()) {
            if let Some(candidate) = self.candidates.get(&offer.candidate) {
                offer.candidate = candidate.clone();
            }
            if let Some(environment) = self.environments.get(&offer.environment) {
                offer.environment = environment.clone();
            }
        }
        self.environments
    }
}
