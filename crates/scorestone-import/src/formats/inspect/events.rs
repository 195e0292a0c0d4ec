//! What a sample's events and limit tell of how it ran.

use scorestone::record::{Ending, Fault};

use super::header::Log;
use crate::base::{Json, Object};

/// From this release on, a sample that a limit stopped says so.
const LIMITS_TOLD_SINCE: u32 = 48;

/// The events before the first scorer starts.
fn solving(events: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    let starts_scoring = |event: &Json<'_>| match &*event.get("event").text() {
        "span_begin" => event.get("type").text() == "scorers",
        "step" => event.get("type").text() == "scorer",
        _ => false,
    };
    events.items().take_while(move |event| !starts_scoring(event))
}

/// Whether every answer of the model came from Inspect's cache. A grader's calls, which follow, do not matter.
pub(super) fn is_replay(events: Json<'_>) -> bool {
    let mut calls = solving(events).filter(|event| event.get("event").text() == "model").peekable();
    calls.peek().is_some() && calls.all(|call| call.get("cache").text() == "read")
}

/// How the solver stopped, if the log tells.
pub(super) fn ending(log: &Log, sample: &Object<'_>) -> Option<Ending> {
    // A summary has the limit's type alone.
    let limit = sample.get("limit");
    match &*limit.get("type").or(limit).text() {
        "" => {}
        "time" | "working" => return Some(Ending::Timeout),
        _ => return Some(Ending::Limit),
    }
    let error = sample.get("error");
    if !error.is_null() {
        let is_cancelled = Fault::of_error(&error.get("message").or(error).text()) == Fault::Cancelled;
        let events = sample.get("events");
        if is_cancelled || events.items().next().is_none() {
            return None;
        }
        let solver_raised = solving(events).any(|event| event.get("event").text() == "error");
        let was_scored = solving(events).count() < events.items().count();
        if solver_raised || !was_scored {
            return Some(Ending::Crashed);
        }
    }
    let answer = sample.get("output").get("choices").items().next().unwrap_or(Json::NULL);
    match &*answer.get("stop_reason").text() {
        "max_tokens" | "model_length" | "length" => Some(Ending::Limit),
        _ => log.is_since(LIMITS_TOLD_SINCE).then_some(Ending::Finished),
    }
}
