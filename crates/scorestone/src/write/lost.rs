//! Telling evidence that a Room has lost from evidence that it never had. Neither has a row.

use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

use crate::store::{Class, Snapshot};
use crate::{ContentId, Result};

/// The evidence that the Room's Attempts bound when this was first asked. No index leads from evidence to
/// Attempts, so it is listed once, and clones share the list.
#[derive(Clone, Default)]
pub(crate) struct BoundEvidence(Arc<OnceLock<Vec<u64>>>);

impl BoundEvidence {
    /// Those of the `absent` payloads that a stored Attempt binds.
    pub(super) fn lost_among(
        &self,
        rows: &dyn Snapshot,
        absent: impl Iterator<Item = (Class, ContentId)>,
    ) -> Result<HashSet<(Class, ContentId)>> {
        let mut suspects = HashSet::default();
        for (class, id) in absent {
            if self.listed(rows)?.binary_search(&abridged(id)).is_ok() {
                suspects.insert((class, id));
            }
        }
        // The list is abridged, and a collection may have run since it was made.
        let mut lost = HashSet::default();
        if !suspects.is_empty() {
            rows.each_evidence(&mut |_, relation, id| {
                lost.extend(suspects.take(&(relation.evidence_class(), id)));
            })?;
        }
        Ok(lost)
    }

    fn listed(&self, rows: &dyn Snapshot) -> Result<&[u64]> {
        if let Some(ids) = self.0.get() {
            return Ok(ids);
        }
        let mut ids = Vec::new();
        rows.each_evidence(&mut |_, _, id| ids.push(abridged(id)))?;
        ids.sort_unstable();
        ids.dedup();
        Ok(self.0.get_or_init(|| ids))
    }
}

fn abridged(id: ContentId) -> u64 {
    id.0.as_u64_pair().0
}
