//! Which column of a table is the reward, and what passes? As in the experiment that the table joins.

use std::collections::BTreeSet;

use scorestone::record::{Grader, ImportRules};

use super::board::{Board, Findings, Sample, called};
use crate::base::{Label, ScorerChoice, UNNAMED, pass_mark, split_mark};
use crate::field::is_same;
use crate::formats::table::{NAME, is_usual_score, reward_marker};
use crate::{Ambiguity, Field, Flag};

/// Returns the benchmarks for which it has settled or refused something.
pub(super) fn prove(board: &Board<'_>, findings: &mut Findings) -> BTreeSet<Label> {
    let mut answered = BTreeSet::new();
    for (source, choice) in &board.group.scorer_choices {
        let label = findings.settled[*source].benchmark_of(&choice.benchmark);
        if board.sources[*source].is_table()
            && let Some(sample) = board.samples.get(&label)
            && follow(board, sample, (*source, choice), &label, findings)
        {
            answered.insert(label);
        }
    }
    answered
}

/// Makes a table follow `sample`, or refuses it. Returns false if it does already.
fn follow(
    board: &Board<'_>,
    Sample { grader, rules }: &Sample,
    (source, choice): (usize, &ScorerChoice),
    label: &Label,
    findings: &mut Findings,
) -> bool {
    let Grader::Tool { name: tool, scorer: held, .. } = grader else { return false };
    let is_of_table = tool == NAME;
    let mark = held.as_deref().and_then(pass_mark);
    let (scorer, mark_flags) = split_mark(held.as_deref().unwrap_or(UNNAMED));
    let scorer = Some(scorer).filter(|&scorer| scorer != UNNAMED);
    let find = |is_it: &dyn Fn(&str) -> bool| choice.available.iter().find(|header| is_it(header));
    let column = match scorer {
        Some(scorer) => find(&|header| is_same(header, scorer)),
        None => find(&|header| rules.former_origins.contains(&reward_marker(header))),
    };
    // The first rules did not note which column they read.
    let is_named = scorer.is_some() || rules.former_origins.contains(&reward_marker(""));
    let is_plain = is_of_table && !is_named && rules.version > ImportRules::FIRST.version;
    let has_other_column = match column {
        Some(column) => *column != choice.chosen,
        None if is_plain => !is_usual_score(&choice.chosen) && find(&is_usual_score).is_some(),
        None => is_of_table && scorer.is_some() && !choice.is_declared,
    };

    let settled = &mut findings.settled[source];
    if let Some(column) = column.filter(|_| !choice.is_declared && (has_other_column || mark.is_some())) {
        match scorer {
            Some(scorer) => settled.scorers.insert(choice.benchmark.clone(), scorer.into()),
            None => settled.proved.columns.insert(Field::Reward, column.clone()),
        };
        return true;
    }
    let own_mark = board.options.pass_at.or(settled.pass_marks.get(label).copied());
    if let (Some((mark, is_lower_better)), None, false) = (mark, own_mark, has_other_column) {
        settled.pass_marks.insert(label.clone(), mark);
        settled.lower_is_better.extend(is_lower_better.then(|| label.clone()));
        return true;
    }
    let is_named_otherwise = |(of, own): &(Label, String)| {
        of == label && is_of_table && held.as_ref().is_some_and(|held| held != own)
    };
    let has_other_mark = (is_of_table || mark.is_some()) && own_mark != mark.map(|(mark, _)| mark);
    if !has_other_column && !has_other_mark && !board.group.scorers.iter().any(is_named_otherwise) {
        return false;
    }

    let theirs = scorer.or(column.map(String::as_str)).unwrap_or("score");
    let ours = if has_other_column || scorer.is_some() { &choice.chosen } else { theirs };
    let [theirs, ours] = [(theirs, mark.map(|(mark, _)| mark)), (ours, own_mark)]
        .map(|(name, mark)| mark.map_or(name.into(), |mark| format!("{name} (pass at {mark})")));
    let found =
        format!("\"{}\" would mix the scorers `{theirs}` and `{ours}` in {}", board.name, called(label));
    let mut ambiguity = Ambiguity::new(found);
    if scorer.is_none() || column.is_some() {
        let named = match (scorer, column) {
            (Some(scorer), _) => Some(Flag::new("scorer", scorer)),
            (None, Some(column)) => Some(Flag::new("column", format!("reward={column}"))),
            (None, None) => (!is_plain || find(&is_usual_score).is_none())
                .then(|| Flag::new("column", format!("reward={}", choice.chosen))),
        };
        let flags: Vec<Flag> = named.into_iter().chain(mark_flags).collect();
        let instead = if flags.is_empty() { "" } else { ", and give" };
        let keep = "if the experiment keeps its own, leave out your --scorer, --pass-at or --column reward";
        ambiguity = ambiguity.or(format!("{keep}{instead}"), flags);
    } else if mark.is_none() {
        let flag = Flag::new("column", format!("reward={}", choice.chosen));
        ambiguity = ambiguity.or("if they are one score, give no --scorer or --pass-at, but", [flag]);
    }
    findings.ambiguities.push(
        ambiguity
            .or("if it is to change, import all its results again, or start anew", [Flag::switch("fresh")])
            .or("if they measure different things, import them apart", [Flag::new("name", "NAME")]),
    );
    true
}
