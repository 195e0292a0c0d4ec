//! The one merge that import, run, record and copy share: one entry for each execution.

use std::cmp::Ordering;

use foldhash::{HashMap, HashSet};

use super::Offer;
use super::layout::Layout;
use super::offer::Kind;
use super::renames::Renames;
use super::successions::Successions;
use crate::record::{Environment, ImportRules, Scored, Usage};
use crate::store::Snapshot;
use crate::{AttemptId, Digest, Error, Result};

/// What to do when two different Attempts claim one origin at one revision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnConflict {
    /// Refuse the whole merge.
    #[default]
    Refuse,
    /// Take the new one if it was read with another scorer, or has the same outcome under other prices.
    TakeNewReading,
    /// Take the new one.
    Replace,
}

/// What became of an offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Added,
    /// It took the place of a planned cell.
    Filled,
    Present,
    Replaced,
    Outdated,
    Planned,
}

/// How an offer stands to a held Attempt, where their revisions cannot show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ruling {
    Replaces,
    Outdated,
    Unrelated,
}

/// How an offer fares against the entry that is held for its execution.
enum Contest {
    Wins(Effect),
    Loses(Effect),
}

#[derive(Default)]
pub(crate) struct Merge {
    on_conflict: OnConflict,
    pub(super) offers: Vec<Offer>,
    by_origin: HashMap<Digest, usize>,
    by_former_origin: HashMap<Digest, usize>,
    renames: Renames,
    /// Whether some execution has come under two pairs, so that a name may leave the board.
    pub(super) has_moves: bool,
    pub(super) successions: Successions,
    /// By the offered Attempt and the held one.
    pub(super) rulings: HashMap<(AttemptId, AttemptId), Ruling>,
}

impl Merge {
    pub(crate) fn new(on_conflict: OnConflict) -> Self {
        Self { on_conflict, ..Self::default() }
    }

    /// Loads the import rules of the held Attempts that `offers` could replace: those of their origins, and
    /// those of their candidates under another benchmark, whose former origins may be theirs.
    pub(super) fn load_contested_rules(&mut self, rows: &dyn Snapshot, offers: &[Offer]) -> Result<()> {
        let mut contested = HashSet::default();
        for offer in offers {
            let is_other = |place: &usize| self.offers[*place].scored() != offer.scored();
            contested.extend(self.rivals(offer).into_iter().filter(is_other));
        }
        let unlabelled = offers.iter().filter(|offer| offer.environment.benchmark.is_none());
        let unlabelled: HashSet<Digest> = unlabelled.map(|offer| offer.candidate.digest).collect();
        let is_labelled = |held: &Offer| {
            held.environment.benchmark.is_some() && unlabelled.contains(&held.candidate.digest)
        };
        contested.extend((0..self.offers.len()).filter(|&place| is_labelled(&self.offers[place])));

        let held = self.offers.iter_mut().enumerate().filter(|(place, _)| contested.contains(place));
        Offer::load_rules(rows, held.map(|(_, held)| held))?;
        contested.into_iter().for_each(|place| self.index(place));
        Ok(())
    }

    pub(super) fn withdraw(&mut self, origin: Digest) {
        if let Some(&place) = self.by_origin.get(&origin) {
            self.vacate(place);
        }
    }

