//! One version or experiment against an earlier one.

use maud::html;
use scorestone::compare::{Change, ChangeKind, Changed, Matching};

use super::address::{Key, Screen};
use super::layout::{Page, empty};
use super::links::PageLinks;
use super::paging::{Paging, ROWS};
use super::problem::Result;
use super::visit::Visit;
use crate::numbers::{count, figure, or_dash, signed, signed_interval};
use crate::report::parts;
use crate::report::table::HtmlTable;
use crate::text;
use crate::views::comparison::{notes, p_value, verdict};
use crate::views::reviewed::effects;

pub(super) fn read(visit: &Visit<'_>) -> Result<Change> {
    let new = visit.book()?;
    Ok(Change::between(&visit.old_book(&new)?, &new, Matching::ByName)?)
}

pub(super) fn page(visit: &Visit<'_>) -> Result<Page> {
    let change = read(visit)?;
    let (changed, idle): (Vec<&Changed>, Vec<&Changed>) =
        change.pairs.iter().partition(|one| one.kind != ChangeKind::Unchanged);
    let paging = Paging::of(visit.address, changed.len(), ROWS)?;
    let rows = &changed[paging.range()];
    let links = PageLinks::new(visit, &[]);
    let mut table = HtmlTable::new(rows).sortable(&links);
    table.name("Candidate", |Changed { pair, .. }| {
        html! { (links.candidate_name(&pair.a)) @if pair.a != pair.b { " " small { "was " (parts::name(&pair.b)) } } }
    });
    table.main("Score", |one| {
        format!("{} → {}", figure(one.old_strict_reward_mean), figure(one.new_strict_reward_mean))
    });
    table.words("Change", |one| html! { (one.kind) });
    table.figure("New − old", |one| or_dash(one.pair.difference, signed));
    table.figure("95% interval", |one| or_dash(one.pair.interval, signed_interval));
    table.figure("Holm p", |one| p_value(one.pair.p_holm));
    table.words("Verdict", |one| html! { (verdict(one.pair.verdict, ["new", "old"])) });
    table.words("Flipped", |Changed { pair, flips, .. }| {
        let words = html! { (count(flips.len() as u64, "environment")) };
        let list = visit.address.on(Screen::Disagreements).with(Key::A, &pair.b).with(Key::B, &pair.a);
        if flips.is_empty() { words } else { visit.link(&list, words) }
    });

    let pairs: Vec<_> = rows.iter().map(|one| &one.pair).collect();
    let idle: Vec<String> = idle.iter().map(|one| one.pair.a.to_string()).collect();
    let others = [
        ("Nothing new of", &idle),
        ("Only in old:", &change.only_old),
        ("Only in new:", &change.only_new),
        ("A later version has superseded", &change.superseded),
        (
            "Content changed between the two in",
            &change.changed_environments.examples.iter().map(ToString::to_string).collect(),
        ),
    ];
    let body = html! {
        @if rows.is_empty() {
            (empty("No candidate that both have is changed."))
        } @else {
            (table.finish("list stacks", |_| None))
            (paging.pager(visit, "Candidates"))
            (parts::notes(notes(&pairs, changed.len() as u64, "new minus old", change.new.lower_is_better)))
        }
        @for (words, names) in others.into_iter().filter(|(_, names)| !names.is_empty()) {
            @let names = text::first_few(names.iter().map(|name| parts::quoted(&text::elide(name, 60))), 5);
            (parts::notes([format!("{words} {names}.")]))
        }
    };
    let lead = "Where a candidate has a new run, that run alone is set against the old version.";
    let sides = [("Old", Key::Old, &change.old), ("New", Key::Of, &change.new)];
    let intro = html! {
        @for (side, key, source) in sides {
            @let name = visit.address.get(key).unwrap_or_default();
            p.shape {
                (side) ": " (visit.link(&visit.address.to(Screen::Board).with(Key::Of, name), parts::name(name)))
                @if let Some(review) = &source.review { ", reviewed: " (effects(review)) }
            }
        }
    };
    let body = parts::section("change", "Candidates", lead, body);
    Ok(Page { title: "What changed".into(), kind: "Two versions", intro, body })
}
