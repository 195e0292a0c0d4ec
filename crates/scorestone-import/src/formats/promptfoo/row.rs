//! One row as an Attempt.

use std::collections::BTreeMap;

use scorestone::record::{Ending, Facts, Fault, Grader, Message, Outcome, Spend, Timing, Usage};
use scorestone::{Digest, Draft, NewAttachment};

use super::assertions::Assertions;
use super::columns::{OVERALL, TOOL};
use super::errors::error;
use super::eval::{Eval, Placed, RowKey};
use crate::base::{
    Basis, Better, Counted, ERROR_TEXT, Json, Object, Out, Unreadable, is_score, leading_bits,
    metadata_attachment, microseconds, nanodollars, outcome_of, pack_revision, prompt_messages, reply,
    spend_of,
};

pub(super) fn read(
    eval: &Eval,
    placed: Option<Placed>,
    record: Vec<u8>,
    out: &mut Out<'_>,
) -> Result<(), Unreadable> {
    let row = Object::parse(&record)?;
    let Placed { key: cell, fingerprint } = placed.ok_or("it does not say whether it succeeded")?;
    let column = &eval.columns[cell.column];
    let response = row.get("response").object();
    let grading = row.get("gradingResult");
    let error = error(&row);
    let is_replay = response.get("cached").flag() == Some(true);
    let assertions = Assertions::of(grading);
    let scorer = &*eval.scorer;
    let passed = row.get("success").flag().filter(|_| scorer == OVERALL);
    // promptfoo counts a grader that gave no judgment as 0. A row that passes even so has passed.
    let is_unjudged = match passed {
        Some(passed) => !passed && !assertions.is_rated,
        None => assertions.unjudged_scores.contains(scorer),
    };
    let outage = assertions.outage.filter(|_| is_unjudged && error.is_none());

    let named = row.get("namedScores").object();
    let judged = named.iter().filter(|(name, _)| !assertions.unjudged_scores.contains(*name));
    let all = judged.chain([(OVERALL, row.get(OVERALL))]).filter(|_| error.is_none() && outage.is_none());
    let mut scores: BTreeMap<_, _> =
        all.filter_map(|(name, score)| Some((name.to_owned(), score.figure().filter(is_score)?))).collect();
    let outcome = match &error {
        Some(error) => Outcome::Fault(Fault::of_error(error)),
        None if outage.is_some() => Outcome::Fault(Fault::Verifier),
        None => outcome_of(passed, scores.remove(scorer)),
    };
    let basis = Basis {
        has_verdict: passed.is_some(),
        better: Better::Higher,
        lacks_model: column.is_opaque,
        tie_break_bits: TIE_BREAK_BITS,
        has_new_figures: outage.is_some(),
        is_replay,
        fingerprint,
        ..Basis::default()
    };

    let stage = match error {
        _ if assertions.is_rated => Stage::Rated,
        Some(_) => Stage::Errored,
        None => Stage::Graded,
    };
    let grader =
        Grader::Tool { name: TOOL.into(), version: eval.version.clone(), scorer: Some(scorer.into()) };
    let latency = row.get("latencyMs").number().filter(|_| !is_replay);
    let facts = Facts {
        ending: ending(&response, outcome),
        checks: assertions.checks,
        scores,
        spend: spend(&row, &response, &column.model, is_replay),
        timing: Timing { started_us: None, duration_us: latency.and_then(|ms| microseconds(ms / 1e3)) },
        ..eval.execution(cell).facts(outcome, grader, Revision::of(eval, cell, &row, stage).packed())
    };
    let mut draft = Draft { messages: messages(&row, &response), ..Draft::new(facts) };
    draft.attachments.extend(error.or(outage).map(|error| NewAttachment::bytes(ERROR_TEXT, error)));
    if !assertions.reasons.is_empty() {
        draft.attachments.push(NewAttachment::bytes("verifier/reasons.txt", assertions.reasons));
    }
    if grading.get("tokensUsed").get("total").count() > Some(0) {
        out.left_behind("the tokens of promptfoo's graders, which only the source records have");
    }
    // The row's own `metadata` mixes the test's with whatever the provider and promptfoo added.
    let metadata = row.get("testCase").get("metadata").object();
    draft.attachments.extend(metadata_attachment(metadata.iter().filter(|(key, _)| !is_bookkeeping(key))));
    draft.attachments.extend([column.profile.attachment(), NewAttachment::json("source.json", record)]);
    out.attempt(draft, basis)
}

