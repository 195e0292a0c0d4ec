//! Verifying everything beneath a reference, or in a Room.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde::Serialize;

use super::audit::Audit;
use super::sound;
use crate::read::scorebook::Columns;
use crate::read::scorecard::vouchers;
use crate::read::{Reading, Verified};
use crate::record::{Scorecard, Tile, Tiling};
use crate::store::{Class, Hold, MatrixKind, Snapshot, Uuid};
use crate::{AttemptId, ContentId, Damage, Error, Limit, Reference, Result, Room, parallel};

/// How many Attempts wait before all cores are set to them, and how many each takes at a time.
const QUEUE: usize = 8192;
const SHARE: usize = 128;

/// What a damaged record is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is the record of that name")]
pub enum RecordKind {
    Scorebook,
    Scorecard,
    Attempt,
    Messages,
    Attachment,
}

/// A record that a read would refuse, or could not find.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Damaged {
    /// What it is.
    pub kind: RecordKind,
    /// Its id.
    pub id: Uuid,
    /// The Attempt that it is evidence of, or whose entry in it is wrong.
    pub attempt: Option<AttemptId>,
    /// What is wrong.
    #[serde(serialize_with = "as_message")]
    pub error: Error,
}

fn as_message<S: serde::Serializer>(error: &Error, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(error)
}

impl Damaged {
    pub(super) fn new(kind: RecordKind, id: Uuid, error: Error) -> Self {
        Self { kind, id, attempt: None, error }
    }
}

/// What was verified, and what was found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// The Scorebook or Scorecard that was asked for; `None` for a whole Room.
    pub id: Option<ContentId>,
    /// Scorebooks checked.
    pub scorebooks: u64,
    /// Scorecards checked.
    pub scorecards: u64,
    /// Attempts checked.
    pub attempts: u64,
    /// Their payloads of Messages and their Attachments, withheld ones included.
    pub evidence: u64,
    /// Evidence that was left out.
    pub omitted: u64,
    /// Evidence that was purged.
    pub purged: u64,
    /// Missing cells, as a summary counts them: beneath the reference, or in each experiment's current version.
    pub missing: u64,
    /// Bytes of Attempts and evidence that were hashed.
    pub bytes: u64,
    /// Every damaged record, by kind and id.
    pub damaged: Vec<Damaged>,
}

impl Verification {
    /// Whether nothing is damaged.
    pub fn is_sound(&self) -> bool {
        self.damaged.is_empty()
    }

    /// Whether, besides, nothing is withheld or missing.
    pub fn is_complete(&self) -> bool {
        self.is_sound() && self.omitted + self.purged + self.missing == 0
    }
}

impl Room {
    /// Rehashes every payload beneath `reference`, compares every projection, and checks each entry against
    /// its Attempt. Damage is reported and not an error.
    pub fn verify(&self, reference: impl Into<Reference>) -> Result<Verification> {
        let verified = self.reading(|rows| {
            let mut verifier = Verifier::new(self, rows, true);
            let Some((id, name)) = verifier.reading.resolve(&reference.into())? else { return Ok(None) };
            if name.is_none() && sound(rows.matrix_header(id))? == Ok(None) {
                return Ok(None);
            }
            verifier.found.id = Some(id);
            verifier.found.missing = verifier.matrix(id)?;
            verifier.finish().map(Some)
        })?;
        verified.ok_or(Error::NotFound)
    }

    /// Verifies every record in the Room, and that all which is named or pending is there.
    pub fn verify_all(&self) -> Result<Verification> {
        self.reading(|rows| {
            let mut verifier = Verifier::new(self, rows, false);
            self.watcher().expect(rows.count_attempts()?);
            verifier.roots()?;
            for id in rows.matrix_ids()? {
                verifier.matrix_once(id)?;
            }
            let mut after = None;
            loop {
                let page = rows.attempt_ids(after, QUEUE as u32)?;
                verifier.queue.extend(page.iter().map(|attempt| attempt.row));
                verifier.drain()?;
                match page.last().map(|last| last.row) {
                    last if last > after => after = last,
                    _ => return verifier.finish(),
                }
            }
        })
    }

