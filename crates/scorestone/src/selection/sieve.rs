//! Which entries meet a filter's conditions.

use std::collections::BTreeMap;

use serde_json::Value;

use super::key::Attribute;
use super::values::{Answer, Unanswered, fill_gaps};
use super::{Condition, Describer, Filter, Key, SelectError};
use crate::Cell;
use crate::read::Batch;

/// Conditions by their key, with the keys that are cheapest to answer first.
pub(super) struct Sieve<'a>(BTreeMap<&'a Key, Vec<&'a Condition>>);

/// What a sieve made of one batch.
pub(super) struct Sifted {
    pub(super) tile: usize,
    /// The places in their Scorecard of the entries that meet every condition.
    pub(super) places: Vec<u32>,
    /// For each key, whether some entry has a value under it.
    pub(super) is_seen: Vec<bool>,
    pub(super) unanswered: Unanswered,
}

impl<'a> Sieve<'a> {
    /// Of the conditions that do more than name a candidate or an environment.
    pub(super) fn new(filter: &'a Filter) -> Self {
        let is_a_name = |condition: &Condition| {
            condition.name_of(Attribute::Candidate).or(condition.name_of(Attribute::Environment)).is_some()
        };
        let mut by_key: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for condition in filter.conditions.iter().filter(|condition| !is_a_name(condition)) {
            by_key.entry(&condition.key).or_default().push(condition);
        }
        Self(by_key)
    }

    pub(super) fn keys(&self) -> impl ExactSizeIterator<Item = &'a Key> {
        self.0.keys().copied()
    }

    pub(super) fn sift(&self, batch: &Batch, describer: &Describer) -> Result<Sifted, SelectError> {
        let cells: Vec<Cell<'_>> = batch.cells().collect();
        let mut answers = self.ask(batch, describer, &cells)?;
        for (key, answers) in self.keys().zip(&mut answers) {
            fill_gaps(key, &cells, answers);
        }
        let is_seen = answers.iter().map(|answers| answers.iter().flatten().any(Answer::is_given)).collect();

        let mut sifted =
            Sifted { tile: batch.tile(), places: Vec::new(), is_seen, unanswered: Unanswered::default() };
        'entries: for (index, place) in batch.places().enumerate() {
            let mut withheld = None;
            for ((key, conditions), answers) in self.0.iter().zip(&answers) {
                match &answers[index] {
                    Some(Answer::Is(value)) if admits(conditions, value)? => {}
                    Some(Answer::Withheld(how)) => withheld = Some((key, *how)),
                    _ => continue 'entries,
                }
            }
            match withheld {
                Some((key, how)) => sifted.unanswered.add(key, how, &cells[index]),
                None => sifted.places.push(place),
            }
        }
        Ok(sifted)
    }

    /// Each key's answers. Once an entry is ruled out it is asked no more, unless its pair has a gap to fill.
    fn ask(
        &self,
        batch: &Batch,
        describer: &Describer,
        cells: &[Cell<'_>],
    ) -> Result<Vec<Vec<Option<Answer>>>, SelectError> {
        let mut has_gap = cells
            .chunk_by(Cell::is_of_pair)
            .flat_map(|pair| std::iter::repeat_n(pair.iter().any(|cell| cell.attempt.is_none()), pair.len()));
        let mut all = vec![Vec::with_capacity(cells.len()); self.0.len()];
        describer.each(batch, |entry| {
            let has_gap = has_gap.next() == Some(true);
            let mut is_open = true;
            for ((key, conditions), answers) in self.0.iter().zip(&mut all) {
                let answer = (is_open || has_gap).then(|| Answer::of(entry, key)).transpose()?;
                if let (Some(Answer::Is(value)), true) = (&answer, is_open) {
                    is_open = admits(conditions, value)?;
                }
                answers.push(answer);
            }
            Ok::<_, SelectError>(())
        })?;
        Ok(all)
    }
}

/// Whether a value is one of the alternatives, if there are any, and meets all the other conditions.
fn admits(conditions: &[&Condition], value: &Value) -> Result<bool, SelectError> {
    let mut is_one_of = None;
    for condition in conditions {
        match (condition.is_alternative(), condition.admits(value)?) {
            (true, is_met) => *is_one_of.get_or_insert(false) |= is_met,
            (false, true) => {}
            (false, false) => return Ok(false),
        }
    }
    Ok(is_one_of.unwrap_or(true))
}