/// Whether promptfoo itself keeps this in a test's metadata. A red team's `pluginId` and `severity` are of use.
fn is_bookkeeping(key: &str) -> bool {
    key.starts_with("_promptfoo") || ["pluginConfig", "strategyConfig", "modifiers"].contains(&key)
}

/// How the provider's call stopped. Any other error may as well be a transform's or an assertion's.
fn ending(response: &Object<'_>, outcome: Outcome) -> Option<Ending> {
    match &*response.get("finishReason").text() {
        "stop" | "tool_calls" | "content_filter" => Some(Ending::Finished),
        "length" => Some(Ending::Limit),
        _ => {
            let timed_out = outcome == Outcome::Fault(Fault::Timeout) && response.get("output").is_null();
            timed_out.then_some(Ending::Timeout)
        }
    }
}

/// A retry replaces an error, and a person's rating replaces the assertions' verdict.
enum Stage {
    Errored,
    Graded,
    Rated,
}

const TIE_BREAK_BITS: u32 = 32;

/// Orders the exports of one row, by each field in turn.
struct Revision {
    stage: Stage,
    /// How much the export knows of the run.
    completeness: i64,
    tie_break: i64,
}

impl Revision {
    fn of(eval: &Eval, cell: RowKey, row: &Object<'_>, stage: Stage) -> Self {
        let completeness = i64::from(eval.version.is_some()) + i64::from(eval.benchmark.is_some());
        let version = eval.version.as_deref().unwrap_or_default();
        let names = Digest::of([version, &row.get("id").text(), &eval.runs[cell.run].name]);
        let candidate = eval.columns[cell.column].profile.candidate.digest;
        Self { stage, completeness, tie_break: leading_bits(Digest::of([names, candidate]), TIE_BREAK_BITS) }
    }

    fn packed(self) -> i64 {
        pack_revision(self.stage as i64, &[(self.completeness, 2), (self.tie_break, TIE_BREAK_BITS)])
    }
}

fn spend(row: &Object<'_>, response: &Object<'_>, model: &str, is_replay: bool) -> Spend {
    let tokens = response.get("tokenUsage").object();
    let details = tokens.get("completionDetails").object();
    let cached = details.get("cacheReadInputTokens").or(tokens.get("cached"));
    let fresh = |count: Json<'_>| count.count().filter(|count| !is_replay || *count > 0);
    let usage = Usage {
        nanodollars: nanodollars(row.get("cost")).or_else(|| nanodollars(response.get("cost"))),
        input: fresh(tokens.get("prompt")),
        output: fresh(tokens.get("completion")),
        // In a replay, `cached` counts what promptfoo's own cache saved.
        cache_read: cached.count().filter(|_| !is_replay),
        cache_write: fresh(details.get("cacheCreationInputTokens")),
        reasoning: fresh(details.get("reasoning")),
    };
    spend_of(model, Counted { usage, total: tokens.get("total").count(), cache_is_apart: None }.inclusive())
}

fn messages(row: &Object<'_>, response: &Object<'_>) -> Vec<Message> {
    let mut messages =
        row.get("prompt").get("raw").name().map_or_else(Vec::new, |prompt| prompt_messages(&prompt));
    let output = response.get("output");
    if !output.is_null() {
        messages.push(reply(output));
    }
    messages
}
