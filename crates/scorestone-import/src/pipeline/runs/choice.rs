//! Choosing each table's run.

use scorestone::{ImportedTable, Merging};

use super::column::parts;
use super::known::{Chosen, Runs, unlabelled};
use crate::base::{Run, TableRows};
use crate::pipeline::proofs::Findings;
use crate::{Ambiguity, Error, Flag, Mode};

impl Runs<'_> {
    /// Settles each table's run. Returns whether all were read as that, and then tells `merging` of them.
    pub(crate) fn settle(&self, merging: &mut Merging<'_>, findings: &mut Findings) -> Result<bool, Error> {
        let mut log = if self.options.fresh { Vec::new() } else { self.log_with_parts.clone() };
        let mut is_settled = true;
        let mut appended = foldhash::HashMap::default();
        for (source, rows) in &self.group.tables {
            let run = self.choose(*source, rows).map_err(|open| Error::Ambiguous(vec![open]))?;
            self.check_parts(*source, rows, &run).map_err(|open| Error::Ambiguous(vec![open]))?;
            let parts = parts(rows, &run);
            if self.is_appended(rows)
                && let Some(twin) = appended.insert((rows.file, rows.content), *source)
            {
                return Err(Error::Ambiguous(vec![self.twins(twin, *source)]));
            }
            if run.key != rows.run {
                findings.settled[*source].run = Some(run.clone());
                is_settled = false;
            }
            let is_same = |table: &ImportedTable| (table.content, table.run) == (rows.content, run.key);
            // A table that adds nothing to its run may yet be appended as another, under its own name.
            if self.options.mode == Mode::Replace || !self.log.iter().any(is_same) || self.options.fresh {
                let table =
                    ImportedTable { file: rows.file, content: rows.content, run: run.key, label: run.label };
                log.retain(|other| *other != table);
                log.push(table);
            }
            let logged: foldhash::HashSet<_> =
                log.iter().filter(|table| table.is_part()).map(|part| (part.content, part.run)).collect();
            log.extend(parts.into_iter().filter(|part| !logged.contains(&(part.content, part.run))));
        }
        if is_settled && (self.options.fresh || !self.group.tables.is_empty()) {
            merging.set_tables(log);
        }
        Ok(is_settled)
    }

    fn choose(&self, source: usize, rows: &TableRows) -> Chosen {
        let path = &self.sources[source].path;
        match (self.label_of(rows), self.options.mode) {
            _ if self.options.fresh => Ok(self.fresh(source, rows)),
            (Some(label), Mode::Replace) => self.corrected_by_label(label),
            (Some(label), _) => Ok(self.labelled(label).unwrap_or_else(|| Run::labelled(label))),
            (None, Mode::Replace) => self.corrected(source, rows),
            (None, Mode::Append) => match self.known(rows) {
                Some(table) if !rows.name_their_runs && self.has_moved_on(rows) => {
                    Err(self.repeated(source, table))
                }
                Some(table) => Ok(Run::of(table)),
                None => Ok(self.unlogged(source, rows).unwrap_or_else(|| {
                    if rows.name_their_runs {
                        unlabelled(&self.log)
                    } else {
                        Run::appended(path, rows.file, rows.content)
                    }
                })),
            },
            // Without a flag, a table that could be one of those that the experiment has is never another run.
            (None, Mode::Merge) => {
                let equal =
                    self.known(rows).or_else(|| self.log.iter().rfind(|table| table.content == rows.content));
                let namesake =
                    self.log.iter().rfind(|table| table.file == rows.file && !rows.name_their_runs);
                let run =
                    equal.map(Run::of).or_else(|| self.unlogged(source, rows)).or(namesake.map(Run::of));
                Ok(run.unwrap_or_else(|| unlabelled(&self.log)))
            }
        }
    }

    /// Another run, unless labels show that it is the one that the experiment has.
    fn fresh(&self, source: usize, rows: &TableRows) -> Run {
        let label = self.label_of(rows);
        let earlier = || self.log.iter().filter(|table| table.label.as_ref() == label);
        let is_offered = |table: &ImportedTable| self.contents.contains(&table.content);
        if let Some(table) = earlier().next_back()
            && (label.is_some() || rows.name_their_runs)
            && earlier().all(is_offered)
        {
            return Run::of(table);
        }
        match label {
            Some(label) if earlier().next().is_none() => Run::labelled(label),
            Some(label) => Run::labelled(label).after(self.previous),
            None if self.is_appended(rows) => {
                Run::appended(&self.sources[source].path, rows.file, rows.content).after(self.previous)
            }
            None => Run::default().after(self.previous),
        }
    }

    fn repeated(&self, source: usize, table: &ImportedTable) -> Ambiguity {
        let found = format!(
            "{}: \"{}\" has these very rows under this name, and other rows came under it since",
            self.sources[source].path.display(),
            self.name
        );
        let earlier = table.label.as_ref().map_or(String::new(), |label| format!(" {:?}", label.as_str()));
        Ambiguity::new(found)
            .or("if it is another run with equal results, give it a label", [Flag::new("label", "NAME")])
            .or(format!("if it is the earlier run{earlier}, there is nothing to import"), [])
    }

    fn twins(&self, first: usize, second: usize) -> Ambiguity {
        let [first, second] = [first, second].map(|source| self.sources[source].path.display());
        Ambiguity::new(format!("{first} and {second} have the same name and the same rows"))
            .or("if they are two runs, import each apart with a label", [Flag::new("label", "NAME")])
            .or("if one is a copy, leave it out", [])
    }
}