    /// Checks Attempts on all cores, each share on a snapshot of its own.
    pub(super) fn audit_all(&self, ids: &[AttemptId]) -> Result<Vec<Option<Audit>>> {
        let audit = |id| self.reading(|rows| self.ordinary(rows).audit(id));
        let shares = parallel::map(ids.chunks(SHARE).collect(), |ids| {
            let mut audits: Vec<Option<Audit>> = self.reading(|rows| {
                ids.iter()
                    .map(|&id| self.check_interrupt().and_then(|()| self.ordinary(rows).audit(id)))
                    .collect()
            })?;
            audits.resize_with(ids.len(), || None);
            // A snapshot is no lease: what was purged or collected meanwhile only looks damaged.
            for (found, &id) in audits.iter_mut().zip(ids) {
                if found.as_ref().is_some_and(|found| !found.damaged.is_empty()) {
                    *found = audit(id)?;
                }
            }
            Ok(audits)
        })?;
        Ok(shares.into_iter().flatten().collect())
    }
}

struct Verifier<'a> {
    room: &'a Room,
    reading: Reading<'a, dyn Snapshot + 'a>,
    /// Whether Attempts are reached through Scorecards. A whole Room lists them instead, to see each once.
    descends: bool,
    seen: HashSet<ContentId>,
    queue: Vec<AttemptId>,
    damaged: BTreeMap<(RecordKind, Uuid, Option<AttemptId>), Damaged>,
    found: Verification,
}

impl<'a> Verifier<'a> {
    fn new(room: &'a Room, rows: &'a dyn Snapshot, descends: bool) -> Self {
        let (seen, queue, damaged, found) = Default::default();
        Self { room, reading: room.ordinary(rows), descends, seen, queue, damaged, found }
    }

    fn note(&mut self, damaged: Damaged) {
        self.damaged.entry((damaged.kind, damaged.id, damaged.attempt)).or_insert(damaged);
    }

    /// The value, or `None` once its damage is noted.
    fn noting<T>(&mut self, kind: RecordKind, id: ContentId, result: Result<T>) -> Result<Option<T>> {
        Ok(sound(result)?.map_err(|error| self.note(Damaged::new(kind, id.0, error))).ok())
    }

