//! Names that look like one task. Equal names alone are one, so the rest is stated, refused or pointed out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use scorestone::record::{Candidate, Environment};
use scorestone::rulings::Rulings;
use unicode_normalization::UnicodeNormalization;

use super::board::{Board, Findings, called, is_number, some_of};
use crate::base::{Label, Place, shown};
use crate::{Ambiguity, Flag, Warning};

/// An environment, whatever its content.
type Task<'a> = (&'a Label, &'a Arc<str>);

/// A name without its `org/`. In `HumanEval/7` the first part is what tells the task.
fn bare(name: &str) -> &str {
    let last = name.rsplit('/').next().unwrap_or(name);
    if last.contains(char::is_alphabetic) { last } else { name }
}

/// What is left of a name without its case and the marks between its words.
fn look(name: &str) -> String {
    // A data frame with a gap in a column writes its whole numbers so.
    let whole = name.strip_suffix(".0").filter(|digits| is_number(digits));
    let name = whole.unwrap_or(name);
    let folded: String = if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.nfkc().flat_map(char::to_lowercase).collect()
    };
    let is_gap = |letter: char| letter.is_whitespace() || "-_.:".contains(letter);
    folded.split(is_gap).filter(|word| !word.is_empty()).join(" ")
}

/// The groups of tasks that look like one, in order.
fn alike<'a>(environments: impl Iterator<Item = &'a Environment>) -> Vec<Vec<Task<'a>>> {
    let tasks: HashSet<Task<'_>> = environments.map(|one| (&one.benchmark, &one.name)).collect();
    let mut alike = tasks.iter().copied().into_group_map_by(|(_, name)| look(bare(name)));
    alike.retain(|_, tasks| tasks.len() > 1);
    alike.into_values().map(|tasks| tasks.into_iter().sorted().collect()).sorted().collect()
}

/// Whether any of them look alike, apart from the numbers that every benchmark has.
pub(super) fn could_be_confused<'a>(environments: impl Iterator<Item = &'a Environment>) -> bool {
    alike(environments).iter().any(|tasks| {
        tasks.iter().any(|(_, name)| name.contains(char::is_alphabetic))
            || !tasks.iter().map(|(label, _)| label).all_unique()
    })
}

pub(super) fn prove(board: &Board<'_>, findings: &mut Findings) {
    let alike = alike(board.attempts().map(|(offer, _)| offer.environment()));
    if alike.is_empty() {
        return;
    }
    if board.options.benchmark.is_some() {
        drop_prefixes(board, &alike, findings);
    }
    findings.ambiguities.extend(strangers(board, &alike));
    findings.warnings.extend(spellings(board, &alike));
}

/// A prefix goes if some task is also there without it or under another, and no source has both.
fn drop_prefixes(board: &Board<'_>, alike: &[Vec<Task<'_>>], findings: &mut Findings) {
    let prefix = |name: &str| name[..name.len() - bare(name).len()].to_owned();
    let mut sources = HashMap::<Task<'_>, BTreeSet<Option<usize>>>::default();
    for (offer, source) in board.attempts() {
        sources
            .entry((&offer.environment().benchmark, &offer.environment().name))
            .or_default()
            .insert(source);
    }
    let mut dropped = HashSet::default();
    let mut needed = HashSet::default();
    for tasks in alike.iter().flatten().into_group_map_by(|(label, name)| (*label, bare(name))).values() {
        let is_one = tasks.iter().flat_map(|task| &sources[*task]).all_unique();
        let prefixes = tasks.iter().filter(|_| tasks.len() > 1).map(|(_, name)| prefix(name));
        if is_one { dropped.extend(prefixes) } else { needed.extend(prefixes) }
    }

    // The experiment's own names stay as they are.
    let held = board.kept_attempts().map(|offer| &offer.environment().name);
    let held: HashMap<&str, &Arc<str>> = held.map(|name| (bare(name), name)).collect();
    for (offer, arrival) in board.group.offers.iter().zip(&board.group.arrivals) {
        let Environment { benchmark, name, .. } = offer.environment();
        let shared = held.get(bare(name)).map_or(bare(name), |held| held);
        if *shared != **name && dropped.contains(&prefix(name)) && !needed.contains(&prefix(name)) {
            let tasks = findings.settled[arrival.source].tasks.entry(benchmark.clone()).or_default();
            tasks.insert(name.clone(), shared.into());
        }
    }
}

