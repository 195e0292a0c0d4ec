//! A source may count tasks that it does not name. Where others name them, they must not count twice.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;
use scorestone::Offer;

use super::board::{Board, Findings, called, some_of};
use crate::base::{Label, Place, unnamed_place};
use crate::{Ambiguity, Flag, Warning};

/// An entry for a task without a name.
struct Unnamed<'a> {
    offer: &'a Offer,
    /// `None` if the experiment has it already.
    source: Option<usize>,
    place: u64,
    size: u64,
}

pub(super) fn prove(board: &Board<'_>, findings: &mut Findings) {
    let new =
        || board.group.offers.iter().zip(&board.group.arrivals).map(|(offer, at)| (offer, Some(at.source)));
    let all = || board.kept.iter().map(|offer| (*offer, None)).chain(new());
    let mut benchmarks = BTreeMap::<&Label, Vec<Unnamed<'_>>>::new();
    for (offer, source) in all() {
        if let Some((place, size)) = unnamed_place(&offer.environment().name) {
            benchmarks.entry(&offer.environment().benchmark).or_default().push(Unnamed {
                offer,
                source,
                place,
                size,
            });
        }
    }

    for (label, unnamed) in benchmarks {
        let environments = all().map(|(offer, _)| offer.environment()).filter(|it| it.benchmark == *label);
        let named: BTreeSet<&Arc<str>> =
            environments.map(|it| &it.name).filter(|name| unnamed_place(name).is_none()).collect();
        let count = named.len() as u64;
        let sizes: BTreeSet<u64> = unnamed.iter().map(|it| it.size).collect();
        if sizes.len() > 1 || sizes.iter().any(|size| *size < count) {
            let found = format!(
                "{} would have {count} named tasks, and results that leave tasks unnamed count {} in all",
                called(label),
                sizes.iter().join(" or ")
            );
            let apart = [Flag::new("name", "NAME")];
            findings
                .ambiguities
                .push(Ambiguity::new(found).or("if they are of different splits, import them apart", apart));
            continue;
        }

        let now_named = || unnamed.iter().filter(|it| it.place <= count);
        for source in now_named().filter_map(|it| it.source).unique() {
            findings.settled[source].named_tasks = named.iter().map(|name| Arc::clone(name)).collect();
        }
        let held = || now_named().filter(|it| it.source.is_none()).map(|it| it.offer);
        findings.withdrawn.entry(board.name.clone()).or_default().extend(held().filter_map(Offer::origin));
        let offered: BTreeSet<_> = new().map(|(offer, _)| offer.candidate()).collect();
        let losers = held()
            .filter(|it| it.scored().is_some())
            .map(Offer::candidate)
            .filter(|it| !offered.contains(it));
        let losers = some_of(losers.map(|it| format!("{:?}", it.name)).unique());
        if let Some(first) = board.group.arrivals.first().filter(|_| !losers.is_empty()) {
            let message = format!(
                "some unnamed failures of {losers} are now missing cells on named tasks; the score stays, and importing \
                 their files again makes them failures"
            );
            findings.warnings.push(Warning {
                at: Place::Whole.within(&board.sources[first.source].path),
                message,
                count: 1,
            });
        }
    }
}
