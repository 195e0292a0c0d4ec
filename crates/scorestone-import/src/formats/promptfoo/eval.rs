//! What a first pass over a file finds: its columns, its tests, and which row is which.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use scorestone::Digest;
use scorestone::record::{Environment, Position, Slot};

use super::cases::{TestRun, TestRuns};
use super::columns::{OVERALL, Pairing, Pairings, TOOL};
use super::file::each_row;
use super::fingerprints::Fingerprints;
use crate::base::{
    Execution, Object, Out, RUN_WIDE, ScorerChoice, Unreadable, check_plan, compact, excerpt, instant,
    no_such_scorer,
};
use crate::{Ambiguity, Flag};

/// One column with one run of one test.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct RowKey {
    pub(super) column: usize,
    pub(super) run: usize,
}

/// Where a row belongs.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub(super) key: RowKey,
    /// `None` for an error or a rating, which another export of the row need not agree with.
    pub(super) fingerprint: Option<Digest>,
}

pub(super) struct Eval {
    id: Digest,
    started: Option<i64>,
    pub(super) version: Option<String>,
    pub(super) benchmark: Option<Arc<str>>,
    pub(super) scorer: String,
    pub(super) columns: Vec<Pairing>,
    pub(super) runs: Vec<TestRun>,
    /// The cell of each row that can be read.
    pub(super) cells: Vec<Option<Placed>>,
}

impl Eval {
    pub(super) fn survey(path: &Path, out: &mut Out<'_>) -> Result<Self, Unreadable> {
        let mut columns = Pairings::default();
        let mut cases = TestRuns::default();
        let mut cells = Vec::new();
        let mut scorers = BTreeSet::from([OVERALL.to_owned()]);
        let mut first_row = None;
        let mut fingerprints = Fingerprints::default();
        let outline = each_row(path, &mut |record| {
            let record = record.unwrap_or_default();
            first_row.get_or_insert_with(|| Digest::of([compact(&record)]));
            let row = Object::parse(&record).ok().filter(|row| row.get("success").flag().is_some());
            cells.push(row.map(|row| {
                scorers.extend(row.get("namedScores").object().keys().map(str::to_owned));
                let column = columns.of_row(&row);
                let key = RowKey { column, run: cases.of_row(&row, column) };
                Placed { key, fingerprint: fingerprints.of(&row, (key.column, key.run)) }
            }));
            Ok(())
        })?;
        let outline = out.redactor.configuration(&outline);
        let outline = Object::parse(&outline)?;
        if let Some(version) = outline.get("version").count().filter(|version| *version > 3) {
            return Err(format!("its results have version {version}, and only 2 and 3 can be read").into());
        }
        let id = outline.get("evalId").or(outline.get("timestamp")).name();
        let description = excerpt(&outline.get("config").get("description").text(), 150);
        let benchmark: Option<Arc<str>> = (!description.is_empty()).then(|| description.into());
        let scorer = out.scorer(benchmark.as_deref()).unwrap_or(OVERALL);
        if !scorers.contains(scorer) {
            return Err(no_such_scorer(scorer, scorers));
        }
        out.chose_scorer(ScorerChoice {
            benchmark: benchmark.clone(),
            chosen: scorer.into(),
            is_declared: scorer == OVERALL,
            available: scorers.into_iter().collect(),
        });
        let eval = Self {
            id: id.map(|id| Digest::of([TOOL, &id])).or(first_row).ok_or("it has no results")?,
            started: instant(outline.get("timestamp")),
            version: outline.get("metadata").get("promptfooVersion").name(),
            benchmark,
            scorer: scorer.into(),
            columns: columns.finish(&outline, scorer),
            runs: cases.finish(),
            cells,
        };
        out.left_behind(RUN_WIDE);
        eval.tell(&outline, out)?;
        Ok(eval)
    }

    /// Tells `out` the headlines, and the cells that have no row.
    fn tell(&self, outline: &Object<'_>, out: &mut Out<'_>) -> Result<(), Unreadable> {
        check_plan((self.columns.len() as u64).saturating_mul(self.runs.len() as u64), self.cells.len())?;
        let held: HashSet<_> = self.cells.iter().flatten().map(|cell| cell.key).collect();
        let absorbed = self.absorbed_columns(out);
        let runs = (0..self.runs.len()).filter(|run| self.runs[*run].is_for_all);
        let columns = || (0..self.columns.len()).filter(|column| !absorbed.contains(column));
        let cells = runs.flat_map(|run| columns().map(move |column| RowKey { column, run }));
        let missing =
            cells.filter(|cell| !held.contains(cell)).map(|cell| out.planned(self.execution(cell))).count();
        let counts = ["successes", "failures", "errors"].map(|key| outline.get("stats").get(key).count());
        let stated: u64 = counts.into_iter().flatten().sum();
        if stated > (self.cells.len() + missing) as u64 {
            out.warn("the file counts more results than it holds");
        } else if self.cells.is_empty() {
            out.warn("the file holds no results");
        }
        let headlines = self.columns.iter().filter_map(|column| column.headline(&self.scorer));
        // No column's figure is that of a row that pools several.
        if out.candidate().is_none() || self.columns.len() == 1 {
            headlines.for_each(|headline| out.stated(headline));
        }
        Ok(())
    }

    /// Some releases put the rows of all providers that share an id into one column, and leave the others empty.
    fn absorbed_columns(&self, out: &mut Out<'_>) -> HashSet<usize> {
        let mut seen = HashSet::default();
        let mut crowded = HashMap::default();
        for Placed { key, .. } in self.cells.iter().flatten() {
            if !seen.insert(*key) {
                crowded.insert(self.columns[key.column].title, &self.columns[key.column]);
            }
        }
        let filled: HashSet<usize> = seen.iter().map(|key| key.column).collect();
        let mut absorbed = HashSet::default();
        for (index, column) in self.columns.iter().enumerate().filter(|(index, _)| !filled.contains(index)) {
            let Some(twin) = crowded.get(&column.title) else { continue };
            absorbed.insert(index);
            if twin.profile.candidate != column.profile.candidate && out.candidate().is_none() {
                let found =
                    format!("promptfoo put the rows of several set-ups of {:?} in one column", twin.model);
                let ambiguity = Ambiguity::new(found)
                    .or("if they are different candidates, give each provider a label and run again", [])
                    .or("if they are one", [Flag::new("candidate", "NAME")]);
                out.ambiguous(ambiguity);
            }
        }
        absorbed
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
