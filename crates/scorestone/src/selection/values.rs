//! One key's value for each entry of a batch, and the refusal of a key that cannot be answered.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::Value;
use strum::VariantArray;

use super::key::{Attribute, Family, Key, Meaning};
use super::{Described, Describer, SelectError};
use crate::read::Batch;
use crate::{Cell, Error, Scorebook, Withheld, parallel};

/// About how many Attempts a thread reads at a time.
pub(super) const ATTEMPTS_AT_ONCE: usize = 256;

/// How many of a board's own keys an error lists.
const MOST_LISTED: usize = 60;

/// What an entry has under a key.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Answer {
    Is(Value),
    Withheld(Withheld),
}

impl Answer {
    pub(super) fn of(entry: &mut Described<'_, '_>, key: &Key) -> Result<Self, SelectError> {
        match entry.value(key) {
            Err(SelectError::Ledger(Error::Withheld(how))) => Ok(Self::Withheld(how)),
            value => value.map(Self::Is),
        }
    }

    pub(super) fn is_given(&self) -> bool {
        matches!(self, Self::Is(value) if !value.is_null())
    }
}

/// Gives each missing entry what its pair's Attempts agree on, so that a slice by the task's metadata does not
/// hide the gaps in it. An entry that was not asked has no answer.
pub(super) fn fill_gaps(key: &Key, cells: &[Cell<'_>], answers: &mut [Option<Answer>]) {
    if !key.is_shared_with_gaps() {
        return;
    }
    let mut rest = answers;
    for pair in cells.chunk_by(Cell::is_of_pair) {
        let (answers, later) = rest.split_at_mut(pair.len());
        rest = later;
        if pair.iter().all(|cell| cell.attempt.is_some()) {
            continue;
        }
        let mut of_attempts =
            pair.iter().zip(&*answers).filter_map(|(cell, answer)| cell.attempt.and(answer.as_ref()));
        let Ok(agreed) = of_attempts.all_equal_value().cloned() else { continue };
        for (cell, answer) in pair.iter().zip(answers) {
            if cell.attempt.is_none() && answer.as_ref().is_some_and(|answer| !answer.is_given()) {
                *answer = Some(agreed.clone());
            }
        }
    }
}

/// Counts the Attempts whose evidence a key needs and cannot have.
#[derive(Default)]
pub(super) struct Unanswered(Option<(Key, Withheld, u64)>);

impl Unanswered {
    pub(super) fn add(&mut self, key: &Key, how: Withheld, cell: &Cell<'_>) {
        if cell.attempt.is_some() {
            self.0.get_or_insert_with(|| (key.clone(), how, 0)).2 += 1;
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        if let Some((key, how, attempts)) = other.0 {
            self.0.get_or_insert((key, how, 0)).2 += attempts;
        }
    }

    pub(super) fn check(self) -> Result<(), SelectError> {
        match self.0 {
            Some((key, how, attempts)) => Err(SelectError::Withheld { key: key.to_string(), how, attempts }),
            None => Ok(()),
        }
    }
}

/// Refuses a key that no entry of the whole board has, since no match would look like an answer.
pub(super) fn check_known(book: &Scorebook, describer: &Describer, key: &Key) -> Result<(), SelectError> {
    if matches!(key.0, Meaning::Attribute(_)) {
        return Ok(());
    }
    let mut census = Census::default();
    let batches = book.tiles_of(|_| true).into_iter().map(|tile| book.batch(tile));
    let batches = batches.map_ok(|batch| batch.split(ATTEMPTS_AT_ONCE)).flatten_ok();
    parallel::in_order(
        batches,
        |batch| Census::of(&batch, describer, key),
        |part| {
            census.merge(part);
            Ok::<_, SelectError>(())
        },
    )?;
    if census.has_key {
        return Ok(());
    }
    census.unanswered.check()?;
    let own = census.names.iter().map(|(family, name)| format!("{family}.{name:.60}"));
    let known = Attribute::VARIANTS.iter().map(ToString::to_string).chain(own).collect();
    Err(SelectError::UnknownKey { key: key.to_string(), known, has_more: census.has_more })
}

/// The keys that some entries have.
#[derive(Default)]
struct Census {
    has_key: bool,
    /// The first few. Checks are many and `details` lists them, so they count only if one was asked for.
    names: BTreeSet<(Family, String)>,
    has_more: bool,
    unanswered: Unanswered,
}

impl Census {
    fn of(batch: &Batch, describer: &Describer, key: &Key) -> Result<Self, SelectError> {
        let families = match &key.0 {
            Meaning::Member(family, _) => std::slice::from_ref(family),
            _ => &[Family::Tag, Family::Score, Family::Metadata],
        };
        let mut this = Self::default();
        describer.each(batch, |entry| {
            let cell = entry.cell;
            for &family in families {
                match entry.fields(family) {
                    Ok(fields) => fields.keys().for_each(|name| this.add(family, name, key)),
                    Err(SelectError::Ledger(Error::Withheld(how))) => this.unanswered.add(key, how, &cell),
                    Err(error) => return Err(error),
                }
            }
            Ok(())
        })?;
        Ok(this)
    }

    fn add(&mut self, family: Family, name: &str, key: &Key) {
        self.has_key |= key.is_called(family, name);
        self.list((family, name.into()));
    }

    fn list(&mut self, name: (Family, String)) {
        self.names.insert(name);
        if self.names.len() > MOST_LISTED {
            self.names.pop_last();
            self.has_more = true;
        }
    }

    fn merge(&mut self, other: Self) {
        self.has_key |= other.has_key;
        self.has_more |= other.has_more;
        other.names.into_iter().for_each(|name| self.list(name));
        self.unanswered.merge(other.unanswered);
    }
}
