//! The layer for the Scorecards of a board on a server.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::window::{Upcoming, Window};
use super::{Expected, start};
use crate::error::separate_damage;
use crate::read::RecordReader;
use crate::read::payload::check_reference;
use crate::record::Tally;
use crate::store::*;
use crate::{ContentId, Limit, Name, Result};

/// The most members that one batch asks for, whatever its headers declare.
const MOST_MEMBERS: u64 = 32_768;

/// A Scorecard with more entries is worth round trips of its own.
const MOST_ENTRIES: u64 = 1024;

impl<R: ScorecardRows + ?Sized> RecordReader<'_, R> {
    /// Gives `read` the same reader, made ready for these Scorecards in this order. It may skip any of them.
    pub(crate) fn reading_scorecards_ahead<T>(
        &self,
        ids: &[ContentId],
        read: impl FnOnce(&RecordReader<'_, dyn ScorecardRows + '_>) -> T,
    ) -> T {
        let expected = Expected::new(if self.rows.is_remote() { ids } else { &[] });
        let (headers, batch, window) = Default::default();
        let rows = Ahead { store: self, expected, headers, batch, window };
        read(&RecordReader { rows: &rows, artifacts: self.artifacts, caps: self.caps })
    }
}

struct Ahead<'a, R: ?Sized> {
    store: &'a RecordReader<'a, R>,
    expected: Expected<'a, ContentId>,
    headers: RefCell<Vec<Keyed<MatrixHeader>>>,
    batch: RefCell<Batch>,
    window: RefCell<Window>,
}

#[derive(Default)]
struct Batch {
    /// By a Scorecard's key, unless there are more than were fetched.
    relations: HashMap<i64, Option<ScorecardRelations>>,
    payloads: HashMap<ContentId, Keyed<PayloadRow>>,
    upcoming: Vec<Upcoming>,
}

impl Batch {
    /// Of the first of `headers`, and as many more as are small.
    fn of<R: ScorecardRows + ?Sized>(
        store: &RecordReader<'_, R>,
        headers: &[Keyed<MatrixHeader>],
    ) -> Result<Self> {
        // A power of two, so that the store meets few distinct statements.
        let mut most = 1;
        let mut count = 0;
        for header in headers.iter().take_while(|header| header.row.parts <= MOST_ENTRIES) {
            let needed = header.row.parts.next_power_of_two().max(most);
            if (count as u64 + 1) * needed > MOST_MEMBERS || needed > store.caps.get(Limit::Cells) {
                break;
            }
            most = needed;
            count += 1;
        }
        let mut batch = Self::default();
        if count < 2 {
            return Ok(batch);
        }
        let keys: Vec<RowKey> = headers[..count].iter().map(|header| header.key).collect();
        let mut readable = Vec::new();
        for (header, found) in headers.iter().zip(store.rows.first_relations(&keys, Prefix::one_past(most))?)
        {
            let is_whole = found.counted.max(found.tallies.len() as u64) <= most;
            if is_whole && check_reference(header.row.id, header.row.codec).is_ok() {
                readable.push(header.row.id);
            }
            batch.relations.insert(header.key.0, is_whole.then_some(found));
        }
        for (&id, found) in readable.iter().zip(store.rows.payloads(Class::Record, 0, &readable)?) {
            let Some(mut found) = found else { continue };
            if let Some(upcoming) = Upcoming::new(Class::Record, 0, found, store.caps) {
                batch.upcoming.push(upcoming);
                // The reader then asks `lend` for it, and not the artifact store.
                found.row.object = None;
                batch.payloads.insert(id, found);
            }
        }
        Ok(batch)
    }
}

