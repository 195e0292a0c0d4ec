//! Storing the Scorebook that a merge has come to.

use foldhash::HashSet;

use super::Batch;
use super::merge::Merge;
use super::standing::Standing;
use crate::read::RecordReader;
use crate::{ContentId, Damage, Result};

impl Batch {
    /// The merge started from the version `base`, and has read all of that but what is `standing`.
    pub(super) fn put_merged(
        &self,
        mut merge: Merge,
        standing: Option<Standing>,
        base: Option<ContentId>,
        has_new_results: bool,
    ) -> Result<ContentId> {
        let reader: RecordReader<'_> = self.room().ordinary(self.rows());
        if let Some(mut standing) = standing {
            standing.open_changed(&reader, &mut merge)?;
            if !standing.is_spent() {
                return self
                    .put_tiled(&standing.opened(), |emit| standing.patch(&reader, merge.offers, emit));
            }
        }
        let layout = merge.finish()?;
        let Some(base) = base else { return self.put_scorebook(&layout) };
        let book = reader.open_book(base)?.ok_or(Damage::RecordMissing)?;
        // A book that an earlier release cut in other places gets no new version for that alone.
        if !has_new_results && book.list.tiles.len() > 1 && layout.equals(&book.list)? {
            return Ok(book.id);
        }
        self.put_tiled(&HashSet::from_iter(book.scorecards), |emit| layout.tile(emit))
    }
}
