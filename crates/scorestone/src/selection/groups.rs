//! A leaderboard for each value of a key.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use itertools::Itertools;
use serde::Serialize;

use super::census::KeyCheck;
use super::condition::{members, number, text_of};
use super::sweep::{Progress, Stretch, Sweep};
use super::values::{Answer, Unanswered, fill_gaps};
use super::{Describer, Key, SelectError, Selection};
use crate::read::Batch;
use crate::summary::{Occupancy, SubsetSum, Summary};
use crate::{Cell, Scorebook};

/// A key with more values than this is refused.
pub const MAX_GROUPS: usize = 1024;

/// A board, and its entries by their value under one key. Serialised, it is the command line's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Groups {
    /// All the groups together.
    #[serde(flatten)]
    pub whole: Summary,
    /// The key.
    pub by: String,
    /// Whether some entry has several values, and so counts in several groups.
    pub overlap: bool,
    /// By value, with numbers in their order. The entries without a value come last.
    pub groups: Vec<Group>,
}

/// The entries that have one value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// The value; `None` for the entries that have none.
    pub value: Option<String>,
    /// Their leaderboard, which is that of the slice `KEY=VALUE`.
    #[serde(flatten)]
    pub summary: Summary,
}

impl Scorebook {
    /// The leaderboard of each value that the entries have under `key`.
    pub fn groups(&self, key: &Key) -> Result<Groups, SelectError> {
        let whole = Grouping::start(self, key, &mut Stretch::endless())?;
        Ok(whole.break_value().expect("an endless stretch has no pause"))
    }
}

/// [`Groups`] in the making. While it waits for its next stretch, it keeps one Scorecard at most.
pub struct Grouping {
    board: Selection,
    key: Key,
    describer: Describer,
    sweep: Sweep,
    sums: Sums,
    check: Option<KeyCheck>,
}

impl Grouping {
    /// Does the first stretch of what [`Scorebook::groups`] does.
    pub fn start(
        book: &Scorebook,
        key: &Key,
        stretch: &mut Stretch,
    ) -> Result<ControlFlow<Groups, Self>, SelectError> {
        let board = Selection::all(book);
        let this = Self {
            key: key.clone(),
            describer: Describer::new(book)?,
            sweep: Sweep::new(&board),
            board,
            sums: Sums::new(book.summary()),
            check: None,
        };
        this.advance(stretch)
    }

    /// Does the next one.
    pub fn advance(mut self, stretch: &mut Stretch) -> Result<ControlFlow<Groups, Self>, SelectError> {
        if self.sum(stretch)? {
            return Ok(ControlFlow::Break(self.sums.finish(self.board.book().summary(), &self.key)));
        }
        self.board.let_go();
        Ok(ControlFlow::Continue(self))
    }

    /// How far it has got.
    pub fn progress(&self) -> Progress {
        self.check.as_ref().map_or_else(|| self.sweep.progress(), KeyCheck::progress)
    }

    /// Says whether it has finished.
    fn sum(&mut self, stretch: &mut Stretch) -> Result<bool, SelectError> {
        let Self { board, key, describer, sweep, sums, check } = self;
        let ask = |batch: Batch| Ok((answers(&batch, describer, key)?, batch));
        let add = |(answers, batch): (Vec<_>, Batch)| sums.add(key, &batch, &answers);
        sweep.advance_for((board, [&*key].into_iter()), stretch, ask, add)?;
        if !sweep.is_done() {
            return Ok(false);
        }
        sums.unanswered.check()?;
        let unseen = sums.by_value.keys().all(Option::is_none).then_some(&*key);
        check.get_or_insert_with(|| KeyCheck::new(describer, unseen.into_iter())).advance(describer, stretch)
    }
}

fn answers(batch: &Batch, describer: &Describer, key: &Key) -> Result<Vec<Option<Answer>>, SelectError> {
    let mut answers = Vec::with_capacity(batch.len());
    describer.each(batch, |entry| Answer::of(entry, key).map(|answer| answers.push(Some(answer))))?;
    fill_gaps(key, &Vec::from_iter(batch.cells()), &mut answers);
    Ok(answers)
}

struct Sums {
    by_value: BTreeMap<Option<String>, SubsetSum>,
    occupancy: Occupancy,
    unanswered: Unanswered,
    overlap: bool,
}

impl Sums {
    fn new(board: &Summary) -> Self {
        let occupancy = Occupancy::new(board);
        Self { by_value: BTreeMap::new(), occupancy, unanswered: Unanswered::default(), overlap: false }
    }

    fn add(&mut self, key: &Key, batch: &Batch, answers: &[Option<Answer>]) -> Result<(), SelectError> {
        let entries: Vec<_> = batch.cells().zip(answers.iter().flatten()).collect();
        for pair in entries.chunk_by(|left, right| left.0.is_of_pair(&right.0)) {
            let mut by_value: BTreeMap<Option<String>, Vec<Cell<'_>>> = BTreeMap::new();
            for (cell, answer) in pair {
                self.occupancy.add(cell);
                let values: Vec<String> = match answer {
                    Answer::Is(value) => {
                        members(value).map(|one| text_of(one).into()).sorted().dedup().collect()
                    }
                    Answer::Withheld(how) => {
                        self.unanswered.add(key, *how, cell);
                        continue;
                    }
                };
                self.overlap |= values.len() > 1;
                if values.is_empty() {
                    by_value.entry(None).or_default().push(*cell);
                }
                values.into_iter().for_each(|value| by_value.entry(Some(value)).or_default().push(*cell));
            }
            by_value
                .into_iter()
                .for_each(|(value, cells)| self.by_value.entry(value).or_default().add(&cells));
            if self.by_value.len() > MAX_GROUPS {
                return Err(SelectError::TooManyGroups { key: key.to_string(), most: MAX_GROUPS });
            }
        }
        Ok(())
    }

    fn finish(self, board: &Summary, key: &Key) -> Groups {
        let Self { by_value, occupancy, overlap, .. } = self;
        let group = |(value, sum): (Option<String>, SubsetSum)| {
            let condition = format!("{key}={}", value.as_deref().unwrap_or_default());
            Group { summary: sum.finish(board, &occupancy, vec![condition]), value }
        };
        let mut groups: Vec<Group> = by_value.into_iter().map(group).collect();
        let as_number = |group: &Group| group.value.as_deref().and_then(number).unwrap_or(f64::INFINITY);
        groups.sort_by(|left, right| {
            (left.value.is_none().cmp(&right.value.is_none()))
                .then(as_number(left).total_cmp(&as_number(right)))
        });
        Groups { whole: board.clone(), by: key.to_string(), overlap, groups }
    }
}
