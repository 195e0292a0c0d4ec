//! The checks of a verification, made as the walk comes to each record.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::audit::Audit;
use super::digests::Digesting;
use super::signatures::signature_in;
use super::tile_checks::{TileChecks, missing_cells};
use super::walk::{AttemptEdge, Node, Step, Walk, absent_attempts, has_attempt, reasons};
use super::{Damaged, RecordKind, Verification};
use crate::error::separate_damage;
use crate::limits::Caps;
use crate::read::{RecordReader, Verified, match_members, member_headers};
use crate::record::{Page, Review, Scorecard};
use crate::store::{AnnexRow, Class, Snapshot, UnreadableRow, Uuid};
use crate::write::BoardTile;
use crate::{AttemptId, ContentId, Damage, Error, Limit, Result, Room};

/// How many Attempts wait before all cores are set to them.
const QUEUE: usize = 8192;

#[derive(PartialEq, Eq)]
pub(super) enum Scope {
    /// Attempts are checked as the walk reaches them.
    Reference,
    /// Attempts are listed afterwards, so that each is checked once.
    Room,
    /// They come both ways, since the list is damaged. These have come.
    Salvage(HashSet<AttemptId>),
}

pub(super) struct Verifier<'a> {
    room: &'a Room,
    reader: RecordReader<'a>,
    scope: Scope,
    queue: Vec<AttemptId>,
    /// The missing cells of each Scorebook and Scorecard.
    missing: HashMap<ContentId, u64>,
    damaged: BTreeMap<(RecordKind, Uuid, Option<AttemptId>), Damaged>,
    /// Those that are checked. Many Assessments share one.
    reasons: HashSet<ContentId>,
    /// How many signatures each record has.
    signatures: HashMap<Uuid, u64>,
    /// Set if the full digests are wanted.
    pub(super) digesting: Option<&'a mut Digesting>,
    found: Verification,
}

impl<'a> Verifier<'a> {
    pub(super) fn new(room: &'a Room, rows: &'a dyn Snapshot, scope: Scope) -> Self {
        let (queue, missing, damaged, reasons, signatures, found) = Default::default();
        Self {
            room,
            reader: room.ordinary(rows),
            scope,
            queue,
            missing,
            damaged,
            reasons,
            signatures,
            digesting: None,
            found,
        }
    }

    fn note(&mut self, damaged: Damaged) {
        self.damaged.entry((damaged.kind, damaged.id, damaged.attempt)).or_insert(damaged);
    }

    pub(super) fn walk(&mut self, annexes: Vec<AnnexRow>, starts: Vec<Node>) -> Result<()> {
        let mut walk = Walk::new(annexes, starts);
        let mut tiles = TileChecks::default();
        while let Some(step) = walk.next(&self.reader)? {
            self.room.check_interrupt()?;
            self.digest(&step)?;
            match step {
                Step::Scorebook(list) => {
                    self.check_tiles(&mut tiles, None)?;
                    tiles.start(list);
                }
                Step::Scorecard(card) => {
                    self.check_entries(&card)?;
                    self.check_tiles(&mut tiles, Some(card))?;
                }
                Step::Attempts(attempts) => self.reach(&attempts)?,
                Step::Review(review) => self.check_review(&review)?,
                Step::Page(page) => self.check_reasons(&page)?,
                Step::Annex(annex) if signature_in(&annex).is_some() => {
                    *self.signatures.entry(annex.subject).or_default() += 1
                }
                Step::Tile(_) | Step::Annex(_) | Step::NotePage(_) => {}
                Step::Damaged(damaged) => self.note(damaged),
            }
        }
        self.check_tiles(&mut tiles, None)?;
        let count = |wanted| walk.reached.iter().filter(|(kind, _)| *kind == wanted).count() as u64;
        self.found.scorebooks = count(RecordKind::Scorebook);
        self.found.scorecards = count(RecordKind::Scorecard);
        self.found.reviews = count(RecordKind::Review);
        Ok(())
    }

    /// Adds a record to the digests, after the Attempts that came before it.
    fn digest(&mut self, step: &Step) -> Result<()> {
        let Some(id) = step.board_record().filter(|_| self.digesting.is_some()) else { return Ok(()) };
        self.drain()?;
        let limit = match step {
            Step::Scorebook(_) | Step::Review(_) => Limit::ListBytes,
            _ => Limit::Bytes,
        };
        let bytes = self.reader.payload(Class::Record, id, self.reader.byte_cap(limit))?;
        if let Some(digesting) = &mut self.digesting {
            digesting.add_record(blake3::hash(&bytes));
        }
        Ok(())
    }

    /// Checks the Scorebook that the walk is in, up to the Scorecard that it has `reached`, or else to its end.
    fn check_tiles(&mut self, tiles: &mut TileChecks, reached: Option<Verified<Scorecard>>) -> Result<()> {
        let Some(book) = tiles.advance(self.room, &self.reader, reached)? else { return Ok(()) };
        self.missing.insert(book.id, book.missing);
        if let Some(error) = book.misfit {
            self.note(Damaged::new(RecordKind::Scorebook, book.id.0, error));
        }
        Ok(())
    }

