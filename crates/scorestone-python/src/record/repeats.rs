//! Noticing a loop that is run again and records its first results a second time.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use scorestone::record::Candidate;
use scorestone::{Experiment, Offer, RunLabel, Sealed};

use crate::failure::Result;

/// How many pending Attempts are looked at outside a block, where each record may come with a new Room.
/// A loop that starts over repeats them all, so any will do.
const SAMPLE: usize = 64;

type Pair = (Candidate, Option<Arc<str>>, Arc<str>);

#[derive(Clone)]
enum State {
    /// Nothing is recorded yet. At most this many pending Attempts are to be looked at.
    Unread(usize),
    Watching(Arc<HashSet<Pair>>),
    /// The user knows what there is.
    Aware,
}

pub(super) struct Repeats(Mutex<State>);

/// The watches of one Room, by experiment and label. A loop that asks the Room for its Experiment anew with each
/// result is still one loop.
#[derive(Default)]
pub(crate) struct Loops(Mutex<HashMap<[String; 2], Arc<Repeats>>>);

impl Loops {
    pub(super) fn of(&self, experiment: &str, label: Option<&RunLabel>) -> Arc<Repeats> {
        let key = [experiment, label.map_or("", RunLabel::as_str)].map(String::from);
        let mut loops = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        loops.entry(key).or_insert_with(|| Repeats(Mutex::new(State::Unread(SAMPLE))).into()).clone()
    }
}

impl Repeats {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A block starts. If the user has just asked what is recorded, that stands.
    pub(super) fn enter(&self) {
        let mut state = self.state();
        if !matches!(*state, State::Aware) {
            *state = State::Unread(usize::MAX);
        }
    }

    pub(super) fn leave(&self) {
        *self.state() = State::Unread(SAMPLE);
    }

    pub(super) fn acknowledge(&self) {
        *self.state() = State::Aware;
    }

    /// A warning for the first of `sealed` to repeat what was left over. It is called before they are recorded.
    pub(super) fn check(&self, experiment: &Experiment, sealed: &[Sealed]) -> Result<Option<String>> {
        // The lock is not held while the ledger is read, so that no fork can copy it locked for long.
        let state = self.state().clone();
        let pairs = match state {
            State::Aware => return Ok(None),
            State::Watching(pairs) => pairs,
            State::Unread(most) => {
                let pairs = Arc::new(experiment.left_over(most)?.iter().map(pair).collect());
                let mut state = self.state();
                if matches!(*state, State::Unread(_)) {
                    *state = State::Watching(pairs);
                }
                // A thread that read later may have seen what another has just recorded.
                let State::Watching(first) = &*state else { return Ok(None) };
                first.clone()
            }
        };
        // A numbered repetition has a revision, and replaces its earlier result.
        let adds = |offer: &&Offer| offer.provenance().is_some_and(|provenance| provenance.revision == 0);
        let mut offers = sealed.iter().map(Sealed::offer).filter(adds);
        let Some(repeat) = offers.find(|offer| pairs.contains(&pair(offer))) else { return Ok(None) };
        self.acknowledge();
        Ok(Some(format!(
            "\"{}\" already has a result of {:?} on {:?} from a run that did not finish or had this label, and this \
             one counts beside it. To resume a loop, skip what experiment.recorded() has, or give each try its \
             repetition=",
            experiment.name(),
            repeat.candidate().name,
            repeat.environment().name
        )))
    }
}

fn pair(offer: &Offer) -> Pair {
    (offer.candidate().clone(), offer.environment().benchmark.clone(), offer.environment().name.clone())
}
