//! One write to a Room: all of it is kept, or none.

use std::cell::{Cell, RefCell};
use std::time::Instant;

use foldhash::HashMap;

use super::lost::BoundEvidence;
use super::payload::Overwrite;
use super::{Offer, Sealed};
use crate::read::RecordReader;
use crate::record::{ImportRules, Run};
use crate::store::artifacts::{Access, Write};
use crate::store::{Hold, RowKey, Transaction, Uuid};
use crate::{AttemptId, Error, Field, LedgerFault, Name, Result, Room, RunId, StorageFault, Unsupported};

/// A write in progress. The Room's other writers wait for it and its readers do not. Dropping it undoes it,
/// and that is all that may be done with one whose method has failed.
pub struct Batch {
    room: Room,
    rows: Box<dyn Transaction>,
    pub(crate) overwrite: Overwrite,
    pub(crate) bound: BoundEvidence,
    pub(super) access: RefCell<Option<Access>>,
    /// Whether it records pending Attempts, which a run does many times a second.
    is_recording: Cell<bool>,
    /// How many new Attempts have evidence that was purged before.
    pub(super) born_purged: Cell<u64>,
    /// Whether it has changed the evidence or the import rules of what the Room had.
    pub(super) has_altered: Cell<bool>,
    pub(super) turn_began: Instant,
    /// About how much it has certified.
    pub(super) bytes: Cell<usize>,
}

impl Room {
    /// Starts a write, waiting for as long as another is in progress. It refuses a ledger whose artifact
    /// store is another's.
    #[doc(hidden)]
    pub fn begin(&self) -> Result<Batch> {
        let batch = self.begin_unchecked()?;
        match batch.outside().map_or(Ok(None), |write| write.access()) {
            // A write that touches no payload needs no store.
            Err(Error::Ledger(LedgerFault::WrongArtifactStore)) => {}
            access => drop(batch.access.replace(access?)),
        }
        Ok(batch)
    }

    pub(super) fn begin_unchecked(&self) -> Result<Batch> {
        let store = self.store().ok_or(Error::Unsupported(Unsupported::NoStore))?;
        let rows = self.patiently(|| store.transaction(self.name()))?;
        Ok(Batch {
            room: self.clone(),
            rows,
            overwrite: Overwrite::default(),
            bound: BoundEvidence::default(),
            access: RefCell::default(),
            is_recording: Cell::new(false),
            born_purged: Cell::new(0),
            has_altered: Cell::new(false),
            turn_began: Instant::now(),
            bytes: Cell::new(0),
        })
    }

    /// Runs `write` in a batch, and commits if it succeeds.
    #[doc(hidden)]
    pub fn writing<T>(&self, write: impl FnOnce(&Batch) -> Result<T>) -> Result<T> {
        let batch = self.begin()?;
        let written = write(&batch)?;
        batch.commit().map(|()| written)
    }

    /// Like [`writing`](Self::writing), without creating a ledger or a Room just to find it empty.
    pub(crate) fn changing<T>(&self, change: impl FnOnce(&Batch) -> Result<T>) -> Result<T> {
        if self.with_snapshot(|_| Ok(true))? { self.writing(change) } else { Err(Error::NotFound) }
    }

