//! The columns that mean the same on every board.

use itertools::Itertools;
use scorestone::explain::Decision;
use scorestone::record::{Outcome, Retries, Spend, Usage};
use scorestone::selection::{Described, Family};
use scorestone::{Cell, ContentId, SelectError};

use crate::value::{Kind, Value};

/// What the Scorecards and the Review say of an entry.
pub(crate) struct Entry<'a> {
    pub(crate) cell: Cell<'a>,
    pub(crate) usage: Usage,
    pub(crate) decision: Option<Decision>,
    pub(crate) board: ContentId,
}

impl Entry<'_> {
    fn outcome(&self) -> Option<Outcome> {
        self.cell.attempt.map(|scored| scored.outcome)
    }

    fn retries(&self) -> Option<Retries> {
        self.cell.attempt?.retries
    }
}

pub(crate) type FromEntry = for<'a> fn(&Entry<'a>) -> Value<'a>;
pub(crate) type FromAttempt = fn(&mut Described<'_, '_>) -> Result<Value<'static>, SelectError>;

/// Where a column has its values from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Origin {
    Entry(FromEntry),
    Attempt(FromAttempt),
}

/// When a table has a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shown {
    Always,
    IfReviewed,
    IfLowerIsBetter,
    /// When it is asked for, by its own name or by this one.
    Under(&'static str),
}

pub(crate) struct Fixed {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    pub(crate) shown: Shown,
    pub(crate) origin: Origin,
}

const fn of_entry(name: &'static str, kind: Kind, shown: Shown, read: FromEntry) -> Fixed {
    Fixed { name, kind, shown, origin: Origin::Entry(read) }
}

const fn of_attempt(name: &'static str, kind: Kind, word: &'static str, read: FromAttempt) -> Fixed {
    Fixed { name, kind, shown: Shown::Under(word), origin: Origin::Attempt(read) }
}

/// The column that says which Attempts have evidence withheld.
pub(crate) const EVIDENCE: &str = "evidence";
/// The column that holds all checks.
pub(crate) const CHECKS: &str = "checks";

/// In the order in which tables have them. No name has a dot, and so none is that of a score, a check, a tag or
/// a piece of metadata.
pub(crate) static FIXED: &[Fixed] = {
    use Kind::*;
    use Shown::*;
    &[
        of_entry("candidate", Text, Always, |entry| Value::Text(entry.cell.candidate.into())),
        of_entry("environment", Text, Always, |entry| Value::Text(entry.cell.environment.into())),
        of_entry("repetition", Integer, Always, |entry| Value::Integer(entry.cell.repetition.into())),
        of_entry("attempt", Id, Always, |entry| {
            entry.cell.attempt.map_or(Value::Null, |scored| Value::Id(scored.id.0))
        }),
        of_entry("passed", Flag, Always, |entry| {
            entry.outcome().and_then(Outcome::has_passed).map_or(Value::Null, Value::Flag)
        }),
        of_entry("reward", Float, Always, |entry| {
            entry.outcome().and_then(Outcome::reward).map_or(Value::Null, Value::Float)
        }),
        of_entry("fault", Text, Always, |entry| {
            Value::text(entry.outcome().and_then(Outcome::fault).map(Into::into))
        }),
        of_entry("cost_usd", Float, Always, |entry| entry.usage.dollars().map_or(Value::Null, Value::Float)),
        of_entry("input_tokens", Integer, Always, |entry| Value::count(entry.usage.input)),
        of_entry("output_tokens", Integer, Always, |entry| Value::count(entry.usage.output)),
        of_entry("cache_read_tokens", Integer, Always, |entry| Value::count(entry.usage.cache_read)),
        of_entry("cache_write_tokens", Integer, Always, |entry| Value::count(entry.usage.cache_write)),
        of_entry("reasoning_tokens", Integer, Always, |entry| Value::count(entry.usage.reasoning)),
        of_entry("lower_is_better", Flag, IfLowerIsBetter, |_| Value::Flag(true)),
        of_entry("decided_by", Text, IfReviewed, |entry| Value::text(entry.decision.map(|one| one.action))),
        of_entry("assessment", Id, IfReviewed, |entry| {
            entry.decision.map_or(Value::Null, |one| Value::Id(one.assessment.0))
        }),
        of_entry("benchmark", Text, Under("benchmark"), |entry| {
            Value::text(entry.cell.definition.benchmark.as_deref())
        }),
        of_entry("model", Text, Under("model"), models),
        of_entry("ending", Text, Under("ending"), |entry| {
            Value::text(entry.cell.attempt.and_then(|scored| scored.ending).map(Into::into))
        }),
        of_attempt("started", Time, "time", |entry| {
            let started = entry.attempt()?.and_then(|attempt| attempt.facts.timing.started_us);
            Ok(started.map_or(Value::Null, Value::Time))
        }),
        of_attempt("duration", Float, "time", |entry| {
            Ok(entry.value(&"duration".into())?.as_f64().map_or(Value::Null, Value::Float))
        }),
        of_entry("retries", Integer, Under("retries"), |entry| {
            let count = entry.retries().map_or(0, |retries| retries.count.into());
            Value::count(entry.cell.attempt.and(Some(count)))
        }),
        of_entry("retries_usd", Float, Under("retries"), |entry| {
            let nanodollars = entry.retries().map_or(Some(0), |retries| retries.nanodollars);
            let usage = Usage { nanodollars: entry.cell.attempt.and(nanodollars), ..Usage::default() };
            usage.dollars().map_or(Value::Null, Value::Float)
        }),
        of_entry("content_id", Id, Under("ids"), |entry| {
            entry.cell.attempt.map_or(Value::Null, |scored| Value::Id(scored.content_id.0))
        }),
        of_entry("board", Id, Under("ids"), |entry| Value::Id(entry.board.0)),
        of_attempt(EVIDENCE, Text, EVIDENCE, evidence),
        of_attempt(CHECKS, Json, "checks_json", checks),
    ]
};

/// The models that its spend is counted under.
fn models<'a>(entry: &Entry<'a>) -> Value<'a> {
    let spent = entry.cell.attempt.into_iter().flat_map(|scored| scored.spend.by_model());
    let stated = spent.map(|(model, _)| &**model).filter(|model| *model != Spend::UNSTATED);
    match stated.at_most_one() {
        Ok(model) => Value::text(model),
        Err(mut several) => Value::Text(several.join(", ").into()),
    }
}

fn evidence(entry: &mut Described<'_, '_>) -> Result<Value<'static>, SelectError> {
    let word = entry.value(&EVIDENCE.into())?;
    let word = entry.cell.attempt.and(word.as_str());
    Ok(word.map_or(Value::Null, |word| Value::Text(word.to_owned().into())))
}

fn checks(entry: &mut Described<'_, '_>) -> Result<Value<'static>, SelectError> {
    let checks = entry.fields(Family::Check)?.into_owned();
    if checks.is_empty() {
        return Ok(Value::Null);
    }
    Ok(Value::Json(serde_json::Value::from_iter(checks).to_string().into()))
}
