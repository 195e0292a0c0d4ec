//! Numbered trials are no repetitions if the number runs on across models or prompts.

use std::collections::BTreeMap;

use foldhash::HashMap;
use itertools::Itertools;
use scorestone::Digest;
use scorestone::record::Environment;

use super::cell::is_blank;
use super::choices::Choices;
use super::columns::Columns;
use super::headers::{Topic, is_model_or_prompt};
use super::repeats::{Telling, suspects};
use super::row::Row;
use crate::Field;
use crate::base::Execution;

/// A column with more values for one candidate holds each task's own text.
const MOST_VALUES: usize = 16;
const MOST_TASKS: usize = 256;

/// What a column has for one candidate: its values, and how often each comes up on the first tasks.
#[derive(Default)]
struct Split {
    values: Vec<String>,
    counts: HashMap<Environment, [u32; MOST_VALUES]>,
    is_free_text: bool,
}

impl Split {
    fn add(&mut self, value: &str, environment: &Environment) {
        let place = self.values.iter().position(|known| known == value).unwrap_or(self.values.len());
        if place == MOST_VALUES {
            self.is_free_text = true;
            return;
        } else if place == self.values.len() {
            self.values.push(value.into());
        }
        if self.counts.len() < MOST_TASKS {
            self.counts.entry(environment.clone()).or_default()[place] += 1;
        } else if let Some(counts) = self.counts.get_mut(environment) {
            counts[place] += 1;
        }
    }

    /// Whether nine of ten tasks ran under each of several values equally often.
    fn is_even(&self) -> bool {
        let even = self.counts.values().filter(|counts| counts[..self.values.len()].iter().all_equal());
        !self.is_free_text && self.values.len() > 1 && even.count() * 10 >= self.counts.len() * 9
    }
}

#[derive(Default)]
pub(super) struct Trials {
    /// Among the latest columns.
    watched: Vec<usize>,
    splits: BTreeMap<String, HashMap<Digest, Split>>,
}

impl Trials {
    pub(super) fn watch(&mut self, columns: &Columns, choices: &Choices) {
        self.watched.clear();
        if columns.has(Field::Repetition) {
            let indices = suspects(columns, choices).map(|(index, _)| index);
            self.watched.extend(indices.filter(|&index| is_model_or_prompt(&columns.headers[index])));
        }
        for &index in &self.watched {
            self.splits.entry(columns.headers[index].clone()).or_default();
        }
    }

    pub(super) fn add(&mut self, row: &Row, execution: &Execution) {
        for &index in &self.watched {
            let Some(splits) = self.splits.get_mut(&row.columns.headers[index]) else { continue };
            let split = splits.entry(execution.candidate.digest).or_default();
            if !split.is_free_text
                && let Ok(value) = row.text_at(index)
                && !is_blank(&value)
            {
                split.add(&value, &execution.environment);
            }
        }
    }

    pub(super) fn telling(&self) -> Vec<Telling> {
        let even = self.splits.iter().filter(|(_, splits)| splits.values().any(Split::is_even));
        even.map(|(header, _)| Telling { header: header.clone(), topic: Topic::Variant, is_crossed: false })
            .collect()
    }
}
