//! What becomes of an Attempt's outcome.

use std::collections::BTreeMap;

use super::{Fate, Rulings};
use crate::record::{Action, Author, Outcome, Score, Subject};
use crate::{AttemptId, Digest};

/// What a log makes of one Attempt, apart from the fates of its candidate and its environment.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Ruling<'r> {
    /// The places in the log of the Assessments about it.
    pub places: &'r [usize],
    /// Whether it is excluded on its own.
    pub is_excluded: bool,
    /// Its outcome, if that is not the certified one's to decide, and the place of the overrule or the adoption.
    pub decided: Option<(Outcome, usize)>,
    /// Whether a score was adopted that it lacks, and it keeps its verdict.
    pub is_unscored: bool,
    /// Whether what excluded or else decided it was said of an earlier revision of it.
    pub is_revised: bool,
}

/// One claim on an Attempt's outcome.
struct Claim {
    outcome: Outcome,
    /// The overrule or the adoption.
    decision: usize,
    /// The overrule or the score.
    judgment: usize,
}

impl Claim {
    fn time(&self) -> usize {
        self.decision.max(self.judgment)
    }
}

impl Rulings<'_> {
    /// The ruling on the Attempt of this id and origin, given the fates of its candidate and its environment.
    pub fn attempt(&self, id: AttemptId, origin: Digest, fates: [&Fate; 2]) -> Ruling<'_> {
        let places = self.about(origin);
        let is_adoption = |place: &usize| matches!(self.log[*place].action, Action::Adopt { .. });
        let around = fates.into_iter().flat_map(|fate| &fate.places).chain(&self.of_board).chain(places);
        let mut adoptions = around.copied().filter(is_adoption).peekable();
        let is_adopted = adoptions.peek().is_some();
        let adopted =
            adoptions.filter_map(|place| self.adopted(place, places)).max_by_key(|claim| claim.decision);
        let claim = match (self.overruled(places), adopted) {
            (Some(overrule), Some(adopted)) => {
                let outranks = self.is_by_person(overrule.judgment) && !self.is_by_person(adopted.judgment);
                Some(if outranks || overrule.time() > adopted.time() { overrule } else { adopted })
            }
            (overrule, adopted) => overrule.or(adopted),
        };
        let is_of_another = |place: usize| self.log[place].subject != Subject::Attempt { id, origin };
        let exclusion = places.iter().copied().rfind(|&place| self.log[place].action == Action::Exclude);
        Ruling {
            places,
            is_excluded: exclusion.is_some(),
            is_unscored: is_adopted && claim.is_none(),
            is_revised: exclusion.or(claim.as_ref().map(|claim| claim.judgment)).is_some_and(is_of_another),
            decided: claim.map(|claim| (claim.outcome, claim.decision)),
        }
    }

    /// The latest score of this name among the Assessments at `places`, with its place.
    pub fn score(&self, name: &str, places: &[usize]) -> Option<(&Score, usize)> {
        places.iter().rev().find_map(|&place| match &self.log[place].action {
            Action::Score(score) if *score.name == *name && score.is_given() => Some((score, place)),
            _ => None,
        })
    }

    /// The latest score of each name among them. A pass or a failure alone is 1 or 0.
    pub(crate) fn scores(&self, places: &[usize]) -> BTreeMap<String, f64> {
        let given = |&place: &usize| match &self.log[place].action {
            Action::Score(score) => {
                Some((score.name.to_string(), score.value.or(score.passed.map(f64::from))?))
            }
            _ => None,
        };
        places.iter().filter_map(given).collect()
    }

    /// The origins of the Attempts that any Assessment is about, each with the places of those.
    pub(crate) fn origins(&self) -> impl Iterator<Item = (Digest, &[usize])> {
        self.by_execution.iter().flat_map(|(execution, places)| {
            self.executions.origins(execution).iter().map(|origin| (*origin, places.as_slice()))
        })
    }

    fn overruled(&self, places: &[usize]) -> Option<Claim> {
        places.iter().rev().find_map(|&place| match self.log[place].action {
            Action::Overrule(outcome) => Some(Claim { outcome, decision: place, judgment: place }),
            _ => None,
        })
    }

    fn adopted(&self, adoption: usize, places: &[usize]) -> Option<Claim> {
        let Action::Adopt { score: name, scale } = &self.log[adoption].action else { return None };
        let (score, judgment) = self.score(name, places)?;
        let outcome = scale.outcome(score.passed, score.value);
        outcome.reward().map(|_| Claim { outcome, decision: adoption, judgment })
    }

    fn is_by_person(&self, place: usize) -> bool {
        matches!(self.log[place].author, Author::Person(_))
    }
}
