//! Choosing a submission's candidate, and giving it the name that the keeper wants.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::terms::SubmitError;
use crate::record::{Action, Author, Candidate, Subject, called, labels};
use crate::review::user_name;
use crate::rulings::Rulings;
use crate::secrets::Redactor;
use crate::write::Prepared;
use crate::{ContentId, Error, Field, Merging, NewAssessment, Offer};

/// Keeps the offers of the candidate that `name` means. Returns whether that candidate is to be given the name,
/// and is not only chosen by it.
pub(super) fn choose(offers: &mut Vec<Offer>, name: &str) -> Result<bool, SubmitError> {
    let candidates: BTreeSet<&Candidate> = offers.iter().map(Offer::candidate).collect();
    let candidates: Vec<Candidate> = candidates.into_iter().cloned().collect();
    match (&candidates[called(&candidates, name)], &candidates[..]) {
        (_, [_]) => Ok(true),
        ([chosen], _) => {
            offers.retain(|offer| offer.candidate() == chosen);
            Ok(false)
        }
        _ => Err(SubmitError::SeveralCandidates(labels(&candidates))),
    }
}

/// A new name for the one candidate of a submission.
pub(super) struct Renaming {
    name: Arc<str>,
    author: Author,
    reason: String,
}

impl Renaming {
    pub(super) fn new(name: &str, author: Option<&str>, submission: ContentId) -> Self {
        Self {
            name: Redactor::default().text(name).into(),
            author: Author::Person(author.map_or_else(user_name, String::from).into()),
            reason: format!("the name on this board of the submission {submission}"),
        }
    }

    /// The Assessments that put the `offers` under the name, and leave every entry of the board where it is.
    pub(super) fn assessments(
        &self,
        offers: &[Offer],
        merging: &Merging<'_>,
        rulings: &Rulings<'_>,
    ) -> Result<Prepared, SubmitError> {
        let drafts = self.subjects(offers, merging, rulings)?.into_iter().map(|subject| NewAssessment {
            subject,
            action: Action::Rename { benchmark: None, name: self.name.clone() },
            author: self.author.clone(),
            reason: self.reason.clone(),
            cites: Vec::new(),
        });
        match Prepared::new(drafts.collect()) {
            Err(Error::Invalid(Field::Action)) => Err(Error::Invalid(Field::Candidate).into()),
            prepared => Ok(prepared?),
        }
    }

    fn subjects(
        &self,
        offers: &[Offer],
        merging: &Merging<'_>,
        rulings: &Rulings<'_>,
    ) -> Result<Vec<Subject>, SubmitError> {
        let Some(candidate) = offers.first().map(Offer::candidate) else { return Ok(Vec::new()) };
        let mut rows = RowNames::new(rulings);
        let mut held_rows = offers.iter().flat_map(|offer| merging.rivals(offer)).map(|held| rows.of(held));
        if let Some(other) = held_rows.find(|row| *row != self.name) {
            return Err(SubmitError::SameExecutions(other.to_string()));
        }
        let strays: Vec<&Offer> = offers.iter().filter(|offer| rows.of(offer) != self.name).collect();
        if strays.is_empty() {
            return Ok(Vec::new());
        }

        let fate = rulings.candidate(candidate);
        let held: HashSet<&Candidate> = merging.held().iter().map(Offer::candidate).collect();
        let would_be_caught = |other: &&Candidate| {
            other.digest == candidate.digest && rulings.candidate(other).name == fate.name
        };
        // What was said of the submitted name, such as a tag or an exclusion, was said of another's row.
        if fate.places.is_empty() && !held.iter().any(would_be_caught) {
            let subject = Subject::Candidate { name: candidate.name.clone(), digest: Some(candidate.digest) };
            return Ok(vec![subject]);
        }

        // The board's own missing cells would be filled, before any Assessment could move the Attempts.
        let is_open = |held: &Offer| held.candidate() == candidate && held.at_least_of_pair() > 0;
        let subject =
            |offer: &&Offer| Some(Subject::Attempt { id: offer.scored()?.id, origin: offer.origin()? });
        match strays.iter().map(subject).collect::<Option<Vec<_>>>() {
            Some(subjects) if !merging.held().iter().any(is_open) => Ok(subjects),
            _ => Err(SubmitError::SharedPlan(fate.name.to_string())),
        }
    }
}

/// The names of the rows that a Review puts entries in.
pub(super) struct RowNames<'a> {
    rulings: &'a Rulings<'a>,
    known: HashMap<Candidate, Arc<str>>,
}

impl<'a> RowNames<'a> {
    pub(super) fn new(rulings: &'a Rulings<'a>) -> Self {
        Self { rulings, known: HashMap::default() }
    }

    pub(super) fn of(&mut self, offer: &Offer) -> Arc<str> {
        if let Some(fate) = offer.provenance().and_then(|provenance| self.rulings.moved(provenance.origin)) {
            return fate.name;
        }
        let candidate = offer.candidate();
        self.known.entry(candidate.clone()).or_insert_with(|| self.rulings.candidate(candidate).name).clone()
    }
}
