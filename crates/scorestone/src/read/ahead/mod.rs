//! Reading many Attempts or Scorecards in few round trips.
//!
//! The reader still takes them one by one, and makes every check. Between it and the snapshot stands a layer that
//! has fetched the rows and stored bytes of the next few together. The layer checks nothing and refuses nothing:
//! whatever it lacks, because that is too large or damaged, the reader gets from the snapshot.

mod rows;
mod scorecards;
mod window;

use std::cell::{Cell, RefCell};
use std::ops::RangeInclusive;

use self::rows::Fetched;
use self::window::Window;
use super::RecordReader;
use crate::error::separate_damage;
use crate::record::{Reason, Run};
use crate::store::*;
use crate::{AttemptId, ContentId, Result, RunId};

/// How many Attempts, reasons or Scorecards have their rows fetched together.
pub(crate) const ATTEMPTS_AHEAD: usize = 256;

impl<R: AttemptRows + ?Sized> RecordReader<'_, R> {
    /// Gives `read` the same reader, made ready for these Attempts in this order. It may skip any of them.
    pub(crate) fn reading_ahead<T>(
        &self,
        ids: &[AttemptId],
        read: impl FnOnce(RecordReader<'_, dyn AttemptRows + '_>) -> T,
    ) -> T {
        Ahead::new(self, ids, &[]).lend_reader(read)
    }

    /// The same for the reasons of Assessments.
    pub(crate) fn reading_reasons_ahead<T>(
        &self,
        reasons: impl IntoIterator<Item = Reason>,
        read: impl FnOnce(RecordReader<'_, dyn AttemptRows + '_>) -> T,
    ) -> T {
        let ids: Vec<ContentId> = reasons.into_iter().map(|reason| reason.id).collect();
        Ahead::new(self, &[], &ids).lend_reader(read)
    }
}

/// The ids that a reader is to ask for, in its order.
struct Expected<'a, Id> {
    batch: Cell<&'a [Id]>,
    later: Cell<&'a [Id]>,
}

impl<'a, Id: PartialEq> Expected<'a, Id> {
    fn new(ids: &'a [Id]) -> Self {
        Self { batch: Cell::new(&[]), later: Cell::new(ids) }
    }

    /// The batch to fetch now, if one of several ids starts with `id`.
    fn next_batch(&self, id: &Id) -> Option<&'a [Id]> {
        if self.batch.get().contains(id) {
            return None;
        }
        let later = self.later.get();
        let later = &later[later.iter().position(|one| one == id)?..];
        let (batch, rest) = later.split_at(ATTEMPTS_AHEAD.min(later.len()));
        self.batch.set(batch);
        self.later.set(rest);
        (batch.len() > 1).then_some(batch)
    }
}

/// What the store would give of these rows.
fn start<T: Clone>(all: &[T], prefix: Prefix) -> Vec<T> {
    all[..prefix.get().min(all.len() as u64) as usize].to_vec()
}

struct Ahead<'a, R: ?Sized> {
    store: &'a RecordReader<'a, R>,
    attempts: Expected<'a, AttemptId>,
    reasons: Expected<'a, ContentId>,
    batch: RefCell<Fetched>,
    window: RefCell<Window>,
}

impl<'a, R: AttemptRows + ?Sized> Ahead<'a, R> {
    fn new(store: &'a RecordReader<'a, R>, attempts: &'a [AttemptId], reasons: &'a [ContentId]) -> Self {
        let (batch, window) = Default::default();
        Self { store, attempts: Expected::new(attempts), reasons: Expected::new(reasons), batch, window }
    }

    fn lend_reader<T>(&self, read: impl FnOnce(RecordReader<'_, dyn AttemptRows + '_>) -> T) -> T {
        read(RecordReader { rows: self, artifacts: self.store.artifacts, caps: self.store.caps })
    }

    /// Of a batch with a damaged row it holds nothing, so that only the record that has the row is refused.
    fn hold(&self, fetched: Result<Fetched>) -> Result<()> {
        self.batch.replace(separate_damage(fetched)?.unwrap_or_default());
        Ok(())
    }
}

impl<R: AttemptRows + ?Sized> AttemptRows for Ahead<'_, R> {
    fn attempt_headers(&self, ids: &[AttemptId]) -> Result<Vec<Option<Keyed<AttemptHeader>>>> {
        if let [id] = *ids {
            if let Some(ids) = self.attempts.next_batch(&id) {
                self.hold(Fetched::attempts(self.store, ids))?;
            }
            if let Some(header) = self.batch.borrow_mut().turn_to(id) {
                return Ok(vec![header]);
            }
        }
        self.store.rows.attempt_headers(ids)
    }

    fn links(&self, attempt: RowKey, relation: Relation, prefix: Prefix) -> Result<Vec<Link>> {
        match self.batch.borrow().links(attempt, relation) {
            Some(all) => Ok(start(all, prefix)),
            None => self.store.rows.links(attempt, relation, prefix),
        }
    }

    fn runs(&self, ids: &[RunId]) -> Result<Vec<Option<Run>>> {
        self.batch.borrow().runs(ids).map_or_else(|| self.store.rows.runs(ids), Ok)
    }
}

impl<R: AttemptRows + ?Sized> PayloadRows for Ahead<'_, R> {
    fn room(&self) -> RoomKey {
        self.store.rows.room()
    }

    fn artifact_store(&self) -> Result<Option<Uuid>> {
        self.store.rows.artifact_store()
    }

    fn payloads(&self, class: Class, part: u32, ids: &[ContentId]) -> Result<Vec<Option<Keyed<PayloadRow>>>> {
        if let (Class::Attachment, 0, [id]) = (class, part, ids)
            && let Some(ids) = self.reasons.next_batch(id)
        {
            self.hold(Fetched::reasons(self.store, ids))?;
        }
        let batch = self.batch.borrow();
        let Some(mut rows) = (part == 0).then(|| batch.payloads(class, ids)).flatten() else {
            return self.store.rows.payloads(class, part, ids);
        };
        // The reader then asks `lend` for these, and not the artifact store.
        for found in rows.iter_mut().flatten().filter(|found| batch.upcoming(found.key).is_some()) {
            found.row.object = None;
        }
        Ok(rows)
    }

    fn lend(&self, payload: RowKey, request: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        match self.batch.borrow().upcoming(payload) {
            Some(upcoming) => self.window.borrow_mut().lend(self.store, upcoming, request, borrower),
            None => self.store.rows.lend(payload, request, borrower),
        }
    }

    fn ids_within(&self, kind: IdKind, range: RangeInclusive<Uuid>) -> Result<Vec<Uuid>> {
        self.store.rows.ids_within(kind, range)
    }
}
