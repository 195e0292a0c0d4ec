//! The environments where two candidates, or two versions of one, disagree: as a list, and one at a time.

use std::collections::HashMap;

use maud::{Markup, html};
use scorestone::compare::Matrix;
use scorestone::record::Outcome;
use scorestone::{AttemptId, Error};

use super::address::{Address, Key, Screen};
use super::layout::{Page, empty};
use super::links::PageLinks;
use super::paging::{Paging, ROWS, pager};
use super::problem::{Problem, Result};
use super::visit::Visit;
use super::{badges, beside, change, slicing};
use crate::numbers::{count, figure, grouped, or_dash};
use crate::report::parts;
use crate::report::table::HtmlTable;

struct Disagreement {
    environment: String,
    sides: [Side; 2],
}

struct Side {
    /// The mean reward of the verdicts.
    reward: Option<f64>,
    attempts: Vec<(AttemptId, Outcome)>,
}

impl Side {
    fn words(&self) -> String {
        let verdicts: Vec<bool> =
            self.attempts.iter().filter_map(|(_, outcome)| outcome.has_passed()).collect();
        let passed = verdicts.iter().filter(|passed| **passed).count();
        match self.reward {
            Some(reward) if reward == passed as f64 / verdicts.len() as f64 => {
                format!("{passed}/{} passed", verdicts.len())
            }
            Some(reward) => format!("reward {}", figure(reward)),
            None => "only faults".into(),
        }
    }
}

impl Disagreement {
    /// The two Attempts that show it best: the highest reward of the higher side, and the lowest of the other.
    fn telling(&self) -> Option<[AttemptId; 2]> {
        let pick = |own: &Side, other: &Side| {
            let sign = if own.reward > other.reward { -1.0 } else { 1.0 };
            let key = |(_, outcome): &&(AttemptId, Outcome)| {
                outcome.reward().map_or(f64::INFINITY, |reward| sign * reward)
            };
            own.attempts.iter().min_by(|left, right| key(left).total_cmp(&key(right))).map(|(id, _)| *id)
        };
        let [left, right] = &self.sides;
        Some([pick(left, right)?, pick(right, left)?])
    }
}

fn read(visit: &Visit<'_>) -> Result<Vec<Disagreement>> {
    let labels: [String; 2] = [visit.address.required(Key::A)?, visit.address.required(Key::B)?];
    if visit.address.has(Key::Old) { of_versions(visit, &labels) } else { of_candidates(visit, &labels) }
}

fn of_versions(visit: &Visit<'_>, [old, new]: &[String; 2]) -> Result<Vec<Disagreement>> {
    let changed =
        change::read(visit)?.pairs.into_iter().find(|one| *one.pair.b == **old && *one.pair.a == **new);
    let changed = changed
        .ok_or_else(|| Problem::absent(format!("\"{new}\" does not follow \"{old}\" in these two")))?;
    let disagreement = |flip: scorestone::compare::Flip| Disagreement {
        environment: flip.environment.to_string(),
        sides: [flip.old, flip.new].map(|side| Side {
            reward: side.reward,
            attempts: side.attempts.iter().map(|trial| (trial.attempt, trial.outcome)).collect(),
        }),
    };
    Ok(changed.flips.into_iter().map(disagreement).collect())
}

/// The widest gap comes first.
fn of_candidates(visit: &Visit<'_>, [a, b]: &[String; 2]) -> Result<Vec<Disagreement>> {
    let book = slicing::book(visit)?;
    let table = Matrix::read(&book)?.disagreements([a, b])?;
    let places: HashMap<&str, usize> =
        table.rows.iter().map(|row| row.environment.as_str()).zip(0..).collect();
    let mut all = Vec::new();
    for row in &table.rows {
        let sides =
            [0, 1].map(|side| Side { reward: row.results[side].showing.reward_mean, attempts: Vec::new() });
        all.push(Disagreement { environment: row.environment.clone(), sides });
    }
    book.for_each_cell(|cell| {
        if let Some(side) = table.candidates.iter().position(|label| label == cell.candidate)
            && let Some((&place, scored)) = places.get(cell.environment).zip(cell.attempt)
        {
            all[place].sides[side].attempts.push((scored.id, scored.outcome));
        }
        Ok::<_, Error>(())
    })?;
    let gap =
        |one: &Disagreement| (one.sides[0].reward.unwrap_or(0.0) - one.sides[1].reward.unwrap_or(0.0)).abs();
    all.sort_by(|left, right| gap(right).total_cmp(&gap(left)));
    Ok(all)
}

