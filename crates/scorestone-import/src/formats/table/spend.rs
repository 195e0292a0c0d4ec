//! A row's tokens, cost and duration.

use jiff::SignedDuration;
use scorestone::record::{Spend, Usage};

use super::cell::{Mark, Parsed};
use super::choices::Choices;
use super::row::Row;
use crate::Field;
use crate::base::{Counted, Out, Unreadable, microseconds, spend_of};
use crate::field::words;

/// How the headers of cached tokens end as Anthropic writes them, beside an input that leaves them out.
const ANTHROPIC: &[&str] = &["cachereadinputtokens", "cachecreationinputtokens"];

/// How those of an input end that has them, also where a gateway adds Anthropic's columns.
const INCLUSIVE: &[&str] = &["prompttokens", "totalinputtokens"];

pub(super) fn spend(row: &Row, choices: &Choices, out: &mut Out<'_>) -> Result<Spend, Unreadable> {
    let count = |field| row.value(field, Mark::count);
    let mut usage = Usage {
        nanodollars: guess(row, Field::CostUsd, Mark::nanodollars, out)?,
        input: count(Field::InputTokens)?,
        output: count(Field::OutputTokens)?,
        cache_read: count(Field::CacheReadTokens)?,
        cache_write: count(Field::CacheWriteTokens)?,
        reasoning: count(Field::ReasoningTokens)?,
    };
    let model = row.text(Field::Model)?;
    let has_parts = usage.cache_read.or(usage.cache_write).or(usage.reasoning).is_some();
    if choices.is_first_version || !(has_parts || row.columns.has(Field::UncachedInputTokens)) {
        return Ok(spend_of(&model, usage));
    }

    let uncached = if usage.input.is_none() { count(Field::UncachedInputTokens)? } else { None };
    usage.input = usage.input.or(uncached);
    let is_known_apart = uncached.is_some() || is_anthropic(row) || choices.cache_is_apart.contains(&*model);
    let total = row.columns.total_tokens.and_then(|index| row.mark().count(row.raw(index)).ok());
    let inclusive = Counted { usage, total, cache_is_apart: is_known_apart.then_some(true) }.inclusive();
    // What one row shows of how a model's tokens are counted holds for its other rows too.
    if inclusive.input != usage.input
        && !is_known_apart
        && !out.found.told.proved.cache_is_apart.contains(&*model)
    {
        out.found.told.proved.cache_is_apart.insert(model.to_string());
    }
    Ok(spend_of(&model, inclusive))
}

fn is_anthropic(row: &Row) -> bool {
    let ends_in = |field, endings: &[&str]| {
        row.index(field).is_some_and(|index| endings.iter().any(|end| row.columns.key(index).ends_with(end)))
    };
    let is_used = |field| row.value(field, Mark::count).is_ok_and(|count| count > Some(0));
    let mut cached = [Field::CacheReadTokens, Field::CacheWriteTokens].into_iter();
    cached.any(|field| ends_in(field, ANTHROPIC) && is_used(field)) && !ends_in(Field::InputTokens, INCLUSIVE)
}

/// In microseconds. A bare number has the unit that ends its header, or else is seconds.
pub(super) fn duration(row: &Row, out: &mut Out<'_>) -> Result<Option<u64>, Unreadable> {
    let Some(header) = row.columns.header(Field::Duration) else { return Ok(None) };
    let unit = match words(header).last().map_or("", String::as_str) {
        "ns" | "nanoseconds" => 1e-9,
        "us" | "micros" | "microseconds" => 1e-6,
        "ms" | "millis" | "milliseconds" | "durationms" => 1e-3,
        "min" | "mins" | "minutes" => 60.0,
        "h" | "hours" => 3600.0,
        _ => 1.0,
    };
    let parse = |mark: Mark, text: &str| {
        let spelled = || text.parse().ok().as_ref().map(SignedDuration::as_secs_f64);
        let seconds = mark.decimal(text).ok().map(|number| number * unit).or_else(spelled);
        seconds.and_then(microseconds).ok_or("is not a duration")
    };
    guess(row, Field::Duration, parse, out)
}

/// A value from a column that may have been taken by a common word, and then fails no import.
fn guess<T>(
    row: &Row,
    field: Field,
    parse: impl Fn(Mark, &str) -> Parsed<T>,
    out: &mut Out<'_>,
) -> Result<Option<T>, Unreadable> {
    match row.value(field, parse) {
        Err(_) if row.columns.is_guessed(field) => {
            let header = row.columns.header(field).unwrap_or_default();
            out.warn(format!("{header:?} cannot be read as the {field}, and is only kept as evidence"));
            Ok(None)
        }
        value => value,
    }
}
