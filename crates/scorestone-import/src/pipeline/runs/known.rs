//! The runs that an experiment has, and how a table is recognised among them.

use foldhash::HashSet;
use scorestone::record::Grader;
use scorestone::{ContentId, Digest, ImportedTable, Merging, Name, RunLabel};

use crate::base::{Run, TableRows};
use crate::formats::table::NAME;
use crate::pipeline::earlier::Tables;
use crate::pipeline::grouping::Group;
use crate::pipeline::search::Claimed;
use crate::{Ambiguity, Error, Mode, Options};

/// The run that tables without a label join.
pub(super) fn unlabelled(log: &[ImportedTable]) -> Run {
    log.iter().rfind(|table| !table.run.is_labelled()).map(Run::of).unwrap_or_default()
}

/// What one experiment has, and what an import brings to it.
pub(crate) struct Runs<'a> {
    pub(super) name: &'a Name,
    pub(super) group: &'a Group,
    pub(super) sources: &'a [Claimed],
    pub(super) options: &'a Options,
    pub(super) previous: Option<ContentId>,
    /// Its tables, without their parts.
    pub(super) log: Vec<ImportedTable>,
    pub(super) log_with_parts: Vec<ImportedTable>,
    /// The sources whose rows it took without a flag, before experiments kept a log.
    pub(super) unlogged_plain: HashSet<usize>,
    /// The series in which it has Attempts of the import's candidates.
    pub(super) series: HashSet<i64>,
    /// Whether some of those are rows that were appended before experiments kept a log.
    pub(super) has_unlogged: bool,
    /// The contents of the import's tables.
    pub(super) contents: HashSet<Digest>,
}

pub(super) type Chosen = Result<Run, Ambiguity>;

impl<'a> Runs<'a> {
    pub(crate) fn new(
        name: &'a Name,
        group: &'a Group,
        merging: &mut Merging<'_>,
        tables: &Tables<'a>,
    ) -> Result<Self, Error> {
        let Tables { sources, options, .. } = *tables;
        let previous = merging.previous();
        let log_with_parts = match merging.tables() {
            _ if group.tables.is_empty() => Vec::new(),
            // A fresh start must be possible whatever has become of the old log.
            Err(_) if options.fresh => Vec::new(),
            log => log?,
        };
        let log: Vec<_> = log_with_parts.iter().filter(|table| !table.is_part()).cloned().collect();
        let mut samples = foldhash::HashMap::default();
        if !group.tables.is_empty() && !merging.held().is_empty() {
            let candidates: HashSet<Digest> =
                group.offers.iter().map(|offer| offer.candidate().digest).collect();
            let held = merging.held().iter().filter(|held| candidates.contains(&held.candidate().digest));
            samples.extend(
                held.filter_map(|held| Some((held.provenance()?.position.series, held.scored()?.id))),
            );
        }
        let mut has_unlogged = false;
        for (&series, &sample) in samples.iter().filter(|_| options.mode == Mode::Replace) {
            if !has_unlogged
                && Run::is_by_content(series)
                && log.iter().all(|table| table.run.series != series)
            {
                has_unlogged =
                    matches!(merging.grader(sample)?, Some(Grader::Tool { name, .. }) if name == NAME);
            }
        }
        let may_be_plain =
            options.mode == Mode::Append && options.label.is_none() && samples.contains_key(&0);
        let unlogged_plain =
            if may_be_plain { tables.first_taken_plainly(group, merging)? } else { HashSet::default() };
        let series = samples.into_keys().collect();
        let contents = group.tables.iter().map(|(_, rows)| rows.content).collect();
        Ok(Self {
            name,
            group,
            sources,
            options,
            previous,
            log,
            log_with_parts,
            unlogged_plain,
            series,
            has_unlogged,
            contents,
        })
    }

    pub(super) fn is_appended(&self, rows: &TableRows) -> bool {
        self.options.mode == Mode::Append && self.options.label.is_none() && !rows.name_their_runs
    }

    pub(super) fn labelled(&self, label: &RunLabel) -> Option<Run> {
        self.log.iter().rfind(|table| table.label.as_ref() == Some(label)).map(Run::of)
    }

    /// The latest table of this name and content.
    pub(super) fn known(&self, rows: &TableRows) -> Option<&ImportedTable> {
        self.log.iter().rfind(|table| (table.file, table.content) == (rows.file, rows.content))
    }

    /// Whether other content has come under this name since, and not just in a namesake that comes again now.
    pub(super) fn has_moved_on(&self, rows: &TableRows) -> bool {
        let latest = self.log.iter().rfind(|table| table.file == rows.file).map(|table| table.content);
        !self.group.tables.iter().any(|(_, other)| other.file == rows.file && Some(other.content) == latest)
    }

    /// The run of this content that was imported when no names were kept, if no table has claimed it since.
    pub(super) fn unlogged(&self, source: usize, rows: &TableRows) -> Option<Run> {
        if self.unlogged_plain.contains(&source) && self.log.iter().all(|table| table.content != rows.content)
        {
            return Some(Run::default());
        }
        let run = Run::by_content(&self.sources[source].path, rows.content);
        (self.series.contains(&run.key.series) && self.log.iter().all(|table| table.run != run.key))
            .then_some(run)
    }
}
