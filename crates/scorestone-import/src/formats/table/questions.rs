//! What a table leaves open once all its rows are seen: each is answered by a proof, or put to the user.

use itertools::Itertools;

use super::cell::quoted;
use super::choices::{Choices, NONE};
use super::columns::Columns;
use super::headers::{Topic, is_surely_variant};
use super::identity::Disagreement;
use super::repeats::Telling;
use crate::field::is_same;
use crate::{Ambiguity, Field, Flag};

pub(super) enum Answer {
    /// This column holds the field.
    Proved(Field, String),
    Open(Ambiguity),
}

fn column(field: Field, header: &str) -> Flag {
    Flag::new("column", format!("{field}={header}"))
}

/// Of a table with `environments`, in which a second column could be the environment and says otherwise.
pub(super) fn of_rival(file: &str, found: &Disagreement, environments: usize, choices: &Choices) -> Answer {
    let Disagreement { environment, header, rival, lines: [first, second] } = found;
    // One "environment" for all tasks is where they ran.
    if environments == 1 && is_same(header, "environment") {
        return Answer::Proved(Field::Environment, rival.clone());
    }
    let name = quoted(&environment.name);
    let mut ambiguity =
        Ambiguity::new(format!("{file}: {name} has another {rival:?} on line {second} than on line {first}"));
    if environment.benchmark.is_none() {
        let is_outer = is_same(header, "environment") || is_same(header, "task");
        let [benchmark, task] = if is_outer { [header, rival] } else { [rival, header] };
        let flags = [column(Field::Benchmark, benchmark), column(Field::Environment, task)];
        ambiguity = ambiguity.or(format!("if {benchmark:?} is the benchmark"), flags);
    }
    let mut same = vec![column(Field::Environment, header)];
    if !choices.columns.contains_key(&Field::Repetition) {
        same.push(column(Field::Repetition, NONE));
    }
    let ambiguity = ambiguity.or(format!("if {rival:?} is the task"), [column(Field::Environment, rival)]);
    Answer::Open(ambiguity.or("if they are repetitions of one task", same))
}

/// Of a table with `environments`, whose repeated rows these columns tell apart.
pub(super) fn of_repeats(
    file: &str,
    telling: &[Telling],
    environments: usize,
    columns: &Columns,
    choices: &Choices,
) -> Option<Answer> {
    let Telling { header, topic, is_crossed } = telling.first()?;
    let has_choice = choices.columns.contains_key(&Field::Variant) || choices.renames;
    if telling.len() == 1 && *is_crossed && environments > 1 && is_surely_variant(header) && !has_choice {
        return Some(Answer::Proved(Field::Variant, header.clone()));
    }

    let stated = columns.variants.iter().map(|&index| &columns.headers[index]);
    let further = telling.iter().filter(|other| other.topic == *topic).map(|other| &other.header);
    let variant = vec![column(Field::Variant, &stated.chain(further).join(","))];
    let mut readings = vec![
        (Topic::Variant, "if each value is a candidate of its own".to_owned(), variant),
        (Topic::Task, format!("if {header:?} is the task"), vec![column(Field::Environment, header)]),
    ];
    if choices.benchmark.is_none() {
        let flags = vec![column(Field::Benchmark, header)];
        readings.push((Topic::Benchmark, format!("if {header:?} is the benchmark"), flags));
        if let Some(outer) = columns.header(Field::Environment).filter(|_| !columns.has(Field::Benchmark)) {
            let flags = vec![column(Field::Benchmark, outer), column(Field::Environment, header)];
            let place = if environments > 1 { 1 } else { 2 };
            readings.insert(
                place,
                (Topic::Task, format!("if {header:?} is the task within each {outer:?}"), flags),
            );
        }
    } else if *topic == Topic::Benchmark {
        readings.push((
            Topic::Benchmark,
            "if these are several benchmarks, leave out --benchmark".into(),
            vec![],
        ));
    }
    let likeliest = if *topic == Topic::Id { Topic::Task } else { *topic };
    readings.sort_by_key(|(topic, ..)| *topic != likeliest);

    let headers = telling.iter().take(4).map(|telling| quoted(&telling.header)).join(" and ");
    let found = format!(
        "{file}: rows of one candidate on one task differ in {headers}, so they may not be repetitions"
    );
    let ambiguity =
        readings.into_iter().fold(Ambiguity::new(found), |all, (_, text, flags)| all.or(text, flags));
    Some(Answer::Open(ambiguity.or("if they are plain repetitions", [column(Field::Repetition, NONE)])))
}

/// Of a table in one candidate's folder, which names these two and perhaps more.
pub(super) fn of_folder(file: &str, first: &str, second: &str) -> Answer {
    let found = format!("{file} names several candidates, such as {} and {}", quoted(first), quoted(second));
    let ambiguity =
        Ambiguity::new(found).or("if they are several, import it without --candidate-per-folder", []);
    Answer::Open(ambiguity.or("if they are one", [column(Field::Candidate, NONE)]))
}
