//! The column that is the reward of each benchmark in a table.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use scorestone::Digest;

use super::cell::is_blank;
use super::choices::Choices;
use super::columns::Columns;
use super::lacking::{absent, no_scorer};
use super::row::Row;
use crate::Field;
use crate::base::{Label, Out, ScorerChoice, Unreadable};
use crate::field::{is_same, letters};

pub(crate) fn is_usual_score(header: &str) -> bool {
    Field::Reward.names().iter().chain(Field::Passed.names()).any(|name| is_same(name, header))
}

/// A former origin of the rows whose reward `--column` took from this header, and the origin of nothing. Their
/// grader cannot name it, since that would change their ids. They all have that of no header too.
pub(crate) fn reward_marker(header: &str) -> Digest {
    Digest::of(["reward column", &letters(header).collect::<String>()])
}

pub(super) fn reward_markers(choices: &Choices) -> Vec<Digest> {
    let header = choices.columns.get(&Field::Reward).filter(|_| !choices.declines(Field::Reward));
    let header = header.filter(|header| !is_usual_score(header));
    header.map_or(Vec::new(), |header| vec![reward_marker(""), reward_marker(header)])
}

#[derive(Default)]
pub(super) struct Scorers {
    /// For each scorer, the latest columns as they are written and as it reads them.
    columns: BTreeMap<String, (Arc<Columns>, Arc<Columns>)>,
    /// Whether any of its rows had its column. In JSON, one that lacks it is a fault.
    found: BTreeMap<String, bool>,
    headers: BTreeSet<String>,
    /// The column of the rows without a scorer.
    usual: Option<String>,
}

impl Scorers {
    /// Gives a row the columns of its own benchmark's scorer.
    pub(super) fn apply(
        &mut self,
        row: &mut Row,
        choices: &Choices,
        out: &Out<'_>,
    ) -> Result<(), Unreadable> {
        if !choices.has_scorers {
            return Ok(());
        }
        let benchmark = row.text(Field::Benchmark)?;
        let scorer = out.scorer(Some(&*benchmark).filter(|name| !is_blank(name)));
        let key = scorer.unwrap_or_default();
        if self.columns.get(key).is_none_or(|(written, _)| !Arc::ptr_eq(written, &row.columns)) {
            let choices = Choices { scorer: scorer.map(str::to_owned), ..choices.clone() };
            let columns = Columns::new(row.columns.headers.clone(), row.columns.written, &choices);
            self.columns.insert(key.into(), (row.columns.clone(), columns.into()));
        }
        row.columns = self.columns[key].1.clone();
        let is_found = row.columns.scorer.is_some() || (scorer.is_none() && row.columns.has_score());
        match self.found.get_mut(key) {
            Some(found) => *found |= is_found,
            None => drop(self.found.insert(key.into(), is_found)),
        }
        Ok(())
    }

    /// Refuses a table in which a scorer, or the lack of one, never found a column.
    pub(super) fn check(&self, choices: &Choices) -> Result<(), Unreadable> {
        let Some((scorer, _)) = self.found.iter().find(|(_, is_found)| !**is_found) else { return Ok(()) };
        let (_, columns) = &self.columns[scorer];
        Err(if scorer.is_empty() {
            absent(columns, Field::Reward)
        } else {
            no_scorer(columns, choices, scorer)
        })
    }

    pub(super) fn add(&mut self, columns: &Columns) {
        for header in &columns.headers {
            if !self.headers.contains(header) {
                self.headers.insert(header.clone());
            }
        }
        if self.usual.is_none() && columns.scorer.is_none() {
            self.usual = columns.header(Field::Reward).or(columns.header(Field::Passed)).map(str::to_owned);
        }
    }

    /// A choice is declared if a flag or a proof has named its column.
    pub(super) fn report(&self, benchmarks: BTreeSet<Label>, choices: &Choices, out: &mut Out<'_>) {
        for benchmark in benchmarks {
            let scorer = out.scorer(benchmark.as_deref());
            let header = scorer.and_then(|scorer| self.headers.iter().find(|header| is_same(header, scorer)));
            out.chose_scorer(ScorerChoice {
                benchmark,
                chosen: header.or(self.usual.as_ref()).cloned().unwrap_or_default(),
                is_declared: scorer.is_some() || choices.columns.contains_key(&Field::Reward),
                available: self.headers.iter().cloned().collect(),
            });
        }
    }
}
