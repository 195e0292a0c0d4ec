//! Earlier readings of an import's tables. Rows carry no id of their run, so only the table itself can show
//! that what an experiment holds is the same results, and not another night's.

use foldhash::{HashMap, HashSet};
use scorestone::record::{Grader, ImportRules, Outcome, Scored, Usage};
use scorestone::secrets::Redactor;
use scorestone::{Digest, Merging, Name, Offer, Sealer};

use super::grouping::Group;
use super::search::Claimed;
use crate::base::{Out, Settled};
use crate::formats::table::each_first_attempt;
use crate::{Conflict, Error, Mode, Options};

pub(super) struct Tables<'a> {
    pub(super) sources: &'a [Claimed],
    pub(super) settled: &'a [Settled],
    pub(super) options: &'a Options,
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
        let stems: HashSet<&str> = rows.clone().map(|(row, _)| stem(row)).collect();
        let is_suspect = |held: &Offer| {
            held.scored().is_some_and(|scored| !offered.contains(&scored.id))
                && (!self.options.columns.is_empty() || stems.contains(stem(held)))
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
        let is_first = |held: &&Offer| {
            is_suspect(held) && (has_flags || held.rules().version == ImportRules::FIRST.version)
        };
        if let Some(sample) =
            merging.held().iter().find(is_first).and_then(Offer::scored).map(|scored| scored.id)
        {
            let scorer =
                if let Some(Grader::Tool { scorer, .. }) = merging.grader(sample)? { scorer } else { None };
            let held = by_origin(merging);
            outdated
                .extend(marks.keys().flat_map(|&source| self.first_reading(source, &held, scorer.as_ref())));
        }
        let marks: HashSet<Digest> = marks.into_values().collect();
        let is_outdated = |held: &Offer| {
            let has_mark = held.rules().former_origins.first().is_some_and(|first| marks.contains(first));
            is_suspect(held) && (has_mark || held.origin().is_some_and(|origin| outdated.contains(&origin)))
        };
        merging.supersede(is_outdated, &group.offers);

        // Another scorer, pass mark or price table would otherwise pass for the reason that figures differ.
        let held = by_origin(merging);
        for (row, arrival) in rows.filter(|_| self.options.mode != Mode::Replace) {
            let pair = row.scored().zip(row.origin().and_then(|origin| held.get(&origin)));
            if let Some((_, old)) = pair.filter(|(new, old)| !have_same_figures(new, old)) {
                let conflict = Conflict {
                    experiment: name.clone(),
                    candidate: row.candidate().name.to_string(),
                    environment: row.environment().name.to_string(),
                    at: arrival.place.within(&self.sources[arrival.source].path),
                    is_row: true,
                    held: old.id,
                    held_at: None,
                };
                return Err(Error::Conflict(conflict.into()));
            }
        }
        Ok(())
    }

    /// The origins under which the first rules stored a table. They kept no mark of the file, so it is read again
    /// as they would have: with today's columns or none, and with today's scorer or that of the experiment.
    fn first_reading(
        &self,
        source: usize,
        held: &HashMap<Digest, &Scored>,
        scorer: Option<&String>,
    ) -> Vec<Digest> {
        let mut ways = Vec::new();
        for columns in [self.options.columns.clone(), Default::default()] {
            for scorer in [self.options.scorer.as_ref(), scorer] {
                if !ways.contains(&(columns.clone(), scorer)) {
                    ways.push((columns.clone(), scorer));
                }
            }
        }
        let sealer = Sealer::new(Redactor::default(), None);
        let candidate = self.settled[source].candidate.clone();
        let settled = Settled { candidate, names_candidates: true, ..Settled::default() };
        let mut origins = Vec::new();
        for (columns, scorer) in ways {
            let mode = self.options.mode;
            let options =
                Options { columns, scorer: scorer.cloned(), mode, scores_only: true, ..Options::default() };
            let mut found = Vec::new();
            let mut out = Out::new(&options, &sealer, &settled);
            let read = each_first_attempt(
                &self.sources[source].path,
                &mut out,
                |origin| held.contains_key(origin),
                |origin, new| {
                    found.push(origin);
                    is_same_row(new, held[&origin])
                },
            );
            if read.is_ok() {
                origins.append(&mut found);
            }
        }
        origins
    }
}

fn by_origin<'a>(merging: &'a Merging<'_>) -> HashMap<Digest, &'a Scored> {
    merging.held().iter().filter_map(|held| held.origin().zip(held.scored())).collect()
}

/// A candidate's name without a variant or a digest after it.
fn stem(offer: &Offer) -> &str {
    offer.candidate().name.split(['(', '#']).next().unwrap_or_default().trim_end()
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
