//! The refusal of a key that no entry of the whole board has, since no match would look like an answer.

use std::collections::{BTreeSet, VecDeque};

use strum::VariantArray;

use super::key::{Attribute, Family, Key, Meaning};
use super::sweep::{Progress, Stretch, Sweep};
use super::values::Unanswered;
use super::{Describer, SelectError, Selection};
use crate::Error;
use crate::read::Batch;

/// How many of a board's own keys an error lists.
const MOST_LISTED: usize = 60;

/// Looks for some keys in turn, each in a pass of its own.
#[derive(Debug)]
pub(super) struct KeyCheck {
    board: Selection,
    keys: VecDeque<Key>,
    sweep: Sweep,
    census: Census,
}

impl KeyCheck {
    pub(super) fn new<'k>(describer: &Describer, keys: impl Iterator<Item = &'k Key>) -> Self {
        let keys = keys.filter(|key| !matches!(key.0, Meaning::Attribute(_))).cloned().collect();
        let board = Selection::all(describer.book());
        Self { keys, sweep: Sweep::new(&board), board, census: Census::default() }
    }

    /// Says whether all of them have been found.
    pub(super) fn advance(
        &mut self,
        describer: &Describer,
        stretch: &mut Stretch,
    ) -> Result<bool, SelectError> {
        while let Some(key) = self.keys.front() {
            let take = |batch| Census::of(&batch, describer, key);
            let add = |part| {
                self.census.merge(part);
                Ok(())
            };
            self.sweep.advance_for((&self.board, [key].into_iter()), stretch, take, add)?;
            if !self.sweep.is_done() {
                return Ok(false);
            }
            std::mem::take(&mut self.census).check(key)?;
            self.sweep = Sweep::new(&self.board);
            self.keys.pop_front();
        }
        Ok(true)
    }

    pub(super) fn progress(&self) -> Progress {
        Progress { sought: self.keys.front().cloned(), ..self.sweep.progress() }
    }
}

/// The keys that some entries have.
#[derive(Debug, Default)]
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

    fn check(self, key: &Key) -> Result<(), SelectError> {
        if self.has_key {
            return Ok(());
        }
        self.unanswered.check()?;
        let own = self.names.iter().map(|(family, name)| format!("{family}.{name:.60}"));
        let known = Attribute::VARIANTS.iter().map(ToString::to_string).chain(own).collect();
        Err(SelectError::UnknownKey { key: key.to_string(), known, has_more: self.has_more })
    }
}
