//! Runs: the one record that changes, until it is finished.

use strum::FromRepr;

use crate::RunId;

/// How far a Run has come. Any status but `Running` is final.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[repr(i64)]
pub enum RunStatus {
    /// Not finished.
    Running = 0,
    /// It ran to its end.
    Completed = 1,
    /// It ended in an error.
    Failed = 2,
    /// It was stopped.
    Cancelled = 3,
}

/// What became of a Run's scratch folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[repr(i64)]
pub enum World {
    /// It had none of ours.
    None = 0,
    /// It has been neither kept nor discarded yet.
    Live = 1,
    /// It was kept for review.
    Kept = 2,
    /// It was deleted.
    Discarded = 3,
}

/// One execution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Run {
    /// Its id.
    pub id: RunId,
    /// The Run that started it; `None` for a root Run.
    pub parent: Option<RunId>,
    /// How far it has come.
    pub status: RunStatus,
    /// What became of its scratch folder.
    pub world: World,
}

impl Run {
    /// A new, unfinished Run without a world.
    pub fn start(parent: Option<RunId>) -> Self {
        Self { id: RunId::random(), parent, status: RunStatus::Running, world: World::None }
    }

    /// Whether its status is final.
    pub fn is_finished(&self) -> bool {
        self.status != RunStatus::Running
    }

    /// Whether `next` is a later state of this Run.
    pub(crate) fn may_become(&self, next: &Self) -> bool {
        self.parent == next.parent && (!self.is_finished() || self.status == next.status)
    }
}
