//! Are two labels one benchmark? They are if their tasks are equal in name and content.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use scorestone::Digest;

use super::board::{Board, Findings, is_number};
use crate::base::Label;

#[derive(Default)]
struct Benchmark<'a> {
    /// The contents that each name has had.
    tasks: HashMap<&'a str, HashSet<Digest>>,
    sources: BTreeSet<usize>,
    scorers: BTreeSet<&'a str>,
    candidates: HashSet<Digest>,
    /// Its label without any `org/`.
    bare_label: Option<&'a str>,
    is_held: bool,
    /// Whether its numbers can be places in a dataset.
    has_positions: bool,
}

impl Benchmark<'_> {
    /// One may be a part of the other, as a filtered run is. A source that has both tells them apart itself.
    fn is_same_as(&self, other: &Self) -> bool {
        let is_scored_alike =
            self.scorers.is_empty() || other.scorers.is_empty() || !self.scorers.is_disjoint(&other.scorers);
        self.sources.is_disjoint(&other.sources)
            && is_scored_alike
            && !self.is_variant_of(other)
            && (self.is_part_of(other) || other.is_part_of(self))
    }

    /// One dataset under two prompts, as `gsm8k` and `gsm8k_cot` are. Whoever ran both meant two.
    fn is_variant_of(&self, other: &Self) -> bool {
        self.bare_label != other.bare_label
            && self.is_numbered()
            && !self.candidates.is_disjoint(&other.candidates)
    }

    fn is_part_of(&self, other: &Self) -> bool {
        // A shuffle gives each task another number.
        if self.is_numbered() && other.is_numbered() {
            let theirs: HashSet<Digest> = other.tasks.values().flatten().copied().collect();
            return self.tasks.values().all(|ours| !ours.is_disjoint(&theirs));
        }
        self.tasks
            .iter()
            .all(|(name, ours)| other.tasks.get(name).is_some_and(|theirs| !ours.is_disjoint(theirs)))
    }

    fn is_numbered(&self) -> bool {
        self.has_positions && self.tasks.keys().all(|name| is_number(name))
    }
}

pub(super) fn prove(board: &Board<'_>, findings: &mut Findings) {
    let mut labels = board.attempts().map(|(offer, _)| &offer.environment().benchmark);
    if labels.next().is_none_or(|first| labels.all(|label| label == first)) {
        return;
    }
    let mut benchmarks = BTreeMap::<&Label, Benchmark<'_>>::new();
    for (offer, source) in board.attempts() {
        let environment = offer.environment();
        let benchmark = benchmarks.entry(&environment.benchmark).or_insert_with_key(|label| Benchmark {
            bare_label: label.as_deref().and_then(|label| label.rsplit('/').next()),
            ..Benchmark::default()
        });
        benchmark.tasks.entry(&environment.name).or_default().extend(environment.digest);
        benchmark.sources.extend(source);
        benchmark.is_held |= source.is_none();
        benchmark.has_positions |=
            source.is_none_or(|source| board.sources[source].format.numbers_are_positions);
        benchmark.candidates.insert(offer.candidate().digest);
    }
    for (label, scorer) in &board.group.scorers {
        benchmarks.entry(label).and_modify(|benchmark| benchmark.scorers.extend([scorer.as_str()]));
    }

    // The label that stays is the experiment's own, or else that of most tasks, or else the shortest.
    let mut by_standing: Vec<_> = benchmarks.into_iter().collect();
    by_standing.sort_by_key(|(label, benchmark)| {
        (
            !benchmark.is_held,
            label.is_none(),
            usize::MAX - benchmark.tasks.len(),
            label.as_deref().map(str::len),
        )
    });
    let mut staying: Vec<(&Label, Benchmark<'_>)> = Vec::new();
    for (label, benchmark) in by_standing {
        match staying.iter().find(|(_, other)| !benchmark.is_held && other.is_same_as(&benchmark)) {
            Some((kept, _)) => {
                for &source in &benchmark.sources {
                    findings.settled[source].labels.insert(label.clone(), (*kept).clone());
                }
            }
            None => staying.push((label, benchmark)),
        }
    }
}
