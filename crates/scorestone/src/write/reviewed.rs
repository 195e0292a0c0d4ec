//! Working a reviewed board out from a Scorebook's entries and a log.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Offer;
use super::layout::{Layout, is_qualified};
use super::offer::Kind;
use crate::codec::Encoded;
use crate::record::{Action, Candidate, Effects, Environment, Logged, Review, ReviewedTile, Scorecard};
use crate::rulings::{self, Fate, Rulings};
use crate::{ContentId, Digest, Error, Result};

type EnvironmentKey = (Option<Arc<str>>, Arc<str>);

/// A board after its Assessments.
pub(crate) struct ReviewedBoard {
    pub(crate) layout: Layout,
    pub(crate) effects: Effects,
    /// For each Assessment, whether the Scorebook has its subject.
    pub(crate) is_met: Vec<bool>,
}

/// One tile of a reviewed board.
pub(crate) enum BoardTile {
    /// A Scorecard of the Scorebook.
    Unchanged(Scorecard),
    Changed(Encoded<ReviewedTile>),
}

impl BoardTile {
    pub(crate) fn entries(&self) -> &Scorecard {
        match self {
            Self::Unchanged(card) => card,
            Self::Changed(tile) => &tile.record.0,
        }
    }
}

impl ReviewedBoard {
    pub(crate) fn new(mut offers: Vec<Offer>, log: &[Logged]) -> Result<Self> {
        let mut reviewing = Reviewing::new(&offers, log);
        offers.retain_mut(|offer| reviewing.rule_on(offer));
        offers.iter_mut().for_each(|offer| reviewing.rename(offer));
        if offers.iter().all(|offer| offer.kind == Kind::AtLeast(0)) {
            return Err(Error::EmptyBoard);
        }
        let (effects, is_met) = reviewing.finish();
        Ok(Self { layout: Layout::new(offers)?, effects, is_met })
    }

    /// Gives `emit` each tile, and returns the Review. `certified` has the Scorecards of the `scorebook`.
    pub(crate) fn review(
        &self,
        scorebook: ContentId,
        certified: &HashSet<ContentId>,
        pages: Vec<ContentId>,
        mut emit: impl FnMut(BoardTile) -> Result<()>,
    ) -> Result<Encoded<Review>> {
        let mut changed = HashMap::default();
        let mut board = self.layout.tile(|card| {
            if certified.contains(&card.id) {
                return emit(BoardTile::Unchanged(card.record));
            }
            let tile = Encoded::new(ReviewedTile(card.record))?;
            changed.insert(card.id, tile.id);
            emit(BoardTile::Changed(tile))
        })?;
        for tile in &mut board.tiles {
            tile.scorecard = changed.get(&tile.scorecard).copied().unwrap_or(tile.scorecard);
        }
        Encoded::new(Review { scorebook, pages, rules: rulings::VERSION, board, effects: self.effects })
    }
}

struct Reviewing<'a> {
    rulings: Rulings<'a>,
    qualified: bool,
    candidates: HashMap<Candidate, Fate>,
    /// By origin, the rows of the Attempts that were renamed on their own.
    moved: HashMap<Digest, Fate>,
    environments: HashMap<EnvironmentKey, Fate>,
    /// The names that a candidate was renamed to. All candidates of such a name are one.
    joined: HashMap<Arc<str>, Candidate>,
    /// How many Attempts each pair has lost to exclusion. Its plan shrinks by as many, so that none is missing.
    excluded: HashMap<(Candidate, EnvironmentKey), u32>,
    effects: Effects,
    is_met: Vec<bool>,
}

fn key_of(environment: &Environment) -> EnvironmentKey {
    (environment.benchmark.clone(), environment.name.clone())
}

fn moved<'a>(moved: &'a HashMap<Digest, Fate>, offer: &Offer) -> Option<&'a Fate> {
    moved.get(&offer.provenance()?.origin)
}

impl<'a> Reviewing<'a> {
    fn new(offers: &[Offer], log: &'a [Logged]) -> Self {
        let rulings = Rulings::new(log);
        let qualified = is_qualified(offers);
        let mut candidates = HashMap::default();
        let mut environments = HashMap::default();
        let mut moved = HashMap::default();
        for offer @ Offer { candidate, environment, .. } in offers {
            if let Some(provenance) = offer.provenance()
                && let Some(fate) = rulings.moved(provenance.origin)
            {
                moved.insert(provenance.origin, fate);
            } else {
                candidates.entry(candidate.clone()).or_insert_with(|| rulings.candidate(candidate));
            }
            environments
                .entry(key_of(environment))
                .or_insert_with(|| rulings.environment(environment, qualified));
        }
        let renamed = candidates
            .values()
            .chain(moved.values())
            .filter(|fate: &&Fate| fate.is_renamed && !fate.is_excluded);
        let joined = renamed.map(|fate| (fate.name.clone(), Candidate::named(&fate.name))).collect();
        Self {
            rulings,
            qualified,
            candidates,
            moved,
            environments,
            joined,
            excluded: HashMap::default(),
            effects: Effects { assessments: log.len() as u64, ..Effects::default() },
            is_met: vec![false; log.len()],
        }
    }