    fn check_entries(&mut self, card: &Verified<Scorecard>) -> Result<()> {
        self.missing.insert(card.content_id(), missing_cells(&[card]));
        let damaged = |error| Damaged::new(RecordKind::Scorecard, card.content_id().0, error);
        let rows = self.reader.rows;
        let headers = separate_damage(member_headers(rows, card))?.map(Ok).unwrap_or_else(|_| {
            // A header that cannot be read is no reason to pass over the others. Its Attempt is reported.
            let header =
                |id| Ok(separate_damage(rows.attempt_headers(&[id]))?.ok().and_then(|mut it| it.pop()?));
            let headers = card.members().map(|scored| header(scored.id)).collect::<Result<_>>();
            headers.map(|headers| match_members(card, headers))
        })?;
        for (scored, header) in card.members().zip(headers) {
            match header {
                Ok(_) => {}
                Err(Damage::RecordMissing) if has_attempt(rows, scored.id)? => {}
                Err(Damage::RecordMissing) => self.record(Audit::absent(scored.id))?,
                Err(damage) => self.note(Damaged { attempt: Some(scored.id), ..damaged(damage.into()) }),
            }
        }
        Ok(())
    }

    /// Works its board out again. Damage beneath it is reported where the walk comes to it.
    fn check_review(&mut self, review: &Verified<Review>) -> Result<()> {
        let mut missing = 0;
        let count_missing = |layers: Vec<BoardTile>| {
            missing += missing_cells(&Vec::from_iter(layers.iter().map(BoardTile::entries)));
            Ok(())
        };
        match separate_damage(self.reader.work_out_again(review, count_missing))? {
            Ok(_) => drop(self.missing.insert(review.content_id(), missing)),
            Err(
                error
                @ (Error::Corrupt(Damage::Board) | Error::Unsupported(_) | Error::Over(Limit::LogBytes)),
            ) => {
                self.note(Damaged::new(RecordKind::Review, review.content_id().0, error));
            }
            Err(_) => {}
        }
        Ok(())
    }

    fn check_reasons(&mut self, page: &Page) -> Result<()> {
        let new: Vec<_> = reasons(page).filter(|reason| self.reasons.insert(reason.id)).collect();
        let audits = self.reader.audit_reasons(&new, self.digesting.is_some())?;
        audits.into_iter().try_for_each(|audit| self.record(audit))
    }

    fn reach(&mut self, attempts: &[AttemptEdge]) -> Result<()> {
        if self.scope != Scope::Room {
            self.enqueue(attempts.iter().map(|(id, _)| *id));
            self.room.watcher().expect(attempts.len() as u64);
        }
        // No Scorecard has checked that those under a hold are there.
        let held = attempts.iter().filter(|(_, content_id)| content_id.is_none()).map(|(id, _)| *id);
        for id in absent_attempts(self.reader.rows, &Vec::from_iter(held))? {
            self.record(Audit::absent(id))?;
        }
        if self.queue.len() >= QUEUE { self.drain() } else { Ok(()) }
    }

    /// Checks listed Attempts.
    pub(super) fn check(&mut self, ids: impl Iterator<Item = AttemptId>) -> Result<()> {
        self.enqueue(ids);
        self.drain()
    }

    fn enqueue(&mut self, ids: impl Iterator<Item = AttemptId>) {
        match &mut self.scope {
            Scope::Salvage(seen) => self.queue.extend(ids.filter(|&id| seen.insert(id))),
            _ => self.queue.extend(ids),
        }
    }

    fn drain(&mut self) -> Result<()> {
        let ids = std::mem::take(&mut self.queue);
        for (audit, &id) in self.room.audit_each(&ids, self.digesting.is_some())?.into_iter().zip(&ids) {
            // In a listing, one that is gone now was collected; had anything named it, that was checked.
            if let Some(audit) = audit.or_else(|| (self.scope == Scope::Reference).then(|| Audit::absent(id)))
            {
                self.found.attempts += 1;
                self.record(audit)?;
            }
        }
        self.room.watcher().advance(ids.len() as u64);
        Ok(())
    }

    fn record(&mut self, audit: Audit) -> Result<()> {
        if let (Some(digesting), Some(hashes)) = (&mut self.digesting, &audit.hashes) {
            digesting.add(hashes)?;
        }
        self.found.bytes += audit.bytes;
        self.found.evidence += audit.evidence;
        self.found.omitted += audit.omitted;
        self.found.purged += audit.purged;
        audit.damaged.into_iter().for_each(|damaged| self.note(damaged));
        Ok(())
    }

    /// Missing cells and signatures are counted in `matrices`.
    pub(super) fn finish(
        mut self,
        matrices: impl IntoIterator<Item = ContentId>,
        unreadable: Vec<UnreadableRow>,
    ) -> Result<Verification> {
        self.drain()?;
        let matrices: Vec<ContentId> = matrices.into_iter().collect();
        let missing = matrices.iter().filter_map(|id| self.missing.get(id)).sum();
        let signatures = matrices.iter().filter_map(|id| self.signatures.remove(&id.0)).sum();
        let is_bounded = *self.reader.caps == Caps::CEILINGS;
        let (over, mut damaged): (_, Vec<_>) =
            self.damaged.into_values().partition(|one| is_bounded && one.is_over_a_ceiling());
        damaged.extend(unreadable.into_iter().map(Damaged::from));
        Ok(Verification { missing, signatures, damaged, over, ..self.found })
    }
}
