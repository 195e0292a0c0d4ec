//! Earlier readings of an import's tables. Rows carry no id of their run, so only the table itself can show
//! that what an experiment holds is the same results, and not another night's.

use std::borrow::Cow;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use scorestone::record::{Candidate, Grader, ImportRules, Outcome, Scored, Usage};
use scorestone::secrets::Redactor;
use scorestone::{Digest, Merging, Name, Offer, Sealer};

use super::grouping::Group;
use super::search::Claimed;
use crate::base::{Out, Run, Settled, TableRows, UNNAMED, pass_mark, split_mark};
use crate::formats::table::each_first_attempt;
use crate::{Ambiguity, Conflict, Error, Flag, Mode, Options};

pub(super) struct Tables<'a> {
    pub(super) sources: &'a [Claimed],
    pub(super) settled: &'a [Settled],
    pub(super) options: &'a Options,
}

/// What the first rules stored of a table.
#[derive(Default)]
struct FirstReading {
    origins: Vec<Digest>,
    /// Whether some of those rows have changed since.
    is_corrected: bool,
}

impl Tables<'_> {
    /// Takes out of the experiment what these very tables gave under other flags or rules, and refuses rows
    /// that contradict the rest.
    pub(super) fn supersede(
        &self,
        name: &Name,
        group: &Group,
        merging: &mut Merging<'_>,
    ) -> Result<(), Error> {
        if merging.held().is_empty() {
            return Ok(());
        }
        let all = group.offers.iter().zip(&group.arrivals);
        let rows = all.filter(|(_, arrival)| self.sources[arrival.source].is_table());
        let offered: HashSet<_> = rows.clone().filter_map(|(row, _)| Some(row.scored()?.id)).collect();
        // Only a named column can put a row under a candidate of quite another name.
        let is_kin = kin_of(rows.clone().map(|(row, _)| row));
        let is_suspect = |held: &Offer| {
            held.scored().is_some_and(|scored| !offered.contains(&scored.id))
                && (!self.options.columns.is_empty() || is_kin(held.candidate()))
        };
        if offered.is_empty() || !merging.held().iter().any(is_suspect) {
            return Ok(());
        }

        merging.load_rules(is_suspect)?;
        let marks: HashMap<usize, Digest> = rows
            .clone()
            .filter_map(|(_, arrival)| Some((arrival.source, *arrival.basis.former_origins.first()?)))
            .collect();
        let mut outdated = HashSet::default();
        // A row that two files share has the mark of only one, as when a table has grown.
        let has_flags = !self.options.columns.is_empty() || self.options.scorer.is_some();
        let rival = |row: &Offer, held: &HashMap<Digest, &Offer>| {
            let mut origins = row.origin().into_iter().chain(row.rules().former_origins.iter().copied());
            origins
                .find_map(|origin| held.get(&origin))
                .filter(|old| differs(row, old))
                .and_then(|old| old.scored())
                .map(|old| old.id)
        };
        let is_first = |held: &&Offer| {
            is_suspect(held) && (has_flags || held.rules().version == ImportRules::FIRST.version)
        };
        if let Some(sample) =
            merging.held().iter().find(is_first).and_then(Offer::scored).map(|scored| scored.id)
        {
            let scorer =
                if let Some(Grader::Tool { scorer, .. }) = merging.grader(sample)? { scorer } else { None };
            let held = by_origin(merging);
            for (source, rows) in &group.tables {
                let first = self.first_reading(*source, rows, &held, scorer.as_ref());
                if first.is_corrected && self.options.mode != Mode::Replace {
                    return Err(corrected(name, &self.sources[*source].path));
                }
                outdated.extend(first.origins);
            }
        }
        let held = rows_by_origin(merging);
        let is_unmarked = |(row, _): &(&Offer, _)| {
            let old = row.origin().and_then(|origin| held.get(&origin));
            old.is_none_or(|old| old.rules().former_origins.first() != row.rules().former_origins.first())
        };
        if let Some(sample) = rows.clone().filter(is_unmarked).find_map(|(row, _)| rival(row, &held)) {
            let scorer =
                if let Some(Grader::Tool { scorer, .. }) = merging.grader(sample)? { scorer } else { None };
            let held = rows_by_origin(merging);
            outdated.extend(
                marks.keys().flat_map(|&source| self.shorter_reading(source, &held, scorer.as_deref())),
            );
        }
        let marks: HashSet<Digest> = marks.into_values().collect();
        let is_outdated = |held: &Offer| {
            let has_mark = held.rules().former_origins.first().is_some_and(|first| marks.contains(first));
            is_suspect(held) && (has_mark || held.origin().is_some_and(|origin| outdated.contains(&origin)))
        };
        merging.supersede(is_outdated, &group.offers)?;

        // Another scorer, pass mark or price table would otherwise pass for the reason that figures differ.
        let held = by_origin(merging);
        let held_rows = rows_by_origin(merging);
        for (row, arrival) in rows.filter(|_| self.options.mode != Mode::Replace) {
            let pair = row.scored().zip(row.origin().and_then(|origin| held.get(&origin)));
            let other = pair.filter(|(new, old)| !have_same_figures(new, old)).map(|(_, old)| old.id);
            if let Some(old) = other.or_else(|| rival(row, &held_rows)) {
                let conflict = Conflict {
                    experiment: name.clone(),
                    candidate: row.candidate().name.to_string(),
                    environment: row.environment().name.to_string(),
                    at: arrival.place.within(&self.sources[arrival.source].path),
                    is_row: true,
                    held: old,
                    held_at: None,
                };
                return Err(Error::Conflict(conflict.into()));
            }
        }
        Ok(())
    }

    /// The sources all of whose rows the first rules stored as the experiment's first run.
    pub(super) fn first_taken_plainly(
        &self,
        group: &Group,
        merging: &mut Merging<'_>,
    ) -> Result<HashSet<usize>, Error> {
        // Reading them as that run has given equal rows today's rules, so what an earlier pass found stands.
        let sources = group.tables.iter().map(|(source, _)| *source);
        let found: HashSet<usize> =
            sources.filter(|&source| self.settled[source].run == Some(Run::default())).collect();
        let is_plain = |held: &Offer| held.provenance().is_some_and(|it| it.position.series == 0);
        merging.load_rules(is_plain)?;
        let is_first = |held: &&Offer| is_plain(held) && held.rules().version == ImportRules::FIRST.version;
        let Some(sample) = merging.held().iter().find(is_first).and_then(Offer::scored).map(|it| it.id)
        else {
            return Ok(found);
        };
        let scorer =
            if let Some(Grader::Tool { scorer, .. }) = merging.grader(sample)? { scorer } else { None };
        let first = merging.held().iter().filter(is_first);
        let held = first.filter_map(|held| held.origin().zip(held.scored())).collect();
        let attempts = group.offers.iter().zip(&group.arrivals).filter(|(row, _)| row.scored().is_some());
        let counts = attempts.counts_by(|(_, arrival)| arrival.source);
        let is_held = |(source, rows): &&(usize, TableRows)| {
            let plain = TableRows { run: Run::default().key, ..rows.clone() };
            let first = self.first_reading(*source, &plain, &held, scorer.as_ref());
            !first.is_corrected && counts.get(source) == Some(&first.origins.iter().unique().count())
        };
        Ok(group.tables.iter().filter(is_held).map(|(source, _)| *source).chain(found).collect())
    }

    /// The origins under which the first rules stored a table. They kept no mark of the file, so it is read again
    /// as they would have: with today's columns or none, and with today's scorer or that of the experiment.
    fn first_reading(
        &self,
        source: usize,
        rows: &TableRows,
        held: &HashMap<Digest, &Scored>,
        scorer: Option<&String>,
    ) -> FirstReading {
        let mut ways = Vec::new();
        for columns in [self.options.columns.clone(), Default::default()] {
            for scorer in [self.options.scorer.as_ref(), scorer] {
                if !ways.contains(&(columns.clone(), scorer)) {
                    ways.push((columns.clone(), scorer));
                }
            }
        }
        let sealer = Sealer::new(Redactor::of_first_rules(), None);
        let candidate = self.settled[source].candidate.clone();
        let run = Some(Run { key: rows.run, label: None });
        let settled = Settled { candidate, names_candidates: true, run, ..Settled::default() };
        let mut first = FirstReading::default();
        let mut corrected = Vec::new();
        for (columns, scorer) in ways {
            let options =
                Options { columns, scorer: scorer.cloned(), scores_only: true, ..Options::default() };
            let mut found = Vec::new();
            let mut equal = 0;
            let mut out = Out::new(&options, &sealer, &settled);
            let read = each_first_attempt(
                &self.sources[source].path,
                &mut out,
                true,
                |origin| held.contains_key(origin),
                |origin, new| {
                    found.push(origin);
                    let is_same = is_same_row(new, held[&origin]);
                    equal += usize::from(is_same);
                    is_same || rows.name_their_runs
                },
            );
            if read.is_ok() && equal == found.len() {
                first.origins.append(&mut found);
            } else if read.is_ok() && equal > 0 {
                // The run's name is a part of each Attempt, so one equal row shows that this is the same run.
                corrected = found;
            }
        }
        if first.origins.is_empty() && !corrected.is_empty() {
            return FirstReading { origins: corrected, is_corrected: true };
        }
        first
    }

    /// The origins of the rows that a table had before it grew, if it gives the same Attempts for them when it is
    /// read with the experiment's scorer and pass mark.
    fn shorter_reading(
        &self,
        source: usize,
        held: &HashMap<Digest, &Offer>,
        scorer: Option<&str>,
    ) -> Vec<Digest> {
        let mark = scorer.and_then(pass_mark);
        let scorer =
            scorer.map(|scorer| split_mark(scorer).0).filter(|&name| mark.is_none() || name != UNNAMED);
        let labels = |is_so: fn(Outcome) -> bool| {
            let rows = held.values().filter(|row| row.scored().is_some_and(|old| is_so(old.outcome)));
            rows.map(|row| row.environment().benchmark.clone()).collect()
        };
        let settled = Settled {
            candidate: self.settled[source].candidate.clone(),
            names_candidates: true,
            proved: self.settled[source].proved.clone(),
            run: self.settled[source].run.clone(),
            without_pass_mark: labels(|outcome| outcome.fault().is_none() && outcome.has_passed().is_none()),
            lower_is_better: labels(|outcome| outcome.is_lower_better()),
            ..Settled::default()
        };
        let sealer = Sealer::new(Redactor::default(), None);
        let columns = [self.options.columns.clone(), Default::default()].into_iter().dedup();
        let benchmarks = [self.options.benchmark.clone(), None];
        let mut origins = Vec::new();
        for (columns, benchmark) in columns.cartesian_product(benchmarks.iter().dedup().collect_vec()) {
            let options = Options {
                columns,
                benchmark: benchmark.clone(),
                scorer: scorer.map(str::to_owned),
                pass_at: mark.map(|(mark, _)| mark),
                candidate_per_folder: self.options.candidate_per_folder,
                scores_only: true,
                ..Options::default()
            };
            let mut found = Vec::new();
            let mut out = Out::new(&options, &sealer, &settled);
            let is_wanted = |origin: &Digest| held.contains_key(origin);
            let read =
                each_first_attempt(&self.sources[source].path, &mut out, false, is_wanted, |origin, new| {
                    found.push(origin);
                    held[&origin].scored().is_some_and(|old| is_same_row(new, old))
                });
            if read.is_ok() {
                origins.append(&mut found);
            }
        }
        origins
    }
}

