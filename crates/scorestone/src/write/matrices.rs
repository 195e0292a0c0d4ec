//! Storing Scorecards and Scorebooks, and turning stored ones back into offers.

use super::layout::{Encoded, Layout};
use super::payload::{Overwrite, Payload};
use super::{Batch, Offer};
use crate::read::Reading;
use crate::read::scorecard::vouchers;
use crate::record::{Tiling, codec};
use crate::store::{Class, RowKey, Snapshot};
use crate::{AttemptId, ContentId, Damage, Result, projection};

impl Batch {
    /// Stores a Scorecard, if each entry equals its certified Attempt.
    pub(crate) fn put_scorecard(&self, Encoded { card, id, bytes }: &Encoded) -> Result<ContentId> {
        self.room().check_interrupt()?;
        if self.rows().matrix_header(*id)?.is_none() {
            let members = vouchers(self.rows(), card)?.into_iter().map(|header| Ok(header?.key));
            let members = members.collect::<Result<Vec<RowKey>>>()?;
            self.put_record(*id, bytes)?;
            self.rows().insert_scorecard(&projection::scorecard(card, *id), &members, &card.tallies)?;
        }
        Ok(*id)
    }

    /// Stores a Scorebook. What the Room has of it already is read first, so that no name moves onto damage.
    pub(crate) fn put_scorebook(&self, layout: &Layout) -> Result<ContentId> {
        let list = layout.tile(|encoded| self.ensure_scorecard(&encoded).map(drop))?;
        let id = ContentId::of(&codec::encode(&list)?);
        self.ensure_list(id, &list).map(|_| id)
    }

    /// Stores a Scorebook whose Scorecards are stored.
    pub(crate) fn put_list(&self, list: &Tiling) -> Result<ContentId> {
        let bytes = codec::encode(list)?;
        let id = ContentId::of(&bytes);
        if self.rows().matrix_header(id)?.is_none() {
            self.put_record(id, &bytes)?;
            let tiles: Vec<ContentId> = list.tiles.iter().map(|tile| tile.scorecard).collect();
            self.rows().insert_scorebook(&projection::scorebook(list, id), &tiles)?;
        }
        Ok(id)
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
