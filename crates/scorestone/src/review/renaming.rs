//! What a new name means on a board.

use std::sync::Arc;

use super::ReviewError;
use super::roster::{Chosen, Roster};
use crate::record::{Action, Subject};
use crate::selection::Named;

impl Roster {
    /// The renamings that give the `chosen` the name `to`. Later requests know them by it.
    pub(super) fn rename(&mut self, chosen: Chosen, to: &str) -> Result<Vec<(Subject, Action)>, ReviewError> {
        let mut renamings = Vec::new();
        for subject in &chosen.subjects {
            let (benchmark, name) = self.destination(subject, to)?;
            // Namesakes that are given their own name become one, which is a change.
            let joins_namesakes =
                matches!(subject, Subject::Candidate { .. }) && self.candidates.called(to).len() > 1;
            if joins_namesakes || renamed(subject, &benchmark, &name) != *subject {
                renamings.push((subject.clone(), Action::Rename { benchmark, name }));
            }
        }
        if renamings.is_empty() {
            return Err(ReviewError::invalid(format!("it is called \"{to}\" already")));
        }

        let mut moved = chosen.named;
        if matches!(chosen.subjects[..], [Subject::Candidate { .. }, ..]) {
            self.remove(&moved);
            moved.extend(self.candidates.called(to).into_iter().cloned());
        }
        let destination = |named: &Named| -> Result<Subject, ReviewError> {
            let subject = &self.subjects_of(named)[0];
            self.destination(subject, to).map(|(benchmark, name)| renamed(subject, &benchmark, &name))
        };
        let destinations: Vec<Subject> = moved.iter().map(destination).collect::<Result<_, _>>()?;
        self.remove(&moved);
        for (named, subject) in moved.into_iter().zip(&destinations) {
            self.admit(subject, named.places);
        }
        Ok(renamings)
    }

    /// The benchmark and the name that `to` stands for.
    fn destination(&self, subject: &Subject, to: &str) -> Result<(Option<Arc<str>>, Arc<str>), ReviewError> {
        let Subject::Environment { benchmark: own, .. } = subject else {
            return match self.candidates.called(to)[..] {
                [named] if named.name().is_some_and(|name| **name != *to) => {
                    Err(ReviewError::invalid(format!(
                        "\"{to}\" is a label and no name; to join two candidates, give both one new name"
                    )))
                }
                _ => Ok((None, to.into())),
            };
        };
        let is_meant =
            |named: &&Named| named.label == to || named.subjects.iter().any(|one| one.to_string() == to);
        if let Some(existing) = self.environments.called(to).into_iter().find(is_meant)
            && let Some(Subject::Environment { benchmark, name }) =
                self.subjects_of(existing).into_iter().next()
        {
            return Ok((benchmark, name));
        }
        let within = |benchmark: &Arc<str>| {
            let name = to.strip_prefix(&**benchmark)?.strip_prefix('/').filter(|name| !name.is_empty())?;
            Some((Some(benchmark.clone()), name.into()))
        };
        let benchmarks = self.environments.benchmarks().filter(|_| self.environments.qualified);
        Ok(benchmarks.filter_map(within).next_back().unwrap_or_else(|| (own.clone(), to.into())))
    }
}

fn renamed(subject: &Subject, benchmark: &Option<Arc<str>>, name: &Arc<str>) -> Subject {
    match subject {
        Subject::Environment { .. } => {
            Subject::Environment { benchmark: benchmark.clone(), name: name.clone() }
        }
        _ => Subject::Candidate { name: name.clone(), digest: None },
    }
}