/// Two candidates that share no environment, though most tasks of one look like the other's.
fn strangers(board: &Board<'_>, alike: &[Vec<Task<'_>>]) -> Option<Ambiguity> {
    // Every benchmark has a task 1.
    let telling =
        alike.iter().filter(|tasks| tasks[0].1.contains(char::is_alphabetic) || tasks[0].0 == tasks[1].0);
    let looks: HashMap<Task<'_>, usize> =
        telling.enumerate().flat_map(|(look, tasks)| tasks.iter().map(move |task| (*task, look))).collect();
    let mut ran = BTreeMap::<&Candidate, BTreeSet<Task<'_>>>::new();
    for (offer, _) in board.attempts() {
        ran.entry(offer.candidate())
            .or_default()
            .insert((&offer.environment().benchmark, &offer.environment().name));
    }
    let looks_of = |tasks: &BTreeSet<Task<'_>>| {
        tasks.iter().filter_map(|task| looks.get(task).copied()).collect::<HashSet<_>>()
    };
    let distinct: Vec<_> = ran
        .iter()
        .unique_by(|(_, tasks)| *tasks)
        .map(|(candidate, tasks)| (candidate, tasks, looks_of(tasks)))
        .collect();
    let new: HashSet<&Candidate> = board.new_attempts().map(|(offer, _)| offer.candidate()).collect();
    let has_new = |tasks: &BTreeSet<Task<'_>>| new.iter().any(|candidate| ran[candidate] == *tasks);
    let [(first, ours, _), (second, theirs, their_looks)] =
        distinct.iter().array_combinations().find(|[(_, ours, our_looks), (_, theirs, their_looks)]| {
            ours.is_disjoint(theirs)
                && 2 * our_looks.intersection(their_looks).count() > ours.len().min(theirs.len())
                && (has_new(ours) || has_new(theirs))
        })?;

    let one = ours.iter().find(|task| looks.get(task).is_some_and(|look| their_looks.contains(look)))?;
    let other = theirs.iter().find(|task| looks.get(task) == looks.get(one))?;
    let [one_text, other_text] =
        [one, other].map(|(label, name)| format!("{:?} of {}", shown(name), called(label)));
    let found = format!(
        "{:?} and {:?} would share no environment, though their tasks look alike: {one_text}, and {other_text}",
        first.name, second.name
    );
    let mut ambiguity = Ambiguity::new(found);
    let held = board.kept_attempts().map(|offer| offer.environment());
    let held = held.map(|held| (&held.benchmark, &held.name)).find(|task| task == one || task == other);
    let labels = board.attempts().filter_map(|(offer, _)| offer.environment().benchmark.as_deref()).counts();
    let usual =
        labels.into_iter().max_by_key(|&(label, count)| (count, label)).map_or("NAME", |(label, _)| label);
    // A flag changes only what is being imported.
    let label = held.map_or(Some(usual), |(label, _)| label.as_deref());
    if bare(one.1) != bare(other.1) {
        ambiguity = ambiguity.or("if they are the same tasks, spell them alike", []);
    } else if let Some(label) = label {
        ambiguity = ambiguity.or("if all are one benchmark", [Flag::new("benchmark", label)]);
    }
    if held.is_some() {
        ambiguity =
            ambiguity.or("if the experiment's own should change, import their files again with these", []);
    }
    Some(ambiguity.or("if not, import them apart", [Flag::new("name", "NAME")]))
}

/// One warning for all the tasks of a benchmark that seem to have several spellings.
fn spellings(board: &Board<'_>, alike: &[Vec<Task<'_>>]) -> Option<Warning> {
    let spelled = alike.iter().flat_map(|tasks| tasks.chunk_by(|one, other| one.0 == other.0));
    let rulings = Rulings::new(&board.log);
    let qualified = is_qualified(board);
    // `django/setup` and `flask/setup` are named apart on purpose.
    let is_misspelled = |tasks: &&[Task<'_>]| {
        let fate = |&(benchmark, name): &Task<'_>| {
            rulings.environment(
                &Environment { benchmark: benchmark.clone(), ..Environment::named(name) },
                qualified,
            )
        };
        // A Review may have settled it.
        let names = tasks.iter().map(fate).filter(|fate| !fate.is_excluded).map(|fate| fate.name).unique();
        !names.map(|name| look(&name)).all_unique() && !tasks.iter().map(|(_, name)| look(name)).all_unique()
    };
    let spelled: Vec<&[Task<'_>]> = spelled.filter(is_misspelled).collect();
    let names: HashSet<&Arc<str>> = spelled.iter().copied().flatten().map(|(_, name)| *name).collect();
    let (_, arrival) = board.new_attempts().find(|(offer, _)| names.contains(&offer.environment().name))?;
    let listed = some_of(
        spelled.iter().map(|tasks| tasks.iter().map(|(_, name)| format!("{:?}", shown(name))).join(" and ")),
    );
    let command = rename_command(board, spelled.first()?)?;
    let message = format!(
        "these names look like one task, and are kept apart: {listed}; if they are one, run {command}"
    );
    Some(Warning { at: Place::Whole.within(&board.sources[arrival.source].path), message, count: 1 })
}

/// The command that gives the other spellings of a task its most used one.
fn rename_command(board: &Board<'_>, spellings: &[Task<'_>]) -> Option<String> {
    let environments = || board.attempts().map(|(offer, _)| offer.environment());
    let uses = environments()
        .map(|one| (&one.benchmark, &one.name))
        .filter(|task| spellings.contains(task))
        .counts();
    let qualified = is_qualified(board);
    let word = |text: &str| shlex::try_quote(&shown(text)).map_or("NAME".into(), String::from);
    let called = |(label, name): &Task<'_>| match label {
        Some(benchmark) if qualified => word(&format!("{benchmark}/{name}")),
        _ => word(name),
    };
    let has_double =
        |task: &&Task<'_>| spellings.iter().any(|other| other != *task && look(other.1) == look(task.1));
    let usual = spellings.iter().filter(has_double).max_by_key(|task| uses.get(task))?;
    let others = spellings.iter().filter(|task| *task != usual && look(task.1) == look(usual.1));
    let others = others.map(|task| format!("--environment {}", called(task))).join(" ");
    Some(format!(
        "`scorestone review rename {} {others} --to {} -m WHY`",
        word(board.name.as_str()),
        called(usual)
    ))
}

/// Whether views will call its environments `benchmark/name`.
fn is_qualified(board: &Board<'_>) -> bool {
    !board.attempts().filter_map(|(offer, _)| offer.environment().benchmark.as_ref()).all_equal()
}
