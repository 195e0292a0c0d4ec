//! Storing Scorecards and Scorebooks, and turning stored ones back into offers.

use foldhash::HashSet;

use super::layout::Layout;
use super::payload::{Overwrite, Payload};
use super::tiler::Stack;
use super::{Batch, Offer};
use crate::codec::Encoded;
use crate::error::separate_damage;
use crate::read::{RecordReader, match_members};
use crate::record::{Scorecard, Tile, Tiling};
use crate::store::{Class, Keyed, MatrixHeader, MatrixKind, RowKey, ScorecardProjection, Snapshot};
use crate::{AttemptId, ContentId, Damage, Limit, Result, parallel, projection};

/// About how many entries' Scorecards are stored together, and how many are worth checking on all cores.
const ENTRIES_AT_ONCE: usize = 8192;
const WORTH_THREADS: usize = 2048;

/// A payload that is there without its header is what is left of a damaged record.
const OVER_REMAINS: Overwrite = Overwrite { present: true, purged: false };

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
        Ok(self.put_scorecards(std::slice::from_ref(encoded))?[0])
    }

    /// The same for several, in as few statements as for one.
    pub(crate) fn put_scorecards(&self, cards: &[Encoded<Scorecard>]) -> Result<Vec<Before>> {
        self.room().check_interrupt()?;
        let ids: Vec<ContentId> = cards.iter().map(|card| card.id).collect();
        let headers = separate_damage(self.rows().matrix_headers(&ids))?;
        let mut seen = HashSet::default();
        let before = |(place, &id): (usize, &ContentId)| match &headers {
            _ if !seen.insert(id) => Ok(Before::Sound),
            Ok(headers) if headers[place].is_none() => Ok(Before::Absent),
            _ => self.clear_if_damaged(id, |_| Ok(self.reader().scorecard(id)?.is_some())),
        };
        let befores: Vec<Before> = ids.iter().enumerate().map(before).collect::<Result<_>>()?;
        let lacking = cards.iter().zip(&befores).filter(|(_, before)| **before != Before::Sound);
        self.insert_scorecards(lacking.map(|(card, _)| card).collect()).map(|()| befores)
    }

    fn insert_scorecards(&self, cards: Vec<&Encoded<Scorecard>>) -> Result<()> {
        if cards.is_empty() {
            return Ok(());
        }
        let attempts = cards.iter().flat_map(|card| card.record.members().map(|scored| scored.id));
        let attempts: Vec<AttemptId> = attempts.collect();
        let mut headers = self.rows().attempt_headers(&attempts)?.into_iter();
        let with_headers =
            cards.iter().map(|&card| (card, headers.by_ref().take(card.record.members().count()).collect()));
        let check_and_pack = |(card, headers): (&Encoded<Scorecard>, _)| {
            let members = match_members(&card.record, headers).into_iter().map(|header| Ok(header?.key));
            Ok((members.collect::<Result<Vec<RowKey>>>()?, Payload::new(Class::Record, card.id, &card.bytes)))
        };
        let packed: Vec<_> = if attempts.len() < WORTH_THREADS {
            with_headers.map(check_and_pack).collect::<Result<_>>()?
        } else {
            parallel::map(with_headers.collect(), check_and_pack)?
        };
        self.put_payloads(packed.iter().map(|(_, payload)| payload), OVER_REMAINS)?;
        let rows = cards.iter().zip(&packed).map(|(card, (members, _))| ScorecardProjection {
            header: projection::entries(&card.record, MatrixKind::Scorecard, card.id),
            members,
            tallies: &card.record.tallies,
        });
        self.rows().insert_scorecards(&Vec::from_iter(rows))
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
        let mut waiting = Vec::new();
        let mut entries = 0;
        let list = Encoded::new(cut(&mut |stack| {
            for card in stack.into_iter().filter(|card| !sound.contains(&card.id)) {
                entries += card.record.entries.len() + card.record.environments.len();
                waiting.push(card);
                if entries >= ENTRIES_AT_ONCE {
                    entries = 0;
                    self.put_scorecards(&std::mem::take(&mut waiting))?;
                }
            }
            Ok(())
        })?)?;
        self.put_scorecards(&waiting)?;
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

    pub(super) fn put_record<R>(&self, record: &Encoded<R>) -> Result<()> {
        self.put_payloads([&Payload::new(Class::Record, record.id, &record.bytes)], OVER_REMAINS)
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

    pub(super) fn offers_of_tile(&self, tile: &Tile) -> Result<Vec<Offer>> {
        Offer::of_tile(self.rows, tile, &*self.tile(tile)?)
    }

    pub(crate) fn offers_of_attempts(&self, ids: &[AttemptId]) -> Result<Vec<Offer>> {
        let mut offers = Vec::with_capacity(ids.len());
        self.each_attempt(ids, |attempt| offers.push(Offer::of(&attempt, attempt.content_id())))?;
        Ok(offers)
    }

    /// Visits an offer for each entry of a Scorebook or Scorecard that must be there.
    pub(crate) fn each_offer(&self, id: ContentId, mut visit: impl FnMut(Offer) -> Result<()>) -> Result<()> {
        let mut book = self.open_book(id)?.ok_or(Damage::RecordMissing)?;
        book.each(self, |tile, card| {
            Offer::of_tile(self.rows, tile, card)?.into_iter().try_for_each(&mut visit)
        })
    }
}