fn corrected(name: &Name, path: &Path) -> Error {
    let found =
        format!("{}: some rows differ from those that \"{name}\" already has of their run", path.display());
    Error::Ambiguous(vec![Ambiguity::new(found).or("if it is a correction", [Flag::switch("replace")])])
}

/// The Attempts whose loaded rules could have marked their file.
fn rows_by_origin<'a>(merging: &'a Merging<'_>) -> HashMap<Digest, &'a Offer> {
    let rows = merging.held().iter().filter(|held| held.rules().version > ImportRules::FIRST.version);
    rows.filter_map(|held| Some((held.origin()?, held))).collect()
}

/// Whether two Attempts differ in more than other prices could explain.
fn differs(new: &Offer, old: &Offer) -> bool {
    let is_relabelled = new.environment() != old.environment();
    new.scored().zip(old.scored()).is_some_and(|(new, old)| {
        let is_repriced = new.spend.nanodollars() != old.spend.nanodollars() && new.outcome == old.outcome;
        new.content_id != old.content_id && (is_relabelled || !is_repriced)
    })
}

fn by_origin<'a>(merging: &'a Merging<'_>) -> HashMap<Digest, &'a Scored> {
    merging.held().iter().filter_map(|held| held.origin().zip(held.scored())).collect()
}