    /// The environment as the certified board tells it from others.
    fn column(&self, (benchmark, name): EnvironmentKey) -> EnvironmentKey {
        (benchmark.filter(|_| self.qualified), name)
    }

    /// Gives an entry its outcome, and returns whether it stays on the board.
    fn rule_on(&mut self, offer: &mut Offer) -> bool {
        let moved = moved(&self.moved, offer);
        let fates = [
            moved.unwrap_or_else(|| &self.candidates[&offer.candidate]),
            &self.environments[&key_of(&offer.environment)],
        ];
        let is_on_board = !fates.iter().any(|fate| fate.is_excluded);
        let Kind::Attempt { scored, provenance, .. } = &mut offer.kind else { return is_on_board };
        let ruling = self.rulings.attempt(scored.id, provenance.origin, fates);
        ruling.places.iter().for_each(|&place| self.is_met[place] = true);
        if !is_on_board {
            return false;
        }
        if ruling.is_excluded {
            self.effects.excluded_attempts += 1;
            let pair = (offer.candidate.clone(), self.column(key_of(&offer.environment)));
            *self.excluded.entry(pair).or_default() += u32::from(moved.is_none());
            return false;
        }
        self.effects.unscored += u64::from(ruling.is_unscored);
        self.effects.revised += u64::from(ruling.is_revised);
        if let Some((outcome, place)) = ruling.decided {
            scored.outcome = outcome;
            match self.rulings.log()[place].action {
                Action::Overrule(_) => self.effects.overruled += 1,
                _ => self.effects.adopted += 1,
            }
        }
        true
    }

    fn rename(&self, offer: &mut Offer) {
        let key = key_of(&offer.environment);
        if let Kind::AtLeast(planned) = &mut offer.kind
            && let Some(excluded) = self.excluded.get(&(offer.candidate.clone(), self.column(key.clone())))
        {
            *planned = planned.saturating_sub(*excluded);
        }
        let row = moved(&self.moved, offer).unwrap_or_else(|| &self.candidates[&offer.candidate]);
        if let Some(joined) = self.joined.get(&row.name) {
            offer.candidate = joined.clone();
        }
        let fate = &self.environments[&key];
        offer.environment.benchmark = fate.benchmark.clone();
        offer.environment.name = fate.name.clone();
    }

    fn finish(mut self) -> (Effects, Vec<bool>) {
        let is_excluded = |fate: &Fate| fate.is_excluded;
        let is_renamed = |fate: &Fate| fate.is_renamed && !fate.is_excluded;
        let candidates = |test: fn(&Fate) -> bool| {
            let moved = self.moved.values().filter(|fate| test(fate)).map(|fate| &fate.name);
            (self.candidates.values().filter(|fate| test(fate)).count() + HashSet::from_iter(moved).len())
                as u64
        };
        let environments = |test: fn(&Fate) -> bool| {
            let keys = self.environments.iter().filter(|(_, fate)| test(fate));
            keys.map(|(key, _)| self.column(key.clone())).collect::<HashSet<_>>().len() as u64
        };
        let mut effects = Effects {
            excluded_candidates: candidates(is_excluded),
            excluded_environments: environments(is_excluded),
            renamed_candidates: candidates(is_renamed),
            renamed_environments: environments(is_renamed),
            ..self.effects
        };
        for fate in self.candidates.values().chain(self.moved.values()).chain(self.environments.values()) {
            fate.places.iter().for_each(|&place| self.is_met[place] = true);
        }
        let is_idle = |(logged, is_met): &(&Logged, &bool)| {
            let would_change =
                matches!(logged.action, Action::Overrule(_) | Action::Exclude | Action::Rename { .. });
            would_change && !**is_met && !self.rulings.is_retracted(logged.id())
        };
        effects.idle = self.rulings.log().iter().zip(&self.is_met).filter(is_idle).count() as u64;
        (effects, self.is_met)
    }
}
