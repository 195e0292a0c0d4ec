//! What becomes of a candidate or an environment. Assessments act in order, each on the names that those before
//! it have left, as edits of a table would.

use std::sync::Arc;

use foldhash::HashMap;

use super::Rulings;
use crate::Digest;
use crate::record::{Action, Candidate, Environment, Subject};

/// What a log makes of a candidate or an environment.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fate {
    /// An environment's benchmark on the reviewed board.
    pub benchmark: Option<Arc<str>>,
    /// Its name there, or when it was excluded.
    pub name: Arc<str>,
    /// Whether it was renamed, if only to the name that it had.
    pub is_renamed: bool,
    /// Whether it is off the board.
    pub is_excluded: bool,
    /// The places in the log of the Assessments about it.
    pub places: Vec<usize>,
}

impl Fate {
    /// What the `certified` candidate of this fate may be on the reviewed board: itself, or else the one that all
    /// of its new name have become.
    pub(crate) fn rows(&self, certified: &Candidate) -> impl Iterator<Item = Candidate> + use<> {
        let itself = (!self.is_renamed).then(|| certified.clone());
        let is_on_board = !self.is_excluded;
        itself.into_iter().chain([Candidate::named(&self.name)]).filter(move |_| is_on_board)
    }

    /// What a board calls the environment of this fate, unless it is excluded.
    pub(crate) fn label(&self, qualified: bool) -> Option<Arc<str>> {
        match &self.benchmark {
            _ if self.is_excluded => None,
            Some(benchmark) if qualified => Some(format!("{benchmark}/{}", self.name).into()),
            _ => Some(self.name.clone()),
        }
    }

    /// Which of a board's sorted `candidates` it is.
    pub(crate) fn row_among(&self, certified: &Candidate, candidates: &[Candidate]) -> Option<usize> {
        self.rows(certified).find_map(|row| candidates.binary_search(&row).ok())
    }
}

impl Rulings<'_> {
    /// The fate of a certified candidate.
    pub fn candidate(&self, candidate: &Candidate) -> Fate {
        self.candidate_from(0, candidate)
    }

    /// The fate of the row that the Attempt of this origin was renamed into, if it was. It takes the place of its
    /// certified candidate's.
    pub fn moved(&self, origin: Digest) -> Option<Fate> {
        self.about(origin).iter().rev().find_map(|&place| match &self.log[place].action {
            Action::Rename { name, .. } => {
                Some(Fate { is_renamed: true, ..self.candidate_from(place + 1, &Candidate::named(name)) })
            }
            _ => None,
        })
    }

    /// The fate of an entry's row, given its certified candidate and, if it is an Attempt, its origin.
    pub fn row(&self, candidate: &Candidate, origin: Option<Digest>) -> Fate {
        origin.and_then(|origin| self.moved(origin)).unwrap_or_else(|| self.candidate(candidate))
    }

    fn candidate_from(&self, start: usize, candidate: &Candidate) -> Fate {
        self.follow(&self.by_candidate, start, None, candidate.name.clone(), |subject, _| match subject {
            Subject::Candidate { digest, .. } => digest.is_none_or(|digest| digest == candidate.digest),
            _ => false,
        })
    }

    /// The fate of a certified environment. On a board that is not `qualified`, one without a benchmark is the
    /// same as its namesake that has one.
    pub fn environment(&self, environment: &Environment, qualified: bool) -> Fate {
        let Environment { benchmark, name, .. } = environment.clone();
        self.follow(&self.by_environment, 0, benchmark, name, |subject, fate| match subject {
            Subject::Environment { benchmark, .. } => {
                *benchmark == fate.benchmark
                    || !qualified && (benchmark.is_none() || fate.benchmark.is_none())
            }
            _ => false,
        })
    }

    fn follow(
        &self,
        by_name: &HashMap<&str, Vec<usize>>,
        start: usize,
        benchmark: Option<Arc<str>>,
        name: Arc<str>,
        is_meant: impl Fn(&Subject, &Fate) -> bool,
    ) -> Fate {
        let mut fate = Fate { benchmark, name, is_renamed: false, is_excluded: false, places: Vec::new() };
        let mut next = start;
        while !fate.is_excluded {
            let places = by_name.get(&*fate.name).map_or(&[][..], Vec::as_slice);
            let later = &places[places.partition_point(|&place| place < next)..];
            let Some(&place) = later.iter().find(|&&place| is_meant(&self.log[place].subject, &fate)) else {
                break;
            };
            match &self.log[place].action {
                Action::Exclude => fate.is_excluded = true,
                Action::Rename { benchmark, name } => {
                    fate.benchmark = benchmark.clone();
                    fate.name = name.clone();
                    fate.is_renamed = true;
                }
                _ => {}
            }
            fate.places.push(place);
            next = place + 1;
        }
        fate
    }
}
