//! Going back to a version.

use foldhash::HashSet;
use serde::Serialize;

use crate::error::separate_damage;
use crate::record::Logged;
use crate::{ContentId, Damage, Error, Experiment, OnConflict, Reference, Result};

/// What a restore did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Restored {
    /// The Scorebook that is now current.
    pub id: ContentId,
    /// The one that was current before; the same as `id` if nothing changed.
    pub previous: Option<ContentId>,
    /// Pending Attempts, which were published as the version before.
    pub pending: u64,
    /// Assessments of the version before that this one does not have.
    pub assessments_left: u64,
}

impl Experiment {
    /// Makes a Scorebook of this Room, such as `NAME~1`, the newest version. The log keeps all the others, so
    /// this can be undone in the same way.
    pub fn restore(&self, reference: impl Into<Reference>) -> Result<Restored> {
        self.room.within_ceilings().changing(|batch| {
            let reader = batch.reader();
            let (id, name) = reader.resolve(&reference.into())?.ok_or(Error::NotFound)?;
            let absent = if name.is_some() { Damage::RecordMissing.into() } else { Error::NotFound };
            let mut book = reader.open_board(id)?.ok_or(absent)?;
            // No name moves onto damage.
            while book.next(&reader)?.is_some() {
                batch.room().check_interrupt()?;
            }
            let pending = batch.publish(&self.name, OnConflict::Refuse)?.map_or(0, |merged| merged.pending);
            let previous = batch.rows().version(&self.name, 0)?.map(|version| version.id);
            // A restore is also the way out of a damaged version.
            let before = separate_damage(reader.current_log(&self.name))?.unwrap_or_default();
            batch.move_name(&self.name, id)?;
            let kept: HashSet<ContentId> = reader.current_log(&self.name)?.iter().map(Logged::id).collect();
            let assessments_left = before.iter().filter(|logged| !kept.contains(&logged.id())).count() as u64;
            Ok(Restored { id, previous, pending, assessments_left })
        })
    }
}
