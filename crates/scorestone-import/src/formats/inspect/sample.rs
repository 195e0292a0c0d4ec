//! One sample as an Attempt.

use std::sync::Arc;

use scorestone::record::{Facts, Fault, Grader, Outcome, Retries, Spend, Timing, Usage};
use scorestone::{Digest, Draft, NewAttachment};

use super::header::{Log, TOOL};
use super::ids::SampleKey;
use super::scores::{self, Scores};
use super::transcript::Transcript;
use super::{definition, events};
use crate::base::{
    Basis, Counted, ERROR_TEXT, Json, Object, Out, Source, Unreadable, check_names, instant, leading_bits,
    metadata_attachment, microseconds, pack_revision,
};

/// From these releases on, input tokens leave the cache out, and the score of an errored sample counts.
const CACHE_APART_SINCE: u32 = 184;
const SCORED_ERRORS_SINCE: u32 = 248;

/// Scoring again and editing a score add events at the end of a sample, or just before its spans close.
const EVENTS_OF_SCORING: usize = 8;

const YEAR_2023: i64 = 1_672_531_200_000_000;

/// The form in which a sample is read. Of two copies of one state, the later form here wins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Summary,
    /// From a `.json` log or from chunks, as a converter writes them.
    Other,
    /// One member of an archive, as a run writes it.
    Member,
}

/// Queues the reading of the sample that the log lists as `cell`. If it is unreadable, the cell is missing.
pub(super) fn queue(
    source: &mut Source<'_>,
    log: &Arc<Log>,
    cell: SampleKey,
    bytes: usize,
    form: Form,
    record: impl FnOnce() -> Result<Vec<u8>, Unreadable> + Send + 'static,
) -> Result<(), Unreadable> {
    let log = log.clone();
    source.work((&cell).into(), bytes, move |out| {
        let read = record().and_then(|record| read(&log, record, form, out));
        match read {
            Ok(()) if form == Form::Summary => {
                out.warn("a sample is over the size limit, so only its scores are kept")
            }
            Err(_) if cell.epoch > 0 => out.planned(log.execution(&cell, None)),
            _ => {}
        }
        read
    })
}

fn read(log: &Log, record: Vec<u8>, form: Form, out: &mut Out<'_>) -> Result<(), Unreadable> {
    let sample = Object::parse(&record)?;
    let cell = log.cell(&sample).ok_or("it has no id, or its epoch is not a count")?;
    let scores = sample.get("scores").object();
    let error = sample.get("error");
    let Scores { outcome, has_verdict, scorer, checks, others } = Scores::read(&scores, &log.choice, out)?;
    let outcome = final_outcome(log, &sample, outcome);
    // A dictionary's first key may have no figure here and still be another than the other samples'.
    let is_scored = outcome.fault().is_none() || scores.iter().any(|(_, it)| it.get("value").is_object());
    if let Some(scorer) = scorer.clone().filter(|_| is_scored) {
        log.report_scorer(scorer, scores::available(&scores, &log.choice), out);
    }
    let transcript = Transcript::of(&sample, record.len());
    let retries = sample.get("error_retries").items().count() as u32;
    let grader = Grader::Tool { name: TOOL.into(), version: log.version.clone(), scorer };
    let revision = Revision::of(log, &sample, &scores, form).packed();
    let definition = definition::digest(&sample, &transcript, log.task_version.as_deref());
    let basis = Basis {
        has_verdict,
        better: log.choice.better(),
        lacks_model: log.lacks_model,
        merges_shards: log.merges_shards,
        tie_break_bits: TIE_BREAK_BITS,
        is_replay: events::is_replay(sample.get("events")),
        former_origins: log.former_origins(&cell),
        ..Basis::default()
    };
    let facts = Facts {
        ending: events::ending(log, &sample),
        checks,
        scores: others,
        spend: spend(log, &sample.get("model_usage").object())?,
        retries: (retries > 0).then_some(Retries { count: retries, nanodollars: None }),
        timing: Timing {
            started_us: instant(sample.get("started_at")),
            duration_us: sample.get("total_time").number().and_then(microseconds),
        },
        ..log.execution(&cell, definition).facts(outcome, grader, revision)
    };
    let mut draft = Draft { messages: transcript.messages(), ..Draft::new(facts) };
    if !error.is_null() {
        let text = [error.get("message").or(error).text(), error.get("traceback").text()].join("\n\n");
        draft.attachments.push(NewAttachment::bytes(ERROR_TEXT, text.trim_end()));
    }
    let explained =
        |(name, score): (&str, Json<'_>)| Some(format!("{name}: {}\n", score.get("explanation").name()?));
    let explanations: String = scores.iter().filter_map(explained).collect();
    if !explanations.is_empty() {
        draft.attachments.push(NewAttachment::bytes("verifier/explanations.txt", explanations));
    }
    draft.attachments.extend(metadata_attachment(sample.get("metadata").object().iter()));
    drop(transcript);
    draft.attachments.extend([log.profile.attachment(), NewAttachment::json("source.json", record)]);
    out.attempt(draft, basis)
}

/// What errors and later decisions make of the outcome that the scores gave.
fn final_outcome(log: &Log, sample: &Object<'_>, scored: Outcome) -> Outcome {
    let error = sample.get("error");
    if !sample.get("invalidation").is_null() || scored == Outcome::Fault(Fault::Excluded) {
        return Outcome::Fault(Fault::Excluded);
    }
    if error.is_null() {
        return scored;
    }
    match Fault::of_error(&error.get("message").or(error).text()) {
        fault @ (Fault::Cancelled | Fault::RateLimit | Fault::Authentication) => Outcome::Fault(fault),
        _ if scored.reward().is_some() && log.is_since(SCORED_ERRORS_SINCE) => scored,
        fault => Outcome::Fault(fault),
    }
}

fn spend(log: &Log, by_model: &Object<'_>) -> Result<Spend, Unreadable> {
    check_names("models", by_model.keys().map(str::len))?;
    let usage = |model: &str, counts: &Object<'_>| {
        let count = |key| counts.get(key).count();
        let usage = Usage {
            nanodollars: counts.get("total_cost").number().and_then(Usage::nanodollars_from),
            input: count("input_tokens"),
            output: count("output_tokens"),
            cache_read: count("input_tokens_cache_read").or(count("cache_read_input_tokens")),
            cache_write: count("input_tokens_cache_write").or(count("cache_creation_input_tokens")),
            reasoning: count("reasoning_tokens"),
        };
        // Anthropic has always counted its cache apart, whatever an early release made the total.
        let is_anthropic = model.starts_with("anthropic/") || model.starts_with("claude");
        let apart = log.is_since(CACHE_APART_SINCE) || is_anthropic;
        Counted { usage, total: count("total_tokens"), cache_is_apart: apart.then_some(true) }.inclusive()
    };
    Ok(by_model.iter().map(|(model, counts)| (model, usage(model, &counts.object()))).collect())
}

