//! The names of a board's candidates or environments, and what a user's text means among them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use globset::Glob;

use super::absence::{departure, nearest};
use super::{SelectError, Sought};
use crate::record::{Logged, Subject};
use crate::{Cell, Result, Scorebook};

/// One row or column of a board.
#[derive(Clone, Debug, Default)]
pub(crate) struct Named {
    /// What views call it.
    pub(crate) label: String,
    /// What an Assessment calls it. A column may hold environments with and without a benchmark.
    pub(crate) subjects: Vec<Subject>,
    /// Where it is among the book's candidates or environments. A renaming can make one of several.
    pub(crate) places: Vec<usize>,
}

impl Named {
    /// Its name, without digest or benchmark.
    pub(crate) fn name(&self) -> Option<&Arc<str>> {
        match self.subjects.first()? {
            Subject::Candidate { name, .. } | Subject::Environment { name, .. } => Some(name),
            _ => None,
        }
    }

    /// What else it goes by: its name without digest or benchmark, and with it.
    fn aliases(&self) -> impl Iterator<Item = String> {
        self.subjects.iter().flat_map(|subject| match subject {
            Subject::Candidate { name, .. } | Subject::Environment { name, .. } => {
                vec![name.to_string(), subject.to_string()]
            }
            _ => Vec::new(),
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Names {
    sought: Sought,
    by_label: BTreeMap<String, Named>,
    labels_by_alias: HashMap<String, BTreeSet<String>>,
    benchmarks: BTreeSet<Arc<str>>,
    /// Whether the labels of environments start with their benchmark's.
    pub(crate) qualified: bool,
}

impl Names {
    fn new(sought: Sought) -> Self {
        Self {
            sought,
            by_label: BTreeMap::new(),
            labels_by_alias: HashMap::default(),
            benchmarks: BTreeSet::new(),
            qualified: false,
        }
    }

    pub(crate) fn of_candidates(book: &Scorebook) -> Self {
        let mut names = Self::new(Sought::Candidate);
        for (place, (candidate, label)) in book.candidates().iter().zip(book.labels()).enumerate() {
            let digest = (**label != *candidate.name).then_some(candidate.digest);
            let subject = Subject::Candidate { name: candidate.name.clone(), digest };
            names.insert(Named { label: label.clone(), subjects: vec![subject], places: vec![place] });
        }
        names
    }

    pub(crate) fn of_environments(book: &Scorebook) -> Result<Self> {
        let mut names = Self::new(Sought::Environment);
        let mut seen: Vec<Vec<Option<Arc<str>>>> = vec![Vec::new(); book.summary().environments as usize];
        book.for_each_cell(|cell| -> Result<()> {
            let benchmarks = &mut seen[cell.environment_index];
            if !benchmarks.contains(&cell.definition.benchmark) {
                benchmarks.push(cell.definition.benchmark.clone());
                names.qualified = cell.qualified;
                names.insert(Named {
                    label: cell.environment.into(),
                    subjects: vec![environment_of(&cell)],
                    places: vec![cell.environment_index],
                });
            }
            Ok(())
        })?;
        Ok(names)
    }

    /// Adds a row or column, or joins it to the one that has its label.
    pub(crate) fn insert(&mut self, named: Named) {
        for alias in named.aliases().filter(|alias| *alias != named.label) {
            self.labels_by_alias.entry(alias).or_default().insert(named.label.clone());
        }
        let known = self.by_label.entry(named.label.clone()).or_default();
        known.label = named.label;
        known.places.extend(named.places);
        for subject in named.subjects {
            if let Subject::Environment { benchmark: Some(benchmark), .. } = &subject {
                self.benchmarks.insert(benchmark.clone());
            }
            if !known.subjects.contains(&subject) {
                known.subjects.push(subject);
            }
        }
    }

    pub(crate) fn remove(&mut self, label: &str) {
        self.by_label.remove(label);
    }

    /// The benchmarks that its environments have or had, in order.
    pub(crate) fn benchmarks(&self) -> impl DoubleEndedIterator<Item = &Arc<str>> {
        self.benchmarks.iter()
    }

    /// The one that has `text` as its label, or else all that have it as their name.
    pub(crate) fn called(&self, text: &str) -> Vec<&Named> {
        match self.by_label.get(text) {
            Some(named) => vec![named],
            None => {
                let labels = self.labels_by_alias.get(text).into_iter().flatten();
                labels.filter_map(|label| self.by_label.get(label)).collect()
            }
        }
    }

    /// What `text` means: those that are called so, or else those whose label it matches as a glob.
    pub(crate) fn find(&self, text: &str) -> Result<Vec<&Named>, SelectError> {
        let called = self.called(text);
        // Namesakes among candidates are one agent's set-ups. In two benchmarks they are unrelated tasks.
        if let ([first, second, ..], Sought::Environment) = (&called[..], self.sought) {
            let examples = [first, second].map(|named| named.label.clone());
            return Err(SelectError::Ambiguous { sought: self.sought, text: text.into(), examples });
        }
        if !called.is_empty() {
            return Ok(called);
        }
        let Ok(glob) = Glob::new(text) else { return Ok(Vec::new()) };
        let glob = glob.compile_matcher();
        Ok(self.by_label.values().filter(|named| glob.is_match(&named.label)).collect())
    }

    /// What each of the `texts` means. One that means nothing is refused.
    pub(super) fn select(&self, book: &Scorebook, texts: &[String]) -> Result<Vec<&Named>, SelectError> {
        let mut selected = Vec::new();
        for text in texts {
            let found = self.find(text)?;
            if found.is_empty() {
                return Err(self.absent(text, &book.assessments()?));
            }
            selected.extend(found);
        }
        Ok(selected)
    }

    /// Says why nothing goes by `text`.
    pub(crate) fn absent(&self, text: &str, log: &[Logged]) -> SelectError {
        let labels = self.by_label.keys().map(String::as_str);
        let absence = departure(log, self.sought, text).unwrap_or_else(|| nearest(text, labels));
        SelectError::Absent { sought: self.sought, text: text.into(), absence }
    }
}

fn environment_of(cell: &Cell<'_>) -> Subject {
    let benchmark = cell.definition.benchmark.clone();
    let name = match &benchmark {
        Some(benchmark) if cell.qualified => &cell.environment[benchmark.len() + 1..],
        _ => cell.environment,
    };
    Subject::Environment { benchmark, name: name.into() }
}
