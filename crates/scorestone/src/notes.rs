//! What is noted of an experiment's version, as Annexes of its Scorebook. One Scorebook can be several versions,
//! so each note says whose it is, by a digest that gives no name away.

use foldhash::HashSet;
use scorestone_edn::{Collection, Reader, Writer};

use crate::record::Annex;
use crate::store::{Uuid, Version};
use crate::{ContentId, Damage, Digest, Field, Name, Result, RunKey, RunLabel};

const LABEL: &str = "label";
const UNFINISHED: &str = "unfinished";
const TABLES: &str = "tables";
const TABLES_PAGE: &str = "tables-page";

/// A table that an experiment has taken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportedTable {
    /// The digest of its file's name.
    pub file: Digest,
    /// The digest of its rows.
    pub content: Digest,
    /// The run that they belong to.
    pub run: RunKey,
    /// What that run is called.
    pub label: Option<RunLabel>,
}

impl ImportedTable {
    /// The rows of a table that one value of its `run` column names. They are logged after the table.
    pub fn part(content: Digest, run: RunKey, name: RunLabel) -> Self {
        Self { file: Self::no_file(), content, run, label: Some(name) }
    }

    /// Whether it is such a [`part`](Self::part).
    pub fn is_part(&self) -> bool {
        self.file == Self::no_file()
    }

    fn no_file() -> Digest {
        Digest::of(["run column"])
    }
}

pub(crate) enum Note {
    Label(Digest, RunLabel),
    /// Its writer stopped before the end of its work.
    Unfinished(Digest),
    Tables(TableLog),
}

pub(crate) struct TableLog {
    pub(crate) experiment: Digest,
    /// Of an experiment's logs on one Scorebook, the highest stands.
    pub(crate) serial: i64,
    /// Those with its earlier tables. The versions of an experiment share them.
    pub(crate) pages: Vec<ContentId>,
    /// The tables that follow those, the oldest first.
    pub(crate) tables: Vec<ImportedTable>,
}

/// A page of a log. It has the form of an Annex, but is about no record.
pub(crate) fn page_of(tables: &[ImportedTable]) -> Result<Annex> {
    let value = Writer::encode(|writer| writer.items(tables, write_table))?;
    Ok(Annex::new(Uuid::nil(), TABLES_PAGE.parse()?, value))
}

pub(crate) fn tables_in(page: &Annex) -> Result<Vec<ImportedTable>> {
    if (page.kind.as_str(), page.version) != (TABLES_PAGE, 1) {
        return Err(Damage::Invalid(Field::Kind).into());
    }
    Ok(Reader::decode(page.value.as_bytes(), read_tables)?.0)
}

/// The pages that an Annex leads to.
pub(crate) fn pages_of(annex: &Annex) -> Vec<ContentId> {
    if let Some(Note::Tables(log)) = Note::of(annex) { log.pages } else { Vec::new() }
}

pub(crate) fn experiment_key(name: &Name) -> Digest {
    Digest::of(["experiment", name.as_str()])
}

/// With its time, since a name that was removed counts from 1 again.
pub(crate) fn version_key(name: &Name, version: &Version) -> Digest {
    Digest::of([name.as_str().as_bytes(), &version.number.to_le_bytes(), &version.time_ms.to_le_bytes()])
}

impl Note {
    pub(crate) fn annex(&self, book: ContentId) -> Result<Annex> {
        let kind = match self {
            Self::Label(..) => LABEL,
            Self::Unfinished(_) => UNFINISHED,
            Self::Tables(_) => TABLES,
        };
        let value = Writer::encode(|writer| writer.within(Collection::Vector, |writer| self.write(writer)))?;
        Ok(Annex::new(book.0, kind.parse()?, value))
    }

    fn write(&self, writer: &mut Writer) {
        match self {
            Self::Label(version, label) => {
                writer.uuid(version.0);
                writer.string(label.as_str());
            }
            Self::Unfinished(version) => writer.uuid(version.0),
            Self::Tables(log) => {
                writer.uuid(log.experiment.0);
                writer.int(log.serial);
                log.pages.iter().for_each(|page| writer.uuid(page.0));
                writer.items(&log.tables, write_table);
            }
        }
    }

