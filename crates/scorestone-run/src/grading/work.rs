//! A candidate's finished work, and the folders in which the verifier is shown it.

use std::io;
use std::path::{Path, PathBuf};

use super::submit;
use crate::changes::{Change, Kind};
use crate::shell::Host;
use crate::untrusted::Untrusted;
use crate::{Cell, Suite, Task, tree};

/// How much may be submitted, even where less may be captured.
const SUBMITTED_BYTES: u64 = 1 << 30;

/// How many of the candidate's new files a control has stand-ins for.
const STAND_INS: usize = 1000;

pub(crate) struct Work<'r, 'c> {
    pub(crate) suite: &'r Suite,
    pub(crate) task: &'r Task,
    /// The cell as the verifier knows it, in the candidate's world.
    pub(crate) cell: &'c Cell<'c>,
    pub(crate) changes: &'c [Change],
    pub(crate) output: &'c [u8],
}

/// A folder to grade. One that was made for this is removed with it.
pub(super) struct Stage {
    path: PathBuf,
    is_temporary: bool,
}

impl Stage {
    pub(super) fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        if self.is_temporary {
            // What stays is removed with the run's folder.
            let _ = tree::remove(&self.path);
        }
    }
}

impl Work<'_, '_> {
    /// The candidate's world or, with `submit`, a fresh workspace with the files that it submits.
    pub(super) fn stage(&self, host: &Host, note: &mut dyn FnMut(String)) -> io::Result<Stage> {
        let Some(patterns) = &self.suite.submit else {
            return Ok(Stage { path: self.cell.world.into(), is_temporary: false });
        };
        let stage = self.untouched(host)?;
        let world = Untrusted::open(self.cell.world)?;
        let room = self.suite.max_capture.max(SUBMITTED_BYTES);
        submit::carry_over(patterns, self.changes, &world, &stage.path, room, note)?;
        Ok(stage)
    }

    /// A fresh workspace where no candidate can read or write.
    pub(super) fn untouched(&self, host: &Host) -> io::Result<Stage> {
        let path = host.folder.join(format!("graded-{}", scorestone::RunId::random()));
        let stage = Stage { path, is_temporary: true };
        self.task.make_world(&stage.path, self.suite.git_history, self.suite.verifier.command())?;
        Ok(stage)
    }

    /// A fresh workspace with an empty file for each that the candidate has added. That takes a verifier past
    /// its look for the solution, and runs none of the candidate's code.
    pub(super) fn hollow(&self, host: &Host) -> io::Result<Stage> {
        let stage = self.untouched(host)?;
        let is_graded = |path: &Path| self.suite.submit.as_ref().is_none_or(|submit| submit.matches(path));
        let is_new = |change: &&Change| change.before.is_none() && change.after == Some(Kind::File);
        let added = self.changes.iter().filter(is_new).filter(|change| is_graded(&change.path));
        for change in added.take(STAND_INS).filter(|change| !stage.path.join(&change.path).exists()) {
            // One whose folder is a file in the workspace has no place.
            let _ = submit::replace(&stage.path, &change.path, Some((io::empty(), 0o755)));
        }
        Ok(stage)
    }
}
