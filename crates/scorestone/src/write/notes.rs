//! Noting a version's label, and the tables that it holds.

use super::payload::Payload;
use super::{Batch, Merged, cuts};
use crate::codec::Encoded;
use crate::error::separate_damage;
use crate::limits::Caps;
use crate::notes::{ImportedTable, Note, TableLog, experiment_key, page_of, version_key};
use crate::read::{RecordReader, VersionNotes};
use crate::store::{AnnexRow, Class, Version};
use crate::{ContentId, Error, Name, Result, RunLabel, Unsupported};

/// How many of its latest tables an experiment remembers, and how many of those may have no label.
const MOST_TABLES: usize = 4096;
const MOST_UNLABELLED: usize = 256;

/// The most tables in a page of that log, and in the note itself.
const PAGE_TABLES: usize = 48;

impl Batch {
    /// Labels the version that a merge gave. If the merge changed nothing, a label that is new to the log is
    /// still a run that happened: it gets a version of its own, unless the current one has no label yet.
    pub fn label(&self, experiment: &Name, merged: &Merged, label: &RunLabel) -> Result<()> {
        if merged.previous == Some(merged.id) {
            let log = self.reader().labelled_versions(experiment)?;
            if log.iter().any(|entry| entry.label.as_ref() == Some(label)) {
                return Ok(());
            }
            if log.first().is_some_and(|current| current.label.is_some()) {
                self.add_version(experiment, merged.id)?;
            }
        }
        self.label_current(experiment, label)
    }

    /// Gives the version that a copy of `source` has made what was noted of that.
    pub(crate) fn note_copied(
        &self,
        experiment: &Name,
        source: ContentId,
        merged: Option<&Merged>,
        notes: &VersionNotes,
    ) -> Result<()> {
        let current = self.current(experiment)?.id;
        let is_its_version = merged.map_or(current == source, |merged| merged.previous != Some(current));
        if let Some(label) = notes.label.as_ref().filter(|_| is_its_version) {
            self.label_current(experiment, label)?;
        }
        // Without a merge, the log has come with its Scorebook.
        if merged.is_some() && is_its_version {
            let own = separate_damage(self.reader().tables(experiment, Some(current)))?.unwrap_or_default();
            // They go first, so that the target's own tables keep their names.
            let theirs = notes.tables.iter().filter(|table| table.run.is_labelled() && !own.contains(table));
            let tables = theirs.chain(&own).cloned().collect();
            self.note_tables(experiment, current, tables)?;
        }
        Ok(())
    }

    /// Labels the current version, unless it has a label.
    fn label_current(&self, experiment: &Name, label: &RunLabel) -> Result<()> {
        let version = self.current(experiment)?;
        if self.reader().notes(version.id)?.label(experiment, &version).is_some() {
            return Ok(());
        }
        self.note(version.id, &Note::Label(version_key(experiment, &version), label.clone()))?;
        RecordReader { caps: &Caps::CEILINGS, ..self.reader() }.notes(version.id).map(drop)
    }

    pub(super) fn note_unfinished(&self, experiment: &Name) -> Result<()> {
        let version = self.current(experiment)?;
        if_kept(self.note(version.id, &Note::Unfinished(version_key(experiment, &version))))
    }

    /// Gives the next version the tables of the one before.
    pub(super) fn carry_tables(
        &self,
        experiment: &Name,
        from: Option<ContentId>,
        to: ContentId,
    ) -> Result<()> {
        // Damage to an earlier version must not keep new work from being published.
        let tables = separate_damage(self.reader().tables(experiment, from))?.unwrap_or_default();
        self.note_tables(experiment, to, tables)
    }

    pub(super) fn note_tables(
        &self,
        experiment: &Name,
        book: ContentId,
        tables: Vec<ImportedTable>,
    ) -> Result<()> {
        let tables = latest(tables);
        if tables.is_empty() {
            return Ok(());
        }
        let noted = separate_damage(self.reader().table_logs(book))?.unwrap_or_default().into_log(experiment);
        let experiment = experiment_key(experiment);
        if noted.as_ref().is_some_and(|log| log.experiment == experiment && log.tables == tables) {
            return Ok(());
        }
        // Only the rows of an experiment's first run are found again without the log.
        let is_needed = tables.iter().any(|table| table.run.digest.is_some());
        let serial = noted.map_or(1, |log| log.serial.saturating_add(1));
        let (pages, tables) = self.put_earlier_tables(tables)?;
        let written = self.note(book, &Note::Tables(TableLog { experiment, serial, pages, tables }));
        if is_needed { written } else { if_kept(written) }
    }

    /// Stores all but the last few as pages. Returns those, and the rest.
    fn put_earlier_tables(
        &self,
        mut tables: Vec<ImportedTable>,
    ) -> Result<(Vec<ContentId>, Vec<ImportedTable>)> {
        let rank = |place: usize| tables[place].content.short() ^ tables[place].run.series;
        let mut stretches = cuts::runs(tables.len(), |start| start + PAGE_TABLES, rank);
        let last = stretches.pop().unwrap_or_default();
        let mut pages = Vec::new();
        for stretch in stretches {
            let page = Encoded::new(page_of(&tables[stretch])?)?;
            self.put_page(&page)?;
            pages.push(page.id);
        }
        Ok((pages, tables.split_off(last.start)))
    }

    fn current(&self, experiment: &Name) -> Result<Version> {
        self.rows().version(experiment, 0)?.ok_or(Error::NotFound)
    }

    fn note(&self, book: ContentId, note: &Note) -> Result<()> {
        let Encoded { id, bytes, .. } = Encoded::new(note.annex(book)?)?;
        self.put_annex(AnnexRow { subject: book.0, id }, &Payload::new(Class::Record, id, &bytes)).map(drop)
    }
}

/// For a note that a store without Annexes can do without.
fn if_kept(written: Result<()>) -> Result<()> {
    if written == Err(Error::Unsupported(Unsupported::Annexes)) { Ok(()) } else { written }
}

/// The log without what is too old to be remembered.
fn latest(mut log: Vec<ImportedTable>) -> Vec<ImportedTable> {
    let mut unlabelled = log.iter().filter(|table| !table.run.is_labelled()).count();
    log.retain(|table| {
        let is_dropped = !table.run.is_labelled() && unlabelled > MOST_UNLABELLED;
        unlabelled -= usize::from(is_dropped);
        !is_dropped
    });
    log.split_off(log.len().saturating_sub(MOST_TABLES))
}
