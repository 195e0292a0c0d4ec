//! Hands out Attempts, and decides when a judge gets no more.

use std::vec;

use super::dockets::{Failed, Judgment};
use super::plan::Turn;

use super::{JudgeFailure, JudgeProgress};
use crate::tally::{FAULTS_IN_A_ROW, UNKNOWN_COST, uses_up};

const MOST_REASONS: usize = 10;

#[derive(Default)]
pub(super) struct Turns {
    waiting: vec::IntoIter<Turn>,
    /// The dollars that this run may spend.
    allowance: Option<f64>,
    failures_in_a_row: u32,
    pub(super) progress: JudgeProgress,
    pub(super) failures: Vec<JudgeFailure>,
    /// Outdated scores that have been replaced.
    pub(super) renewed: u64,
    pub(super) stopped: Option<String>,
    pub(super) over_budget: bool,
}

impl Turns {
    pub(super) fn new(turns: Vec<Turn>, allowance: Option<f64>) -> Self {
        Self { waiting: turns.into_iter(), allowance, ..Self::default() }
    }

    pub(super) fn next(&mut self) -> Option<Turn> {
        let turn = self.waiting.next()?;
        self.over_budget |= uses_up(self.progress.usd, self.allowance);
        (!self.over_budget).then_some(turn)
    }

    /// Starts nothing more.
    pub(super) fn stop(&mut self, reason: impl Into<String>) {
        self.stopped.get_or_insert(reason.into());
        self.waiting = vec::IntoIter::default();
    }

    pub(super) fn count(&mut self, turn: Turn, judgment: &Judgment) {
        let is_priced = judgment.spend.nanodollars().is_some();
        self.progress.priced += u64::from(is_priced);
        self.progress.usd += judgment.nanodollars().unwrap_or(0) as f64 / 1e9;
        let has_more = self.waiting.len() > 0;
        match &judgment.answer {
            Ok(_) => {
                self.progress.scored += 1;

                self.renewed += u64::from(turn.is_outdated);
                self.failures_in_a_row = 0;
                if has_more && self.allowance.is_some() && !is_priced {
                    self.stop(UNKNOWN_COST);
                }
            }
            Err(failed) => {
                self.progress.failed += 1;
                self.explain(turn, failed);
                self.failures_in_a_row += 1;
                if has_more && self.failures_in_a_row >= FAULTS_IN_A_ROW {
                    self.stop(format!("{FAULTS_IN_A_ROW} failures in a row"));
                }
            }
        }
    }

    fn explain(&mut self, Turn { attempt, .. }: Turn, Failed { reason, words }: &Failed) {
        let latest = |count| JudgeFailure { reason: reason.clone(), count, attempt, words: words.clone() };
        if let Some(known) = self.failures.iter_mut().find(|known| known.reason == *reason) {
            *known = latest(known.count + 1);
        } else if self.failures.len() < MOST_REASONS {
            self.failures.push(latest(1));
        }
    }
}
