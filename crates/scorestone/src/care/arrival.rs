//! What a submission offers to a board.

use foldhash::HashSet;

use super::naming::{Renaming, choose};
use super::source::Source;
use super::terms::{SubmitError, Terms};
use crate::{AttemptId, Offer, Result, Room};

pub(super) struct Arrival {
    /// Its entries as they were certified: a submitter's Assessments never act on the keeper's board.
    pub(super) offers: Vec<Offer>,
    /// How many Assessments it had.
    pub(super) ignored_assessments: u64,
    pub(super) renaming: Option<Renaming>,
}

impl Arrival {
    pub(super) fn read(from: &Room, source: &Source, terms: &Terms) -> Result<Self, SubmitError> {
        let (mut offers, review) = from.with_reader(|reader| {
            let mut offers = reader.offers(source.id)?;
            Offer::load_rules(reader.rows, offers.iter_mut())?;
            Ok((offers, reader.review(source.id)?))
        })?;
        let mut renaming = None;
        if let Some(name) = &terms.candidate
            && choose(&mut offers, name)?
        {
            renaming = Some(Renaming::new(name, terms.author.as_deref(), source.id));
        }
        let ignored_assessments = review.map_or(0, |review| review.effects.assessments);
        Ok(Self { offers, ignored_assessments, renaming })
    }

    pub(super) fn attempts(&self) -> HashSet<AttemptId> {
        self.offers.iter().filter_map(|offer| Some(offer.scored()?.id)).collect()
    }
}