    fn roots(&mut self) -> Result<()> {
        let (rows, mut newest) = (self.reading.rows, None);
        for (name, version) in rows.versions(None)? {
            if newest.replace(name.clone()) == Some(name) {
                self.matrix_once(version.id)?;
            } else {
                self.found.missing += self.matrix(version.id)?;
            }
        }
        for (hold, _) in rows.holds()? {
            for id in rows.held(&hold)? {
                match hold {
                    Hold::Matrices | Hold::Plan(_) => self.matrix_once(ContentId(id))?,
                    Hold::Attempts | Hold::Pending(_)
                        if sound(rows.attempt_headers(&[AttemptId(id)]))? == Ok(vec![None]) =>
                    {
                        self.note(Damaged::new(RecordKind::Attempt, id, Damage::RecordMissing.into()));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn matrix_once(&mut self, id: ContentId) -> Result<()> {
        if self.seen.contains(&id) { Ok(()) } else { self.matrix(id).map(drop) }
    }

    /// Checks a Scorebook or a Scorecard, and counts its missing cells.
    fn matrix(&mut self, id: ContentId) -> Result<u64> {
        let header =
            self.reading.rows.matrix_header(id).and_then(|header| Ok(header.ok_or(Damage::RecordMissing)?));
        let header = self.noting(RecordKind::Scorebook, id, header)?;
        if header.is_some_and(|header| header.row.kind == MatrixKind::Scorecard) {
            return Ok(self.scorecard(id)?.map_or(0, |card| missing_cells(&card)));
        }
        self.found.scorebooks += u64::from(self.seen.insert(id));
        let cap = self.reading.byte_cap(Limit::ListBytes);
        let list = header.map(|header| self.reading.list_under(header, cap));
        let list = list.map(|list| self.noting(RecordKind::Scorebook, id, list)).transpose()?.flatten();
        // A sound payload still leads to what is beneath it when the rows beside it are damaged.
        let Some(list) = list.or_else(|| self.reading.record::<Tiling>(Class::Record, id, cap).ok()) else {
            return Ok(0);
        };
        let (mut columns, mut missing) = (Some(Columns::default()), 0);
        for tile in &list.tiles {
            let card = self.scorecard(tile.scorecard)?;
            missing += card.as_ref().map_or(0, |card| missing_cells(card));
            columns = self.fit(columns, &list, tile, card)?;
        }
        Ok(missing)
    }

    /// Goes on checking the tiling until a Scorecard is lost or does not fit.
    fn fit(
        &mut self,
        columns: Option<Columns>,
        list: &Verified<Tiling>,
        tile: &Tile,
        card: Option<Verified<Scorecard>>,
    ) -> Result<Option<Columns>> {
        let Some((mut columns, card)) = columns.zip(card) else { return Ok(None) };
        let fitted = columns.fit(list, tile, &card);
        Ok(self.noting(RecordKind::Scorebook, list.content_id(), fitted)?.map(|()| columns))
    }

    fn scorecard(&mut self, id: ContentId) -> Result<Option<Verified<Scorecard>>> {
        self.room.check_interrupt()?;
        let card = self.reading.scorecard(id).and_then(|card| Ok(card.ok_or(Damage::RecordMissing)?));
        let card = self.noting(RecordKind::Scorecard, id, card)?;
        let card =
            card.or_else(|| self.reading.record(Class::Record, id, self.reading.byte_cap(Limit::Bytes)).ok());
        let is_new = self.seen.insert(id);
        self.found.scorecards += u64::from(is_new);
        if let Some(card) = card.as_ref().filter(|_| is_new) {
            self.entries(card)?;
        }
        Ok(card)
    }

    fn entries(&mut self, card: &Verified<Scorecard>) -> Result<()> {
        let id = card.content_id();
        let vouchers = self.noting(RecordKind::Scorecard, id, vouchers(self.reading.rows, card))?;
        for (scored, voucher) in card.members().zip(vouchers.into_iter().flatten()) {
            match voucher {
                Ok(_) => {}
                Err(Damage::RecordMissing) => self.record(Audit::absent(scored.id)),
                Err(damage) => self.note(Damaged {
                    attempt: Some(scored.id),
                    ..Damaged::new(RecordKind::Scorecard, id.0, damage.into())
                }),
            }
        }
        if self.descends {
            self.queue.extend(card.members().map(|scored| scored.id));
            self.room.watcher().expect(card.members().count() as u64);
        }
        if self.queue.len() >= QUEUE { self.drain() } else { Ok(()) }
    }

    fn drain(&mut self) -> Result<()> {
        let ids = std::mem::take(&mut self.queue);
        for (audit, &id) in self.room.audit_all(&ids)?.into_iter().zip(&ids) {
            // In a listing, one that is gone now was collected; had anything named it, that was checked.
            if let Some(audit) = audit.or_else(|| self.descends.then(|| Audit::absent(id))) {
                self.found.attempts += 1;
                self.record(audit);
            }
        }
        self.room.watcher().advance(ids.len() as u64);
        Ok(())
    }

    fn record(&mut self, audit: Audit) {
        self.found.bytes += audit.bytes;
        self.found.evidence += audit.evidence;
        self.found.omitted += audit.omitted;
        self.found.purged += audit.purged;
        audit.damaged.into_iter().for_each(|damaged| self.note(damaged));
    }

    fn finish(mut self) -> Result<Verification> {
        self.drain()?;
        Ok(Verification { damaged: self.damaged.into_values().collect(), ..self.found })
    }
}

fn missing_cells(card: &Scorecard) -> u64 {
    let pairs = card.entries.chunk_by(|left, right| left.pair() == right.pair()).count();
    let entries: u64 = card.tallies.iter().map(|tally| u64::from(tally.missing)).sum();
    entries + (card.candidates.len() * card.environments.len() - pairs) as u64
}
