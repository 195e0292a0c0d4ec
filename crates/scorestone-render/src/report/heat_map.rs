//! Candidates by environments. A square fills from the bottom, so its height says what its colour does. Each
//! row is a few outlines and not an element for each square, which keeps a large map light.

use std::collections::BTreeSet;
use std::fmt::Write;

use maud::{Markup, html};
use scorestone::compare::{Matrix, Square};
use scorestone::summary::Row;

use super::fill::Fill;
use super::links::Links;
use super::parts::{self, label};
use crate::numbers::{count, counts, figure, grouped};

/// The side of a square in pixels: as large as lets the map fit the room, within these bounds.
const SIDES: [usize; 2] = [18, 30];
const ROOM: [usize; 2] = [800, 500];
const MOST_COLUMNS: usize = 1000;
/// With more columns, an overview that fits the page comes first.
const COLUMNS_THAT_FIT: usize = 64;
/// Up to this many squares, each has its figures as a tooltip.
const MOST_TOOLTIPS: usize = 2500;
const NAME_WIDTH: usize = 26;

struct Map<'a> {
    rows: &'a [Row],
    columns: Vec<&'a str>,
    /// By row and then column.
    squares: Vec<Vec<Option<&'a Square>>>,
    side: usize,
    fill: Fill,
    has_pass_mark: bool,
    links: &'a dyn Links,
}

pub(crate) fn section(matrix: &Matrix<'_>, links: &dyn Links) -> Markup {
    let summary = matrix.book().summary();
    let map = Map::new(matrix, links);
    let shown = map.columns.len();
    let all = summary.environments;
    let body = html! {
        (map.legend())
        @if shown > COLUMNS_THAT_FIT {
            div.heat.overview {
                (map.names())
                svg role="img" aria-label="Overview of the heat map" preserveAspectRatio="none" height=(map.height())
                    viewBox={ "0 0 " (shown * map.side) " " (map.height()) } {
                    use href="#squares" {}
                    path.gaps d=(map.row_gaps()) {}
                }
            }
            details { summary { "At full size, with the environments' names" } (map.full_size()) }
        } @else {
            (map.full_size())
        }
        (parts::left_out(summary.candidates.len(), map.rows.len(), "candidate", "cells"))
        (parts::notes(((shown as u64) < all).then(|| format!(
            "Only {} of {} are shown, evenly spaced in this order; `scorestone cells` has them all.",
            grouped(shown as u64), count(all, "environment")
        ))))
    };
    let lead =
        "A row for each candidate, and a column for each environment, from the hardest to the easiest.";
    parts::section("environments", "Where they fail", lead, body)
}

impl<'a> Map<'a> {
    fn new(matrix: &'a Matrix<'_>, links: &'a dyn Links) -> Self {
        let summary = matrix.book().summary();
        let rows = parts::listed(&summary.candidates);
        let all = || rows.iter().flat_map(|row| matrix.squares(row.index));
        let fill = Fill::of(summary, all());
        let has_pass_mark = summary.has_pass_mark;
        let mut map =
            Self { rows, columns: Vec::new(), squares: Vec::new(), side: 0, fill, has_pass_mark, links };

        let mut totals = vec![(0.0, 0.0_f64); summary.environments as usize];
        for (square, level) in all().filter_map(|square| Some((square, map.fill.level(square)?))) {
            let (sum, graded) = &mut totals[square.environment as usize];
            *sum += level;
            *graded += 1.0;
        }
        let mut order: Vec<(f64, u32)> =
            totals.iter().map(|(sum, graded)| sum / graded.max(1.0)).zip(0..).collect();
        let is_ungraded = |index: u32| totals[index as usize].1 == 0.0;
        order.sort_by(|a, b| is_ungraded(a.1).cmp(&is_ungraded(b.1)).then(a.0.total_cmp(&b.0)));
        let shown = order.len().min(MOST_COLUMNS);
        let chosen: Vec<u32> =
            (0..shown).map(|column| order[column * (order.len() - 1) / (shown - 1).max(1)].1).collect();

        map.side = (ROOM[0] / shown).min(ROOM[1] / rows.len()).clamp(SIDES[0], SIDES[1]);
        map.columns = chosen.iter().map(|&index| matrix.environment(index).unwrap_or_default()).collect();
        for squares in rows.iter().map(|row| matrix.squares(row.index)) {
            let find = |index| squares.binary_search_by_key(index, |square| square.environment).ok();
            map.squares.push(chosen.iter().map(|index| Some(&squares[find(index)?])).collect());
        }
        map
    }

