//! `cells`

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};

use scorestone::explain::Decisions;
use scorestone::{Reference, Selection};
use scorestone_render::Table;
use scorestone_render::style::{FAINT, Styled};
use scorestone_render::text::{short_id, visible};

use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::filter::FilterFlags;
use crate::limits::BookFlags;
use crate::output::{self, JsonArray};
use crate::print;
use crate::raw::RawFlag;
use scorestone::record::OutcomeFields;

const TABLE_ROWS: usize = 500;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Csv,
    Jsonl,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An experiment (NAME~1 is the version before), or the id of a Scorebook or Scorecard
    #[arg(value_name = "REF")]
    reference: Reference,
    /// How to write the rows [default: table on a terminal, csv elsewhere]
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    raw: RawFlag,
    #[command(flatten)]
    limits: BookFlags,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let book = args.limits.read(&args.raw.apply(context.existing_room()?), &args.reference)?;
    let filter = args.filter.into();
    let selection = Selection::new(&book, &filter)?;
    let decisions = Decisions::read(&book)?;
    let review = book.summary().review;
    review.iter().flat_map(scorestone_render::review_notes).for_each(output::note);
    print::stream(|out| match args.format {
        Some(Format::Jsonl) => {
            selection.for_each_cell(|cell| Ok(output::json_line(out, &decisions.mark(cell))?))
        }
        _ if context.json => {
            let mut array = JsonArray::new(out);
            selection.for_each_cell(|cell| array.push(&decisions.mark(cell)).map_err(Failure::from))?;
            Ok(array.finish()?)
        }
        Some(Format::Table) => write_table(&selection, &decisions, out),
        None if io::stdout().is_terminal() => write_table(&selection, &decisions, out),
        Some(Format::Csv) | None => write_csv(&selection, review.map(|_| &decisions), out),
    })
}

fn write_table(selection: &Selection, decisions: &Decisions, out: &mut impl Write) -> Result {
    let mut rows = Vec::new();
    let mut total = 0;
    selection.for_each_cell(|cell| -> Result {
        total += 1;
        if rows.len() < TABLE_ROWS {
            let attempt = cell.attempt.cloned();
            rows.push((
                cell.candidate.to_owned(),
                cell.environment.to_owned(),
                cell.repetition,
                attempt,
                decisions.of(&cell),
            ));
        }
        Ok(())
    })?;
    let mut table = Table::part(&rows, total);
    table.name("candidate", |(candidate, ..)| candidate);
    table.name("environment", |(_, environment, ..)| environment);
    table.right("rep", |(_, _, repetition, ..)| repetition.to_string());
    table.left("outcome", |(.., attempt, _)| match attempt {
        Some(scored) => scorestone_render::outcome(scored.outcome),
        None => Styled::new(FAINT, "missing"),
    });
    table.left("attempt", |(.., attempt, _)| {
        attempt.as_ref().map_or_else(String::new, |one| short_id(one.id))
    });
    if rows.iter().any(|(.., decision)| decision.is_some()) {
        table.left("decided by", |(.., decision)| {
            decision.map_or_else(String::new, |one| format!("{} {}", one.action, short_id(one.assessment)))
        });
    }
    Ok(out.write_all(table.text(print::screen()).as_bytes())?)
}

/// A reviewed board has `decisions`, and two more columns for them.
fn write_csv(selection: &Selection, decisions: Option<&Decisions>, out: &mut impl Write) -> Result {
    // The writer's own conversion would hide the kind of an I/O error, and so a closed pipe.
    let failure = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => Failure::from(error),
        other => Failure::new(Exit::Failed, format!("{other:?}")),
    };
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    let header = ["candidate", "environment", "repetition", "attempt", "passed", "reward", "fault"];
    let marks = decisions.into_iter().flat_map(|_| ["decided_by", "assessment"]);
    csv.write_record(header.into_iter().chain(marks)).map_err(failure)?;
    selection.for_each_cell(|cell| {
        let candidate = inert(cell.candidate);
        let environment = inert(cell.environment);
        let attempt = cell.attempt.map(|scored| scored.id);
        let outcome = cell.attempt.map(|scored| OutcomeFields::from(scored.outcome)).unwrap_or_default();
        let fields = (candidate, environment, cell.repetition, attempt, outcome);
        let written = match decisions {
            Some(decisions) => {
                csv.serialize((fields, decisions.of(&cell).map(|one| (one.action, one.assessment)).unzip()))
            }
            None => csv.serialize(fields),
        };
        written.map_err(failure)
    })?;
    Ok(csv.flush()?)
}

/// A name that no spreadsheet takes for a formula, even one that splits the line at semicolons.
fn inert(name: &str) -> Cow<'_, str> {
    let is_formula = |part: &str| {
        let start = part.trim_start_matches(|character: char| character.is_whitespace() || character == '"');
        start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    let name = visible(name);
    if !name.split(';').any(is_formula) {
        return name;
    }
    let parts = name.split(';').map(|part| format!("{}{part}", if is_formula(part) { "'" } else { "" }));
    parts.collect::<Vec<_>>().join(";").into()
}
