//! Reading many Attempts in few round trips.
//!
//! The reader still takes them one by one, and makes every check. Between it and the snapshot stands a layer that
//! has fetched the rows and stored bytes of the next few together. The layer checks nothing and refuses nothing:
//! whatever it lacks, because that is too large or damaged, the reader gets from the snapshot.

mod rows;
mod window;

use std::cell::{Cell, RefCell};
use std::ops::RangeInclusive;

use self::rows::Fetched;
use self::window::Window;
use super::RecordReader;
use crate::error::separate_damage;
use crate::record::Run;
use crate::store::*;
use crate::{AttemptId, ContentId, Result, RunId};

/// How many Attempts have their rows fetched together.
pub(crate) const ATTEMPTS_AHEAD: usize = 256;

impl<R: AttemptRows + ?Sized> RecordReader<'_, R> {
    /// Gives `read` the same reader, made ready for these Attempts in this order. It may skip any of them.
    pub(crate) fn reading_ahead<T>(
        &self,
        ids: &[AttemptId],
        read: impl FnOnce(RecordReader<'_, dyn AttemptRows + '_>) -> T,
    ) -> T {
        let (batch, window) = Default::default();
        let rows = Ahead { store: self, later: ids.into(), batch, window };
        read(RecordReader { rows: &rows, artifacts: self.artifacts, caps: self.caps })
    }
}

struct Ahead<'a, R: ?Sized> {
    store: &'a RecordReader<'a, R>,
    /// The Attempts after the batch.
    later: Cell<&'a [AttemptId]>,
    batch: RefCell<Fetched>,
    window: RefCell<Window>,
}

impl<R: AttemptRows + ?Sized> Ahead<'_, R> {
    /// Fetches the batch that starts with `id`, if that Attempt is yet to come and is not the last.
    fn fetch_from(&self, id: AttemptId) -> Result<()> {
        let later = self.later.get();
        let Some(first) = later.iter().position(|&one| one == id) else { return Ok(()) };
        let (ids, rest) = later[first..].split_at(ATTEMPTS_AHEAD.min(later.len() - first));
        self.later.set(rest);
        if ids.len() > 1 {
            self.batch.replace(separate_damage(Fetched::of(self.store, ids))?.unwrap_or_default());
        }
        Ok(())
    }
}

impl<R: AttemptRows + ?Sized> AttemptRows for Ahead<'_, R> {
    fn attempt_headers(&self, ids: &[AttemptId]) -> Result<Vec<Option<Keyed<AttemptHeader>>>> {
        if let [id] = *ids {
            if !self.batch.borrow().has(id) {
                self.fetch_from(id)?;
            }
            if let Some(header) = self.batch.borrow_mut().turn_to(id) {
                return Ok(vec![header]);
            }
        }
        self.store.rows.attempt_headers(ids)
    }

    fn links(&self, attempt: RowKey, relation: Relation, prefix: Prefix) -> Result<Vec<Link>> {
        match self.batch.borrow().links(attempt, relation) {
            Some(all) => Ok(all[..prefix.get().min(all.len() as u64) as usize].to_vec()),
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
            Some((wanted, after)) => match self.window.borrow_mut().bytes(self.store, wanted, after)? {
                Some(bytes) => borrower(Handle::Blob(bytes)),
                None => self.store.lend_stored(&[wanted.found], request, borrower),
            },
            None => self.store.rows.lend(payload, request, borrower),
        }
    }

    fn ids_within(&self, kind: IdKind, range: RangeInclusive<Uuid>) -> Result<Vec<Uuid>> {
        self.store.rows.ids_within(kind, range)
    }
}
