//! A source lengthens the names that its own tasks share. One that holds only some of those tasks cannot know to,
//! so there equal content says which task is meant.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use scorestone::record::Environment;

use super::board::{Board, Findings};

pub(super) fn prove(board: &Board<'_>, findings: &mut Findings) {
    let has_prefixes = board.options.benchmark.is_some();
    let environments: HashSet<(&Environment, bool)> =
        board.attempts().map(|(offer, source)| (offer.environment(), source.is_none())).collect();
    if environments.iter().all(|(one, _)| short(&one.name, has_prefixes) == &*one.name) {
        return;
    }
    // The experiment's own name stays, or else the longest.
    let mut names = HashMap::<_, (bool, usize, &Arc<str>)>::default();
    for &(environment, is_held) in environments.iter().filter(|(one, _)| one.digest.is_some()) {
        let name = (is_held, environment.name.len(), &environment.name);
        let best = names.entry(task(environment, has_prefixes)).or_insert(name);
        *best = name.max(*best);
    }

    let mut sources = BTreeMap::<usize, HashSet<&Environment>>::new();
    for (offer, arrival) in board.new_attempts() {
        sources.entry(arrival.source).or_default().insert(offer.environment());
    }
    for (source, own) in sources {
        let mut taken: HashSet<_> = own.iter().map(|one| (&one.benchmark, &one.name)).collect();
        for environment in own.into_iter().sorted_by_key(|one| (&one.name, one.digest)) {
            let Some(&(.., name)) = names.get(&task(environment, has_prefixes)) else { continue };
            if taken.insert((&environment.benchmark, name)) {
                let renamed =
                    findings.settled[source].tasks.entry(environment.benchmark.clone()).or_default();
                renamed.insert(environment.name.clone(), name.clone());
            }
        }
    }
}

fn task(environment: &Environment, has_prefixes: bool) -> Environment {
    Environment { name: short(&environment.name, has_prefixes).into(), ..environment.clone() }
}

/// A name without the digests of promptfoo's tests, and perhaps without the `org/` of Harbor's tasks.
fn short(mut name: &str, has_prefixes: bool) -> &str {
    let is_digest = |end: &str| end.len() == 12 && end.bytes().all(|byte| byte.is_ascii_hexdigit());
    while let Some((start, _)) = name.rsplit_once(" #").filter(|(_, end)| is_digest(end)) {
        name = start;
    }
    let bare = name.split_once('/').map(|(_, bare)| bare);
    bare.filter(|bare| has_prefixes && bare.contains(char::is_alphabetic)).unwrap_or(name)
}