impl<R: ScorecardRows + ?Sized> Ahead<'_, R> {
    fn fetched_header(&self, id: ContentId) -> Option<Keyed<MatrixHeader>> {
        self.headers.borrow().iter().find(|header| header.row.id == id).copied()
    }

    /// What `take` makes of a Scorecard's relations, if they have been fetched whole.
    fn relation<T>(&self, key: RowKey, take: impl FnOnce(&ScorecardRelations) -> T) -> Result<Option<T>> {
        let headers = self.headers.borrow();
        if !self.batch.borrow().relations.contains_key(&key.0)
            && let Some(first) = headers.iter().position(|header| header.key == key)
        {
            let mut batch = separate_damage(Batch::of(self.store, &headers[first..]))?.unwrap_or_default();
            batch.relations.entry(key.0).or_default();
            self.batch.replace(batch);
        }
        Ok(self.batch.borrow().relations.get(&key.0).and_then(Option::as_ref).map(take))
    }
}

impl<R: ScorecardRows + ?Sized> ScorecardRows for Ahead<'_, R> {
    fn matrix_header(&self, id: ContentId) -> Result<Option<Keyed<MatrixHeader>>> {
        if let Some(ids) = self.expected.next_batch(&id) {
            let headers = separate_damage(self.store.rows.matrix_headers(ids))?.unwrap_or_default();
            self.headers.replace(headers.into_iter().flatten().collect());
        }
        self.fetched_header(id).map_or_else(|| self.store.rows.matrix_header(id), |header| Ok(Some(header)))
    }

    fn count_members(&self, scorecard: RowKey, prefix: Prefix) -> Result<u64> {
        let counted = self.relation(scorecard, |found| found.counted.min(prefix.get()))?;
        counted.map_or_else(|| self.store.rows.count_members(scorecard, prefix), Ok)
    }

    fn tallies(&self, scorecard: RowKey, prefix: Prefix) -> Result<Vec<Tally>> {
        let tallies = self.relation(scorecard, |found| start(&found.tallies, prefix))?;
        tallies.map_or_else(|| self.store.rows.tallies(scorecard, prefix), Ok)
    }

    fn members(&self, scorecard: RowKey, prefix: Prefix) -> Result<Vec<Member>> {
        let members = self.relation(scorecard, |found| start(&found.members, prefix))?;
        members.map_or_else(|| self.store.rows.members(scorecard, prefix), Ok)
    }

    fn tiles(&self, scorebook: RowKey, prefix: Prefix) -> Result<Vec<ContentId>> {
        self.store.rows.tiles(scorebook, prefix)
    }

    fn version(&self, experiment: &Name, back: u32) -> Result<Option<Version>> {
        self.store.rows.version(experiment, back)
    }

    fn count_pending(&self, experiment: &Name, prefix: Prefix) -> Result<u64> {
        self.store.rows.count_pending(experiment, prefix)
    }

    fn annexes_of(&self, subject: Uuid, prefix: Prefix) -> Result<Vec<ContentId>> {
        self.store.rows.annexes_of(subject, prefix)
    }
}

impl<R: ScorecardRows + ?Sized> PayloadRows for Ahead<'_, R> {
    fn room(&self) -> RoomKey {
        self.store.rows.room()
    }

    fn artifact_store(&self) -> Result<Option<Uuid>> {
        self.store.rows.artifact_store()
    }

    fn payloads(&self, class: Class, part: u32, ids: &[ContentId]) -> Result<Vec<Option<Keyed<PayloadRow>>>> {
        if let (Class::Record, 0, [id]) = (class, part, ids)
            && let Some(&found) = self.batch.borrow().payloads.get(id)
        {
            return Ok(vec![Some(found)]);
        }
        self.store.rows.payloads(class, part, ids)
    }

    fn lend(&self, payload: RowKey, request: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        let upcoming = &self.batch.borrow().upcoming;
        match upcoming.iter().position(|one| one.found.key == payload) {
            Some(place) => {
                let (wanted, after) = (&upcoming[place], &upcoming[place + 1..]);
                self.window.borrow_mut().lend(self.store, (wanted, after), request, borrower)
            }
            None => self.store.rows.lend(payload, request, borrower),
        }
    }

    fn ids_within(&self, kind: IdKind, range: RangeInclusive<Uuid>) -> Result<Vec<Uuid>> {
        self.store.rows.ids_within(kind, range)
    }
}
