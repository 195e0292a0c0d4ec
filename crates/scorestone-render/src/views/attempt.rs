//! One Attempt, as JSON and for people.

use std::collections::BTreeMap;
use std::time::Duration;

use scorestone::explain::AttemptReview;
use scorestone::record::{Attachment, Attempt, Ending, Grader, Outcome, Timing};
use scorestone::summary::{Measure, RetrySummary, SpendSummary};
use scorestone::{AttemptId, ContentId, Digest, Error, Room, RunId, Verified, Withheld};
use serde::Serialize;

use super::correction::log_entry;
use super::outcome::outcome;
use super::treatment;
use crate::cost::cost;
use crate::numbers::{self, count, figure, grouped, or_dash};
use crate::screen::Screen;
use crate::style::{BAD, CAUTION, FAINT, GOOD, Styled};
use crate::table::Table;
use crate::text;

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
    #[serde(flatten)]
    outcome: Outcome,
    lower_is_better: bool,
    ending: Option<Ending>,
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
    reviews: Vec<AttemptReview>,
}

#[derive(Debug, Serialize)]
struct AttachmentView<'a> {
    #[serde(flatten)]
    attachment: &'a Attachment,
    withheld: Option<Withheld>,
}

impl<'a> AttemptView<'a> {
    /// Describes `attempt`, asking `room` which of its evidence is withheld and what Reviews made of it.
    pub fn new(room: &Room, attempt: &'a Verified<Attempt>) -> Result<Self, Error> {
        let Attempt { id, facts, evidence, .. } = &**attempt;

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
            outcome: facts.outcome,
            lower_is_better: facts.outcome.is_lower_better(),
            ending: facts.ending,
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
            reviews: room.reviews_of(attempt)?,
        })
    }

    /// The Attempt as text that fits `screen`.
    pub fn text(&self, screen: Screen) -> String {
        let certified = outcome(self.outcome);
        let suffix = if self.reviews.is_empty() { "" } else { " (as certified)" };
        let mut view = screen.paragraph(certified.style.bold(), &(certified.text + suffix));
        view +=
            &labelled(self.fields().into_iter().filter_map(|(label, value)| Some((label, value?))), screen);
        for review in &self.reviews {
            let headline = treatment::headline(review);
            view += &format!("\n{}", screen.paragraph(headline.style.bold(), &headline.text));
            if let Some(treatment) = &review.treatment {
                view += &labelled(treatment::fields(treatment, [self.candidate, self.environment]), screen);
                view.extend(treatment.assessments.iter().map(|entry| log_entry(entry, screen)));
            }
        }
        view + &self.tables(screen)
    }

    fn fields(&self) -> [(&'static str, Option<String>); 14] {
        let tries = self.retries.count;
        let withheld = self.messages_withheld.map(|how| format!(", withheld ({how})")).unwrap_or_default();
        let checks_passed = self.checks.values().filter(|passed| **passed).count();
        [
            ("candidate", Some(self.candidate.into())),
            ("environment", Some(self.environment.into())),
            ("benchmark", self.benchmark.map(String::from)),
            ("ending", self.ending.map(|ending| ending.to_string())),
            (
                "checks",
                (!self.checks.is_empty()).then(|| format!("{checks_passed} of {} passed", self.checks.len())),
            ),
            ("cost", Some(cost(self.spend.totals.usd, 1, 1))),
            (
                "retries",
                (tries > 0).then(|| format!("{tries} earlier, cost {}", cost(self.retries.usd, 1, 1))),
            ),
            ("started", self.timing.started_us.map(numbers::time)),
            ("took", self.timing.duration_us.map(|micros| format!("{:.1?}", Duration::from_micros(micros)))),
            ("graded by", Some(grader_words(self.grader))),
            ("transcript", Some(count(self.messages, "Message") + &withheld)),
            ("value", self.value.map(|value| text::elide(value, 400).into())),
            ("id", Some(self.id.to_string())),
            ("content id", Some(self.content_id.to_string())),
        ]
    }

    fn tables(&self, screen: Screen) -> String {
        let mut failed_first: Vec<_> = self.checks.iter().collect();
        failed_first.sort_by_key(|(_, passed)| **passed);
        let result = |passed| if passed { Styled::new(GOOD, "passed") } else { Styled::new(BAD, "failed") };
        let mut checks = Table::top(&failed_first, MOST_ROWS);
        checks.name("check", |(name, _)| name);
        checks.left("result", |(_, passed)| result(**passed));

        let by_name: Vec<_> = self.scores.iter().collect();
        let mut scores = Table::top(&by_name, MOST_ROWS);
        scores.name("score", |(name, _)| name);
        scores.right("value", |(_, score)| figure(**score));

        let tokens = |sum: Measure| or_dash(sum.total(), grouped);
        let mut usage = Table::top(&self.spend.by_model, MOST_ROWS);
        usage.name("model", |(model, _)| model);
        usage.right("cost", |(_, totals)| cost(totals.usd, 1, 1));
        usage.right("input", |(_, totals)| tokens(totals.input));
        usage.right("output", |(_, totals)| tokens(totals.output));
        usage.right("cache read", |(_, totals)| tokens(totals.cache_read)).optional(2);
        usage.right("cache write", |(_, totals)| tokens(totals.cache_write)).optional(0);
        usage.right("reasoning", |(_, totals)| tokens(totals.reasoning)).optional(1);

        let state = |withheld: Option<Withheld>| withheld.map(|how| format!("withheld ({how})"));
        let mut files = Table::top(&self.attachments, MOST_ROWS);
        files.name("attachment", |file| &file.attachment.name);
        files.right("size", |file| numbers::bytes(file.attachment.size));
        files.left("id", |file| text::short_id(file.attachment.id));
        files.left("", |file| Styled::new(CAUTION, state(file.withheld).unwrap_or_default()));

        [part(&checks, screen), part(&scores, screen), part(&usage, screen), part(&files, screen)].concat()
    }
}

/// Each value beside its label.
fn labelled(fields: impl IntoIterator<Item = (&'static str, String)>, screen: Screen) -> String {
    const LABEL_WIDTH: usize = 13;
    let mut lines = String::new();
    for (label, value) in fields {
        let value = text::visible(&value);
        for (line, number) in text::wrap(&value, screen.width - LABEL_WIDTH).iter().zip(0..) {
            let label = format!("{:LABEL_WIDTH$}", if number == 0 { label } else { "" });
            lines += &format!("{}{line}\n", screen.paint(FAINT, label));
        }
    }
    lines
}

/// A table after an empty line, unless it has no rows.
fn part<R>(table: &Table<'_, R>, screen: Screen) -> String {
    if table.rows().is_empty() { String::new() } else { format!("\n{}", table.text(screen)) }
}

pub(crate) fn grader_words(grader: &Grader) -> String {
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
