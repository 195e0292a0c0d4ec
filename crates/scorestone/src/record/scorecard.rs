//! The Scorecard: a matrix of candidates, environments and repetitions.

use std::sync::Arc;

use super::validity::{Validity, require};
use super::{Candidate, Entry, Environment, Outcome, Scored, Tally, mixes_directions};
use crate::{Digest, Field};

/// One of the definitions that went by an environment's name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Definition {
    /// Its benchmark.
    pub benchmark: Option<Arc<str>>,
    /// Its digest, if known.
    pub digest: Option<Digest>,
}

/// An environment of a Scorecard.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// Its name, after `benchmark/` in a Scorecard that is qualified.
    pub name: Arc<str>,
    /// The definitions that this Scorecard's entries had under that name.
    pub definitions: Vec<Definition>,
}

/// A matrix of candidates, environments and repetitions, with at most one entry a cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Scorecard {
    /// The candidates, by name and then digest.
    pub candidates: Vec<Candidate>,
    /// The environments, by name.
    pub environments: Vec<Column>,
    /// Whether the environments' names start with their benchmark's.
    pub qualified: bool,
    /// The entries, by candidate, environment and repetition.
    pub entries: Vec<Entry>,
    /// One tally for each candidate.
    pub tallies: Vec<Tally>,
}

impl Scorecard {
    /// The most entries that any pair has.
    pub fn repetitions(&self) -> u64 {
        self.entries.iter().map(|entry| u64::from(entry.repetition) + 1).max().unwrap_or(0)
    }

    /// The Attempts, in entry order.
    pub fn members(&self) -> impl Iterator<Item = &Scored> {
        self.entries.iter().filter_map(Entry::scored)
    }

    /// The outcome of any one of its Attempts that is no fault. All of those have one direction.
    pub(crate) fn any_verdict(&self) -> Option<Outcome> {
        self.members().map(|scored| scored.outcome).find(|outcome| outcome.reward().is_some())
    }

    /// Moves its lists to new ones without spare room.
    pub(crate) fn move_to_fit(&mut self) {
        // Shrinking in place would leave a gap behind each list, which is too small for the next Scorecard's.
        fn move_to_fit<T>(list: &mut Vec<T>) {
            let mut exact = Vec::with_capacity(list.len());
            exact.append(list);
            *list = exact;
        }
        move_to_fit(&mut self.entries);
        move_to_fit(&mut self.environments);
        self.environments.iter_mut().for_each(|column| move_to_fit(&mut column.definitions));
    }

    /// The environment of a valid entry, as its Attempt names it.
    pub(crate) fn environment_of(&self, entry: &Entry) -> Environment {
        let column = &self.environments[entry.environment as usize];
        let Definition { benchmark, digest } = column.definitions[entry.definition as usize].clone();
        let name = match &benchmark {
            Some(benchmark) if self.qualified => column.name[benchmark.len() + 1..].into(),
            _ => column.name.clone(),
        };
        Environment { benchmark, name, digest }
    }

    fn is_sound(&self, column: &Column) -> bool {
        let leads =
            |benchmark: &str| column.name.strip_prefix(benchmark).is_some_and(|name| name.starts_with('/'));
        let mut benchmarks =
            column.definitions.iter().filter_map(|definition| definition.benchmark.as_deref());
        !column.name.is_empty()
            && column.definitions.is_sorted_by(|a, b| a < b)
            && (!self.qualified || benchmarks.all(leads))
    }

    fn validate_entries(&self) -> Validity {
        let mut previous: Option<&Entry> = None;
        let mut attempts =
            foldhash::HashSet::with_capacity_and_hasher(self.entries.len(), Default::default());
        for entry in &self.entries {
            let column = self.environments.get(entry.environment as usize);
            let defined = column.is_some_and(|column| (entry.definition as usize) < column.definitions.len());
            require(defined && (entry.candidate as usize) < self.candidates.len(), Field::Entries)?;
            require(previous.is_none_or(|previous| previous.pair() <= entry.pair()), Field::Entries)?;
            let next = previous.filter(|one| one.pair() == entry.pair()).map_or(0, |one| one.repetition + 1);
            require(entry.repetition == next, Field::Repetitions)?;
            if let Some(scored) = entry.scored() {
                scored.validate()?;
                require(attempts.insert(scored.id.0.as_u128()), Field::Entries)?;
            }
            previous = Some(entry);
        }
        Ok(())
    }

    pub(crate) fn validate(&self) -> Validity {
        let Self { candidates, environments, .. } = self;
        candidates.iter().try_for_each(Candidate::validate)?;
        require(!candidates.is_empty() && candidates.is_sorted_by(|a, b| a < b), Field::Candidate)?;
        require(
            !environments.is_empty() && environments.is_sorted_by(|a, b| a.name < b.name),
            Field::Environment,
        )?;
        require(environments.iter().all(|column| self.is_sound(column)), Field::Environment)?;
        self.validate_entries()?;
        require(!mixes_directions(self.members().map(|scored| scored.outcome)), Field::Direction)?;
        require(self.tallies == Tally::all(candidates.len(), &self.entries), Field::Tallies)
    }
}
