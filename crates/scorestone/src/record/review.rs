//! The Review: a Scorebook, the Assessments made of it in order, and the board that results.

use std::ops::Deref;

use scorestone_edn::Canonical;
use serde::Serialize;

use super::validity::{Validity, is_count, require};
use super::{Assessment, Scorecard, Tiling};
use crate::id::is_derived;
use crate::{ContentId, Field};

/// A record that pins the evidence, the judgments and the corrected board.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Review {
    /// The board as it was certified.
    pub(crate) scorebook: ContentId,
    /// The log, in order.
    pub(crate) pages: Vec<ContentId>,
    /// The version of the rules that turn those two into the board.
    pub(crate) rules: u32,
    /// Each tile is a Scorecard of the Scorebook where nothing changed it, and else a [`ReviewedTile`].
    pub(crate) board: Tiling,
    pub(crate) effects: Effects,
}

impl Review {
    pub(crate) fn validate(&self) -> Validity {
        require(is_derived(self.scorebook.0) && self.rules > 0, Field::Header)?;
        require(
            !self.pages.is_empty() && self.pages.iter().all(|page| is_derived(page.0)),
            Field::Assessments,
        )?;
        require(self.effects.counts().into_iter().all(is_count), Field::Assessments)?;
        self.board.validate()
    }
}

/// How much a Review changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Effects {
    /// The Assessments in its log, retracted ones included.
    pub assessments: u64,
    /// Attempts whose outcome is an overrule's.
    pub overruled: u64,
    /// Attempts whose reward is an adopted score.
    pub adopted: u64,
    /// Attempts that keep their verdict because they lack the score that was adopted.
    pub unscored: u64,
    /// Overruled or adopted Attempts that their source has revised since, and that want another look.
    pub revised: u64,
    /// Attempts that are excluded on their own.
    pub excluded_attempts: u64,
    /// Candidates that are excluded.
    pub excluded_candidates: u64,
    /// Environments that are excluded.
    pub excluded_environments: u64,
    /// Candidates that were renamed.
    pub renamed_candidates: u64,
    /// Environments that were renamed.
    pub renamed_environments: u64,
    /// Overrules, exclusions and renamings whose subject this version does not have.
    pub idle: u64,
}

impl Effects {
    pub(crate) fn counts(mut self) -> [u64; 11] {
        self.counts_mut().map(|count| *count)
    }

    /// In the order of the payload.
    pub(crate) fn counts_mut(&mut self) -> [&mut u64; 11] {
        [
            &mut self.assessments,
            &mut self.overruled,
            &mut self.adopted,
            &mut self.unscored,
            &mut self.revised,
            &mut self.excluded_attempts,
            &mut self.excluded_candidates,
            &mut self.excluded_environments,
            &mut self.renamed_candidates,
            &mut self.renamed_environments,
            &mut self.idle,
        ]
    }
}

/// Part of a reviewed board. It has a Scorecard's form, but its entries need not equal their Attempts.
pub(crate) struct ReviewedTile(pub(crate) Scorecard);

/// An Assessment as a log holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Logged {
    pub(crate) id: ContentId,
    /// Its own payload, which is carried and never encoded again.
    pub(crate) text: Canonical,
    pub(crate) assessment: Assessment,
}

impl Logged {
    /// The content id of the Assessment.
    pub fn id(&self) -> ContentId {
        self.id
    }
}

impl Deref for Logged {
    type Target = Assessment;

    fn deref(&self) -> &Assessment {
        &self.assessment
    }
}

/// A stretch of a log.
pub(crate) struct Page(pub(crate) Vec<Logged>);

impl Page {
    pub(crate) fn validate(&self) -> Validity {
        require(!self.0.is_empty(), Field::Assessments)
    }
}
