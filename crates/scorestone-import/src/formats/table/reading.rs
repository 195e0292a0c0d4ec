//! One reading of a table, from its first row to what its end settles.

use std::mem::take;
use std::path::Path;
use std::sync::Arc;

use scorestone::Digest;

use super::attempt;
use super::choices::Choices;
use super::columns::Columns;
use super::identity::{Identities, Identity};
use super::lacking::SeenColumns;
use super::names::Names;
use super::questions::{self, Answer};
use super::repeats::{Survey, suspects};
use super::run::{Tally, file_key};
use super::scorers::{Scorers, reward_markers};
use super::shape::Shape;
use super::trials::Trials;
use crate::Field;
use crate::base::{Out, Place, Run, Source, Unreadable, file_digest, stem};

/// After how many rows the number of the rest is estimated.
const SAMPLE_ROWS: u64 = 16;

pub(super) struct Table<'a> {
    pub(super) path: &'a Path,
    pub(super) shape: Shape,
    pub(super) choices: Arc<Choices>,
}

pub(super) fn read(path: &Path, source: &mut Source<'_>) -> Result<(), Unreadable> {
    source.experiment(stem(path));
    let mut choices = Choices::of(source);
    if choices.benchmark.is_some() && choices.columns.contains_key(&Field::Benchmark) {
        return Err("--benchmark and --column benchmark both name the benchmark; give one of them".into());
    }
    let shape = Shape::of(path, &choices)?;
    choices.renames |= choices.candidate.is_some() && shape.has_shared_names();
    let table = Table { path, shape, choices: choices.into() };
    table.read(source).inspect_err(|_| source.discard())
}

impl Table<'_> {
    pub(super) fn identities<'a, 'o: 'a>(&'a self, out: &Out<'o>) -> Result<Identities<'a>, Unreadable> {
        let run = out.run().cloned().map_or_else(|| self.appended(out), Ok)?;
        Ok(Identities::new(Names::new(&self.choices, out.redactor), run))
    }

    /// The run that it is by its name and content, unless its rows name their own.
    fn appended(&self, out: &Out<'_>) -> Result<Run, Unreadable> {
        let mut tally = Tally::new();
        self.shape.each_row(self.path, &self.choices, &mut |_, row| {
            row.iter().for_each(|row| tally.add(row));
            Ok(())
        })?;
        if tally.name_their_runs() {
            return Ok(Run::default());
        }
        Ok(Run::appended(self.path, file_key(self.path, out), tally.content))
    }

    /// The first of the former origins of all this file's rows in `run`, however its columns are read.
    fn mark(&self, run: &Run, out: &Out<'_>) -> Result<Digest, Unreadable> {
        let run = run.key.digest.as_ref().map_or(&[0][..], Digest::as_ref);
        let candidate = out.candidate().unwrap_or_default().as_bytes();
        Ok(Digest::of([&b"table file"[..], &file_digest(self.path)?[..], candidate, run]))
    }

    fn read(&self, source: &mut Source<'_>) -> Result<(), Unreadable> {
        let mut identities = self.identities(source)?;
        let mark = self.mark(&identities.run, source)?;
        let mut tally = Tally::new();
        let mut seen = SeenColumns::default();
        let mut suspected: Option<Arc<Columns>> = None;
        let mut scorers = Scorers::default();
        let mut trials = Trials::default();
        let markers = reward_markers(&self.choices);
        let mut is_listed = false;
        let mut count = 0;
        let mut bytes = 0;
        self.shape.each_row(self.path, &self.choices, &mut |line, row| {
            source.place = Place::Line(line);
            let size = row.as_ref().map_or(0, |row| row.text.len());
            count += 1;
            bytes += size as u64 + 1;
            if count == SAMPLE_ROWS {
                source.expect(self.shape.estimate(self.path, count, bytes)?);
            }
            let identified = row.and_then(|mut row| {
                tally.add(&row);
                is_listed |= row.columns.listed.is_some();
                scorers.apply(&mut row, &self.choices, source)?;
                let is_new = seen.add(&row.columns, source);
                if is_new {
                    scorers.add(&row.columns);
                    trials.watch(&row.columns, &self.choices);
                }
                if is_new && suspected.is_none() && suspects(&row.columns, &self.choices).next().is_some() {
                    suspected = Some(row.columns.clone());
                }
                let identity = identities.of(line, &row)?;
                if let Some(identity) = &identity {
                    trials.add(&row, &identity.execution);
                }
                Ok((identity, row))
            });
            identities.names.warnings.drain(..).for_each(|warning| source.warn(warning));
            let choices = self.choices.clone();
            let markers = markers.clone();
            source.work(Place::Line(line), size, move |out| {
                let (Some(Identity { execution, unlabelled }), row) = identified? else { return Ok(()) };
                attempt::read(
                    &row,
                    execution,
                    [mark].into_iter().chain(unlabelled).chain(markers).collect(),
                    &choices,
                    out,
                )
            })
        })?;

        // What shows only at the end concerns rows that are under way, so the whole table is taken back.
        source.place = Place::Whole;
        source.found.told.table = Some(tally.finish(file_key(self.path, source), identities.run.key));
        if let Some(line) = identities.line_of_totals {
            source.discard();
            let cause = "the last row seems to sum up the others; remove it, or move it up if it is a result";
            return source.work(Place::Line(line), 0, move |_| Err(cause.into()));
        }
        source.found.told.proved.is_qualified =
            is_listed && identities.benchmarks().iter().flatten().count() > 1;
        seen.check(&self.choices, source)?;
        scorers.check(&self.choices)?;
        scorers.report(identities.benchmarks(), &self.choices, source);
        match self.question(&mut identities, suspected.as_deref(), &trials)? {
            Some(Answer::Proved(field, header)) => {
                drop(source.found.told.proved.columns.insert(field, header))
            }
            Some(Answer::Open(ambiguity)) => source.ambiguous(ambiguity),
            None => {
                for (line, cause) in take(&mut identities.clashes) {
                    source.unreadable(Place::Line(line), cause);
                }
            }
        }
        Ok(())
    }

    /// The first thing that the rows leave open. `suspected` has columns that could tell repeated rows apart.
    fn question(
        &self,
        identities: &mut Identities<'_>,
        suspected: Option<&Columns>,
        trials: &Trials,
    ) -> Result<Option<Answer>, Unreadable> {
        let file = self.path.display().to_string();
        let environments = identities.environment_count();
        if let [first, second] = &identities.names.renamed[..] {
            return Ok(Some(questions::of_folder(&file, first, second)));
        } else if let Some(found) = &identities.disagreement {
            return Ok(Some(questions::of_rival(&file, found, environments, &self.choices)));
        }
        let Some(columns) = suspected.filter(|columns| !columns.are_repetitions) else {
            return Ok(None);
        };

        if !identities.has_repeats {
            return Ok(questions::of_repeats(&file, &trials.telling(), environments, columns, &self.choices));
        }

        let mut survey = Survey::default();
        let mut latest: Option<(Arc<Columns>, Vec<_>)> = None;
        self.shape.each_row(self.path, &self.choices, &mut |_, row| {
            let Ok(row) = row else { return Ok(()) };
            latest.take_if(|(columns, _)| !Arc::ptr_eq(columns, &row.columns));
            let (_, suspects) = latest.get_or_insert_with(|| {
                (row.columns.clone(), suspects(&row.columns, &self.choices).collect())
            });
            survey.add(&row, suspects, identities);
            Ok(())
        })?;
        Ok(questions::of_repeats(&file, &survey.telling(environments), environments, columns, &self.choices))
    }
}
