//! Freeing what nothing reaches.

use foldhash::HashSet;
use serde::Serialize;
use strum::VariantArray;

use super::sound;
use crate::store::artifacts::Artifacts;
use crate::store::{Class, Hold, Prefix, Relation, RowKey, Uuid};
use crate::{AttemptId, Batch, ContentId, Damage, Error, Result, Room, RunId, Withheld};

/// What a collection freed, or would free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Collected {
    /// Attempts.
    pub attempts: u64,
    /// Scorecards and Scorebooks.
    pub scorecards_and_books: u64,
    /// Payloads of any kind.
    pub payloads: u64,
    /// Their stored bytes.
    pub bytes: u64,
    /// Objects in the artifact store that no row named any more.
    pub objects: u64,
    /// Whether all that was ever deleted has now left the ledger's files.
    pub erased: bool,
}

#[derive(Default)]
struct Marks {
    matrices: HashSet<ContentId>,
    attempts: HashSet<AttemptId>,
    runs: HashSet<RunId>,
    payloads: HashSet<(Class, ContentId)>,
}

impl Room {
    /// Frees whatever no log, pending Attempt or record outside an experiment reaches, and shrinks the store.
    /// It takes the writer's turn, so no write is half done, and it marks through verified reads: if anything
    /// reachable is damaged, it fails and deletes nothing.
    pub fn gc(&self, dry_run: bool) -> Result<Collected> {
        if !self.reading(|_| Ok(true))? {
            return Ok(Collected { erased: !dry_run, ..Collected::default() });
        }
        let batch = self.begin()?;
        let mut collected = batch.sweep(&batch.mark()?)?;
        let objects = batch.unnamed_objects()?;
        collected.objects = objects.len() as u64;
        if !dry_run {
            collected.erased = batch.commit_and_erase(&objects)?;
        }
        Ok(collected)
    }
}

impl Batch {
    fn mark(&self) -> Result<Marks> {
        let (rows, mut marks) = (self.rows(), Marks::default());
        self.room().watcher().expect(rows.count_attempts()?);
        for (_, version) in rows.versions(None)? {
            self.mark_matrix(version.id, &mut marks)?;
        }
        for (hold, _) in rows.holds()? {
            let mut attempts = Vec::new();
            for id in rows.held(&hold)? {
                let (is_matrix, is_attempt) = match hold {
                    Hold::Matrices | Hold::Plan(_) => (true, false),
                    Hold::Attempts | Hold::Pending(_) => (false, true),
                    Hold::Copying(_) => (
                        rows.matrix_header(ContentId(id))?.is_some(),
                        rows.attempt_key(AttemptId(id))?.is_some(),
                    ),
                };
                if is_matrix {
                    self.mark_matrix(ContentId(id), &mut marks)?;
                }
                attempts.extend(is_attempt.then_some(AttemptId(id)));
            }
            self.mark_attempts(attempts, &mut marks)?;
        }
        Ok(marks)
    }

    fn mark_matrix(&self, id: ContentId, marks: &mut Marks) -> Result<()> {
        if marks.matrices.contains(&id) {
            return Ok(());
        }
        let reading = self.reading();
        for tile in reading.walk(id)?.ok_or(Damage::RecordMissing)?.list.tiles {
            if marks.matrices.insert(tile.scorecard) {
                marks.payloads.insert((Class::Record, tile.scorecard));
                let card = reading.tile(&tile, u64::MAX)?;
                self.mark_attempts(card.members().map(|scored| scored.id).collect(), marks)?;
            }
        }
        marks.matrices.insert(id);
        marks.payloads.insert((Class::Record, id));
        Ok(())
    }

