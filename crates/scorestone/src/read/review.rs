//! Reading a Review: its rows, its payload, its log and its tiles.

use super::payload::{ByteCap, check_reference};
use super::reader::agree;
use super::{RecordReader, Verified};
use crate::record::{Logged, Page, Review, ReviewedTile};
use crate::store::{Class, Keyed, MatrixHeader, MatrixKind, ScorecardRows};
use crate::{ContentId, Field, Limit, Result, projection};

/// How many pages of a log are asked for at once.
const PAGES_AT_ONCE: usize = 16;

impl<R: ScorecardRows + ?Sized> RecordReader<'_, R> {
    /// The Review of this id; `None` if it is any other record, or none.
    pub(crate) fn review(&self, id: ContentId) -> Result<Option<Verified<Review>>> {
        let header = self.rows.matrix_header(id)?.filter(|header| header.row.kind == MatrixKind::Review);
        header.map(|header| self.review_under(header, self.byte_cap(Limit::ListBytes))).transpose()
    }

    pub(crate) fn review_under(&self, header: Keyed<MatrixHeader>, cap: ByteCap) -> Result<Verified<Review>> {
        let Keyed { key, row: header } = header;
        let tiles = self.rows.tiles(key, self.caps.prefix(Limit::Scorecards))?;
        self.caps.check(Limit::Scorecards, tiles.len())?;
        check_reference(header.id, header.codec)?;
        let review: Verified<Review> = self.record(Class::Record, header.id, cap)?;
        agree(header == projection::review(&review, header.id), Field::Header)?;
        agree(review.board.scorecards().eq(tiles), Field::Tiles)?;
        Ok(review)
    }

    /// Hashes a log without parsing it, which is enough to pin it. Returns its size.
    pub(super) fn check_log(&self, pages: &[ContentId], budget: u64) -> Result<u64> {
        let size = self.each_page(pages, |_, _| Ok(()))?;
        if size <= budget { Ok(size) } else { Err(crate::Error::Over(Limit::TotalBytes)) }
    }

    pub(crate) fn log(&self, pages: &[ContentId]) -> Result<Vec<Logged>> {
        let mut log = Vec::new();
        self.each_page(pages, |id, bytes| {
            self.decode::<Page>(id, bytes).map(|page| log.extend(page.record.0))
        })?;
        Ok(log)
    }

    fn each_page(
        &self,
        pages: &[ContentId],
        mut visit: impl FnMut(ContentId, &[u8]) -> Result<()>,
    ) -> Result<u64> {
        let mut size = 0_u64;
        for ids in pages.chunks(PAGES_AT_ONCE) {
            self.each_payload(Class::Record, ids, self.byte_cap(Limit::Bytes), |index, bytes| {
                size += bytes.len() as u64;
                self.caps.check(Limit::LogBytes, size)?;
                visit(ids[index], &bytes)
            })?;
        }
        Ok(size)
    }

    pub(crate) fn reviewed_tile_under(
        &self,
        header: Keyed<MatrixHeader>,
        cap: ByteCap,
    ) -> Result<Verified<ReviewedTile>> {
        self.entries_under(header, cap, MatrixKind::ReviewedTile, |tile: &ReviewedTile| &tile.0)
    }
}
