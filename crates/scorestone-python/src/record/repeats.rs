//! Noticing a loop that is run again and records its first results a second time.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use scorestone::record::Candidate;
use scorestone::{Experiment, Offer, RunLabel, Sealed};

use super::passes::Passes;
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

pub(super) struct Repeats {
    state: Mutex<State>,
    passes: Mutex<HashMap<Candidate, Passes>>,
    /// Whether anything was recorded since the last block started.
    has_recorded: AtomicBool,
}

/// The watches of one Room, by experiment and label. A loop that asks the Room for its Experiment anew with each
/// result is still one loop.
#[derive(Default)]
pub(crate) struct Loops(Mutex<HashMap<[String; 2], Arc<Repeats>>>);

impl Loops {
    pub(super) fn of(&self, experiment: &str, label: Option<&RunLabel>) -> Arc<Repeats> {
        let key = [experiment, label.map_or("", RunLabel::as_str)].map(String::from);
        let mut loops = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        loops.entry(key).or_insert_with(|| Repeats::new().into()).clone()
    }
}

impl Repeats {
    fn new() -> Self {
        Self { state: State::Unread(SAMPLE).into(), passes: Mutex::default(), has_recorded: false.into() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn passes(&self) -> MutexGuard<'_, HashMap<Candidate, Passes>> {
        self.passes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A block starts. If the user has just asked what is recorded, that stands.
    pub(super) fn enter(&self) {
        self.has_recorded.store(false, Ordering::Relaxed);
        let mut state = self.state();
        if !matches!(*state, State::Aware) {
            *state = State::Unread(usize::MAX);
        }
    }

    /// Returns whether the block recorded anything.
    pub(super) fn leave(&self) -> bool {
        *self.state() = State::Unread(SAMPLE);
        self.has_recorded.load(Ordering::Relaxed)
    }

    pub(super) fn publish(&self) {
        self.passes().retain(|_, passes| passes.publish());
    }

    pub(super) fn acknowledge(&self) {
        *self.state() = State::Aware;
        self.passes().clear();
    }

    /// A warning for the first of `sealed` to repeat what was left over. It is called before they are recorded.
    pub(super) fn check(&self, experiment: &Experiment, sealed: &[Sealed]) -> Result<Option<String>> {
        self.has_recorded.store(true, Ordering::Relaxed);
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
        let offers: Vec<&Offer> = sealed.iter().map(Sealed::offer).filter(adds).collect();
        let repeat = match offers.iter().find(|offer| pairs.contains(&pair(offer))) {
            Some(offer) => Some([offer.candidate().name.clone(), offer.environment().name.clone()]),
            None => self.start_over(experiment, &offers)?,
        };
        let Some([candidate, environment]) = repeat else { return Ok(None) };
        self.acknowledge();
        Ok(Some(format!(
            "\"{}\" already had a result of {candidate:?} on {environment:?} from a run that did not finish or \
             had this label, and this loop's counts beside it. To resume a loop, skip what experiment.recorded() has, or give each try its \
             repetition=",
            experiment.name(),
        )))
    }

    /// The candidate and the environment at which the loop started over, if `offers` show that it did.
    fn start_over(&self, experiment: &Experiment, offers: &[&Offer]) -> Result<Option<[Arc<str>; 2]>> {
        for offers in offers.chunk_by(|a, b| a.candidate() == b.candidate()) {
            let candidate = offers[0].candidate();
            let needs_ledger = {
                let mut all = self.passes();
                let passes = all.entry(candidate.clone()).or_default();
                offers.iter().for_each(|offer| passes.add(offer));
                passes.needs_ledger()
            };
            let published = needs_ledger.then(|| experiment.published_of(candidate)).transpose()?;
            let mut all = self.passes();
            let Some(passes) = all.get_mut(candidate) else { continue };
            if let Some(published) = published {
                passes.learn(&published);
            }
            if let Some(environment) = passes.follow() {
                return Ok(Some([candidate.name.clone(), environment]));
            }
        }
        Ok(None)
    }
}

fn pair(offer: &Offer) -> Pair {
    (offer.candidate().clone(), offer.environment().benchmark.clone(), offer.environment().name.clone())
}
