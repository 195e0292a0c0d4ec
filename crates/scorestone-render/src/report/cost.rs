//! Cost against score. The drawing is laid out in percentages, so its text keeps its size on any screen.

use maud::{Markup, html};
use scorestone::summary::{Row, Summary};
use unicode_width::UnicodeWidthStr;

use super::links::Links;
use super::parts::{self, label, place};
use crate::axis::Axis;
use crate::cost::{cost, is_priced};
use crate::numbers::dollars;
use crate::score::{Scores, reach};

/// With more points than this, only those on the frontier are large and numbered.
const FEW: usize = 12;

/// The least size of the plot at which names are shown, and the room that a mark and a letter take, in pixels.
const PLOT: [f64; 2] = [560.0, 300.0];
const MARK: f64 = 13.0;
const LETTER: f64 = 7.0;
const NAME_GAP: f64 = MARK + 3.0;

const TITLE: &str = "Cost against score";

struct Point<'a> {
    row: &'a Row,
    rank: usize,
    usd: f64,
    /// The score, negated where lower is better.
    merit: f64,
    on_frontier: bool,
}

pub(crate) fn section(summary: &Summary, links: &dyn Links) -> Markup {
    let rows = parts::listed(&summary.candidates);
    if !rows.iter().any(is_priced) {
        let lead =
            "No candidate is priced, so there is nothing to draw. An unknown cost is never taken for $0.";
        return parts::section("cost", TITLE, lead, html! {});
    }
    let scores = Scores::of(summary);
    let points = points(rows, summary.sign());
    let undrawn: Vec<_> =
        rows.iter().zip(1..).filter(|(row, _)| row.usd_per_attempt.zip(row.reward_mean).is_none()).collect();
    let body = html! {
        @if !points.is_empty() {
            div.beside {
                (plot(&points, &scores, summary.sign(), links))
                div.key {
                    (key(links, "On the frontier", "mark frontier", points.iter().rev().filter(|point| point.on_frontier).map(|point| point.entry(&scores))))
                    @if points.len() <= FEW {
                        (key(links, "Behind it", "mark", points.iter().filter(|point| !point.on_frontier).map(|point| point.entry(&scores))))
                    }
                }
            }
        }
        div.key.undrawn {
            (key(links, "Not drawn", "mark absent", undrawn.iter().map(|&(row, rank)| (rank, row, why_undrawn(row)))))
        }
        (parts::left_out(summary.candidates.len(), rows.len(), "candidate", "summary --json"))
    };
    let lead = "Up and to the left is better. The line is the frontier: no candidate scores better for the same money.";
    parts::section("cost", TITLE, lead, body)
}

/// The candidates that have both figures, cheapest first.
fn points(rows: &[Row], sign: f64) -> Vec<Point<'_>> {
    let mut points = Vec::new();
    for (row, rank) in rows.iter().zip(1..).filter(|(row, _)| row.verdicts > 0) {
        let merit = sign * row.strict_reward_mean;
        points.extend(row.usd_per_attempt.map(|usd| Point { row, rank, usd, merit, on_frontier: false }));
    }
    points.sort_by(|a, b| a.usd.total_cmp(&b.usd).then(b.merit.total_cmp(&a.merit)));
    let mut usd = 0.0;
    let mut merit = f64::NEG_INFINITY;
    for point in &mut points {
        // Scores that differ only by the order of addition are the same score.
        point.on_frontier = point.merit > merit + 1e-12 || (point.usd == usd && point.merit >= merit - 1e-12);
        if point.on_frontier {
            usd = point.usd;
            merit = point.merit;
        }
    }
    points
}

impl<'a> Point<'a> {
    fn entry(&self, scores: &Scores<'_>) -> (usize, &'a Row, String) {
        (
            self.rank,
            self.row,
            format!("{} at {}", scores.value(self.row.strict_reward_mean), dollars(self.usd)),
        )
    }
}

fn why_undrawn(row: &Row) -> String {
    let attempts = row.verdicts + row.faults;
    match row.reward_mean {
        None => "no verdict".into(),
        _ if is_priced(row) => cost(row.spend.totals.usd, attempts, attempts),
        _ => "unpriced".into(),
    }
}

fn key<'a>(
    links: &dyn Links,
    title: &str,
    mark: &str,
    entries: impl Iterator<Item = (usize, &'a Row, String)>,
) -> Markup {
    let mut entries = entries.peekable();
    html! {
        @if entries.peek().is_some() {
            h3 { (title) }
            ul {
                @for (rank, row, remark) in entries {
                    li { span class=(mark) { (rank) } span { (parts::link(links.candidate(&row.name), parts::name(&row.name))) " " small { (remark) } } }
                }
            }
        }
    }
}

