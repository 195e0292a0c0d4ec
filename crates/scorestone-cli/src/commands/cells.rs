//! `cells`

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};

use scorestone::{Cell, Reference, Scorebook};
use scorestone_render::Table;
use scorestone_render::style::{FAINT, Styled};
use scorestone_render::text::{short_id, visible};

use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::limits::BookFlags;
use crate::output::{self, JsonArray};
use crate::print;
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
    filter: Filter,
    #[command(flatten)]
    limits: BookFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters (several of one kind admit any of them)")]
struct Filter {
    /// Only this candidate
    #[arg(long, value_name = "NAME")]
    candidate: Vec<String>,
    /// Only this environment
    #[arg(long, value_name = "NAME")]
    environment: Vec<String>,
    /// Only verdicts that passed
    #[arg(long)]
    passed: bool,
    /// Only verdicts that failed
    #[arg(long)]
    failed: bool,
    /// Only faults
    #[arg(long)]
    faulted: bool,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let book = args.limits.read(&context.existing_room()?, &args.reference)?;
    let selection = Selection::new(&book, &args.filter)?;
    print::stream(|out| match args.format {
        Some(Format::Jsonl) => selection.each(|cell| Ok(output::json_line(out, &cell)?)),
        _ if context.json => {
            let mut array = JsonArray::new(out);
            selection.each(|cell| Ok(array.push(&cell)?))?;
            Ok(array.finish()?)
        }
        Some(Format::Table) => write_table(&selection, out),
        None if io::stdout().is_terminal() => write_table(&selection, out),
        Some(Format::Csv) | None => write_csv(&selection, out),
    })
}

struct Selection<'a> {
    book: &'a Scorebook,
    filter: &'a Filter,
    candidates: Vec<bool>,
}

impl<'a> Selection<'a> {
    /// Refuses a name that the book lacks, since no rows would look like an answer.
    fn new(book: &'a Scorebook, filter: &'a Filter) -> Result<Self> {
        let absent = |what, name| Failure::new(Exit::NotFound, format!("it has no {what} \"{name}\""));
        let mut candidates = vec![filter.candidate.is_empty(); book.labels().len()];
        for name in &filter.candidate {
            let found = book.candidates_called(name);
            if found.is_empty() {
                return Err(absent("candidate", name.as_str()).hint("`scorestone summary REF` lists them"));
            }
            candidates[found].fill(true);
        }
        let mut unseen: BTreeSet<&str> = filter.environment.iter().map(String::as_str).collect();
        if !unseen.is_empty() {
            book.for_each_cell(|cell| -> Result {
                unseen.remove(cell.environment);
                Ok(())
            })?;
        }
        match unseen.first() {
            Some(name) => Err(absent("environment", name)),
            None => Ok(Self { book, filter, candidates }),
        }
    }

    fn each(&self, mut visit: impl FnMut(Cell<'_>) -> Result) -> Result {
        self.book.for_each_cell(|cell| if self.admits(&cell) { visit(cell) } else { Ok(()) })
    }

    fn admits(&self, cell: &Cell<'_>) -> bool {
        let Filter { environment, passed, failed, faulted, .. } = self.filter;
        let is_asked_for = cell.attempt.is_some_and(|scored| match scored.outcome.has_passed() {
            Some(true) => *passed,
            Some(false) => *failed,
            None => *faulted && scored.outcome.fault().is_some(),
        });
        self.candidates[cell.candidate_index]
            && (is_asked_for || !(passed | failed | faulted))
            && (environment.is_empty() || environment.iter().any(|name| name == cell.environment))
    }
}

fn write_table(selection: &Selection<'_>, out: &mut impl Write) -> Result {
    let mut rows = Vec::new();
    let mut total = 0;
    selection.each(|cell| {
        total += 1;
        if rows.len() < TABLE_ROWS {
            let attempt = cell.attempt.cloned();
            rows.push((cell.candidate.to_owned(), cell.environment.to_owned(), cell.repetition, attempt));
        }
        Ok(())
    })?;
    let mut table = Table::part(&rows, total);
    table.name("candidate", |(candidate, ..)| candidate);
    table.name("environment", |(_, environment, ..)| environment);
    table.right("rep", |(.., repetition, _)| repetition.to_string());
    table.left("outcome", |(.., attempt)| match attempt {
        Some(scored) => scorestone_render::outcome(scored.outcome),
        None => Styled::new(FAINT, "missing"),
    });
    table.left("attempt", |(.., attempt)| attempt.as_ref().map_or_else(String::new, |one| short_id(one.id)));
    Ok(out.write_all(table.text(print::screen()).as_bytes())?)
}

fn write_csv(selection: &Selection<'_>, out: &mut impl Write) -> Result {
    // The writer's own conversion would hide the kind of an I/O error, and so a closed pipe.
    let failure = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => Failure::from(error),
        other => Failure::new(Exit::Failed, format!("{other:?}")),
    };
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    let header = ["candidate", "environment", "repetition", "attempt", "passed", "reward", "fault"];
    csv.write_record(header).map_err(failure)?;
    selection.each(|cell| {
        let candidate = inert(cell.candidate);
        let environment = inert(cell.environment);
        let attempt = cell.attempt.map(|scored| scored.id);
        let outcome = cell.attempt.map(|scored| OutcomeFields::from(scored.outcome)).unwrap_or_default();
        csv.serialize((candidate, environment, cell.repetition, attempt, outcome)).map_err(failure)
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
