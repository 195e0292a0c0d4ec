//! Reading what is noted of versions.

use foldhash::HashMap;

use super::{RecordReader, Verified};
use crate::error::separate_damage;
use crate::limits::Caps;
use crate::notes::{ImportedTable, Notes, TableLogs, tables_in};
use crate::record::Annex;
use crate::store::{Class, ScorecardRows, Snapshot, Version};
use crate::{ContentId, Limit, Name, Reference, Result, Room, RunLabel};

/// One entry of an experiment's log, with its label.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct LabelledVersion {
    /// Its number, Scorebook and time.
    #[serde(flatten)]
    pub version: Version,
    /// The label of the run that made it.
    pub label: Option<RunLabel>,
    /// How many Assessments it has, if it is a Review that can be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assessments: Option<u64>,
}

/// What a copy takes along of its source's version.
#[derive(Default)]
pub(crate) struct VersionNotes {
    pub(crate) label: Option<RunLabel>,
    pub(crate) tables: Vec<ImportedTable>,
}

impl<R: ScorecardRows + ?Sized> RecordReader<'_, R> {
    /// There are none for a reference by id.
    pub(crate) fn version_notes(&self, reference: &Reference) -> Result<VersionNotes> {
        let Reference::Version { name, back } = reference else { return Ok(VersionNotes::default()) };
        let Some(version) = self.rows.version(name, *back)? else { return Ok(VersionNotes::default()) };
        let label = self.notes(version.id)?.label(name, &version).cloned();
        Ok(VersionNotes { label, tables: self.tables(name, Some(version.id))? })
    }

    pub(crate) fn notes(&self, book: ContentId) -> Result<Notes> {
        Ok(Notes::among(self.annexes_of(book.0)?.iter().map(|annex| &**annex)))
    }

    /// The tables that a version of the experiment holds, the oldest first.
    pub(crate) fn tables(&self, name: &Name, book: Option<ContentId>) -> Result<Vec<ImportedTable>> {
        Ok(book.map(|book| self.table_logs(book)).transpose()?.unwrap_or_default().into_tables(name))
    }

    /// Their pages share one cap of bytes.
    pub(crate) fn table_logs(&self, book: ContentId) -> Result<TableLogs> {
        let mut cap = self.byte_cap(Limit::Bytes);
        let mut logs: Vec<_> = self.notes(book)?.into_logs().collect();
        for log in &mut logs {
            let mut earlier = Vec::new();
            for id in std::mem::take(&mut log.pages) {
                let page: Verified<Annex> = self.record(Class::Record, id, cap)?;
                cap.bytes -= page.size;
                earlier.extend(tables_in(&page)?);
            }
            log.tables.splice(..0, earlier);
        }
        Ok(TableLogs(logs))
    }
}

impl<R: Snapshot + ?Sized> RecordReader<'_, R> {
    /// Newest first. Each Scorebook's notes are read once, however many of the versions it is.
    pub(crate) fn labelled_versions(&self, name: &Name) -> Result<Vec<LabelledVersion>> {
        let mut places = HashMap::<ContentId, Vec<usize>>::default();
        let mut log = Vec::new();
        for (_, version) in self.rows.versions(Some(name))? {
            places.entry(version.id).or_default().push(log.len());
            log.push(LabelledVersion { version, label: None, assessments: None });
        }
        for (book, places) in places {
            let notes = self.notes(book)?;
            let review = separate_damage(self.review(book))?.ok().flatten();
            for place in places {
                log[place].assessments = review.as_ref().map(|review| review.effects.assessments);
                log[place].label = notes.label(name, &log[place].version).cloned();
            }
        }
        Ok(log)
    }
}

impl Room {
    /// An experiment's log, newest first.
    pub(crate) fn log(&self, name: &Name) -> Result<Vec<LabelledVersion>> {
        self.with_snapshot(|rows| {
            RecordReader { caps: &Caps::CEILINGS, ..self.ordinary(rows) }.labelled_versions(name)
        })
    }
}
