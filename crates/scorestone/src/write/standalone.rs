//! Storing records outside any experiment.

use super::layout::Layout;
use super::merge::Merge;
use super::{Batch, Draft, OnConflict, Sealed, uuids};
use crate::record::Run;
use crate::secrets::Redactor;
use crate::store::Hold;
use crate::{AttemptId, ContentId, Error, Result, Room, parallel};

impl Room {
    /// Certifies one Attempt, outside any experiment. Certifying it again changes nothing.
    pub fn certify(&self, draft: Draft) -> Result<AttemptId> {
        self.certify_all([draft]).map(|ids| ids[0])
    }

    /// Certifies Attempts, outside any experiment: all of them or none. Secrets are removed, and nothing
    /// is moved aside, so an Attempt above the ceilings stays above them.
    pub fn certify_all(&self, drafts: impl IntoIterator<Item = Draft>) -> Result<Vec<AttemptId>> {
        let redactor = Redactor::default();
        let sealed = parallel::map_many(drafts.into_iter().collect(), |mut draft: Draft| {
            draft.redact(&redactor)?;
            draft.encode()
        })?;
        let ids: Vec<AttemptId> = sealed.iter().map(Sealed::id).collect();
        self.writing(|batch| {
            batch.certify(sealed)?;
            batch.rows().hold(&Hold::Attempts, &uuids(&ids))
        })?;
        Ok(ids)
    }

    /// Adds Runs, or moves them on. A finished Run's status is final; what became of its world is not.
    pub fn save_runs(&self, runs: &[Run]) -> Result<()> {
        self.writing(|batch| batch.save_runs(runs))
    }

    /// Stores one Scorecard of these certified Attempts, of any size, outside any experiment.
    pub fn store_scorecard(&self, attempts: &[AttemptId]) -> Result<ContentId> {
        self.store_matrix(attempts, |batch, layout| {
            let whole = layout.whole()?;
            batch.put_scorecard(&whole).map(|_| whole.id)
        })
    }

    /// Stores a Scorebook of these certified Attempts, outside any experiment.
    pub fn store_scorebook(&self, attempts: &[AttemptId]) -> Result<ContentId> {
        self.store_matrix(attempts, |batch, layout| batch.put_scorebook(&layout))
    }

    fn store_matrix(
        &self,
        attempts: &[AttemptId],
        put: impl FnOnce(&Batch, Layout) -> Result<ContentId>,
    ) -> Result<ContentId> {
        self.writing(|batch| {
            if batch.rows().attempt_headers(attempts)?.contains(&None) {
                return Err(Error::NotFound);
            }
            let mut merge = Merge::new(OnConflict::Refuse);
            for offer in batch.reader().offers_of_attempts(attempts)? {
                merge.add(offer, None)?;
            }
            let id = put(batch, merge.finish()?)?;
            batch.rows().hold(&Hold::Matrices, &[id.0]).map(|()| id)
        })
    }
}