    /// Returns how many Attempts it took out.
    pub(super) fn supersede(&mut self, is_outdated: impl Fn(&Offer) -> bool, offers: &[Offer]) -> u64 {
        let task = |offer: &Offer| (offer.environment.benchmark.clone(), offer.environment.name.clone());
        let mut candidates = HashSet::default();
        let mut tasks = HashSet::default();
        let is_leaving =
            |place: &usize| self.offers[*place].scored().is_some() && is_outdated(&self.offers[*place]);
        let leaving: Vec<usize> = (0..self.offers.len()).filter(is_leaving).collect();
        if leaving.is_empty() {
            return 0;
        }
        let is_arriving = |offer: &&Offer| {
            let held = offer.origin().and_then(|origin| self.by_origin.get(&origin));
            offer.scored().is_some() && held.is_none_or(|place| leaving.binary_search(place).is_ok())
        };
        let arriving = offers.iter().filter(is_arriving);
        self.successions.pair(leaving.iter().map(|&place| &self.offers[place]), arriving);
        for &place in &leaving {
            candidates.insert(self.offers[place].candidate.clone());
            tasks.insert(task(&self.offers[place]));
            self.vacate(place);
        }
        for staying in self.offers.iter().chain(offers).filter(|offer| offer.scored().is_some()) {
            candidates.remove(&staying.candidate);
            tasks.remove(&task(staying));
        }
        for place in 0..self.offers.len() {
            if candidates.contains(&self.offers[place].candidate)
                || tasks.contains(&task(&self.offers[place]))
            {
                self.vacate(place);
            }
        }
        leaving.len() as u64
    }

    pub(super) fn load_all_rules(&mut self, rows: &dyn Snapshot) -> Result<()> {
        Offer::load_rules(rows, self.offers.iter_mut())?;
        (0..self.offers.len()).for_each(|place| self.index(place));
        Ok(())
    }

    /// Takes an entry of the current version, which no offer so far has contested.
    pub(super) fn hold(&mut self, entry: Offer) {
        self.offers.push(entry);
        self.index(self.offers.len() - 1);
    }

    /// `index` is how a refusal names the offer.
    pub(crate) fn add(&mut self, offer: Offer, index: Option<usize>) -> Result<Effect> {
        let mut effect = if offer.scored().is_some() { Effect::Added } else { Effect::Planned };
        let mut place = self.offers.len();
        for rival in self.rivals(&offer) {
            self.has_moves |= !offer.has_pair_of(&self.offers[rival]);
            match self.contest(&offer, &self.offers[rival], index)? {
                Contest::Wins(won) => effect = won,
                Contest::Loses(lost) => {
                    self.renames.note(&offer, &self.offers[rival]);
                    return Ok(lost);
                }
            }
            self.renames.note(&self.offers[rival], &offer);
            if let Some((old, new)) = self.offers[rival].provenance().zip(offer.provenance()) {
                self.successions.note(old.origin, new.origin);
            }
            self.vacate(rival);
            place = rival;
        }
        match self.offers.get_mut(place) {
            Some(vacant) => *vacant = offer,
            None => self.offers.push(offer),
        }
        self.index(place);
        Ok(effect)
    }

    /// The places of the entries for the same execution: as older rules knew it, as newer ones do, and last
    /// under the offer's own origin.
    pub(super) fn rivals(&self, offer: &Offer) -> Vec<usize> {
        let Some(origin) = offer.origin() else { return Vec::new() };
        let version = offer.rules().version;
        let version_at = |place: usize| self.offers[place].rules().version;
        let older = offer.rules().former_origins.iter().filter_map(|former| self.by_origin.get(former));
        let older = older.filter(|&&place| version_at(place) <= version);
        let newer = self.by_former_origin.get(&origin).filter(|&&place| version_at(place) >= version);
        let own = self.by_origin.get(&origin);
        older.chain(newer).filter(|&place| Some(place) != own).chain(own).copied().collect()
    }

    fn index(&mut self, place: usize) {
        let offer = &self.offers[place];
        self.by_origin.extend(offer.origin().map(|origin| (origin, place)));
        self.by_former_origin.extend(offer.rules().former_origins.iter().map(|&former| (former, place)));
    }

    fn vacate(&mut self, place: usize) {
        let held = &mut self.offers[place];
        if let Some(origin) = held.origin() {
            self.by_origin.remove(&origin);
        }
        for former in &held.rules().former_origins {
            self.by_former_origin.remove(former);
        }
        held.kind = Kind::AtLeast(0);
    }

