//! Scorebooks that keep their Scorecards, for a caller that goes over the cells several times.

use super::Scorebook;
use super::reader::Access;
use super::tile::Kept;
use crate::{Damage, Reference, Result, Room, ScorebookLimits};

/// A kept cell takes about 250 bytes.
const MOST_KEPT_CELLS: u64 = 400_000;

impl Room {
    /// As [`scorebook_bounded`](Self::scorebook_bounded), but a book of up to 400,000 cells keeps the Scorecards
    /// that this read verified. Its cells then take no further read.
    pub fn scorebook_kept(
        &self,
        reference: &Reference,
        limits: &ScorebookLimits,
    ) -> Result<Option<Scorebook>> {
        let access = Access::Bounded(limits.0);
        let cards = self.may_keep(reference, &access)?.then(Kept::default);
        Scorebook::read_keeping(self, reference, access, cards)
    }

    /// Whether a board goes by `reference`. It reads none, and so says nothing of whether that is sound.
    pub fn has_board(&self, reference: &Reference) -> Result<bool> {
        let header = self.with_scorecards(&Access::Bounded(ScorebookLimits::default().0), |reader| {
            reader.resolve(reference)?.map_or(Ok(None), |(id, _)| reader.rows.matrix_header(id))
        });
        Ok(header?.is_some())
    }

    /// Goes by headers that are not verified yet. The read refuses one that understates its Scorecard.
    fn may_keep(&self, reference: &Reference, access: &Access) -> Result<bool> {
        let cells = self.with_scorecards(access, |reader| {
            let Some((version, _)) = reader.resolve(reference)? else { return Ok(None) };
            let Some(book) = reader.open_as_shown(self, version)? else { return Ok(None) };
            let mut cells = 0_u64;
            for header in reader.rows.matrix_headers(&Vec::from_iter(book.list.scorecards()))? {
                let Some(header) = header else { return Ok(None) };
                cells = cells.saturating_add(header.row.parts);
            }
            Ok(Some(cells))
        })?;
        Ok(cells.is_some_and(|cells| cells <= MOST_KEPT_CELLS))
    }
}

impl Scorebook {
    /// Reads another board of the Room under the same limits. If this book keeps its Scorecards, the other shares
    /// those that both have.
    pub fn other_board(&self, reference: &Reference) -> Result<Option<Self>> {
        let is_kept = self.cards.is_some() && self.room.may_keep(reference, &self.access)?;
        let cards = self.cards.clone().filter(|_| is_kept);
        Self::read_keeping(&self.room, reference, self.access, cards)
    }

    /// Reads its Scorecards again and keeps them, if [`Room::scorebook_kept`] would.
    pub(crate) fn keep(&mut self) -> Result<()> {
        let again = Reference::from(self.version);
        if self.room.may_keep(&again, &self.access)? {
            let book = Self::read_keeping(&self.room, &again, self.access, Some(Default::default()))?;
            self.cards = book.ok_or(Damage::RecordMissing)?.cards;
        }
        Ok(())
    }

    pub(crate) fn let_go(&mut self) {
        self.cards = None;
    }

    /// The same book with all its Scorecards in memory, however many they are.
    pub fn kept(&self) -> Result<Self> {
        let cards = self.room.with_scorecards(&self.access, |reader| {
            let mut cards = Kept::default();
            for tile in &self.list.tiles {
                cards.tiles.insert(tile.layers.clone(), reader.board_tile(tile)?);
            }
            Ok(Some(cards))
        })?;
        let mut book = self.clone();
        book.cards = Some(cards.ok_or(Damage::RecordMissing)?);
        Ok(book)
    }
}
