//! Storing a Review: its log, its tiles and the record that binds them.

use foldhash::HashSet;

use super::layout::Layout;
use super::reviewed::{BoardTile, ReviewedBoard};
use super::{Batch, Before};
use crate::codec::Encoded;
use crate::error::separate_damage;
use crate::limits::Caps;
use crate::read::{RecordReader, Verified};
use crate::record::{Logged, Page, Review, ReviewedTile};
use crate::store::{Class, MatrixKind, RowKey, Snapshot};
use crate::summary::{Reviewed, Summary};
use crate::{AttemptId, ContentId, Damage, Error, Limit, Name, Result, Unsupported, projection, rulings};

/// A page takes Assessments up to this size. Only the last page of a log is written again as it grows.
const PAGE_BYTES: usize = 256 << 10;

/// A version that is stored, and not yet named.
pub(crate) struct Stored {
    /// The Review, or the Scorebook if there is no Assessment.
    pub(crate) id: ContentId,
    /// For each Assessment, whether the Scorebook has its subject.
    pub(crate) is_met: Vec<bool>,
}

impl<R: Snapshot + ?Sized> RecordReader<'_, R> {
    /// The Assessments of an experiment's current version.
    pub(crate) fn current_log(&self, experiment: &Name) -> Result<Vec<Logged>> {
        let Some(current) = self.rows.version(experiment, 0)? else { return Ok(Vec::new()) };
        self.review(current.id)?.map_or(Ok(Vec::new()), |review| self.log(&review.pages))
    }

    /// Works out the Review of a stored Scorebook under a log that has these `pages`.
    fn work_out(
        &self,
        scorebook: ContentId,
        log: &[Logged],
        pages: Vec<ContentId>,
        emit: impl FnMut(Vec<BoardTile>) -> Result<()>,
    ) -> Result<(Encoded<Review>, Vec<bool>)> {
        let certified = self.open_book(scorebook)?.ok_or(Damage::RecordMissing)?.scorecards;
        let board = ReviewedBoard::new(self.offers(scorebook)?, log)?;
        Ok((board.review(scorebook, &HashSet::from_iter(certified), pages, emit)?, board.is_met))
    }

    /// Works a Review out from its Scorebook and its log, and fails unless that gives the same record.
    pub(crate) fn work_out_again(
        &self,
        review: &Verified<Review>,
        emit: impl FnMut(Vec<BoardTile>) -> Result<()>,
    ) -> Result<Encoded<Review>> {
        if review.rules != rulings::VERSION {
            return Err(Error::Unsupported(Unsupported::Format));
        }
        match self.work_out(review.scorebook, &self.log(&review.pages)?, review.pages.clone(), emit) {
            Ok((again, _)) if again.id == review.content_id() => Ok(again),
            Ok(_) | Err(Error::EmptyBoard | Error::MixedDirections | Error::Invalid(_)) => {
                Err(Damage::Board.into())
            }
            Err(error) => Err(error),
        }
    }
}

impl Batch {
    /// Stores what `log` makes of a stored Scorebook.
    pub(crate) fn put_review_of(&self, scorebook: ContentId, log: &[Logged]) -> Result<Stored> {
        if log.is_empty() {
            return Ok(Stored { id: scorebook, is_met: Vec::new() });
        }
        let pages = paged(log)?;
        pages.iter().try_for_each(|page| self.put_page(page).map(drop))?;
        let put_tile =
            |layers: Vec<BoardTile>| layers.iter().try_for_each(|layer| self.put_tile(layer).map(drop));
        let (review, is_met) = self.reader().work_out(scorebook, log, ids_of(&pages), put_tile)?;
        self.put_review(&review).map(|_| Stored { id: review.id, is_met })
    }

    /// Stores a record that has no rows of its own.
    pub(crate) fn put_page<R>(&self, page: &Encoded<R>) -> Result<Before> {
        let reader = self.reader();
        let stored = reader.locate(Class::Record, page.id, 0).and_then(|row| {
            row.map(|_| reader.payload(Class::Record, page.id, reader.byte_cap(Limit::Bytes))).transpose()
        });
        match separate_damage(stored)? {
            Ok(Some(_)) => Ok(Before::Sound),
            Ok(None) => self.put_record(page).map(|()| Before::Absent),
            Err(_) => self.put_record(page).map(|()| Before::Damaged),
        }
    }

