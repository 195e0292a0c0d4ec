//! What `run --check` prints.

use scorestone_render::numbers::count;
use scorestone_render::text::{visible, visible_lines};
use scorestone_run::{Checked, Error, Problem};

use crate::failure::{Exit, Failure, Result};
use crate::print;

pub(super) fn conclude(checked: scorestone_run::Result<Checked>, json: bool) -> Result {
    let checked = checked.map_err(|error| match error {
        // There is nothing to resume.
        Error::Ledger(error) => Failure::bare(&error),
        error => error.into(),
    })?;
    if json { print::json(&checked) } else { print::text(&describe(&checked)) }?;
    let mut unsound: Vec<&str> = checked.problems.iter().map(|problem| &*problem.environment).collect();
    unsound.dedup();
    if unsound.is_empty() {
        return Ok(());
    }
    let all = count(checked.environments, "environment");
    Err(Failure::new(Exit::Gate, format!("the check failed for {} of {all}", unsound.len())))
}

fn describe(checked: &Checked) -> String {
    let mut text = String::new();
    for Problem { environment, kind, reason, .. } in &checked.problems {
        text += &format!("{}: {kind}\n", visible(environment));
        text.extend(visible_lines(reason).lines().map(|line| format!("    {line}\n")));
    }
    let all = count(checked.environments, "environment");
    text += &match checked.with_reference {
        0 => format!("Tried {all} idle. With a `reference`, they are tried solved too."),
        solved => format!("Tried {all} idle, and {solved} solved."),
    };
    let finding = if checked.problems.is_empty() { " Nothing is wrong." } else { "" };
    text + finding + "\n"
}
