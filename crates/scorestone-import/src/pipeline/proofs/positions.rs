//! Where a task's id is only its place in a dataset, which a shuffle or a sample changes, its content decides.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use scorestone::{Digest, Offer};

use super::board::{Board, Findings, called, is_number};
use crate::base::{Label, leading_bits};
use crate::{Ambiguity, Flag};

/// The numbered tasks of one source.
#[derive(Default)]
struct Numbered<'a> {
    contents: BTreeMap<&'a Arc<str>, BTreeSet<Digest>>,
    /// Orders the sources, whatever their files are called.
    origins: BTreeSet<Option<Digest>>,
}

/// The tasks of a benchmark so far.
#[derive(Default)]
struct Known {
    names: HashMap<Digest, Arc<str>>,
    tasks: HashSet<(Arc<str>, Digest)>,
    taken: HashSet<Arc<str>>,
}

impl Known {
    fn add(&mut self, name: &Arc<str>, content: Digest) {
        self.names.entry(content).or_insert_with(|| name.clone());
        self.tasks.insert((name.clone(), content));
        self.taken.insert(name.clone());
    }
}

pub(super) fn prove(board: &Board<'_>, findings: &mut Findings) {
    let mut benchmarks = BTreeMap::<&Label, BTreeMap<usize, Numbered<'_>>>::new();
    let mut known = BTreeMap::<&Label, Known>::new();
    for (offer, arrival) in board.new_attempts() {
        let environment = offer.environment();
        let is_position =
            board.sources[arrival.source].format.numbers_are_positions && is_number(&environment.name);
        let Some(content) = environment.digest.filter(|_| is_position) else { continue };
        // Names that an earlier pass gave are no positions any more.
        if findings.settled[arrival.source].tasks.contains_key(&environment.benchmark) {
            known.entry(&environment.benchmark).or_default().add(&environment.name, content);
            continue;
        }
        let numbered =
            benchmarks.entry(&environment.benchmark).or_default().entry(arrival.source).or_default();
        numbered.contents.entry(&environment.name).or_default().insert(content);
        numbered.origins.insert(offer.origin());
    }
    for environment in board.kept_attempts().map(Offer::environment) {
        if let Some(content) = environment.digest.filter(|_| benchmarks.contains_key(&environment.benchmark))
        {
            known.entry(&environment.benchmark).or_default().add(&environment.name, content);
        }
    }

    for (label, sources) in benchmarks {
        let mut sources: Vec<_> = sources.into_iter().collect();
        sources.sort_by_key(|(_, numbered)| numbered.origins.first().copied());
        for (source, numbered) in sources {
            place(board, (label, source), &numbered, known.entry(label).or_default(), findings);
        }
    }
}

/// Gives one source's tasks the names that their contents have so far.
fn place(
    board: &Board<'_>,
    (label, source): (&Label, usize),
    numbered: &Numbered<'_>,
    known: &mut Known,
    findings: &mut Findings,
) {
    let mut agreeing = 0;
    let mut moved = BTreeMap::new();
    let mut different = Vec::new();
    let mut new = Vec::new();
    // A task whose content changes from one repetition to the next is drawn anew each time, and is its number.
    for (&name, contents) in numbered.contents.iter().filter(|(_, contents)| contents.len() == 1) {
        let Some(&content) = contents.first() else { continue };
        if known.tasks.contains(&(name.clone(), content)) {
            agreeing += 1;
        } else if let Some(other) = known.names.get(&content) {
            moved.insert(name.clone(), other.clone());
        } else if known.taken.contains(name) {
            different.push((name, content));
        } else {
            new.push((name, content));
        }
    }
    new.iter().for_each(|(name, content)| known.add(name, *content));

    if moved.is_empty() && (different.is_empty() || board.options.benchmark.is_some()) {
        return;
    }
    if moved.is_empty() && agreeing == 0 {
        let path = board.sources[source].path.display();
        let found = format!(
            "{path} numbers its tasks as the other results of {} do, and none has the same content",
            called(label)
        );
        let ambiguity = Ambiguity::new(found)
            .or(
                "if they are the same tasks in other words",
                [Flag::new("benchmark", label.as_deref().unwrap_or("NAME"))],
            )
            .or("if they are another sample or version, import it apart", [Flag::new("name", "NAME")])
            .or("if an earlier release imported the others, import their files again with this one", []);
        return findings.ambiguities.push(ambiguity);
    }
    for (name, content) in different {
        let apart: Arc<str> = format!("{name} #{:08x}", leading_bits(content, 32)).into();
        known.add(&apart, content);
        moved.insert(name.clone(), apart);
    }
    findings.settled[source].tasks.insert(label.clone(), moved);
}