    /// Tries again for as long as another writer is in the way.
    pub(crate) fn patiently<T>(&self, attempt: impl Fn() -> Result<T>) -> Result<T> {
        loop {
            self.check_interrupt()?;
            match attempt() {
                Err(Error::Storage(StorageFault::Busy)) => self.watcher().waiting(),
                result => return result,
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }
}

impl Batch {
    /// Makes everything durable.
    pub fn commit(self) -> Result<()> {
        match self.access.into_inner().zip(self.room.artifacts()) {
            Some((access, artifacts)) => access.commit(artifacts, self.rows, self.is_recording.get()),
            None => self.rows.commit(),
        }
    }

    /// What to tell the user, if new Attempts have come without some of their evidence.
    pub fn warning(&self) -> Option<String> {
        let attempts = match self.born_purged.get() {
            0 => return None,
            1 => "1 new Attempt has".into(),
            count => format!("{count} new Attempts have"),
        };
        Some(format!(
            "{attempts} evidence whose bytes were purged from this Room before, and those are not stored again"
        ))
    }

    /// Asks that purged evidence be stored again where this batch certifies it.
    pub fn restore_purged(&mut self) {
        self.overwrite.purged = true;
    }

    /// Stores Attempts with their evidence, and returns an offer of each for [`merge`](Self::merge). One that
    /// is already stored only has omitted evidence filled in. Retention keeps none that is not merged.
    pub fn certify(&self, sealed: Vec<Sealed>) -> Result<Vec<Offer>> {
        self.store(&sealed)?;
        Ok(sealed.into_iter().map(|attempt| attempt.offer).collect())
    }

    fn store(&self, sealed: &[Sealed]) -> Result<()> {
        self.room.check_interrupt()?;
        let ids: Vec<AttemptId> = sealed.iter().map(Sealed::id).collect();
        let mut new = Vec::new();
        let mut payloads = Vec::new();
        let mut reimported = Vec::new();
        let mut seen = HashMap::default();
        for (attempt, stored) in sealed.iter().zip(self.rows.attempt_headers(&ids)?) {
            let content_id = attempt.projection.header.content_id;
            let earlier = seen.insert(attempt.id(), content_id);
            let known = stored.map(|stored| stored.row.content_id).or(earlier);
            let key = stored.map(|stored| stored.key).filter(|_| earlier.is_none());
            reimported.extend(key.zip(attempt.projection.import_rules.as_deref()));
            match known {
                Some(known) if known != content_id => return Err(Error::AttemptExists),
                // Evidence that a stored Attempt has lost must not come to look withheld.
                Some(_) => payloads.extend(attempt.payloads.iter().filter(|payload| !payload.is_withheld())),
                None => {
                    payloads.extend(&attempt.payloads);
                    new.push(attempt);
                }
            }
        }
        let purged = self.put_unless_purged(payloads, self.overwrite)?;
        let lacks_some =
            |attempt: &&&Sealed| attempt.payloads.iter().any(|it| purged.contains(&(it.class, it.id)));
        self.born_purged.update(|count| count + new.iter().filter(lacks_some).count() as u64);
        self.bytes.update(|bytes| bytes + new.iter().map(|attempt| attempt.bytes_in_memory()).sum::<usize>());
        self.raise_import_rules(&reimported)?;
        if !new.is_empty() {
            self.save_runs(&new.iter().flat_map(|attempt| attempt.runs.iter().copied()).collect::<Vec<_>>())?;
            let rows: Vec<_> = new.iter().map(|attempt| (None, &attempt.projection)).collect();
            self.rows.insert_attempts(&rows)?;
        }
        Ok(())
    }

    /// An Attempt that newer rules read as before is theirs from now on, so that they replace it no more.
    /// The same rules can also learn of further origins.
    fn raise_import_rules(&self, attempts: &[(RowKey, &ImportRules)]) -> Result<()> {
        let keys: Vec<RowKey> = attempts.iter().map(|(key, _)| *key).collect();
        let newer = attempts.iter().zip(self.rows.import_rules(&keys)?).filter(|((_, rules), stored)| {
            let reach = |rules: &ImportRules| (rules.version, rules.former_origins.len());
            stored.as_ref().is_none_or(|stored| reach(stored) < reach(rules))
        });
        let newer: Vec<_> = newer.map(|(attempt, _)| *attempt).collect();
        self.has_altered.update(|has| has || !newer.is_empty());
        self.rows.replace_import_rules(&newer)
    }

    /// Certifies Attempts as pending for an experiment, until it is next published.
    pub fn record(&self, experiment: &Name, sealed: impl AsRef<[Sealed]>) -> Result<()> {
        let ids: Vec<AttemptId> = sealed.as_ref().iter().map(Sealed::id).collect();
        self.is_recording.set(true);
        self.store(sealed.as_ref())?;
        self.rows.hold(&Hold::Pending(experiment.clone()), &uuids(&ids))
    }

    /// As [`Room::save_runs`].
    pub fn save_runs(&self, runs: &[Run]) -> Result<()> {
        let ids: Vec<RunId> = runs.iter().flat_map(|run| [Some(run.id), run.parent]).flatten().collect();
        let stored: HashMap<RunId, Run> =
            self.rows.runs(&ids)?.into_iter().flatten().map(|run| (run.id, run)).collect();
        let mut changed: HashMap<RunId, Run> = HashMap::default();
        for run in runs {
            match changed.get(&run.id).or(stored.get(&run.id)) {
                Some(before) if before == run => {}
                Some(before) if !before.may_become(run) => return Err(Error::Invalid(Field::Runs)),
                _ => drop(changed.insert(run.id, *run)),
            }
        }
        let is_known = |parent: RunId| stored.contains_key(&parent) || changed.contains_key(&parent);
        if !runs.iter().all(|run| run.parent.is_none_or(|parent| parent != run.id && is_known(parent))) {
            return Err(Error::Invalid(Field::Runs));
        }
        let replaced: Vec<RunId> = changed.keys().copied().filter(|id| stored.contains_key(id)).collect();
        self.rows.delete_runs(&replaced)?;
        let mut changed: Vec<Run> = changed.into_values().collect();
        changed.sort_unstable_by_key(|run| run.id);
        self.rows.insert_runs(&changed)
    }

    pub(crate) fn room(&self) -> &Room {
        &self.room
    }

    pub(crate) fn rows(&self) -> &dyn Transaction {
        &*self.rows
    }

    pub(super) fn into_rows(self) -> Box<dyn Transaction> {
        self.rows
    }

    /// The write as the artifact store sees it, if the ledger was opened with one.
    pub(super) fn outside(&self) -> Option<Write<'_>> {
        Some(Write {
            artifacts: self.room.artifacts()?,
            rows: self.rows(),
            ledger_file: self.room.ledger_file(),
        })
    }

    pub(crate) fn reader(&self) -> RecordReader<'_, dyn Transaction + '_> {
        self.room.ordinary(self.rows())
    }
}

pub(crate) fn uuids(ids: &[AttemptId]) -> Vec<Uuid> {
    ids.iter().map(|id| id.0).collect()
}
