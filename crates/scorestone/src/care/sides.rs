//! Reading the two sides of a merge, before the submission has arrived or after.

use crate::read::RecordReader;
use crate::record::Attempt;
use crate::store::Snapshot;
use crate::{AttemptId, Batch, Damage, Result, Room};

#[derive(Clone, Copy)]
pub(super) struct Sides<'a> {
    pub(super) from: &'a Room,
    pub(super) to: &'a Room,
    /// The write to the target, which has the source's Attempts by then. `None` in a rehearsal.
    pub(super) batch: Option<&'a Batch>,
}

impl Sides<'_> {
    /// A target that does not exist gives the default.
    pub(super) fn read_target<T: Default>(
        &self,
        read: impl FnOnce(&RecordReader<'_>) -> Result<T>,
    ) -> Result<T> {
        let read = |rows: &dyn Snapshot| read(&self.to.ordinary(rows));
        match self.batch {
            Some(batch) => read(batch.rows()),
            None => self.to.with_snapshot(read),
        }
    }

    pub(super) fn held(&self, id: AttemptId) -> Result<Attempt> {
        Ok(self.read_target(|reader| reader.attempt(id))?.ok_or(Damage::RecordMissing)?.into_record())
    }

    pub(super) fn offered(&self, id: AttemptId) -> Result<Attempt> {
        // In memory, the source could not be read while its ledger is written.
        if self.batch.is_some() {
            return self.held(id);
        }
        Ok(self.from.with_reader(|reader| reader.attempt(id))?.ok_or(Damage::RecordMissing)?.into_record())
    }
}
