//! The environments of a Scorebook, as its Scorecards name and define them.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::Serialize;

use crate::record::{Scorecard, Tile, Tiling};
use crate::{Damage, Digest, Field, Result};

/// Environments whose name stood for more than one definition.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Changed {
    /// How many there are.
    pub count: u64,
    /// The first five.
    pub examples: Vec<String>,
}

impl Changed {
    pub(crate) fn add(&mut self, name: &str) {
        self.count += 1;
        if self.examples.len() < 5 {
            self.examples.push(name.into());
        }
    }
}

/// Checks that Scorecards agree on their environments, remembering only those that a later one may name.
#[derive(Default)]
pub(crate) struct EnvironmentCheck {
    /// The index of the first of `open`.
    start: usize,
    open: VecDeque<OpenEnvironment>,
    changed: Changed,
}

struct OpenEnvironment {
    name: Arc<str>,
    digest: Option<Digest>,
    changed: bool,
}

impl EnvironmentCheck {
    /// Refuses a Scorecard that is not what its tile says. Tiles must come in the list's order.
    pub(crate) fn fit(&mut self, list: &Tiling, tile: &Tile, card: &Scorecard) -> Result<()> {
        let misfit = Err(Damage::Invalid(Field::Tiles).into());
        if card.candidates != list.candidates[tile.candidates.clone()]
            || card.environments.len() != tile.environments.len()
        {
            return misfit;
        }
        // One column stays open behind the tile, for the order of names to be checked against.
        while self.start + 1 < tile.environments.start && !self.open.is_empty() {
            self.close_first();
        }
        for (index, column) in tile.environments.clone().zip(&card.environments) {
            if index == self.start + self.open.len() {
                if self.open.back().is_some_and(|last| last.name >= column.name) {
                    return misfit;
                }
                self.open.push_back(OpenEnvironment {
                    name: column.name.clone(),
                    digest: None,
                    changed: false,
                });
            }
            let Some(open) = self.open.get_mut(index - self.start).filter(|open| open.name == column.name)
            else {
                return misfit;
            };
            for digest in column.definitions.iter().filter_map(|definition| definition.digest) {
                open.changed |= *open.digest.get_or_insert(digest) != digest;
            }
        }
        Ok(())
    }

    fn close_first(&mut self) {
        if let Some(column) = self.open.pop_front().filter(|column| column.changed) {
            self.changed.add(&column.name);
        }
        self.start += 1;
    }

    pub(crate) fn finish(mut self) -> Changed {
        while !self.open.is_empty() {
            self.close_first();
        }
        self.changed
    }
}
