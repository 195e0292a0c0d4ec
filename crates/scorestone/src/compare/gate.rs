//! The gate for CI. It passes only on evidence: a run that did not happen has not held its ground.

use serde::Serialize;

use super::DropTest;

/// Whether every candidate of OLD held its ground in NEW.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Gate {
    /// How far a strict reward mean may worsen.
    pub max_drop: f64,
    /// Whether there are no failures.
    pub passed: bool,
    /// The candidates that did not pass.
    pub failures: Vec<GateFailure>,
    /// If a drop fails only where noise does not explain it, the test of each candidate that was run again.
    pub tests: Option<Vec<DropTest>>,
}

/// A candidate that did not pass the [`Gate`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GateFailure {
    /// Its label in OLD.
    pub candidate: String,
    /// Why.
    #[serde(flatten)]
    pub reason: GateReason,
}

/// Why a candidate did not pass the [`Gate`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, thiserror::Error)]
#[serde(tag = "reason", rename_all = "snake_case")]
#[expect(missing_docs, reason = "the messages say it")]
#[non_exhaustive]
pub enum GateReason {
    #[error("NEW has no candidate that matches it")]
    Absent,
    #[error("NEW has no Attempt of it that OLD lacks")]
    NothingNew,
    #[error("its results were corrected, and it was not run again")]
    OnlyCorrected,
    #[error("{ungraded} of its {cells} cells in NEW faulted or were not run")]
    MostlyUngraded { ungraded: u64, cells: u64 },
    #[error("no environment has a verdict in both OLD and NEW")]
    NothingInCommon,
    #[error("its score worsened by {drop:.4}")]
    Dropped { drop: f64 },
}