    fn mark_attempts(&self, mut ids: Vec<AttemptId>, marks: &mut Marks) -> Result<()> {
        ids.retain(|&id| marks.attempts.insert(id));
        for ids in ids.chunks(1024) {
            self.room().check_interrupt()?;
            let mut runs = Vec::new();
            self.reading().each_whole_attempt(ids, |attempt| {
                marks.payloads.insert((Class::Record, attempt.content_id()));
                marks.payloads.extend(super::purge::evidence_payloads(&attempt));
                runs.extend(&attempt.evidence.runs);
            })?;
            while !runs.is_empty() {
                runs.retain(|&run| marks.runs.insert(run));
                runs = self.rows().runs(&runs)?.into_iter().filter_map(|run| run?.parent).collect();
            }
            self.room().watcher().advance(ids.len() as u64);
        }
        Ok(())
    }

    fn sweep(&self, marks: &Marks) -> Result<Collected> {
        let (rows, mut collected) = (self.rows(), Collected::default());
        for id in rows.matrix_ids()?.into_iter().filter(|id| !marks.matrices.contains(id)) {
            rows.delete_matrix(id)?;
            collected.scorecards_and_books += 1;
        }
        let mut after = None;
        loop {
            self.room().check_interrupt()?;
            let mut page = rows.attempt_ids(after, 4096)?;
            match page.last().map(|last| last.row) {
                last if last > after => after = last,
                _ => break,
            }
            page.retain(|attempt| !marks.attempts.contains(&attempt.row));
            let mut runs = Vec::new();
            for attempt in &page {
                let links = sound(rows.links(attempt.key, Relation::Runs, Prefix::one_past(1 << 62)))?;
                runs.extend(links.iter().flatten().map(|link| link.target).chain([attempt.row.0]).map(RunId));
            }
            runs.retain(|run| !marks.runs.contains(run) && !marks.attempts.contains(&AttemptId(run.0)));
            let finished =
                sound(rows.runs(&runs))?.into_iter().flatten().flatten().filter(|run| run.is_finished());
            rows.delete_runs(&finished.map(|run| run.id).collect::<Vec<_>>())?;
            rows.delete_attempts(&page.iter().map(|attempt| attempt.key).collect::<Vec<RowKey>>())?;
            collected.attempts += page.len() as u64;
        }

        let mut unreached = Vec::new();
        rows.each_payload(&mut |key, found| {
            // The mark of a purge stays, so that a later import does not bring the bytes back.
            if !marks.payloads.contains(&(key.class, key.id))
                && found.row.withheld() != Some(Withheld::Purged)
            {
                unreached.extend((key.part == 0).then_some(key));
                collected.bytes = collected.bytes.saturating_add(found.row.size);
            }
        })?;
        collected.payloads = unreached.len() as u64;
        for &class in Class::VARIANTS {
            let ids: Vec<ContentId> =
                unreached.iter().filter(|key| key.class == class).map(|key| key.id).collect();
            rows.delete_payloads(class, &ids)?;
        }
        Ok(collected)
    }

    /// The keys of the Room's objects that no row names. No other write is in progress and keys are never
    /// reused, so none ever will.
    pub(super) fn unnamed_objects(&self) -> Result<Vec<String>> {
        let Some(shelf) = Artifacts::shelf(self.room().artifacts(), self.rows())? else {
            return Ok(Vec::new());
        };
        let listed: HashSet<Uuid> = shelf.objects()?.into_iter().collect();
        let (mut objects, mut is_lost) = (listed.clone(), false);
        self.rows().each_payload(&mut |_, found| {
            if let Some(object) = found.row.object {
                objects.remove(&object);
                is_lost |= !listed.contains(&object);
            }
        })?;
        // The row may be what is damaged, and then its real object is among those that seem unnamed.
        if is_lost {
            return Err(Damage::PayloadMissing.into());
        }
        Ok(objects.into_iter().map(|object| shelf.key(object)).collect())
    }

    /// Commits, and only then deletes `objects`. Returns whether the deleted bytes have left the store.
    pub(super) fn commit_and_erase(self, objects: &[String]) -> Result<bool> {
        let room = self.room().clone();
        self.commit()?;
        room.artifacts().map_or(Ok(()), |artifacts| artifacts.delete(objects))?;
        room.patiently(|| room.store().ok_or(Error::NotFound)?.compact())
    }
}