    /// `None` for any other Annex. Callers may attach their own under these kinds, in forms of their own.
    fn of(annex: &Annex) -> Option<Self> {
        let read = |reader: &mut Reader<'_>| -> Result<Self> {
            let key = Digest(reader.uuid()?);
            match (annex.kind.as_str(), annex.version) {
                (LABEL, 1) => Ok(Self::Label(key, read_label(reader)?)),
                (UNFINISHED, 1) => Ok(Self::Unfinished(key)),
                (TABLES, 1) => {
                    let serial = reader.int()?;
                    let mut pages = Vec::new();
                    while reader.is_at_tag() {
                        pages.push(ContentId(reader.uuid()?));
                    }
                    Ok(Self::Tables(TableLog {
                        experiment: key,
                        serial,
                        pages,
                        tables: read_tables(reader)?,
                    }))
                }
                _ => Err(Damage::Invalid(Field::Kind).into()),
            }
        };
        let note = Reader::decode(annex.value.as_bytes(), |reader| reader.within(Collection::Vector, read));
        note.ok().map(|(note, _)| note)
    }
}

fn write_table(writer: &mut Writer, table: &ImportedTable) {
    writer.within(Collection::Vector, |writer| {
        writer.uuid(table.file.0);
        writer.uuid(table.content.0);
        writer.optional(table.run.digest, |writer, digest| writer.uuid(digest.0));
        writer.int(table.run.series);
        writer.optional(table.label.as_ref(), |writer, label| writer.string(label.as_str()));
    });
}

fn read_tables(reader: &mut Reader<'_>) -> Result<Vec<ImportedTable>> {
    let mut tables = Vec::new();
    reader.items(|reader| read_table(reader).map(|table| tables.push(table)))?;
    Ok(tables)
}

fn read_table(reader: &mut Reader<'_>) -> Result<ImportedTable> {
    reader.within(Collection::Vector, |reader| {
        Ok(ImportedTable {
            file: Digest(reader.uuid()?),
            content: Digest(reader.uuid()?),
            run: RunKey { digest: reader.optional(Reader::uuid)?.map(Digest), series: reader.int()? },
            label: reader.optional(read_label)?,
        })
    })
}

fn read_label(reader: &mut Reader<'_>) -> Result<RunLabel> {
    RunLabel::stored(&reader.string()?).ok_or(Damage::Invalid(Field::Annexes).into())
}

/// The notes of one Scorebook.
#[derive(Default)]
pub(crate) struct Notes(Vec<Note>);

impl Notes {
    pub(crate) fn among<'a>(annexes: impl IntoIterator<Item = &'a Annex>) -> Self {
        Self(annexes.into_iter().filter_map(Note::of).collect())
    }

    pub(crate) fn label(&self, name: &Name, version: &Version) -> Option<&RunLabel> {
        let key = version_key(name, version);
        self.0.iter().find_map(|note| match note {
            Note::Label(of, label) if *of == key => Some(label),
            _ => None,
        })
    }

    pub(crate) fn is_unfinished(&self, name: &Name, version: &Version) -> bool {
        let key = version_key(name, version);
        self.0.iter().any(|note| matches!(note, Note::Unfinished(of) if *of == key))
    }

    /// Its logs of tables, whose pages are yet to be read.
    pub(crate) fn into_logs(self) -> impl Iterator<Item = TableLog> {
        self.0.into_iter().filter_map(|note| match note {
            Note::Tables(log) => Some(log),
            _ => None,
        })
    }
}

/// The logs of one Scorebook, each with all its tables and no pages.
#[derive(Default)]
pub(crate) struct TableLogs(pub(crate) Vec<TableLog>);

impl TableLogs {
    /// The tables of every experiment that has this Scorebook.
    pub(crate) fn tables(&self) -> impl Iterator<Item = &ImportedTable> {
        self.0.iter().flat_map(|log| &log.tables)
    }

    /// The runs of its tables. An experiment's first run is `None`.
    pub(crate) fn runs(&self) -> HashSet<Option<Digest>> {
        self.tables().filter(|table| !table.is_part()).map(|table| table.run.digest).collect()
    }

    /// The experiment's own log, or else that of the one that it was copied from.
    pub(crate) fn into_log(self, name: &Name) -> Option<TableLog> {
        let own = experiment_key(name);
        self.0.into_iter().max_by_key(|log| (log.experiment == own, log.serial))
    }

    /// The tables of that log.
    pub(crate) fn into_tables(self, name: &Name) -> Vec<ImportedTable> {
        self.into_log(name).map(|log| log.tables).unwrap_or_default()
    }
}
