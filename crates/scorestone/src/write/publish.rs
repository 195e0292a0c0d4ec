//! Moving an experiment's name to a new Scorebook.

use super::Batch;
use crate::store::{Hold, Version};
use crate::{AttemptId, ContentId, Name, Result};

impl Batch {
    /// Releases an experiment's pending Attempts and its plan.
    pub(crate) fn release_pending(&self, experiment: &Name) -> Result<()> {
        self.rows().release(&Hold::Pending(experiment.clone()), None)?;
        self.rows().release(&Hold::Plan(experiment.clone()), None)
    }

    /// Makes `id` current. The Room has one writer at a time, and the store refuses a number that is taken,
    /// so the version that was merged is the one that is replaced.
    pub(crate) fn move_name(&self, experiment: &Name, id: ContentId) -> Result<()> {
        let current = self.rows().version(experiment, 0)?;
        if current.is_some_and(|current| current.id == id) {
            Ok(())
        } else {
            self.add_version(experiment, id)
        }
    }

    pub(super) fn add_version(&self, experiment: &Name, id: ContentId) -> Result<()> {
        let current = self.rows().version(experiment, 0)?;
        let time_ms = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64;
        let number = current.map_or(1, |last| last.number + 1);
        self.rows().insert_version(experiment, &Version { number, id, time_ms })
    }

    pub(crate) fn pending(&self, experiment: &Name) -> Result<Vec<AttemptId>> {
        Ok(self.rows().held(&Hold::Pending(experiment.clone()))?.into_iter().map(AttemptId).collect())
    }

    pub(crate) fn plan(&self, experiment: &Name) -> Result<Option<ContentId>> {
        Ok(self.rows().held(&Hold::Plan(experiment.clone()))?.pop().map(ContentId))
    }
}
