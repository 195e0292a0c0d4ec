//! Storing Scorecards and Scorebooks, and turning stored ones back into offers.

use foldhash::HashSet;

use super::layout::Layout;
use super::payload::{Overwrite, Payload};
use super::tiler::Stack;
use super::{Batch, Offer};
use crate::codec::Encoded;
use crate::error::separate_damage;
use crate::read::{RecordReader, member_headers};
use crate::record::{Scorecard, Tiling};
use crate::store::{Class, Keyed, MatrixHeader, MatrixKind, RowKey, Snapshot};
use crate::{AttemptId, ContentId, Damage, Limit, Result, projection};

/// What the Room had of a Scorecard or a list before it was stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Before {
    Absent,
    Sound,
    Damaged,
}

impl Batch {
    /// Stores a Scorecard, if each entry equals its certified Attempt.
    pub(crate) fn put_scorecard(&self, encoded: &Encoded<Scorecard>) -> Result<Before> {
        let Encoded { record: card, id, .. } = encoded;
        self.room().check_interrupt()?;
        let before = self.clear_if_damaged(*id, |_| Ok(self.reader().scorecard(*id)?.is_some()))?;
        if before != Before::Sound {
            let members = member_headers(self.rows(), card)?.into_iter().map(|header| Ok(header?.key));
            let members = members.collect::<Result<Vec<RowKey>>>()?;
            self.put_record(encoded)?;
            self.rows().insert_scorecard(
                &projection::entries(card, MatrixKind::Scorecard, *id),
                &members,
                &card.tallies,
            )?;
        }
        Ok(before)
    }

    pub(crate) fn put_scorebook(&self, layout: &Layout) -> Result<ContentId> {
        self.put_tiled(&HashSet::default(), |emit| layout.tile(emit))
    }

    /// Stores the Scorebook that `cut` makes. The `sound` Scorecards have been verified in this write.
    pub(super) fn put_tiled(
        &self,
        sound: &HashSet<ContentId>,
        cut: impl FnOnce(&mut dyn FnMut(Stack) -> Result<()>) -> Result<Tiling>,
    ) -> Result<ContentId> {
        let list = Encoded::new(cut(&mut |stack| {
            let mut unchecked = stack.iter().filter(|card| !sound.contains(&card.id));
            unchecked.try_for_each(|card| self.put_scorecard(card).map(drop))
        })?)?;
        self.put_list(&list).map(|_| list.id)
    }

    /// Stores a Scorebook whose Scorecards are stored.
    pub(crate) fn put_list(&self, encoded: &Encoded<Tiling>) -> Result<Before> {
        let Encoded { record: list, id, .. } = encoded;
        let reader = self.reader();
        let is_sound = |header| reader.list_under(header, reader.byte_cap(Limit::ListBytes)).map(|_| true);
        let before = self.clear_if_damaged(*id, is_sound)?;
        if before != Before::Sound {
            self.put_record(encoded)?;
            let tiles: Vec<ContentId> = list.scorecards().collect();
            self.rows().insert_scorebook(&projection::scorebook(list, *id), &tiles)?;
        }
        Ok(before)
    }

    /// What is already stored is read first, so that no name moves onto damage.
    pub(super) fn clear_if_damaged(
        &self,
        id: ContentId,
        is_sound: impl FnOnce(Keyed<MatrixHeader>) -> Result<bool>,
    ) -> Result<Before> {
        let found = self.rows().matrix_header(id).and_then(|header| header.map(is_sound).transpose());
        match separate_damage(found)? {
            Ok(None) => Ok(Before::Absent),
            Ok(Some(true)) => Ok(Before::Sound),
            Ok(Some(false)) | Err(_) => self.rows().delete_matrix(id).map(|()| Before::Damaged),
        }
    }

    // A payload that is there without its header is what is left of a damaged record.
    pub(super) fn put_record<R>(&self, record: &Encoded<R>) -> Result<()> {
        let overwrite = Overwrite { present: true, purged: false };
        self.put_payloads([&Payload::new(Class::Record, record.id, &record.bytes)], overwrite)
    }
}

impl<R: Snapshot + ?Sized> RecordReader<'_, R> {
    pub(crate) fn offers(&self, id: ContentId) -> Result<Vec<Offer>> {
        let mut offers = Vec::new();
        self.each_offer(id, |offer| {
            offers.push(offer);
            Ok(())
        })?;
        Ok(offers)
    }

    pub(crate) fn offers_of_attempts(&self, ids: &[AttemptId]) -> Result<Vec<Offer>> {
        let mut offers = Vec::with_capacity(ids.len());
        self.each_attempt(ids, |attempt| offers.push(Offer::of(&attempt, attempt.content_id())))?;
        Ok(offers)
    }

    /// Visits an offer for each entry of a Scorebook or Scorecard that must be there.
    pub(crate) fn each_offer(&self, id: ContentId, mut visit: impl FnMut(Offer) -> Result<()>) -> Result<()> {
        let mut book = self.open_book(id)?.ok_or(Damage::RecordMissing)?;
        book.each(self, |card| Offer::of_entries(self.rows, card)?.into_iter().try_for_each(&mut visit))
    }
}
