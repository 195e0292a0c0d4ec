//! An experiment through all its versions.

use std::cmp::Reverse;

use scorestone::compare::{ChangeKind, Direction, EnvironmentTrend, History, Trend, VersionScore};

use super::reviewed::review_notes;
use crate::numbers::{count, figure, grouped, or_dash, time};
use crate::page::{Medium, Page};
use crate::style::{BAD, GOOD, PLAIN, Styled};
use crate::table::Table;
use crate::text::short_id;

/// How many rows each table lists unless more are asked for.
const DEFAULT_ROWS: usize = 20;

/// How many of a candidate's latest runs its trend draws.
const DRAWN_RUNS: usize = 20;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// The versions, trends and flips, with at most `top` rows in each table.
pub fn history(history: &History, medium: Medium, top: Option<usize>) -> String {
    let rows = top.unwrap_or(DEFAULT_ROWS);
    let mut page = Page::new(medium);
    let name = page.name(history.name.as_str());
    let direction = if history.lower_is_better { "; lower is better" } else { "" };
    page.heading(&format!("{name}: {}{direction}", count(history.versions.len() as u64, "version")));
    let longest = [
        versions(history, rows, &mut page),
        trends(history, rows, &mut page),
        flips(history, rows, &mut page),
    ];
    if longest.into_iter().any(|length| length > rows) {
        page.note("--top N lists more.");
    }
    let review = history.versions.first().and_then(|now| now.review.as_ref());
    review.into_iter().flat_map(review_notes).for_each(|note| page.note(&note));
    page.finish(
        &history.versions.first().map_or_else(String::new, |now| format!("current {}", now.entry.version.id)),
    )
}

/// How commands refer to the version that is `back` before the current one.
fn reference(history: &History, back: usize) -> String {
    if back == 0 { history.name.to_string() } else { format!("{}~{back}", history.name) }
}

/// A row for each candidate that a version changed. This and the other tables return how many rows they have.
fn versions(history: &History, most: usize, page: &mut Page) -> usize {
    let mut rows: Vec<(usize, Option<&VersionScore>)> = Vec::new();
    for (back, version) in history.versions.iter().enumerate() {
        let changed = version.candidates.iter().filter(|score| score.kind != ChangeKind::Unchanged);
        let before = rows.len();
        rows.extend(changed.map(|score| (back, Some(score))));
        if rows.len() == before {
            rows.push((back, None));
        }
    }
    let entry = |back: usize| &history.versions[back].entry;
    let assessments = |back: usize| Some(history.versions.get(back)?.review?.effects.assessments);
    let run_score = |score: Option<&VersionScore>| or_dash(score.and_then(|score| score.run_score), figure);
    let board_score = |score: Option<&VersionScore>| or_dash(score, |score| figure(score.strict_reward_mean));
    let mut table = Table::top(&rows, most);
    table.name("version", |&(back, _)| reference(history, back));
    if history.versions.iter().any(|version| version.entry.label.is_some()) {
        table.name("label", |&(back, _)| or_dash(entry(back).label.as_ref(), ToString::to_string));
    }
    table.left("published", |&(back, _)| time(entry(back).version.time_ms.saturating_mul(1000))).optional(2);
    table.left("id", |&(back, _)| short_id(entry(back).version.id)).optional(0);
    table.name("candidate", |&(_, score)| or_dash(score, |score| score.name.clone()));
    if rows.iter().any(|(_, score)| score.is_none_or(|score| score.kind != ChangeKind::NewRun)) {
        let what = |back: usize, score: Option<&VersionScore>| match score {
            Some(score) => score.kind.to_string(),
            None if assessments(back) != assessments(back + 1) => "reviewed".into(),
            None => "nothing new".into(),
        };
        table.left("change", |&(back, score)| what(back, score)).optional(3);
    }
    if history.versions.iter().any(|version| version.review.is_some()) {
        table.right("Assessments", |&(back, _)| or_dash(assessments(back), grouped)).optional(0);
    }
    table.right("score", |&(_, score)| run_score(score));
    let is_pooled = table.rows().iter().any(|&(_, score)| run_score(score) != board_score(score));
    if is_pooled {
        table.right("board", |&(_, score)| board_score(score)).optional(1);
    }
    page.table(&table);
    if is_pooled {
        page.note("The score is that run's alone. The board has all runs and environments of the version.");
    }
    rows.len()
}