fn titles(visit: &Visit<'_>) -> [&'static str; 2] {
    if visit.address.has(Key::Old) { ["Old", "New"] } else { ["A", "B"] }
}

fn who(visit: &Visit<'_>) -> Markup {
    let here = visit.address;
    let [left, right] = titles(visit);
    html! {
        p.shape {
            @for (title, key, board) in [(left, Key::A, Key::Old), (right, Key::B, Key::Of)] {
                span.side {
                    b { (title) }
                    span {
                        (parts::name(here.get(key).unwrap_or_default()))
                        @if let Some(board) = here.get(board).filter(|_| here.has(Key::Old)) { " in " (parts::name(board)) }
                    }
                }
            }
        }
    }
}

fn step_address(visit: &Visit<'_>, number: u64) -> Address {
    visit.address.on(Screen::Step).without(Key::Left).without(Key::Right).numbered(Key::Step, number)
}

pub(super) fn list(visit: &Visit<'_>) -> Result<Page> {
    let all = read(visit)?;
    let paging = Paging::of(visit.address, all.len(), ROWS)?;
    let rows: Vec<(&Disagreement, u64)> =
        all[paging.range()].iter().zip(paging.range().start as u64 + 1..).collect();
    let links = PageLinks::new(visit, &[]);
    let mut table = HtmlTable::new(&rows).sortable(&links);
    table.rank(|&(_, number)| number as usize);
    table.name("Environment", |&(one, number)| {
        // Each step works the list out again, so a site links straight to the two Attempts.
        let beside = || {
            let [left, right] = one.telling()?;
            visit.href(&visit.address.to(Screen::Beside).with(Key::Left, left).with(Key::Right, right))
        };
        parts::link(visit.href(&step_address(visit, number)).or_else(beside), parts::name(&one.environment))
    });
    for (side, title) in titles(visit).into_iter().enumerate() {
        table.figure(title, |(one, _)| one.sides[side].words());
    }
    table.figure("Mean reward", |(one, _)| {
        one.sides.each_ref().map(|side| or_dash(side.reward, figure)).join(" → ")
    });
    let body = html! {
        @if all.is_empty() { (empty("They agree wherever both have a verdict.")) } @else {
            (table.finish("list stacks", |_| None))
            (paging.pager(visit, "Environments"))
        }
    };
    let intro = html! {
        (who(visit))
        @if let Some(href) = visit.href(&step_address(visit, 1)).filter(|_| !all.is_empty()) {
            p.actions { a.button.primary href=(href) { "Step through them" } }
        }
        @if !visit.address.has(Key::Old) { (slicing::bar(visit)) }
    };
    let lead = "Each leads to an Attempt of either side, next to each other.";
    let body = parts::section("disagreements", "Environments", lead, body);
    Ok(Page { title: count(all.len() as u64, "disagreement"), kind: "Two sides", intro, body })
}

pub(super) fn step(visit: &Visit<'_>) -> Result<Page> {
    let here = visit.address;
    let all = read(visit)?;
    let number = here.number(Key::Step)?;
    let absent = || Problem::absent(format!("they have {}", count(all.len() as u64, "disagreement")));
    let one = all.get(number as usize - 1).ok_or_else(absent)?;
    let mut shown = one.telling().ok_or_else(absent)?;
    let keys = [Key::Left, Key::Right];
    for (side, key) in keys.into_iter().enumerate() {
        let asked = one.sides[side].attempts.iter().find(|(id, _)| here.get(key) == Some(&id.to_string()));
        shown[side] = asked.map_or(shown[side], |(id, _)| *id);
    }
    let words = format!("Disagreement {} of {}", grouped(number), grouped(all.len() as u64));
    let list = step_address(visit, 1).on(Screen::Disagreements);
    let body = html! {
        (pager(visit, &words, [number, all.len() as u64], |number| step_address(visit, number)))
        div.sides.choices {
            @for ((side, title), (key, shown)) in one.sides.iter().zip(titles(visit)).zip(keys.into_iter().zip(shown)) {
                p.chips {
                    span { strong { (title) } " " (side.words()) }
                    @for &(id, outcome) in &side.attempts {
                        a href=(here.on(Screen::Step).with(key, id)) aria-current=[(id == shown).then_some("true")] { (badges::outcome(Some(outcome))) }
                    }
                }
            }
        }
        (beside::both(visit, shown.map(|id| id.0.into()))?)
    };
    let intro = html! { (who(visit)) p.actions { a href=(list) { "All disagreements" } } };
    Ok(Page { title: parts::label(&one.environment, 200), kind: "Disagreement", intro, body })
}
