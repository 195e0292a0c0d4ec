//! Hands out cells, and decides when a candidate or the whole run gets no more.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::vec;

use scorestone::record::{Fault, Scored};

use crate::plan::Work;
use crate::spent::known_nanodollars;
use crate::{Faults, Progress, Stopped};

pub(crate) const FAULTS_IN_A_ROW: u32 = 5;
const REASON_BYTES: usize = 600;

pub(crate) const UNKNOWN_COST: &str = "there is a budget, and its cost is unknown: it must report a cost, or tokens of a model that has a price";

/// Whether `usd` leaves nothing of the `allowance`.
pub(crate) fn uses_up(usd: f64, allowance: Option<f64>) -> bool {
    // Sums of dollars are inexact by far less than the nanodollar that they are counted in.
    allowance.is_some_and(|allowance| usd >= allowance - 5e-10)
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
pub(crate) struct Tally {
    waiting: vec::IntoIter<Work>,
    /// The dollars that this run may spend.
    allowance: Option<f64>,
    faults_in_a_row: Vec<u32>,
    pub(crate) stopped: Vec<Option<Stopped>>,
    pub(crate) faults: Vec<Faults>,
    pub(crate) progress: Progress,
    pub(crate) over_budget: bool,
}

impl Tally {
    pub(crate) fn new(work: Vec<Work>, candidates: usize, allowance: Option<f64>) -> Self {
        let faults_in_a_row = vec![0; candidates];
        let stopped = vec![None; candidates];
        Self { waiting: work.into_iter(), allowance, faults_in_a_row, stopped, ..Self::default() }
    }

    pub(crate) fn next(&mut self) -> Option<Work> {
        let work = self.waiting.find(|work| self.stopped[work.place.candidate].is_none())?;
        self.over_budget |= uses_up(self.progress.usd, self.allowance);
        (!self.over_budget).then_some(work)
    }

    /// Starts nothing more.
    pub(crate) fn close(&mut self) {
        self.waiting = vec::IntoIter::default();
    }

    /// Keeps the latest `reason` for each kind of a candidate's faults.
    pub(crate) fn explain(&mut self, candidate: &str, kind: Fault, reason: &str) {
        let reason = reason[..reason.floor_char_boundary(REASON_BYTES)].to_owned();
        match self.faults.iter_mut().find(|known| known.candidate == candidate && known.kind == kind) {
            Some(known) => {
                known.count += 1;
                known.reason = reason;
            }
            None => self.faults.push(Faults { candidate: candidate.into(), kind, count: 1, reason }),
        }
    }

    /// Counts a cell that has ended. Returns why its candidate must stop, if it must.
    pub(crate) fn count(&mut self, candidate: usize, scored: &Scored) -> Option<String> {
        let fault = scored.outcome.fault();
        let is_priced = scored.spend.nanodollars().is_some();
        let Progress { ran, passed, unmarked, faults, priced, usd } = &mut self.progress;
        *ran += 1;
        *passed += u64::from(scored.outcome.has_passed() == Some(true));
        *unmarked += u64::from(fault.is_none() && scored.outcome.has_passed().is_none());
        *faults += u64::from(fault.is_some());
        *priced += u64::from(is_priced);
        *usd += known_nanodollars(&scored.spend) as f64 / 1e9;
        let in_a_row = &mut self.faults_in_a_row[candidate];
        *in_a_row = if fault.is_some() { *in_a_row + 1 } else { 0 };
        match fault {
            Some(Fault::Cancelled) => None,
            Some(fault) if *in_a_row >= FAULTS_IN_A_ROW => {
                Some(format!("{FAULTS_IN_A_ROW} faults in a row, the last of kind `{fault}`"))
            }
            Some(Fault::Setup) => None,
            _ if self.allowance.is_some() && !is_priced => Some(UNKNOWN_COST.into()),
            _ => None,
        }
    }
}