fn trends(history: &History, most: usize, page: &mut Page) -> usize {
    let scores = || history.candidates.iter().flat_map(|trend| &trend.runs).map(|run| run.score);
    let is_share = scores().all(|score| (0.0..=1.0).contains(&score));
    let low = if is_share { 0.0 } else { scores().fold(f64::INFINITY, f64::min) };
    let high = if is_share { 1.0 } else { scores().fold(f64::NEG_INFINITY, f64::max) };
    let bar = |score: f64| BARS[((score - low) / (high - low) * (BARS.len() - 1) as f64).round() as usize];
    let drawing = |trend: &Trend| -> String {
        trend.runs[trend.runs.len().saturating_sub(DRAWN_RUNS)..].iter().map(|run| bar(run.score)).collect()
    };
    let flaky = |trend: &Trend| trend.environments.iter().filter(|one| one.flaky).count() as u64;
    page.heading("Trends");
    let mut table = Table::top(&history.candidates, most);
    table.name("candidate", |trend| &trend.name);
    table.right("runs", |trend| grouped(trend.runs.len() as u64)).optional(0);
    table.left("trend", drawing);
    table.right("first", |trend| or_dash(trend.runs.first(), |run| figure(run.score))).optional(1);
    table.right("latest", |trend| or_dash(trend.runs.last(), |run| figure(run.score)));
    table.right("flaky", |trend| grouped(flaky(trend))).optional(2);
    page.table(&table);
    history.candidates.len()
}

fn flips(history: &History, most: usize, page: &mut Page) -> usize {
    let all =
        history.candidates.iter().flat_map(|trend| trend.environments.iter().map(move |one| (trend, one)));
    let mut rows: Vec<(&Trend, &EnvironmentTrend)> = all.collect();
    if rows.is_empty() {
        page.note("No environment has flipped.");
        return 0;
    }
    rows.sort_by_key(|(_, one)| {
        one.last_flip
            .as_ref()
            .map_or((Reverse(0), None), |flip| (Reverse(flip.version), Some(flip.direction)))
    });
    let flipped = rows.iter().filter(|(_, one)| one.flips > 0).count() as u64;
    let flaky = rows.iter().filter(|(_, one)| one.flaky).count() as u64;
    let each = if history.candidates.len() > 1 { ", counted for each candidate" } else { "" };
    page.heading(&format!("Environments{each}: {} flipped, {} flaky", grouped(flipped), grouped(flaky)));

    let when = |one: &EnvironmentTrend| {
        let flip = one.last_flip.as_ref()?;
        let back = history.versions.partition_point(|version| version.entry.version.number > flip.version);
        let label = flip.label.as_ref().map_or_else(String::new, |label| format!(" ({label})"));
        Some(reference(history, back) + &label)
    };
    let went = |one: &EnvironmentTrend| match &one.last_flip {
        Some(flip) => {
            let style = if flip.direction == Direction::Better { GOOD } else { BAD };
            Styled::new(style, format!("{} → {}", figure(flip.old), figure(flip.new)))
        }
        None => Styled::new(PLAIN, "-"),
    };
    let mut table = Table::top(&rows, most);
    table.name("candidate", |(trend, _)| &trend.name);
    table.name("environment", |(_, one)| &one.environment);
    table.name("last flip", |(_, one)| or_dash(when(one), |text| text));
    table.left("went", |(_, one)| went(one)).optional(1);
    table.right("flips", |(_, one)| grouped(one.flips)).optional(0);
    table.left("flaky", |(_, one)| if one.flaky { "yes" } else { "no" });
    page.table(&table);
    if flaky > 0 {
        page.note("Flaky: it has flipped both ways, or has both passed and failed within one run.");
    }
    rows.len()
}