/// Tells the candidates that another reading of these rows could have had.
pub(super) fn kin_of<'a>(rows: impl IntoIterator<Item = &'a Offer>) -> impl Fn(&Candidate) -> bool {
    let candidates: HashSet<&Candidate> = rows.into_iter().map(Offer::candidate).collect();
    let stems: HashSet<String> =
        candidates.into_iter().map(|candidate| stem(candidate).into_owned()).collect();
    move |candidate| stems.contains(&*stem(candidate))
}

/// A candidate's name without a variant or a digest after it, or a secret that earlier rules left in.
fn stem(candidate: &Candidate) -> Cow<'_, str> {
    fn start(name: &str) -> &str {
        name.split(['(', '#']).next().unwrap_or_default().trim_end()
    }
    match Redactor::default().text(&candidate.name) {
        Cow::Borrowed(name) => start(name).into(),
        Cow::Owned(name) => start(&name).to_owned().into(),
    }
}

/// Whether reward and tokens agree.
fn have_same_figures(new: &Scored, old: &Scored) -> bool {
    let tokens = |scored: &Scored| {
        let usages = scored.spend.by_model().iter().map(|&(_, usage)| Usage { nanodollars: None, ..usage });
        usages.filter(|usage| *usage != Usage::default()).collect::<Vec<_>>()
    };
    new.outcome.reward() == old.outcome.reward() && tokens(new) == tokens(old)
}

/// The ids tell, unless the old one was priced or the new one is on a scale that the first rules lacked.
fn is_same_row(new: &Scored, old: &Scored) -> bool {
    let [new_cost, old_cost] = [new, old].map(|scored| scored.spend.nanodollars());
    let is_priced = new_cost.is_none() && old_cost.is_some() && new.outcome == old.outcome;
    let is_rescaled = matches!(new.outcome, Outcome::Measured { .. })
        && matches!(old.outcome, Outcome::Verdict { .. })
        && new_cost.is_none_or(|_| new_cost == old_cost);
    new.id == old.id || ((is_priced || is_rescaled) && have_same_figures(new, old))
}
