//! Attempts that were renamed into another row are still entries of their certified pair, but fill none of its
//! plan. So a stored plan counts them too, and one that is merged or reviewed does not.

use foldhash::HashMap;

use super::Offer;
use super::fates::{EnvironmentKey, Fates, key_of};
use super::offer::Kind;
use crate::record::{Action, Candidate, Logged, Subject};
use crate::rulings::Rulings;

/// How many such Attempts each certified pair has.
#[derive(Default)]
pub(crate) struct Guests {
    by_pair: HashMap<(Candidate, EnvironmentKey), u32>,
    qualified: bool,
}

impl Guests {
    pub(crate) fn are_possible(log: &[Logged]) -> bool {
        log.iter().any(|logged| {
            matches!((&logged.subject, &logged.action), (Subject::Attempt { .. }, Action::Rename { .. }))
        })
    }

    pub(crate) fn of(offers: &[Offer], log: &[Logged]) -> Self {
        if !Self::are_possible(log) {
            return Self::default();
        }
        let fates = Fates::new(&Rulings::new(log), offers);
        let mut this = Self { qualified: fates.qualified, ..Self::default() };
        for offer in offers.iter().filter(|offer| fates.moved(offer).is_some()) {
            *this.by_pair.entry(this.pair(offer)).or_default() += 1;
        }
        this
    }

    /// Takes them out of the plans among `offers`, which are as they were stored.
    pub(crate) fn leave(&self, offers: &mut [Offer]) {
        self.shift(offers, u32::saturating_sub);
    }

    /// Adds them to the plans, which are then fit to be stored.
    pub(crate) fn enter(&self, offers: &mut [Offer]) {
        self.shift(offers, u32::saturating_add);
    }

    fn shift(&self, offers: &mut [Offer], by: fn(u32, u32) -> u32) {
        for plan in offers.iter_mut().filter(|offer| offer.at_least_of_pair() > 0) {
            if let Some(&guests) = self.by_pair.get(&self.pair(plan)) {
                plan.kind = Kind::AtLeast(by(plan.at_least_of_pair(), guests));
            }
        }
    }

    fn pair(&self, offer: &Offer) -> (Candidate, EnvironmentKey) {
        let (benchmark, name) = key_of(&offer.environment);
        (offer.candidate.clone(), (benchmark.filter(|_| self.qualified), name))
    }
}
