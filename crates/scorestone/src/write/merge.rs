//! The one merge that import, run, record and copy share: one entry for each origin.

use std::cmp::Ordering;
use std::collections::hash_map::Entry;

use super::Offer;
use super::layout::Layout;
use super::offer::Kind;
use crate::record::Scored;
use crate::{Digest, Error, Result};

/// What to do when two different Attempts claim one origin at one revision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnConflict {
    /// Refuse the whole merge.
    #[default]
    Refuse,
    /// Take the new one if it was read with another scorer, or has the same outcome under other prices.
    TakeNewReading,
    /// Take the new one.
    Replace,
}

/// What became of an offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Added,
    /// It took the place of a planned cell.
    Filled,
    Present,
    Replaced,
    Outdated,
    Planned,
}

/// Whether the bits in which two readings differ account for the change. Prices cannot change an outcome.
fn explains(difference: i64, new: &Scored, old: &Scored) -> bool {
    difference >> 32 != 0 || (difference != 0 && new.outcome == old.outcome)
}

pub(crate) struct Merge {
    on_conflict: OnConflict,
    pub(super) offers: Vec<Offer>,
    by_origin: foldhash::HashMap<Digest, usize>,
}

impl Merge {
    pub(crate) fn new(on_conflict: OnConflict) -> Self {
        Self { on_conflict, offers: Vec::new(), by_origin: Default::default() }
    }

    /// `index` is how a refusal names the offer.
    pub(crate) fn add(&mut self, offer: Offer, index: Option<usize>) -> Result<Effect> {
        let held = match offer.origin().map(|origin| self.by_origin.entry(origin)) {
            Some(Entry::Occupied(held)) => &mut self.offers[*held.get()],
            vacant => {
                if let Some(vacant) = vacant {
                    vacant.or_insert(self.offers.len());
                }
                let effect = if offer.scored().is_some() { Effect::Added } else { Effect::Planned };
                self.offers.push(offer);
                return Ok(effect);
            }
        };
        let effect = match (&offer.kind, &held.kind) {
            (
                Kind::Attempt { scored: new, provenance, reading },
                Kind::Attempt { scored: old, provenance: held_provenance, reading: held_reading },
            ) => match (provenance.revision.cmp(&held_provenance.revision), self.on_conflict) {
                _ if new.content_id == old.content_id => return Ok(Effect::Present),
                (Ordering::Less, _) => return Ok(Effect::Outdated),
                (Ordering::Greater, _) | (_, OnConflict::Replace) => Effect::Replaced,
                (_, OnConflict::TakeNewReading) if explains(reading ^ held_reading, new, old) => {
                    Effect::Replaced
                }
                _ => return Err(Error::Conflict { offer: index, held: old.id }),
            },
            (Kind::Attempt { .. }, _) => Effect::Filled,
            // Of two plans for one execution the earlier slot stays, whichever came first.
            (_, Kind::Planned(slot)) if offer.slot() < Some(*slot) => Effect::Planned,
            _ => return Ok(Effect::Planned),
        };
        *held = offer;
        Ok(effect)
    }

    pub(crate) fn finish(self) -> Result<Layout> {
        drop(self.by_origin);
        Layout::new(self.offers)
    }
}
