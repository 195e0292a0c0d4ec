//! Working a reviewed board out from a Scorebook's entries and a log.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::fates::{EnvironmentKey, Fates};
use super::layout::Layout;
use super::offer::Kind;
use super::{Guests, Offer};
use crate::codec::Encoded;
use crate::record::{Action, Candidate, Effects, Logged, Review, ReviewedTile, Scorecard};
use crate::rulings::{self, Fate, Rulings};
use crate::{ContentId, Error, Result};

/// A board after its Assessments.
pub(crate) struct ReviewedBoard {
    pub(crate) layout: Layout,
    pub(crate) effects: Effects,
    /// For each Assessment, whether the Scorebook has its subject.
    pub(crate) is_met: Vec<bool>,
}

/// One layer of a tile of a reviewed board.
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
        Guests::of(&offers, log).leave(&mut offers);
        offers.retain(Offer::is_entry);
        let mut reviewing = Reviewing::new(&offers, log);
        offers.retain_mut(|offer| reviewing.rule_on(offer));
        offers.iter_mut().for_each(|offer| reviewing.rename(offer));
        if offers.iter().all(|offer| offer.kind == Kind::AtLeast(0)) {
            return Err(Error::EmptyBoard);
        }
        let (effects, is_met) = reviewing.finish();
        Ok(Self { layout: Layout::new(offers)?, effects, is_met })
    }

    /// Gives `emit` the layers of each tile, and returns the Review. `certified` has the Scorecards of the `scorebook`.
    pub(crate) fn review(
        &self,
        scorebook: ContentId,
        certified: &HashSet<ContentId>,
        pages: Vec<ContentId>,
        mut emit: impl FnMut(Vec<BoardTile>) -> Result<()>,
    ) -> Result<Encoded<Review>> {
        let mut changed = HashMap::default();
        let mut layer = |card: Encoded<Scorecard>| {
            if certified.contains(&card.id) {
                return Ok(BoardTile::Unchanged(card.record));
            }
            let tile = Encoded::new(ReviewedTile(card.record))?;
            changed.insert(card.id, tile.id);
            Ok(BoardTile::Changed(tile))
        };
        let mut board =
            self.layout.tile(|stack| emit(stack.into_iter().map(&mut layer).collect::<Result<_>>()?))?;
        for tile in &mut board.tiles {
            tile.layers = tile.layers.iter().map(|id| *changed.get(id).unwrap_or(id)).collect();
        }
        Encoded::new(Review { scorebook, pages, rules: rulings::VERSION, board, effects: self.effects })
    }
}

struct Reviewing<'a> {
    rulings: Rulings<'a>,
    fates: Fates,
    /// The names that a candidate was renamed to. All candidates of such a name are one.
    joined: HashMap<Arc<str>, Candidate>,
    /// How many Attempts each pair of the reviewed board has lost to exclusion. Its plans shrink by as many, so
    /// that none is missing.
    excluded: HashMap<(Candidate, EnvironmentKey), u32>,
    effects: Effects,
    is_met: Vec<bool>,
}

impl<'a> Reviewing<'a> {
    fn new(offers: &[Offer], log: &'a [Logged]) -> Self {
        let rulings = Rulings::new(log);
        let fates = Fates::new(&rulings, offers);
        let rows = fates.candidates.values().chain(fates.moved.values());
        let renamed = rows.filter(|fate| fate.is_renamed && !fate.is_excluded);
        let joined = renamed.map(|fate| (fate.name.clone(), Candidate::named(&fate.name))).collect();
        Self {
            rulings,
            fates,
            joined,
            excluded: HashMap::default(),
            effects: Effects { assessments: log.len() as u64, ..Effects::default() },
            is_met: vec![false; log.len()],
        }
    }

    /// An entry's candidate and environment on the reviewed board.
    fn names(&self, offer: &Offer) -> (Candidate, EnvironmentKey) {
        let [row, column] = self.fates.of(offer);
        let candidate = self.joined.get(&row.name).unwrap_or(&offer.candidate);
        (candidate.clone(), (column.benchmark.clone(), column.name.clone()))
    }

    /// Gives an entry its outcome, and returns whether it stays on the board.
    fn rule_on(&mut self, offer: &mut Offer) -> bool {
        let fates = self.fates.of(offer);
        let is_on_board = !fates.iter().any(|fate| fate.is_excluded);
        let Kind::Attempt { scored, provenance, .. } = &mut offer.kind else { return is_on_board };
        let ruling = self.rulings.attempt(scored.id, provenance.origin, fates);
        ruling.places.iter().for_each(|&place| self.is_met[place] = true);
        if !is_on_board {
            return false;
        }
        self.effects.revised += u64::from(ruling.is_revised);
        if ruling.is_excluded {
            self.effects.excluded_attempts += 1;
            let (candidate, environment) = self.names(offer);
            *self.excluded.entry((candidate, self.fates.column(environment))).or_default() += 1;
            return false;
        }
        self.effects.unscored += u64::from(ruling.is_unscored);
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
        let (candidate, environment) = self.names(offer);
        if let Kind::AtLeast(planned) = &mut offer.kind {
            let pair = (candidate.clone(), self.fates.column(environment.clone()));
            *planned = planned.saturating_sub(self.excluded.get(&pair).copied().unwrap_or(0));
        }
        offer.candidate = candidate;
        (offer.environment.benchmark, offer.environment.name) = environment;
    }

    fn finish(mut self) -> (Effects, Vec<bool>) {
        let is_excluded = |fate: &Fate| fate.is_excluded;
        let is_renamed = |fate: &Fate| fate.is_renamed && !fate.is_excluded;
        let candidates = |test: fn(&Fate) -> bool| {
            let moved = self.fates.moved.values().filter(|fate| test(fate)).map(|fate| &fate.name);
            let whole = self.fates.candidates.values().filter(|fate| test(fate));
            (whole.count() + HashSet::from_iter(moved).len()) as u64
        };
        let environments = |test: fn(&Fate) -> bool| {
            let keys = self.fates.environments.iter().filter(|(_, fate)| test(fate));
            keys.map(|(key, _)| self.fates.column(key.clone())).collect::<HashSet<_>>().len() as u64
        };
        let mut effects = Effects {
            excluded_candidates: candidates(is_excluded),
            excluded_environments: environments(is_excluded),
            renamed_candidates: candidates(is_renamed),
            renamed_environments: environments(is_renamed),
            ..self.effects
        };
        self.fates.places().for_each(|place| self.is_met[place] = true);
        let is_idle = |(logged, is_met): &(&Logged, &bool)| {
            let would_change =
                matches!(logged.action, Action::Overrule(_) | Action::Exclude | Action::Rename { .. });
            would_change && !**is_met && !self.rulings.is_retracted(logged.id())
        };
        effects.idle = self.rulings.log().iter().zip(&self.is_met).filter(is_idle).count() as u64;
        (effects, self.is_met)
    }
}
