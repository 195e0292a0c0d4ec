//! Verifying everything beneath a reference, or in a Room.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use super::audit::Audit;
use super::walk::{AttemptEdge, Node, Step, Walk, each_page_of_attempts, has_attempt, roots};
use super::{Damaged, RecordKind};
use crate::error::separate_damage;
use crate::read::{RecordReader, Verified, member_headers};
use crate::record::{Scorecard, Tiling};
use crate::store::{Class, Snapshot, Uuid};
use crate::summary::EnvironmentCheck;
use crate::{AttemptId, ContentId, Damage, Error, Limit, Reference, Result, Room};

/// How many Attempts wait before all cores are set to them.
const QUEUE: usize = 8192;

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
        let verified = self.with_snapshot(|rows| {
            let mut verifier = Verifier::new(self, rows, Scope::Reference);
            let Some((id, name)) = verifier.reader.resolve(&reference.into())? else { return Ok(None) };
            if name.is_none() && separate_damage(rows.matrix_header(id))? == Ok(None) {
                return Ok(None);
            }
            verifier.found.id = Some(id);
            verifier.walk(vec![Node::Matrix(id)])?;
            verifier.finish([id]).map(Some)
        })?;
        verified.ok_or(Error::NotFound)
    }

    /// Verifies every record in the Room, and that all which is named or pending is there.
    pub fn verify_all(&self) -> Result<Verification> {
        self.with_snapshot(|rows| {
            let mut verifier = Verifier::new(self, rows, Scope::Room);
            self.watcher().expect(rows.count_attempts()?);
            let mut starts = roots(rows)?;
            starts.extend(rows.matrix_ids()?.into_iter().map(Node::Matrix));
            starts.extend(rows.annexes()?.into_iter().map(Node::Annex));
            verifier.walk(starts)?;
            each_page_of_attempts(rows, |page| {
                verifier.queue.extend(page.iter().map(|attempt| attempt.row));
                verifier.drain()
            })?;
            let mut current = rows.versions(None)?;
            current.dedup_by(|older, newer| older.0 == newer.0);
            verifier.finish(current.iter().map(|(_, version)| version.id))
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    /// Attempts are checked as the walk reaches them.
    Reference,
    /// Attempts are listed afterwards, so that each is checked once.
    Room,
}

/// A Scorebook whose Scorecards the walk is going through.
struct OpenBook {
    list: Verified<Tiling>,
    next: usize,
    /// It ends at a Scorecard that does not fit, or that is lost, which the walk reports.
    check: Option<EnvironmentCheck>,
}

struct Verifier<'a> {
    room: &'a Room,
    reader: RecordReader<'a>,
    scope: Scope,
    queue: Vec<AttemptId>,
    /// The missing cells of each Scorebook and Scorecard.
    missing: HashMap<ContentId, u64>,
    damaged: BTreeMap<(RecordKind, Uuid, Option<AttemptId>), Damaged>,
    found: Verification,
}

impl<'a> Verifier<'a> {
    fn new(room: &'a Room, rows: &'a dyn Snapshot, scope: Scope) -> Self {
        let (queue, missing, damaged, found) = Default::default();
        Self { room, reader: room.ordinary(rows), scope, queue, missing, damaged, found }
    }

    fn note(&mut self, damaged: Damaged) {
        self.damaged.entry((damaged.kind, damaged.id, damaged.attempt)).or_insert(damaged);
    }

    fn walk(&mut self, starts: Vec<Node>) -> Result<()> {
        let mut walk = Walk::new(self.reader.rows, starts)?;
        let mut open = None;
        while let Some(step) = walk.next(&self.reader)? {
            self.room.check_interrupt()?;
            match step {
                Step::Scorebook(list) => {
                    self.check_tiles(&mut open, None)?;
                    self.missing.insert(list.content_id(), 0);
                    open = Some(OpenBook { list, next: 0, check: Some(EnvironmentCheck::default()) });
                }
                Step::Scorecard(card) => {
                    self.check_tiles(&mut open, Some(&card))?;
                    self.check_entries(&card)?;
                }
                Step::Attempts(attempts) => self.reach(&attempts)?,
                Step::Annex(_) => {}
                Step::Damaged(damaged) => self.note(damaged),
            }
        }
        self.check_tiles(&mut open, None)?;
        let count = |wanted| walk.reached.iter().filter(|(kind, _)| *kind == wanted).count() as u64;
        self.found.scorebooks = count(RecordKind::Scorebook);
        self.found.scorecards = count(RecordKind::Scorecard);
        Ok(())
    }

    /// Checks the tiles up to the one that the walk has `reached`, or else all. The walk passes over a Scorecard
    /// that another version had, so that one is read here.
    fn check_tiles(
        &mut self,
        open: &mut Option<OpenBook>,
        reached: Option<&Verified<Scorecard>>,
    ) -> Result<()> {
        let Some(OpenBook { list, next, check }) = open else { return Ok(()) };
        while let Some(tile) = list.tiles.get(*next) {
            self.room.check_interrupt()?;
            *next += 1;
            let at_hand = reached.filter(|card| card.content_id() == tile.scorecard);
            let read =
                || self.reader.record(Class::Record, tile.scorecard, self.reader.byte_cap(Limit::Bytes));
            let stored = at_hand.is_none().then(|| separate_damage(read())).transpose()?.and_then(Result::ok);
            let Some(card) = at_hand.or(stored.as_ref()) else {
                *check = None;
                continue;
            };
            *self.missing.entry(list.content_id()).or_default() += missing_cells(card);
            if let Some(Err(error)) = check.as_mut().map(|check| check.fit(list, tile, card)) {
                self.note(Damaged::new(RecordKind::Scorebook, list.content_id().0, error));
                *check = None;
            }
            if at_hand.is_some() {
                break;
            }
        }
        Ok(())
    }

    fn check_entries(&mut self, card: &Verified<Scorecard>) -> Result<()> {
        self.missing.insert(card.content_id(), missing_cells(card));
        let damaged = |error| Damaged::new(RecordKind::Scorecard, card.content_id().0, error);
        let headers = separate_damage(member_headers(self.reader.rows, card))?;
        let headers = headers.inspect_err(|error| self.note(damaged(*error))).unwrap_or_default();
        for (scored, header) in card.members().zip(headers) {
            match header {
                Ok(_) => {}
                Err(Damage::RecordMissing) => self.record(Audit::absent(scored.id)),
                Err(damage) => self.note(Damaged { attempt: Some(scored.id), ..damaged(damage.into()) }),
            }
        }
        Ok(())
    }

    fn reach(&mut self, attempts: &[AttemptEdge]) -> Result<()> {
        if self.scope == Scope::Reference {
            self.queue.extend(attempts.iter().map(|(id, _)| id));
            self.room.watcher().expect(attempts.len() as u64);
        }
        // No Scorecard has checked that those under a hold are there.
        for &(id, _) in attempts.iter().filter(|(_, content_id)| content_id.is_none()) {
            if !has_attempt(self.reader.rows, id)? {
                self.record(Audit::absent(id));
            }
        }
        if self.queue.len() >= QUEUE { self.drain() } else { Ok(()) }
    }

    fn drain(&mut self) -> Result<()> {
        let ids = std::mem::take(&mut self.queue);
        for (audit, &id) in self.room.audit_all(&ids)?.into_iter().zip(&ids) {
            // In a listing, one that is gone now was collected; had anything named it, that was checked.
            if let Some(audit) = audit.or_else(|| (self.scope == Scope::Reference).then(|| Audit::absent(id)))
            {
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

    /// Missing cells are counted in `matrices`.
    fn finish(mut self, matrices: impl IntoIterator<Item = ContentId>) -> Result<Verification> {
        self.drain()?;
        let missing = matrices.into_iter().filter_map(|id| self.missing.get(&id)).sum();
        Ok(Verification { missing, damaged: self.damaged.into_values().collect(), ..self.found })
    }
}

fn missing_cells(card: &Scorecard) -> u64 {
    let pairs = card.entries.chunk_by(|left, right| left.pair() == right.pair()).count();
    let entries: u64 = card.tallies.iter().map(|tally| u64::from(tally.missing)).sum();
    entries + (card.candidates.len() * card.environments.len() - pairs) as u64
}