fn plot(points: &[Point<'_>], scores: &Scores<'_>, sign: f64, links: &dyn Links) -> Markup {
    let few = points.len() <= FEW;
    let reach =
        |point: &Point<'_>| if few { reach(point.row).map(|end| sign * end) } else { [point.merit; 2] };
    let ends = points.iter().flat_map(reach);
    let merits = if scores.are_shares {
        let (low, high) = ends.fold((1.0, 0.0), |(low, high), end| (end.min(low), end.max(high)));
        Axis::linear((low - 0.03).max(0.0), (high + 0.03).clamp(0.05, 1.0))
    } else {
        Axis::around(ends)
    };
    let costs = Axis::of_costs(points.iter().map(|point| point.usd));
    let x = |usd| place(costs.share(usd));
    let y = |merit| place(1.0 - merits.share(merit));
    let frontier: Vec<&Point<'_>> = points.iter().filter(|point| point.on_frontier).collect();
    let mut stacked: Vec<&Point<'_>> = points.iter().collect();
    stacked.sort_by_key(|point| (point.on_frontier, std::cmp::Reverse(point.rank)));
    let centres: Vec<[f64; 2]> = stacked
        .iter()
        .map(|point| [costs.share(point.usd) * PLOT[0], merits.share(point.merit) * PLOT[1]])
        .collect();
    html! {
        figure.scatter {
            svg role="img" aria-label="Score against cost for each Attempt. The list beside it has the frontier." {
                @for &merit in &merits.ticks {
                    line.grid x1="0" x2="100%" y1=(y(merit)) y2=(y(merit)) {}
                    text.tick x="-14" y=(y(merit)) dy="4" text-anchor="end" { (scores.tick(sign * merit)) }
                }
                @for &usd in &costs.ticks {
                    line.grid x1=(x(usd)) x2=(x(usd)) y1="0" y2="100%" {}
                    text.tick x=(x(usd)) y="100%" dy="24" text-anchor="middle" { (tick(usd)) }
                }
                @for (index, point) in frontier.iter().enumerate() {
                    @let next = frontier.get(index + 1);
                    @let end = next.map_or_else(|| place(1.0), |next| x(next.usd));
                    line.step x1=(x(point.usd)) x2=(end) y1=(y(point.merit)) y2=(y(point.merit)) {}
                    @if let Some(next) = next { line.step x1=(end) x2=(end) y1=(y(point.merit)) y2=(y(next.merit)) {} }
                }
                @for point in points.iter().filter(|_| few) {
                    @let [low, high] = reach(point);
                    line.reach x1=(x(point.usd)) x2=(x(point.usd)) y1=(y(low)) y2=(y(high)) {}
                }
                @for (point, name) in stacked.iter().zip(names(&stacked, &centres)) {
                    @let x = x(point.usd);
                    @let y = y(point.merit);
                    @let large = few || point.on_frontier;
                    g.point.frontier[point.on_frontier] data-href=[links.candidate(&point.row.name)] {
                        title { "#" (point.rank) " " (label(&point.row.name, 80)) ": " (point.entry(scores).2) }
                        circle cx=(x) cy=(y) r=(if large { 11 } else { 4 }) {}
                        @if large { text.number x=(x) y=(y) dy="4" { (point.rank) } }
                        @if let Some((name, side)) = name.filter(|_| large) {
                            text.called x=(x) y=(y) dx=(side * NAME_GAP) dy="-7" text-anchor=(if side < 0.0 { "end" } else { "start" }) { (name) }
                        }
                    }
                }
            }
            figcaption { "Cost for each Attempt" @if costs.logarithmic { " (logarithmic)" } }
        }
    }
}

/// Each point's name, to its left (-1) or right (1), if it fits there. The last points choose first.
fn names(points: &[&Point<'_>], centres: &[[f64; 2]]) -> Vec<Option<(String, f64)>> {
    let mut taken: Vec<[f64; 4]> =
        centres.iter().map(|&[x, y]| [x - MARK, x + MARK, y - MARK, y + MARK]).collect();
    let mut place = |(point, &[x, y]): (&&Point<'_>, &[f64; 2])| {
        let name = label(&point.row.name, 30);
        let width = name.width() as f64 * LETTER;
        let sides = [(-1.0, x - NAME_GAP - width), (1.0, x + NAME_GAP)]
            .map(|(side, left)| (side, [left, left + width, y + 4.0, y + 18.0]));
        let (side, area) = sides.into_iter().find(|(_, [left, right, bottom, top])| {
            let overlaps = |other: &[f64; 4]| {
                *left < other[1] && other[0] < *right && *bottom < other[3] && other[2] < *top
            };
            *left >= 0.0 && *right <= PLOT[0] && !taken.iter().any(overlaps)
        })?;
        taken.push(area);
        Some((name, side))
    };
    let mut names: Vec<_> = points.iter().zip(centres).rev().map(&mut place).collect();
    names.reverse();
    names
}

/// A round amount, without the zeros that say nothing.
fn tick(usd: f64) -> String {
    let exact = format!("${usd:.12}");
    match exact.trim_end_matches('0').split_once('.') {
        Some((whole, "")) => whole.into(),
        Some((whole, cents)) if usd < 1e3 => format!("{whole}.{cents:0<2}"),
        _ => format!("${usd:.0}"),
    }
}
