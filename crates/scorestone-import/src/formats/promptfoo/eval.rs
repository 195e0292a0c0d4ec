//! What a first pass over a file finds: its columns, its tests, and which row is which.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use scorestone::Digest;
use scorestone::record::{Environment, Position, Slot};

use super::cases::{TestRun, TestRuns};
use super::columns::{Pairing, Pairings, TOOL};
use super::file::each_row;
use crate::base::{
    Execution, Object, Out, RUN_WIDE, Unreadable, check_plan, compact, excerpt, instant, no_such_scorer,
};

/// The name of a row's own score, as against its named ones.
pub(super) const OVERALL: &str = "score";

/// One column with one run of one test.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct RowKey {
    pub(super) column: usize,
    pub(super) run: usize,
}

pub(super) struct Eval {
    id: Digest,
    started: Option<i64>,
    pub(super) version: Option<String>,
    pub(super) benchmark: Option<Arc<str>>,
    pub(super) columns: Vec<Pairing>,
    pub(super) runs: Vec<TestRun>,
    /// The cell of each row that can be read.
    pub(super) cells: Vec<Option<RowKey>>,
}

impl Eval {
    pub(super) fn survey(path: &Path, out: &mut Out<'_>) -> Result<Self, Unreadable> {
        let mut columns = Pairings::default();
        let mut cases = TestRuns::default();
        let mut cells = Vec::new();
        let mut scorers = BTreeSet::from([OVERALL.to_owned()]);
        let mut first_row = None;
        let outline = each_row(path, &mut |record| {
            let record = record.unwrap_or_default();
            first_row.get_or_insert_with(|| Digest::of([compact(&record)]));
            let row = Object::parse(&record).ok().filter(|row| row.get("success").flag().is_some());
            cells.push(row.map(|row| {
                scorers.extend(row.get("namedScores").object().keys().map(str::to_owned));
                let column = columns.of_row(&row);
                RowKey { column, run: cases.of_row(&row, column) }
            }));
            Ok(())
        })?;
        let outline = out.redactor.configuration(&outline);
        let outline = Object::parse(&outline)?;
        if let Some(version) = outline.get("version").count().filter(|version| *version > 3) {
            return Err(format!("its results have version {version}, and only 2 and 3 can be read").into());
        }
        if let Some(wanted) = out.options.scorer.as_deref().filter(|wanted| !scorers.contains(*wanted)) {
            return Err(no_such_scorer(wanted, scorers));
        }
        let id = outline.get("evalId").or(outline.get("timestamp")).name();
        let description = excerpt(&outline.get("config").get("description").text(), 150);
        let eval = Self {
            id: id.map(|id| Digest::of([TOOL, &id])).or(first_row).ok_or("it has no results")?,
            started: instant(outline.get("timestamp")),
            version: outline.get("metadata").get("promptfooVersion").name(),
            benchmark: (!description.is_empty()).then(|| description.into()),
            columns: columns.finish(&outline),
            runs: cases.finish(),
            cells,
        };
        out.left_behind(RUN_WIDE);
        eval.tell(&outline, out)?;
        Ok(eval)
    }

    /// Tells `out` the headlines, and the cells that have no row.
    fn tell(&self, outline: &Object<'_>, out: &mut Out<'_>) -> Result<(), Unreadable> {
        check_plan((self.columns.len() as u64).saturating_mul(self.runs.len() as u64))?;
        let held: foldhash::HashSet<_> = self.cells.iter().flatten().collect();
        let runs = (0..self.runs.len()).filter(|run| self.runs[*run].is_for_all);
        let cells = runs.flat_map(|run| (0..self.columns.len()).map(move |column| RowKey { column, run }));
        let missing =
            cells.filter(|cell| !held.contains(cell)).map(|cell| out.planned(self.execution(cell))).count();
        let counts = ["successes", "failures", "errors"].map(|key| outline.get("stats").get(key).count());
        let stated: u64 = counts.into_iter().flatten().sum();
        if stated > (self.cells.len() + missing) as u64 {
            out.warn(format!("the file counts {stated} results and holds {}", self.cells.len()));
        } else if self.cells.is_empty() {
            out.warn("the file holds no results");
        }
        if out.options.scorer.as_deref().is_none_or(|scorer| scorer == OVERALL) {
            self.columns.iter().filter_map(Pairing::headline).for_each(|headline| out.stated(headline));
        }
        Ok(())
    }

    pub(super) fn execution(&self, cell: RowKey) -> Execution {
        let column = &self.columns[cell.column];
        let run = &self.runs[cell.run];
        let position = Position { series: self.started.unwrap_or(0), ordinal: run.ordinal };
        Execution {
            candidate: column.profile.candidate.clone(),
            environment: Environment {
                benchmark: self.benchmark.clone(),
                name: run.name.clone(),
                digest: Some(run.digest),
            },
            slot: Slot { origin: Digest::of([self.id, column.key, run.key]), position },
        }
    }
}