    /// Explains the kinds of square that there are.
    fn legend(&self) -> Markup {
        let kind = |square: &Option<&Square>| match square.and_then(|square| self.fill.level(square)) {
            Some(1.0) => "full",
            Some(0.0) => "none",
            Some(_) => "part",
            None if square.is_some_and(|square| square.tally.faults > 0) => "fault",
            None => "unrun",
        };
        let present: BTreeSet<&str> = self.squares.iter().flatten().map(kind).collect();
        let [full, part, none] = self.fill.meanings();
        let meanings = [
            ("full", &*full),
            ("part", &part),
            ("none", &none),
            ("fault", "only faults"),
            ("unrun", "not run"),
        ];
        html! {
            ul.legend {
                @for (kind, meaning) in meanings.into_iter().filter(|(kind, _)| present.contains(kind)) {
                    li { i class=(kind) {} (meaning) }
                }
            }
        }
    }

    fn height(&self) -> usize {
        self.rows.len() * self.side
    }

    fn names(&self) -> Markup {
        html! {
            ol style={ "--side:" (self.side) "px" } {
                @for Row { name, .. } in self.rows {
                    li title=(label(name, 120)) {
                        (parts::link(self.links.candidate(name), html! { bdi { (label(name, 70)) } }))
                    }
                }
            }
        }
    }

    fn full_size(&self) -> Markup {
        let width = self.columns.len() * self.side;
        let height = self.height();
        let longest =
            self.columns.iter().map(|name| label(name, NAME_WIDTH).chars().count()).max().unwrap_or(0);
        let head = 14 + longest * 11 / 2;
        let column_gaps: String =
            (0..=self.columns.len()).map(|column| format!("M{} 0V{height}", column * self.side)).collect();
        let graded = |square: &Square| self.fill.level(square).map_or(0, |_| self.side);
        let faulted =
            |square: &Square| if square.tally.verdicts == 0 && square.tally.faults > 0 { 6 } else { 0 };
        html! {
            div.heat.scroll tabindex="0" {
                (self.names())
                svg role="img" aria-label="Heat map of candidates by environments" width=(width + head * 2 / 3) height=(height + head) {
                    g transform={ "translate(0 " (head) ")" } {
                        @for (column, name) in self.columns.iter().enumerate() {
                            (parts::link(self.links.environment(name), html! {
                                text transform={ "translate(" (column * self.side + self.side / 2 + 3) " -5)rotate(-55)" } {
                                    title { (label(name, 100)) }
                                    (label(name, NAME_WIDTH))
                                }
                            }))
                        }
                        g #squares {
                            path.none d=(self.outline(0, graded)) {}
                            path.full d=(self.outline(0, |square| self.fill.level(square).map_or(0, |level| pixels(level, self.side)))) {}
                            path.fault d=(self.outline(self.side / 2 - 3, faulted)) {}
                        }
                        path.gaps d={ (self.row_gaps()) (column_gaps) } {}
                        @if self.rows.len() * self.columns.len() <= MOST_TOOLTIPS { (self.tooltips()) }
                    }
                }
            }
        }
    }

    /// For each row, the skyline of bars that stand `floor` pixels above its bottom.
    fn outline(&self, floor: usize, height: impl Fn(&Square) -> usize) -> String {
        let mut path = String::new();
        for (squares, row) in self.squares.iter().zip(1..) {
            let heights: Vec<usize> = squares.iter().map(|square| square.map_or(0, &height)).collect();
            let base = row * self.side - floor;
            path += &format!("M0 {base}");
            for run in heights.chunk_by(|left, right| left == right) {
                let _ = write!(path, "V{}h{}", base - run[0], run.len() * self.side);
            }
            path += &format!("V{base}z");
        }
        path
    }

    fn row_gaps(&self) -> String {
        (0..=self.rows.len())
            .map(|row| format!("M0 {}H{}", row * self.side, self.columns.len() * self.side))
            .collect()
    }

    fn tooltips(&self) -> Markup {
        html! {
            @for (y, (row, squares)) in self.rows.iter().zip(&self.squares).enumerate() {
                @for (x, (name, square)) in self.columns.iter().zip(squares).enumerate() {
                    rect x=(x * self.side) y=(y * self.side) width=(self.side) height=(self.side) {
                        title { (label(&row.name, 40)) "\n" (label(name, 40)) "\n" (square.map_or_else(|| "not run".into(), |square| figures(square, self.has_pass_mark))) }
                    }
                }
            }
        }
    }
}

/// Only none and all look empty and full, allowing for the gaps between squares.
fn pixels(level: f64, side: usize) -> usize {
    let pixels = (level * side as f64).round() as usize;
    if level > 0.0 && level < 1.0 { pixels.clamp(2, side - 2) } else { pixels }
}

fn figures(square: &Square, has_pass_mark: bool) -> String {
    let mut parts =
        counts(&[(square.tally.faults.into(), "fault"), (square.tally.missing.into(), "missing cell")]);
    if let Some(reward) = square.tally.mean_reward() {
        parts.insert(0, format!("reward {}", figure(reward)));
        if has_pass_mark {
            parts.insert(0, format!("{} of {} passed", square.tally.passed, square.tally.verdicts));
        }
    }
    parts.join(", ")
}
