//! Storing Scorecards and Scorebooks, and turning stored ones back into offers.

use super::layout::{Encoded, Layout};
use super::payload::{Overwrite, Payload};
use super::{Batch, Offer};
use crate::care::sound;
use crate::read::Reading;
use crate::read::scorecard::vouchers;
use crate::record::{Tiling, codec};
use crate::store::{Class, Keyed, MatrixHeader, RowKey, Snapshot};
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
    pub(crate) fn put_scorecard(&self, Encoded { card, id, bytes }: &Encoded) -> Result<Before> {
        self.room().check_interrupt()?;
        let before = self.clear_if_damaged(*id, |_| Ok(self.reading().scorecard(*id)?.is_some()))?;
        if before != Before::Sound {
            let members = vouchers(self.rows(), card)?.into_iter().map(|header| Ok(header?.key));
            let members = members.collect::<Result<Vec<RowKey>>>()?;
            self.put_record(*id, bytes)?;
            self.rows().insert_scorecard(&projection::scorecard(card, *id), &members, &card.tallies)?;
        }
        Ok(before)
    }

    pub(crate) fn put_scorebook(&self, layout: &Layout) -> Result<ContentId> {
        self.put_list(&layout.tile(|encoded| self.put_scorecard(&encoded).map(drop))?).map(|(id, _)| id)
    }

    /// Stores a Scorebook whose Scorecards are stored.
    pub(crate) fn put_list(&self, list: &Tiling) -> Result<(ContentId, Before)> {
        let (bytes, reading) = (codec::encode(list)?, self.reading());
        let id = ContentId::of(&bytes);
        let is_sound = |header| reading.list_under(header, reading.byte_cap(Limit::ListBytes)).map(|_| true);
        let before = self.clear_if_damaged(id, is_sound)?;
        if before != Before::Sound {
            self.put_record(id, &bytes)?;
            let tiles: Vec<ContentId> = list.tiles.iter().map(|tile| tile.scorecard).collect();
            self.rows().insert_scorebook(&projection::scorebook(list, id), &tiles)?;
        }
        Ok((id, before))
    }

    /// What is already stored is read first, so that no name moves onto damage.
    fn clear_if_damaged(
        &self,
        id: ContentId,
        is_sound: impl FnOnce(Keyed<MatrixHeader>) -> Result<bool>,
    ) -> Result<Before> {
        match sound(self.rows().matrix_header(id).and_then(|header| header.map(is_sound).transpose()))? {
            Ok(None) => Ok(Before::Absent),
            Ok(Some(true)) => Ok(Before::Sound),
            Ok(Some(false)) | Err(_) => self.rows().delete_matrix(id).map(|()| Before::Damaged),
        }
    }

    // A payload that is there without its header is what is left of a damaged record.
    fn put_record(&self, id: ContentId, bytes: &[u8]) -> Result<()> {
        let overwrite = Overwrite { present: true, purged: false };
        self.put_payloads([&Payload::new(Class::Record, id, bytes)].into_iter(), overwrite)
    }

    pub(crate) fn offers_of_attempts(&self, ids: &[AttemptId]) -> Result<Vec<Offer>> {
        let mut offers = Vec::with_capacity(ids.len());
        self.reading().each_attempt(ids, |attempt| offers.push(Offer::of(&attempt, attempt.content_id())))?;
        Ok(offers)
    }
}

impl<R: Snapshot + ?Sized> Reading<'_, R> {
    /// Visits an offer for each entry of a Scorebook or Scorecard that must be there.
    pub(crate) fn each_offer(&self, id: ContentId, mut visit: impl FnMut(Offer) -> Result<()>) -> Result<()> {
        let mut walk = self.walk(id)?.ok_or(Damage::RecordMissing)?;
        while let Some((_, card)) = walk.next(self)? {
            Offer::of_entries(self.rows, &card)?.into_iter().try_for_each(&mut visit)?;
        }
        Ok(())
    }
}
