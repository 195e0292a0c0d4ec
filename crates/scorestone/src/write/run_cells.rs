//! Telling the cells that `run` made from an experiment's other entries.

use foldhash::HashSet;

use super::Offer;
use super::offer::Kind;
use crate::Digest;
use crate::record::{Candidate, Environment, Position, Slot};

impl Slot {
    /// What a cell of `run` is known by, from one run to the next.
    #[doc(hidden)]
    pub fn of_run(candidate: &Candidate, environment: &Environment, repetition: u32) -> Self {
        let definition = environment.digest.as_ref().map_or(&[][..], Digest::as_ref);
        let parts = [b"cell", candidate.digest.as_ref(), definition, &repetition.to_le_bytes()];
        Self { origin: Digest::of(parts), position: Position { series: 0, ordinal: repetition.into() } }
    }
}

impl Offer {
    /// Whether `run` could have made it. A missing entry has no definition to prove that by.
    pub(super) fn could_be_of_run(&self) -> bool {
        match self.kind {
            Kind::Attempt { provenance, .. } => {
                u32::try_from(provenance.position.ordinal).is_ok_and(|repetition| {
                    Slot::of_run(&self.candidate, &self.environment, repetition).origin == provenance.origin
                })
            }
            Kind::Planned(slot) => slot.position.series == 0,
            Kind::AtLeast(_) => false,
        }
    }
}

/// The entries of those candidates that were imported or recorded.
pub(super) fn not_of_run(mut offers: Vec<Offer>) -> Vec<Offer> {
    let others = offers.iter().filter(|offer| !offer.could_be_of_run());
    let others: HashSet<Digest> = others.map(|offer| offer.candidate.digest).collect();
    offers.retain(|offer| others.contains(&offer.candidate.digest));
    offers
}
