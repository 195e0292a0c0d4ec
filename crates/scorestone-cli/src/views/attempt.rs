//! One Attempt, as JSON and for people.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use indicatif::{HumanBytes, HumanCount};
use scorestone::record::{Attachment, Attempt, Fault, Grader, Outcome, Timing};
use scorestone::summary::{Measure, RetrySummary, SpendSummary, Totals};
use scorestone::{AttemptId, ContentId, Digest, Error, Room, RunId, Verified, Withheld};
use serde::Serialize;

use super::summary::cost;
use crate::output::table::{Cell, Column, Table};
use crate::output::text::{self, count};
use crate::output::{Screen, style};

/// How many rows each of an Attempt's tables lists.
const MOST_ROWS: usize = 50;

/// An Attempt as the command line's JSON shows it.
#[derive(Debug, Serialize)]
pub struct AttemptView<'a> {
    id: AttemptId,
    content_id: ContentId,
    candidate: &'a str,
    candidate_digest: Digest,
    environment: &'a str,
    benchmark: Option<&'a str>,
    environment_digest: Option<Digest>,
    passed: Option<bool>,
    reward: Option<f64>,
    fault: Option<Fault>,
    checks: &'a BTreeMap<String, bool>,
    scores: &'a BTreeMap<String, f64>,
    spend: SpendSummary,
    retries: RetrySummary,
    timing: Timing,
    grader: &'a Grader,
    runs: &'a [RunId],
    messages: u64,
    messages_withheld: Option<Withheld>,
    attachments: Vec<AttachmentView<'a>>,
    /// The inline value, as EDN.
    value: Option<&'a str>,
    #[serde(skip)]
    outcome: Outcome,
}

#[derive(Debug, Serialize)]
struct AttachmentView<'a> {
    #[serde(flatten)]
    attachment: &'a Attachment,
    withheld: Option<Withheld>,
}

impl<'a> AttemptView<'a> {
    /// Describes `attempt`, asking `room` only which of its evidence is withheld.
    pub fn new(room: &Room, attempt: &'a Verified<Attempt>) -> Result<Self, Error> {
        let Attempt { id, facts, evidence } = &**attempt;
        let (passed, reward) = facts.outcome.verdict().unzip();
        let attachments = evidence.attachments.iter().zip(room.withheld(&evidence.attachments)?);
        let mut retries = RetrySummary::default();
        if let Some(earlier) = facts.retries {
            retries.count = earlier.count.into();
            retries.usd.0 = Measure {
                known: earlier.nanodollars.unwrap_or(0),
                unknown: earlier.nanodollars.is_none().into(),
            };
        }
        Ok(Self {
            id: *id,
            content_id: attempt.content_id(),
            candidate: &facts.candidate.name,
            candidate_digest: facts.candidate.digest,
            environment: &facts.environment.name,
            benchmark: facts.environment.benchmark.as_deref(),
            environment_digest: facts.environment.digest,
            passed,
            reward,
            fault: facts.outcome.fault(),
            checks: &facts.checks,
            scores: &facts.scores,
            spend: (&facts.spend).into(),
            retries,
            timing: facts.timing,
            grader: &facts.grader,
            runs: &evidence.runs,
            messages: evidence.message_count(),
            messages_withheld: room.messages_withheld(attempt)?,
            attachments: attachments
                .map(|(attachment, withheld)| AttachmentView { attachment, withheld })
                .collect(),
            value: facts.value.as_ref().map(|value| value.as_str()),
            outcome: facts.outcome,
        })
    }

    pub(crate) fn terminal(&self, screen: Screen) -> String {
        const LABEL_WIDTH: usize = 13;
        let mut view = screen.paragraph(outcome_style(self.outcome).bold(), &outcome_words(self.outcome));
        for (label, value) in self.fields() {
            let Some(value) = value else { continue };
            let value = text::visible(&value);
            for (line, number) in text::wrap(&value, screen.width - LABEL_WIDTH).iter().zip(0..) {
                let label = format!("{:LABEL_WIDTH$}", if number == 0 { label } else { "" });
                view += &format!("{}{line}\n", screen.paint(style::FAINT, label));
            }
        }
        self.tables().into_iter().flatten().fold(view, |view, table| view + "\n" + &table.text(screen))
    }