    fn contest(&self, offer: &Offer, held: &Offer, index: Option<usize>) -> Result<Contest> {
        let age = offer.rules().version.cmp(&held.rules().version);
        let (
            Kind::Attempt { scored: new, provenance, reading },
            Kind::Attempt { scored: old, provenance: held_provenance, reading: held_reading },
        ) = (&offer.kind, &held.kind)
        else {
            // Of two plans for one execution, that of the newer rules or else the earlier slot stays.
            let is_better_plan = age.then(held.slot().cmp(&offer.slot())) == Ordering::Greater;
            return Ok(match (offer.scored(), held.scored()) {
                (Some(_), _) => Contest::Wins(Effect::Filled),
                (None, None) if is_better_plan => Contest::Wins(Effect::Planned),
                (None, _) => Contest::Loses(Effect::Planned),
            });
        };
        if new.content_id == old.content_id {
            return Ok(Contest::Loses(Effect::Present));
        }
        match self.rulings.get(&(new.id, old.id)) {
            Some(Ruling::Replaces) => return Ok(Contest::Wins(Effect::Replaced)),
            Some(Ruling::Outdated) => return Ok(Contest::Loses(Effect::Outdated)),
            Some(Ruling::Unrelated) => return Err(Error::Conflict { offer: index, held: old.id }),
            None => {}
        }

        let is_repriced = reading.prices != held_reading.prices;
        let is_asked_for = match self.on_conflict {
            OnConflict::Refuse => false,
            OnConflict::TakeNewReading => {
                // Other names or another scale, for figures that stand, can only be what the user has stated.
                let is_restated = offer.candidate != held.candidate
                    || offer.environment != held.environment
                    || (new.outcome != old.outcome && new.outcome.fault().is_none());
                let is_rescored = reading.scorer != held_reading.scorer && offer.origin() == held.origin();
                is_rescored
                    || (is_repriced && new.outcome == old.outcome)
                    || (is_restated && have_same_figures(new, old, is_repriced))
            }
            OnConflict::Replace => true,
        };
        // Other figures could be another run's, unless the rules themselves have changed them.
        let explains = |newer: &ImportRules, older: &ImportRules| {
            newer.figures_since > older.version || have_same_figures(new, old, is_repriced)
        };
        let tie_break_bits = offer.rules().tie_break_bits.max(held.rules().tie_break_bits);
        let rank =
            |revision: i64| if age.is_eq() { revision } else { revision.unbounded_shr(tie_break_bits) };
        match (rank(provenance.revision).cmp(&rank(held_provenance.revision)), age) {
            (Ordering::Less, _) => Ok(Contest::Loses(Effect::Outdated)),
            (Ordering::Greater, _) => Ok(Contest::Wins(Effect::Replaced)),
            _ if is_asked_for => Ok(Contest::Wins(Effect::Replaced)),
            (_, Ordering::Greater) if explains(offer.rules(), held.rules()) => {
                Ok(Contest::Wins(Effect::Replaced))
            }
            (_, Ordering::Less) if explains(held.rules(), offer.rules()) => {
                Ok(Contest::Loses(Effect::Outdated))
            }
            _ => Err(Error::Conflict { offer: index, held: old.id }),
        }
    }

    /// Lets missing entries follow the Attempts that took other names. Returns where whole environments went.
    pub(super) fn follow_renames(&mut self) -> HashMap<Environment, Environment> {
        std::mem::take(&mut self.renames).apply(&mut self.offers)
    }

    pub(crate) fn finish(mut self) -> Result<Layout> {
        self.follow_renames();
        drop(self.by_origin);
        Layout::new(self.offers)
    }
}

/// Whether grade and spend agree, whatever a fault's reason, the models' names and a pass mark that only one has.
fn have_same_figures(left: &Scored, right: &Scored, ignore_cost: bool) -> bool {
    let spend = |scored: &Scored| {
        let models = scored.spend.by_model().iter();
        let mut figures: Vec<_> = models
            .map(|&(_, usage)| {
                Usage { nanodollars: usage.nanodollars.filter(|_| !ignore_cost), ..usage }.measures()
            })
            .collect();
        figures.sort_unstable();
        figures
    };
    let passes = left.outcome.has_passed().zip(right.outcome.has_passed());
    left.outcome.reward() == right.outcome.reward()
        && passes.is_none_or(|(left, right)| left == right)
        && spend(left) == spend(right)
}
