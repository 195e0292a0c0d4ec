//! Copying an experiment, with all beneath it, to another Room or ledger.

use serde::Serialize;

use super::RecordKind;
use super::join::{Join, Joined};
use super::review_copy::ReviewCopy;
use super::source::Source;
use super::staging::Staging;
use super::terms::SubmitError;
use super::transfer::{CLAIM, Counts, Transfer};
use super::walk::{Node, Step, Walk};
use crate::codec::{Encoded, Record};
use crate::error::separate_damage;
use crate::read::RecordReader;
use crate::record::Annex;
use crate::store::{AnnexRow, Class, Hold};
use crate::write::Before;
use crate::write::payload::{Overwrite, Payload};
use crate::{Batch, ContentId, Error, Ledger, Merged, Name, OnConflict, Result, Room};

/// How to copy.
#[derive(Clone, Debug, Default)]
pub struct CopyOptions {
    /// The name in the target, if not the source's. A copy by id without one is kept outside any experiment.
    pub name: Option<Name>,
    /// If set, the entries are merged into what the target has under the name, on the default [`Terms`](crate::Terms).
    pub merge: Option<OnConflict>,
    /// Whether Messages and Attachments are left out.
    pub scores_only: bool,
    /// Whether evidence that the target has purged is brought back.
    pub restore_purged: bool,
}

/// What a copy did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Copied {
    /// The Scorebook or Scorecard that was copied.
    pub id: ContentId,
    /// Its name in the target.
    pub name: Option<Name>,
    /// The version that is current under that name now. Without a merge it is `id`, unless the target has moved
    /// on from that.
    pub current: Option<ContentId>,
    /// What the merge did, if one was asked for.
    pub merged: Option<Merged>,
    /// The target's Attempts that a replacing merge left out, because they ran under another definition.
    pub dropped: u64,
    /// The environments that a merge brought with other content than the target had under their names.
    pub redefined: u64,
    /// The submitter's Assessments, which a merge leaves behind.
    pub ignored_assessments: u64,
    /// Attempts that the target lacked.
    pub copied: u64,
    /// Attempts that it had.
    pub present: u64,
    /// Records that were damaged in the target and are sound now.
    pub repaired: u64,
    /// Attempts whose withheld evidence was filled in.
    pub filled: u64,
    /// Attempts that are still damaged in the target, because this copy did not carry the evidence.
    pub unrepaired: u64,
}

/// The records beneath a reference, other than its Attempts.
#[derive(Default)]
struct Records {
    scorecards: Vec<ContentId>,
    scorebooks: Vec<ContentId>,
    review: Option<ReviewCopy>,
    annexes: Vec<ContentId>,
    note_pages: Vec<ContentId>,
}

#[derive(Clone, Copy)]
pub(super) struct Copy<'a> {
    pub(super) from: &'a Room,
    pub(super) to: &'a Room,
    pub(super) options: &'a CopyOptions,
    pub(super) source: &'a Source,
    pub(super) name: Option<&'a Name>,
    /// The merge, if it is one.
    pub(super) join: Option<Join<'a>>,
}

