//! Telling a loop that starts over from one that repeats a finished run, where both find their first results
//! published. Only the first goes on past the point where the earlier pass over the environments stopped.

use std::collections::HashMap;
use std::sync::Arc;

use scorestone::record::Position;
use scorestone::{Offer, RunKey};

/// An environment's benchmark and name.
type Task = (Option<Arc<str>>, Arc<str>);

#[derive(Clone, Copy, Default)]
struct Tries {
    count: u64,
    /// Positions within one run go by the time of recording.
    latest: Position,
}

/// One candidate's way through the environments, in one run.
#[derive(Default)]
pub(super) struct Passes {
    /// `None` until the ledger is read, which a lone result is not worth.
    tries: Option<HashMap<Task, Tries>>,
    waiting: Vec<(Task, Position)>,
    /// The first task that this pass repeated, with the tries that it had before.
    repeated: Option<(Task, Tries)>,
    /// The latest result that was followed, and the latest that is published.
    latest: Option<Position>,
    published: Position,
    /// The first task since the last publication, and whether another came after it.
    first: Option<Task>,
    has_moved_on: bool,
}

fn step(offer: &Offer) -> Option<(Task, Position)> {
    let environment = offer.environment();
    Some(((environment.benchmark.clone(), environment.name.clone()), offer.provenance()?.position))
}

impl Passes {
    pub(super) fn add(&mut self, offer: &Offer) {
        let Some((task, position)) = step(offer) else { return };
        self.has_moved_on |= *self.first.get_or_insert_with(|| task.clone()) != task;
        self.waiting.push((task, position));
    }

    pub(super) fn needs_ledger(&self) -> bool {
        self.tries.is_none() && self.waiting.len() > 1
    }

    /// Takes what was `published` of this run before its own first result.
    pub(super) fn learn(&mut self, published: &[Offer]) {
        let own = self.waiting.iter().map(|(_, position)| *position);
        let Some(start) = own.min().filter(|_| self.tries.is_none()) else { return };
        // Without a label, a series is a time.
        let earliest = if start.series < RunKey::FIRST_SERIES { 1 } else { start.series };
        let tries = self.tries.insert(HashMap::new());
        for (task, position) in published.iter().filter(|offer| offer.scored().is_some()).filter_map(step) {
            if position.series >= earliest && position < start {
                let tries = tries.entry(task).or_default();
                *tries = Tries { count: tries.count + 1, latest: tries.latest.max(position) };
                self.published = self.published.max(position);
            }
        }
    }

    /// Follows the results that were added. Returns the environment at which the loop started over, once it shows.
    pub(super) fn follow(&mut self) -> Option<Arc<str>> {
        let all = self.tries.as_mut()?;
        for (task, position) in self.waiting.drain(..) {
            let tries = all.entry(task.clone()).or_default();
            let is_repeat =
                tries.count > 0 && tries.latest <= self.published && Some(tries.latest) != self.latest;
            if let Some((first, before)) = self.repeated.as_ref().filter(|(first, _)| *first != task) {
                if tries.count < before.count && tries.latest < before.latest {
                    return Some(first.1.clone());
                }
            } else if is_repeat {
                self.repeated = Some((task, *tries));
            }
            *tries = Tries { count: tries.count + 1, latest: position };
            self.latest = Some(position);
        }
        None
    }

    /// Returns whether the pass goes on, as it does in a loop that publishes each task.
    pub(super) fn publish(&mut self) -> bool {
        let latest = self.waiting.last().map(|(_, position)| *position).or(self.latest);
        self.published = self.published.max(latest.unwrap_or_default());
        self.first = None;
        !self.has_moved_on
    }
}