    /// Stores a tile whose Attempts are stored.
    pub(crate) fn put_tile(&self, tile: &BoardTile) -> Result<Before> {
        let BoardTile::Changed(encoded) = tile else { return Ok(Before::Sound) };
        let Encoded { record: ReviewedTile(card), id, .. } = encoded;
        self.room().check_interrupt()?;
        let reader = self.reader();
        let is_sound =
            |header| reader.reviewed_tile_under(header, reader.byte_cap(Limit::Bytes)).map(|_| true);
        let before = self.clear_if_damaged(*id, is_sound)?;
        if before != Before::Sound {
            let attempts: Vec<AttemptId> = card.members().map(|scored| scored.id).collect();
            let members = self.rows().attempt_keys(&attempts)?.into_iter();
            let members: Vec<RowKey> = members.collect::<Option<_>>().ok_or(Damage::RecordMissing)?;
            self.put_record(encoded)?;
            let header = projection::entries(card, MatrixKind::ReviewedTile, *id);
            self.rows().insert_scorecard(&header, &members, &card.tallies)?;
        }
        Ok(before)
    }

    /// Stores a Review whose Scorebook, log and tiles are stored.
    pub(crate) fn put_review(&self, encoded: &Encoded<Review>) -> Result<Before> {
        let Encoded { record: review, id, .. } = encoded;
        let reader = self.reader();
        let is_sound = |header| reader.review_under(header, reader.byte_cap(Limit::ListBytes)).map(|_| true);
        let before = self.clear_if_damaged(*id, is_sound)?;
        if before != Before::Sound {
            self.put_record(encoded)?;
            let tiles: Vec<ContentId> = review.board.scorecards().collect();
            self.rows().insert_scorebook(&projection::review(review, *id), &tiles)?;
        }
        Ok(before)
    }
}

/// Cuts a log into pages. It is refused if a bounded read of it would be.
fn paged(log: &[Logged]) -> Result<Vec<Encoded<Page>>> {
    let mut pages: Vec<Vec<Logged>> = Vec::new();
    let mut room = 0;
    for logged in log {
        let size = logged.text.as_bytes().len();
        match pages.last_mut() {
            Some(page) if size <= room => page.push(logged.clone()),
            _ => {
                pages.push(vec![logged.clone()]);
                room = PAGE_BYTES;
            }
        }
        room = room.saturating_sub(size);
    }
    let pages: Vec<_> = pages.into_iter().map(|page| Encoded::new(Page(page))).collect::<Result<_>>()?;
    Caps::CEILINGS.check(Limit::LogBytes, pages.iter().map(|page| page.bytes.len()).sum::<usize>())?;
    Ok(pages)
}

fn ids_of(pages: &[Encoded<Page>]) -> Vec<ContentId> {
    pages.iter().map(|page| page.id).collect()
}

/// The leaderboard that a read would give, were this layout stored and reviewed by `log`.
pub(super) fn unstored_summary(layout: &Layout, log: &[Logged]) -> Result<Summary> {
    let certified = layout.summary()?;
    if log.is_empty() {
        return Ok(certified);
    }
    let board = ReviewedBoard::new(layout.offers().to_vec(), log)?;
    reviewed_summary(&board, certified.id, certified.scorecards, log)
}

/// The same for a board that is worked out already.
pub(super) fn reviewed_summary(
    board: &ReviewedBoard,
    scorebook: ContentId,
    scorecards: Vec<ContentId>,
    log: &[Logged],
) -> Result<Summary> {
    let certified = scorecards.iter().copied().collect();
    let id = board.review(scorebook, &certified, ids_of(&paged(log)?), |_| Ok(()))?.id;
    let review = Some(Reviewed { scorebook, effects: board.effects });
    Ok(Summary { id, scorecards, review, ..board.layout.summary()? })
}
