//! An import weighs its results against the environments and scales of the whole board. A few tiles show them all.

use std::sync::Arc;

use foldhash::HashSet;

use super::{Standing, each_payload};
use crate::read::RecordReader;
use crate::record::{Entry, Scorecard};
use crate::{Digest, Result};

/// Something that a board has, however often.
#[derive(PartialEq, Eq, Hash)]
enum Feature {
    /// An entry in this environment.
    Entry(usize, Benchmark),
    /// An Attempt of this definition of it.
    Attempt(usize, Benchmark, Option<Digest>),
    Verdict {
        benchmark: Benchmark,
        has_pass_mark: bool,
        is_lower_better: bool,
    },
}

type Benchmark = Option<Arc<str>>;

impl Standing {
    /// Wants the first closed tile with each environment, with each definition of it, and with each kind of verdict
    /// in each benchmark.
    pub(in crate::write) fn want_examples(&mut self, reader: &RecordReader<'_>) -> Result<()> {
        let mut seen = HashSet::default();
        let mut blocks = Vec::new();
        each_payload(
            reader,
            self.closed(),
            |card| features(&card),
            |tile, features| {
                let known = seen.len();
                seen.extend(features.into_iter().map(|feature| feature.shifted(tile.environments.start)));
                if seen.len() > known {
                    blocks.push(self.block_of(tile));
                }
            },
        )?;
        self.want(blocks);
        Ok(())
    }
}

impl Feature {
    /// From a place in a Scorecard to one on the board.
    fn shifted(mut self, first_environment: usize) -> Self {
        if let Self::Entry(environment, _) | Self::Attempt(environment, ..) = &mut self {
            *environment += first_environment;
        }
        self
    }
}

fn features(card: &Scorecard) -> Vec<Feature> {
    let scale = |entry: &Entry| {
        let outcome = entry.scored()?.outcome;
        Some(outcome.reward().map(|_| (outcome.has_passed().is_some(), outcome.is_lower_better())))
    };
    let is_alike = |left: &Entry, right: &Entry| {
        (left.environment, left.definition, scale(left))
            == (right.environment, right.definition, scale(right))
    };
    let mut features = Vec::new();
    let mut verdicts = HashSet::default();
    for alike in card.entries.chunk_by(is_alike) {
        let entry = &alike[0];
        let environment = entry.environment as usize;
        let definition = &card.environments[environment].definitions[entry.definition as usize];
        features.push(Feature::Entry(environment, definition.benchmark.clone()));
        let Some(scale) = scale(entry) else { continue };
        features.push(Feature::Attempt(environment, definition.benchmark.clone(), definition.digest));
        if let Some((has_pass_mark, is_lower_better)) = scale {
            verdicts.insert(Feature::Verdict {
                benchmark: definition.benchmark.clone(),
                has_pass_mark,
                is_lower_better,
            });
        }
    }
    features.extend(verdicts);
    features
}