impl Copy<'_> {
    pub(super) fn carry_out(self) -> Result<Copied, SubmitError> {
        if let Some(staging) = self.to.plain_file().map(Staging::beside).transpose()?.flatten() {
            let copied = Copy { to: &self.to.in_ledger(Ledger::open(staging.file())?), ..self }.run()?;
            if staging.finish()? {
                return Ok(copied);
            }
        }
        self.in_place()
    }

    /// Copies into a ledger that other processes can see.
    fn in_place(&self) -> Result<Copied, SubmitError> {
        if let (Some(name), None) = (self.name, self.join) {
            self.to.with_snapshot(|rows| self.source.may_move(rows, name))?;
        }
        // Such a file cannot be safely deleted again: another process may have begun to write to it.
        let is_new = self.to.ledger_file().is_some_and(|file| !file.exists());
        if is_new {
            self.check_source()?;
        }
        let copied = self.run();
        let may_resume = matches!(
            copied,
            Err(SubmitError::Ledger(Error::Storage(_) | Error::Underlying(_) | Error::Interrupted))
        );
        if copied.is_err() && (is_new || !may_resume) {
            // The first error is the one to report, and a later collection frees what this cannot.
            let _ = self.to.changing(|batch| batch.rows().release(&Hold::Copying(self.source.id), None));
            let _ = is_new.then(|| self.to.gc(false));
        }
        copied
    }

    fn check_source(&self) -> Result<()> {
        let found = self.from.verify(self.source.id)?;
        let is_carried = |kind| {
            !self.options.scores_only
                || !matches!(kind, RecordKind::Messages | RecordKind::Attachment | RecordKind::Reason)
        };
        let first = found.damaged.iter().chain(&found.over).find(|one| is_carried(one.kind));
        first.map_or(Ok(()), |first| Err(first.error))
    }

    fn run(&self) -> Result<Copied, SubmitError> {
        let id = self.source.id;
        let (records, Counts { copied, present, repaired, filled, unrepaired }) = self.attempts()?;
        let name = self.name.cloned();
        let mut done = Copied {
            id,
            name,
            current: None,
            merged: None,
            dropped: 0,
            redefined: 0,
            ignored_assessments: self.join.map_or(0, |join| join.arrival.ignored_assessments),
            copied,
            present,
            repaired,
            filled,
            unrepaired,
        };
        // The source is read first: in memory, it could not be while the same ledger is being written.
        let annexes = self.read_annexes(&records.annexes)?;
        let note_pages = self.read_annexes(&records.note_pages)?;
        let batch = match self.join {
            Some(join) => {
                let Joined { batch, merged, repaired, dropped, redefined } =
                    Join { to: self.to, ..join }.merge()?;
                done = Copied {
                    merged: Some(merged),
                    dropped,
                    redefined,
                    repaired: done.repaired + repaired,
                    ..done
                };
                batch
            }
            None => {
                let batch = self.matrices(&records, &mut done.repaired)?;
                match self.name {
                    Some(name) if self.source.may_move(batch.rows(), name)? => batch.move_name(name, id)?,
                    Some(name) => done.repaired += batch.relink(name)?,
                    None => batch.rows().hold(&Hold::Matrices, &[id.0])?,
                }
                batch
            }
        };
        batch.put_payloads(
            note_pages.iter().map(|(_, page)| page),
            Overwrite { present: true, purged: false },
        )?;
        done.repaired += put_annexes(&batch, &annexes)?;
        if let Some(name) = self.name {
            batch.note_copied(name, id, done.merged.as_ref(), &self.source.notes)?;
            done.current = batch.rows().version(name, 0)?.map(|version| version.id);
        }
        batch.rows().release(&Hold::Copying(id), None)?;
        batch.commit()?;
        Ok(done)
    }

    /// Copies the Attempts, and returns the other records, which can only follow them.
    fn attempts(&self) -> Result<(Records, Counts)> {
        let mut transfer = Transfer {
            from: self.from,
            to: self.to,
            id: self.source.id,
            scores_only: self.options.scores_only,
            restore_purged: self.options.restore_purged,
            carries_purges: self.to.experiments()?.is_empty(),
            bound: Default::default(),
            counts: Counts::default(),
        };
        // One of several candidates may have been chosen.
        let chosen =
            self.join.filter(|join| join.terms.candidate.is_some()).map(|join| join.arrival.attempts());
        self.from
            .watcher()
            .expect(chosen.as_ref().map_or(self.source.attempts, |chosen| chosen.len() as u64));
        let annexes = self.from.with_reader(|reader| reader.rows.annexes())?;
        let mut walk = Walk::new(annexes, vec![Node::Matrix(self.source.id)]);
        let mut records = Records::default();
        let mut queue = Vec::new();
        while let Some(step) = self.from.with_reader(|reader| walk.next(reader))? {
            match step {
                Step::Scorebook(list) => records.scorebooks.push(list.content_id()),
                Step::Scorecard(card) => records.scorecards.push(card.content_id()),
                Step::Attempts(attempts) => queue.extend(
                    attempts
                        .into_iter()
                        .filter(|(id, _)| chosen.as_ref().is_none_or(|chosen| chosen.contains(id))),
                ),
                // A submitter's Assessments never act on the keeper's board.
                Step::Review(review) if self.join.is_none() => {
                    let Transfer { scores_only, carries_purges, .. } = transfer;
                    let read = |reader: &RecordReader<'_>| {
                        ReviewCopy::read(reader, review, scores_only, carries_purges)
                    };
                    records.review = Some(self.from.with_reader(read)?);
                }
                Step::Review(_) | Step::Tile(_) | Step::Page(_) => {}
                Step::Annex(annex) => records.annexes.push(annex.content_id()),
                Step::NotePage(page) => records.note_pages.push(page.content_id()),
                Step::Damaged(damaged) => return Err(damaged.error),
            }
            if queue.len() >= CLAIM {
                transfer.attempts(&std::mem::take(&mut queue))?;
            }
        }
        transfer.attempts(&queue).map(|()| (records, transfer.counts))
    }

    /// Records as the source stores them.
    fn read<T: Record>(&self, ids: &[ContentId]) -> Result<Vec<Encoded<T>>> {
        self.from.with_reader(|reader| ids.iter().map(|&id| reader.encoded(id)).collect())
    }

    /// They stay compressed, since a small file can hold any number at their ceiling.
    fn read_annexes(&self, ids: &[ContentId]) -> Result<Vec<(AnnexRow, Payload)>> {
        self.from.with_reader(|reader| {
            let read = |&id: &ContentId| {
                let Encoded { record, bytes, .. } = reader.encoded::<Annex>(id)?;
                Ok((AnnexRow { subject: record.subject, id }, Payload::new(Class::Record, id, &bytes)))
            };
            ids.iter().map(read).collect()
        })
    }

    /// Stores the Scorecards and the lists, and returns the batch that has the lists.
    fn matrices(&self, records: &Records, repaired: &mut u64) -> Result<Batch> {
        let repairs_of = |before| u64::from(before == Before::Damaged);
        let claim: Vec<_> = records.scorecards.iter().map(|id| id.0).collect();
        self.to.writing(|batch| batch.rows().hold(&Hold::Copying(self.source.id), &claim))?;
        for ids in records.scorecards.chunks(16) {
            let cards = self.read(ids)?;
            let befores = self.to.writing(|batch| batch.put_scorecards(&cards))?;
            *repaired += befores.into_iter().map(repairs_of).sum::<u64>();
        }
        let lists = self.read(&records.scorebooks)?;
        let batch = self.to.begin()?;
        for list in &lists {
            *repaired += repairs_of(batch.put_list(list)?);
        }
        if let Some(review) = &records.review {
            *repaired += review.put(&batch, self.options.restore_purged)?;
        }
        Ok(batch)
    }
}

/// Returns how many it repaired.
fn put_annexes(batch: &Batch, annexes: &[(AnnexRow, Payload)]) -> Result<u64> {
    let mut repaired = 0;
    // The walk gives each after its subject.
    for annexes in annexes.chunk_by(|(left, _), (right, _)| left.subject == right.subject) {
        let subject = annexes[0].0.subject;
        // A merge leaves the source's Scorebook behind, and with it what was said of that.
        if !batch.has_record(subject)? {
            continue;
        }
        for (row, payload) in annexes {
            repaired += u64::from(batch.put_annex(*row, payload)? == Before::Damaged);
        }
        // With the target's own they may be too many. Damage to one of those stops no copy.
        if let Err(over @ Error::Over(_)) = separate_damage(batch.check_annexes(subject))? {
            return Err(over);
        }
    }
    Ok(repaired)
}
