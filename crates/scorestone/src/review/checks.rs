//! What only the whole log shows: whether each subject is there at its turn, and which pairs are left empty.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::roster::Roster;
use crate::record::{Action, Candidate, Logged, Subject};
use crate::rulings::Rulings;
use crate::write::ReviewedBoard;
use crate::write::fates::Fates;
use crate::write::layout::is_qualified;
use crate::{Absence, AttemptId, Offer, Result, SelectError, Sought};

/// A candidate that has no entry left on an environment, which counts against it as a missing one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct AbsentPair {
    /// The candidate's name.
    pub candidate: String,
    /// The environment's.
    pub environment: String,
}

/// A board's log with new Assessments at its end.
pub(super) struct Extended<'a> {
    roster: &'a Roster,
    rulings: Rulings<'a>,
    fates: Fates,
}

impl<'a> Extended<'a> {
    pub(super) fn new(roster: &'a Roster, log: &'a [Logged]) -> Self {
        let rulings = Rulings::new(log);
        Self { roster, fates: Fates::new(&rulings, &roster.offers), rulings }
    }

    fn new_places(&self) -> impl Iterator<Item = (usize, &'a Logged)> + use<'a> {
        self.rulings.log().iter().enumerate().skip(self.roster.log.len())
    }

    /// The new Assessments whose subject is gone by their turn, each with its place among them.
    pub(super) fn absent(&self) -> Result<Vec<(usize, SelectError)>> {
        let met: HashSet<usize> = self.fates.places().collect();
        let mut absent = Vec::new();
        for (place, logged) in self.new_places() {
            let (sought, absence) = match logged.subject {
                Subject::Attempt { id, .. } => match self.exclusion(id)? {
                    Some(earlier) if earlier < place => {
                        (Sought::Attempt, Absence::Excluded(self.roster.log.get(earlier).map(Logged::id)))
                    }
                    _ => continue,
                },
                Subject::Candidate { .. } if !met.contains(&place) => (Sought::Candidate, Absence::Unknown),
                Subject::Environment { .. } if !met.contains(&place) => {
                    (Sought::Environment, Absence::Unknown)
                }
                _ => continue,
            };
            let text = logged.subject.label(self.roster.qualified);
            absent.push((place - self.roster.log.len(), SelectError::Absent { sought, text, absence }));
        }
        Ok(absent)
    }

    /// The place of the first Assessment that takes an Attempt off the board.
    fn exclusion(&self, id: AttemptId) -> Result<Option<usize>> {
        let offer = self.roster.offer(id)?;
        let fates = self.fates.of(offer);
        let own = offer.origin().map_or(&[][..], |origin| self.rulings.attempt(id, origin, fates).places);
        let places = fates.into_iter().filter_map(|fate| fate.places.last()).chain(own).copied();
        Ok(places.filter(|&place| self.rulings.log()[place].action == Action::Exclude).min())
    }

    /// The pairs that lose their last entry, while their candidate and their environment stay.
    pub(super) fn absent_pairs(&self) -> Result<Vec<AbsentPair>> {
        let excluded = self.new_places().filter_map(|(_, logged)| match (&logged.subject, &logged.action) {
            (Subject::Attempt { id, .. }, Action::Exclude) => Some(self.roster.offer(*id)),
            _ => None,
        });
        let excluded: Vec<&Offer> = excluded.collect::<Result<_>>()?;
        if excluded.is_empty() {
            return Ok(Vec::new());
        }
        let board = ReviewedBoard::new(self.roster.offers.clone(), self.rulings.log())?.layout;
        let qualified = is_qualified(board.offers());
        let column = |benchmark: &Option<Arc<str>>, name: &Arc<str>| Subject::Environment {
            benchmark: benchmark.clone().filter(|_| qualified),
            name: name.clone(),
        };
        let mut rows: HashMap<&Candidate, HashSet<Subject>> = HashMap::default();
        for Offer { candidate, environment, .. } in board.offers() {
            rows.entry(candidate).or_default().insert(column(&environment.benchmark, &environment.name));
        }
        let columns: HashSet<&Subject> = rows.values().flatten().collect();

        let mut pairs = BTreeSet::new();
        for offer in excluded {
            let [candidate, environment] = self.fates.of(offer);
            let row = candidate.rows(&offer.candidate).find_map(|row| rows.get(&row));
            let own = column(&environment.benchmark, &environment.name);
            if !environment.is_excluded
                && columns.contains(&own)
                && row.is_some_and(|row| !row.contains(&own))
            {
                pairs.insert(AbsentPair {
                    candidate: candidate.name.to_string(),
                    environment: own.to_string(),
                });
            }
        }
        Ok(pairs.into_iter().collect())
    }
}