const TIE_BREAK_BITS: u32 = 23;

/// Orders the states of one sample, by each field in turn.
struct Revision {
    /// When it last changed, in sixteenths of a second since 2023.
    changed: i64,
    edits: i64,
    form: Form,
    /// Lets one win of the copies that retries and conversions make, which differ in spelling alone. It leaves
    /// out the scores: two copies that differ in nothing but a score, with no record of an edit, are refused.
    tie_break: i64,
}

impl Revision {
    fn of(log: &Log, sample: &Object<'_>, scores: &Object<'_>, form: Form) -> Self {
        let edits = || scores.iter().flat_map(|(_, score)| score.get("history").items());
        let events: Vec<_> = sample.get("events").items().collect();
        let is_scoring = |event: &&Json<'_>| event.get("event").text().starts_with("score");
        let scorings = events.iter().rev().take(EVENTS_OF_SCORING).filter(is_scoring);
        let stamped = edits().map(|edit| edit.get("provenance")).chain([sample.get("invalidation")]);
        let stamps = stamped.chain(scorings.chain(events.last()).copied()).map(|it| it.get("timestamp"));
        let changed = stamps.chain([sample.get("completed_at")]).filter_map(instant).max().or(log.created);

        let candidate = &log.profile.candidate;
        let version = log.version.as_deref().unwrap_or_default();
        let header = Digest::of([candidate.digest.as_ref(), candidate.name.as_bytes(), version.as_bytes()]);
        let mut spelling = blake3::Hasher::new();
        spelling.update(header.as_ref());
        for (_, value) in sample.iter().filter(|(key, _)| *key != "scores") {
            spelling.update(value.bytes());
        }
        Self {
            changed: ((changed.unwrap_or(0) - YEAR_2023) / 62_500).clamp(0, (1 << 35) - 1),
            edits: edits().count() as i64,
            form,
            tie_break: leading_bits(Digest::of([spelling.finalize().as_bytes()]), TIE_BREAK_BITS),
        }
    }

    fn packed(self) -> i64 {
        pack_revision(
            self.changed,
            &[(self.edits, 3), (self.form as i64, 2), (self.tie_break, TIE_BREAK_BITS)],
        )
    }
}
