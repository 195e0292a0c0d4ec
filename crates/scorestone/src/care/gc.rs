//! Freeing what nothing reaches.

use foldhash::HashSet;
use serde::Serialize;
use strum::VariantArray;

use super::walk::{AttemptEdge, Step, Walk, each_page_of_attempts, evidence, reasons, roots};
use crate::error::separate_damage;
use crate::store::artifacts::Artifacts;
use crate::store::{Class, Prefix, Relation, RowKey, Snapshot, Uuid};
use crate::store::{Survey, Surveyed};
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
    /// Those that no row names and that stay, because another copy of the ledger may need them.
    pub objects_left: u64,
    /// Whether all that was ever deleted has now left the ledger's files.
    pub erased: bool,
}

#[derive(Default)]
struct Marks {
    attempts: HashSet<AttemptId>,
    runs: HashSet<RunId>,
    payloads: HashSet<(Class, ContentId)>,
}

impl Room {
    /// Frees whatever no log, pending Attempt or record outside an experiment reaches, and shrinks the store.
    /// It takes the writer's turn, so no write is half done, and it marks through verified reads: if anything
    /// reachable is damaged, or over a ceiling in a Room that is not [`unbounded`](Self::unbounded), it fails and
    /// deletes nothing.
    pub fn gc(&self, dry_run: bool) -> Result<Collected> {
        if !self.with_snapshot(|_| Ok(true))? {
            return Ok(Collected { erased: !dry_run, ..Collected::default() });
        }
        let batch = self.within_ceilings().begin_after_paused()?;
        let deletable = batch.deletable_objects()?;
        let mut collected = batch.sweep(&batch.mark()?)?;
        let is_deletable = |key: &String| deletable.as_ref().is_some_and(|objects| objects.contains(key));
        let (objects, left): (Vec<_>, Vec<_>) = batch.unnamed_objects()?.into_iter().partition(is_deletable);
        collected.objects_left = left.len() as u64;
        collected.objects = objects.len() as u64;
        if !dry_run {
            collected.erased = batch.commit_and_erase(&objects)? && left.is_empty();
        }
        Ok(collected)
    }
}

impl Batch {
    fn mark(&self) -> Result<Marks> {
        let rows: &dyn Snapshot = self.rows();
        self.room().watcher().expect(rows.count_attempts()?);
        // A name or a hold that has left its Room would otherwise just be gone, with all that it keeps.
        let mut survey = Survey::default();
        [Surveyed::Versions, Surveyed::Holds]
            .into_iter()
            .try_for_each(|table| rows.survey(table, &mut survey))?;
        survey.unreadable.first().map_or(Ok(()), |row| Err(row.error))?;
        let mut marks = Marks::default();
        let mut walk = Walk::new(rows.annexes()?, roots(rows)?);
        while let Some(step) = walk.next(&self.room().ordinary(rows))? {
            match step {
                Step::Attempts(attempts) => self.mark_attempts(&attempts, &mut marks)?,
                Step::Page(page) => {
                    marks.payloads.extend(reasons(&page).map(|reason| (Class::Attachment, reason.id)))
                }
                Step::Damaged(damaged) => return Err(damaged.error),
                _ => {}
            }
        }
        marks.payloads.extend(walk.reached.into_iter().map(|(_, id)| (Class::Record, id)));
        Ok(marks)
    }

    fn mark_attempts(&self, attempts: &[AttemptEdge], marks: &mut Marks) -> Result<()> {
        let ids: Vec<_> =
            attempts.iter().map(|(id, _)| *id).filter(|&id| marks.attempts.insert(id)).collect();
        for ids in ids.chunks(1024) {
            self.room().check_interrupt()?;
            let mut runs = Vec::new();
            self.reader().each_whole_attempt(ids, |attempt| {
                marks.payloads.insert((Class::Record, attempt.content_id()));
                marks.payloads.extend(evidence(&attempt));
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
        let rows = self.rows();
        let mut collected = Collected::default();
        let is_unreached = |id: ContentId| !marks.payloads.contains(&(Class::Record, id));
        for annex in rows.annexes()?.into_iter().filter(|annex| is_unreached(annex.id)) {
            rows.delete_annex(annex)?;
        }
        for id in rows.matrix_ids()?.into_iter().filter(|&id| is_unreached(id)) {
            rows.delete_matrix(id)?;
            collected.scorecards_and_books += 1;
        }
        each_page_of_attempts(rows, |mut page| {
            self.room().check_interrupt()?;
            page.retain(|attempt| !marks.attempts.contains(&attempt.row));
            let mut runs = Vec::new();
            for attempt in &page {
                let links =
                    separate_damage(rows.links(attempt.key, Relation::Runs, Prefix::one_past(1 << 62)))?;
                runs.extend(links.iter().flatten().map(|link| link.target).chain([attempt.row.0]).map(RunId));
            }
            runs.retain(|run| !marks.runs.contains(run) && !marks.attempts.contains(&AttemptId(run.0)));
            let stored = separate_damage(rows.runs(&runs))?.unwrap_or_default();
            let finished = stored.into_iter().flatten().filter(|run| run.is_finished());
            rows.delete_runs(&finished.map(|run| run.id).collect::<Vec<_>>())?;
            rows.delete_attempts(&page.iter().map(|attempt| attempt.key).collect::<Vec<RowKey>>())?;
            collected.attempts += page.len() as u64;
            Ok(())
        })?;

        let mut unreached = Vec::new();
        rows.each_payload(&mut |key, found| {
            // The mark of a purge stays, so that a later import does not bring the bytes back.
            if !marks.payloads.contains(&(key.class, key.id))
                && found.row.withheld() != Some(Withheld::Purged)
            {
                if key.part == 0 {
                    unreached.push(key);
                }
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
        let Some(outside) = Artifacts::of_room(self.room().artifacts(), self.rows())? else {
            return Ok(Vec::new());
        };
        let listed: HashSet<Uuid> = outside.objects()?.into_iter().collect();
        let mut objects = listed.clone();
        let mut is_lost = false;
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
        Ok(objects.into_iter().map(|object| outside.key(object)).collect())
    }

    /// Commits, and only then deletes `objects`. Returns whether the deleted bytes have left the store.
    pub(super) fn commit_and_erase(self, objects: &[String]) -> Result<bool> {
        let room = self.room().clone();
        self.commit_and_delete(objects)?;
        room.patiently(|| room.store().ok_or(Error::NotFound)?.compact())
    }
}
