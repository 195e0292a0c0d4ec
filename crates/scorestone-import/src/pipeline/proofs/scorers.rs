//! Which score is the reward? It is one scorer for each benchmark of an experiment.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::board::{Board, Findings, called, some_of};
use super::rewards;
use crate::base::{Label, ScorerChoice, split_mark};
use crate::pipeline::grouping::Group;
use crate::{Ambiguity, Flag, Options};

pub(super) fn prove(board: &Board<'_>, findings: &mut Findings) {
    let answered = rewards::prove(board, findings);
    let mut used = BTreeMap::<&Label, BTreeSet<&str>>::new();
    for (label, scorer) in &board.group.scorers {
        let scorers = used.entry(label).or_default();
        scorers.insert(scorer);
        scorers.extend(board.kept_scorer(label));
    }
    for (label, scorers) in
        used.iter().filter(|(label, scorers)| scorers.len() > 1 && !answered.contains(label))
    {
        let is_of_benchmark = |(source, choice): &&(usize, ScorerChoice)| {
            // A table's usual column is no scorer of that name.
            (choice.is_declared || !board.sources[*source].is_table())
                && findings.settled[*source].benchmark_of(&choice.benchmark) == **label
        };
        let choices: Vec<_> = board.group.scorer_choices.iter().filter(is_of_benchmark).collect();
        let is_in_all = |scorer: &&str| {
            !choices.is_empty()
                && choices.iter().all(|(_, choice)| choice.available.iter().any(|own| own == scorer))
        };
        let held = board.kept_scorer(label).map(split_mark);
        let declared =
            choices.iter().filter(|(_, choice)| choice.is_declared).map(|(_, choice)| choice.chosen.as_str());
        let proved =
            declared.chain(held.as_ref().map(|(scorer, _)| *scorer)).all_equal_value().ok().filter(is_in_all);

        let is_open = |(source, choice): &&(usize, ScorerChoice)| {
            let is_stated =
                choice.benchmark.as_deref().is_some_and(|task| board.options.scorers.contains_key(task));
            board.options.scorer.is_none()
                && !is_stated
                && !findings.settled[*source].scorers.contains_key(&choice.benchmark)
        };
        let open: Vec<_> = choices.iter().copied().filter(is_open).collect();
        if let Some(scorer) = proved.filter(|_| !open.is_empty()) {
            for (source, choice) in open {
                findings.settled[*source].scorers.insert(choice.benchmark.clone(), scorer.into());
            }
            continue;
        }

        let names = some_of(scorers.iter().map(|scorer| format!("`{scorer}`")));
        let mut ambiguity =
            Ambiguity::new(format!("\"{}\" would mix the scorers {names} in {}", board.name, called(label)));
        if let Some((scorer, mark)) = held {
            let flags = [Flag::new("scorer", scorer)].into_iter().chain(mark);
            ambiguity = ambiguity.or("if the experiment keeps its own", flags).or(
                "if it is to change, import all its results again, or start anew",
                [Flag::switch("fresh")],
            );
        } else {
            for scorer in scorers.iter().map(|scorer| split_mark(scorer).0).filter(is_in_all) {
                ambiguity =
                    ambiguity.or(format!("if the reward is `{scorer}`"), [Flag::new("scorer", scorer)]);
            }
        }
        findings.ambiguities.push(
            ambiguity.or("if they measure different things, import them apart", [Flag::new("name", "NAME")]),
        );
    }
}

/// A scorer that is stated for a task that no source has would be ignored.
pub(crate) fn unused<'a>(groups: impl Iterator<Item = &'a Group>, options: &Options) -> Option<Ambiguity> {
    let choices = groups.flat_map(|group| &group.scorer_choices);
    let tasks: BTreeSet<&str> = choices.filter_map(|(_, choice)| choice.benchmark.as_deref()).collect();
    let (task, scorer) = options.scorers.iter().find(|(task, _)| !tasks.contains(task.as_str()))?;
    let known =
        if tasks.is_empty() { "none".into() } else { some_of(tasks.iter().map(|task| format!("{task:?}"))) };
    let found = format!("a scorer is named for the task {task:?}, and the results have {known}");
    Some(Ambiguity::new(found).or("if it is for all of them", [Flag::new("scorer", scorer)]))
}
