//! The certified entries beneath a reviewed board.

use foldhash::HashSet;

use super::open_book::OpenBook;
use super::reader::Access;
use super::{Scorebook, member_headers};
use crate::record::{Action, Candidate, Logged, Scorecard, Subject};
use crate::rulings::Executions;
use crate::store::AttemptRows;
use crate::{ContentId, Damage, Digest, Result, Room};

/// A certified candidate, or one Attempt of it, by origin, that some Assessment renames on its own.
pub(crate) type Entrant = (Candidate, Option<Digest>);

impl Scorebook {
    /// The id of the board as it was certified.
    pub(crate) fn certified_id(&self) -> ContentId {
        self.summary().review.map_or(self.id(), |review| review.scorebook)
    }

    /// That board, read under the same limits.
    pub(crate) fn certified(&self) -> Result<Self> {
        let book = self.other_board(&self.certified_id().into())?;
        book.ok_or(Damage::RecordMissing.into())
    }

    /// All that `log` may put in a row. It reads no Scorecard unless the log renames an Attempt.
    pub(crate) fn entrants<'a>(&self, log: impl IntoIterator<Item = &'a Logged>) -> Result<Vec<Entrant>> {
        let log = Vec::from_iter(log);
        let executions = Executions::new(log.iter().copied());
        let renamed = log.iter().filter_map(|logged| match (&logged.subject, &logged.action) {
            (Subject::Attempt { origin, .. }, Action::Rename { .. }) => Some(executions.of(*origin)),
            _ => None,
        });
        let renamed: HashSet<Digest> = renamed.collect();
        if renamed.is_empty() {
            let candidates = self.open_certified()?.list.candidates;
            return Ok(candidates.into_iter().map(|candidate| (candidate, None)).collect());
        }
        let mut entrants = HashSet::default();
        self.each_certified(|card, rows| {
            let mut headers = member_headers(rows, card)?.into_iter();
            for entry in &card.entries {
                let header = entry.scored().and_then(|_| headers.next()).transpose()?;
                let origin = header.map(|header| header.row.provenance.origin);
                let candidate = card.candidates[entry.candidate as usize].clone();
                entrants
                    .insert((candidate, origin.filter(|origin| renamed.contains(&executions.of(*origin)))));
            }
            Ok(())
        })?;
        Ok(entrants.into_iter().collect())
    }

    /// Visits its Scorecards, each with the rows that have their Attempts' headers.
    pub(crate) fn each_certified(
        &self,
        mut visit: impl FnMut(&Scorecard, &dyn AttemptRows) -> Result<()>,
    ) -> Result<()> {
        let mut book = self.open_certified()?;
        for _ in 0..book.list.tiles.len() {
            self.room.check_interrupt()?;
            let next = self.room.with_scorecards(&self.access, |reader| book.next(&reader))?;
            let card = next.ok_or(Damage::RecordMissing)?;
            let visited = self.room.with_attempts(&self.access, |reader| visit(&card, reader.rows).map(Some));
            visited?.ok_or(Damage::RecordMissing)?;
        }
        Ok(())
    }

    /// Its Room, which keeps to the ceilings unless the ordinary reader read the book.
    pub(crate) fn room_within_limits(&self) -> Room {
        match self.access {
            Access::Bounded(_) => self.room.within_ceilings(),
            Access::Ordinary => self.room.unbounded(),
        }
    }

    fn open_certified(&self) -> Result<OpenBook> {
        let book = self.room.with_scorecards(&self.access, |reader| reader.open_book(self.certified_id()))?;
        book.ok_or(Damage::RecordMissing.into())
    }
}
