//! One row as an Attempt.

use std::collections::BTreeMap;

use scorestone::record::{Facts, Fault, Grader, Message, Outcome, Spend, Timing, Usage};
use scorestone::{Digest, Draft, NewAttachment};

use super::columns::TOOL;
use super::eval::{Eval, OVERALL, RowKey};
use crate::base::{
    Basis, Counted, ERROR_TEXT, Json, Object, Out, Unreadable, excerpt, is_score, leading_bits, microseconds,
    nanodollars, outcome_of, pack_revision, prompt_messages, reply, spend_of,
};

/// The `failureReason` of an error, as against a failed assertion.
const ERRORED: u64 = 2;

pub(super) fn read(
    eval: &Eval,
    cell: Option<RowKey>,
    record: Vec<u8>,
    out: &mut Out<'_>,
) -> Result<(), Unreadable> {
    let row = Object::parse(&record)?;
    let cell = cell.ok_or("it does not say whether it succeeded")?;
    let column = &eval.columns[cell.column];
    let response = row.get("response").object();
    let grading = row.get("gradingResult");
    let error = error(&row);
    let is_replay = response.get("cached").flag() == Some(true);
    if is_replay {
        out.warn("a result is a replay from promptfoo's cache, and no fresh attempt");
    }

    let named = row.get("namedScores").object();
    let all = named.iter().chain([(OVERALL, row.get(OVERALL))]).filter(|_| error.is_none());
    let mut scores: BTreeMap<_, _> =
        all.filter_map(|(name, score)| Some((name.to_owned(), score.figure().filter(is_score)?))).collect();
    let scorer = out.options.scorer.as_deref().unwrap_or(OVERALL);
    let outcome = match &error {
        Some(error) => Outcome::Fault(Fault::of_error(error)),
        None => outcome_of(row.get("success").flag().filter(|_| scorer == OVERALL), scores.remove(scorer)),
    };
    let mut assertions = Assertions::default();
    assertions.add(grading, "");

    let stage = match error {
        _ if assertions.is_rated => Stage::Rated,
        Some(_) => Stage::Errored,
        None => Stage::Graded,
    };
    let grader =
        Grader::Tool { name: TOOL.into(), version: eval.version.clone(), scorer: Some(scorer.into()) };
    let latency = row.get("latencyMs").number().filter(|_| !is_replay);
    let facts = Facts {
        checks: assertions.checks,
        scores,
        spend: spend(&row, &response, &column.model, is_replay),
        timing: Timing { started_us: None, duration_us: latency.and_then(|ms| microseconds(ms / 1e3)) },
        ..eval.execution(cell).facts(outcome, grader, Revision::of(eval, cell, &row, stage).packed())
    };
    let mut draft = Draft { messages: messages(&row, &response), ..Draft::new(facts) };
    draft.attachments.extend(error.map(|error| NewAttachment::bytes(ERROR_TEXT, error)));
    if !assertions.reasons.is_empty() {
        draft.attachments.push(NewAttachment::bytes("verifier/reasons.txt", assertions.reasons));
    }
    if grading.get("tokensUsed").get("total").count() > Some(0) {
        out.left_behind("the tokens of promptfoo's graders, which only the source records have");
    }
    draft.attachments.extend([column.profile.attachment(), out.json_attachment("source.json", record)]);
    out.attempt(draft, Basis { tie_break_bits: TIE_BREAK_BITS, ..Basis::default() })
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

/// The text of the error, if the row is one. A failed assertion and an empty response fill `error` too.
fn error(row: &Object<'_>) -> Option<String> {
    let text = row.get("error").or(row.get("response").get("error")).text();
    let is_error = match row.get("failureReason").count() {
        Some(reason) => reason == ERRORED,
        None => !text.is_empty() && text != "No output" && row.get("gradingResult").is_null(),
    };
    is_error.then(|| text.into_owned())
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

#[derive(Default)]
struct Assertions {
    checks: BTreeMap<String, bool>,
    uses: foldhash::HashMap<String, u32>,
    reasons: String,
    /// Whether a person has rated the row in promptfoo's viewer.
    is_rated: bool,
}

impl Assertions {
    /// Adds the components of a result. A check is named by its metric or type: its value can be any text.
    fn add(&mut self, result: Json<'_>, within: &str) {
        let gist = |result: Json<'_>| ["pass", "score", "reason"].map(|key| result.get(key).canonical());
        let mut components = result.get("componentResults").items().peekable();
        while let Some(component) = components.next() {
            let assertion = component.get("assertion").or(component.get("metadata").get("assertionSet"));
            let kind = assertion.get("metric").or(assertion.get("type")).name();
            self.is_rated |= assertion.get("type").text() == "human";
            let mut name = format!("{within}{}", excerpt(kind.as_deref().unwrap_or("assertion"), 100));
            let uses = self.uses.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
            if *uses > 1 {
                name = format!("{name} #{uses}");
            }
            self.checks.extend(component.get("pass").flag().map(|passed| (name.clone(), passed)));
            if let Some(reason) = component.get("reason").name() {
                self.reasons.push_str(&format!("{name}: {reason}\n"));
            }
            self.add(component, &format!("{name}/"));
            // promptfoo lists a set's members again, right after the set.
            for member in component.get("componentResults").items() {
                components.next_if(|next| gist(*next) == gist(member));
            }
        }
    }
}