    fn fields(&self) -> [(&'static str, Option<String>); 13] {
        let tries = self.retries.count;
        let withheld = self.messages_withheld.map(|how| format!(", withheld ({how})")).unwrap_or_default();
        let checks_passed = self.checks.values().filter(|passed| **passed).count();
        [
            ("candidate", Some(self.candidate.into())),
            ("environment", Some(self.environment.into())),
            ("benchmark", self.benchmark.map(String::from)),
            (
                "checks",
                (!self.checks.is_empty()).then(|| format!("{checks_passed} of {} passed", self.checks.len())),
            ),
            ("cost", Some(cost(self.spend.totals.usd, 1, 1))),
            (
                "retries",
                (tries > 0).then(|| format!("{tries} earlier, cost {}", cost(self.retries.usd, 1, 1))),
            ),
            ("started", self.timing.started_us.map(text::time)),
            ("took", self.timing.duration_us.map(|micros| format!("{:.1?}", Duration::from_micros(micros)))),
            ("graded by", Some(grader_words(self.grader))),
            ("transcript", Some(count(self.messages, "Message") + &withheld)),
            ("value", self.value.map(|value| text::elide(value, 400).into())),
            ("id", Some(self.id.to_string())),
            ("content id", Some(self.content_id.to_string())),
        ]
    }

    fn tables(&self) -> [Option<Table>; 4] {
        let mut checks: Vec<_> = self.checks.iter().collect();
        checks.sort_by_key(|(_, passed)| **passed);
        let check = |(name, passed): (&String, &bool)| match passed {
            true => [name.into(), Cell::styled(style::GOOD, "passed")],
            false => [name.into(), Cell::styled(style::BAD, "failed")],
        };
        let score = |(name, score): (&String, &f64)| [name.into(), text::figure(*score).into()];
        let usage = |(model, totals): &(Arc<str>, Totals)| {
            let tokens = |sum: Measure| sum.total().map_or("-".into(), |total| HumanCount(total).to_string());
            let Totals { usd, input, output, cache_read, cache_write, reasoning } = *totals;
            let [input, output, read, write, reasoning] =
                [input, output, cache_read, cache_write, reasoning].map(tokens);
            [model.to_string(), cost(usd, 1, 1), input, output, read, write, reasoning].map(Cell::from)
        };
        let attachment = |AttachmentView { attachment, withheld }: &AttachmentView<'_>| {
            let state = withheld.map(|how| format!("withheld ({how})")).unwrap_or_default();
            let size = HumanBytes(attachment.size).to_string();
            [
                (&attachment.name).into(),
                size.into(),
                text::short_id(attachment.id).into(),
                Cell::styled(style::CAUTION, state),
            ]
        };
        let usage_columns = [
            Column::name("model"),
            Column::right("cost"),
            Column::right("input"),
            Column::right("output"),
            Column::right("cache read").optional(2),
            Column::right("cache write").optional(0),
            Column::right("reasoning").optional(1),
        ];
        let attachment_columns =
            [Column::name("attachment"), Column::right("size"), Column::left("id"), Column::left("")];
        [
            listing([Column::name("check"), Column::left("result")], checks.into_iter().map(check)),
            listing([Column::name("score"), Column::right("value")], self.scores.iter().map(score)),
            listing(usage_columns, self.spend.by_model.iter().map(usage)),
            listing(attachment_columns, self.attachments.iter().map(attachment)),
        ]
    }
}

fn listing<const N: usize>(
    columns: [Column; N],
    rows: impl ExactSizeIterator<Item = [Cell; N]>,
) -> Option<Table> {
    let (mut table, total) = (Table::new(columns), rows.len());
    rows.take(MOST_ROWS).for_each(|row| table.row(row));
    table.more(total.saturating_sub(MOST_ROWS));
    (total > 0).then_some(table)
}

pub(crate) fn outcome_style(outcome: Outcome) -> anstyle::Style {
    match outcome {
        Outcome::Verdict { passed: true, .. } => style::GOOD,
        Outcome::Verdict { passed: false, .. } => style::BAD,
        Outcome::Fault(_) => style::CAUTION,
    }
}

pub(crate) fn outcome_words(outcome: Outcome) -> String {
    match outcome {
        Outcome::Verdict { passed, reward } => {
            format!("{}, reward {}", if passed { "passed" } else { "failed" }, text::figure(reward))
        }
        Outcome::Fault(fault) => format!("fault: {fault}"),
    }
}

fn grader_words(grader: &Grader) -> String {
    match grader {
        Grader::Verifier { confined: true } => "its verifier, confined".into(),
        Grader::Verifier { confined: false } => "its verifier, not confined".into(),
        Grader::Tool { name, version, scorer } => {
            let version = version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
            let scorer = scorer.as_ref().map(|scorer| format!(", scorer {scorer}")).unwrap_or_default();
            format!("{name}{version}{scorer}")
        }
    }
}
