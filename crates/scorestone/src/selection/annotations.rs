//! The tags and scores that a Review has put on a board.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::record::{Action, Logged, Subject};
use crate::rulings::Rulings;
use crate::{Digest, Result, Scorebook};

pub(crate) type Tags = BTreeMap<String, String>;

/// All tags and scores of a board's Review, by what they are about.
#[derive(Debug, Default)]
pub(super) struct Annotations {
    /// By a candidate's index. It is empty for a board as it was certified.
    pub(super) candidates: Vec<Tags>,
    /// By an environment's name on the board.
    pub(super) environments: HashMap<Arc<str>, Tags>,
    /// By an Attempt's origin.
    pub(super) attempts: HashMap<Digest, Tags>,
    pub(super) scores: HashMap<Digest, BTreeMap<String, f64>>,
    /// The key of every tag.
    pub(super) keys: BTreeSet<String>,
}

impl Annotations {
    pub(super) fn read(book: &Scorebook) -> Result<Self> {
        if book.summary().review.is_none() {
            return Ok(Self::default());
        }
        let log = book.assessments()?;
        let rulings = Rulings::new(&log);
        let mut this = Self {
            candidates: book.tags_of_rows(&rulings)?,
            environments: book.tags_of_columns(&rulings)?,
            ..Self::default()
        };
        for (origin, places) in rulings.origins() {
            this.attempts.insert(origin, owned_tags(&rulings, places.to_vec()));
            this.scores.insert(origin, rulings.scores(places));
        }
        this.attempts.retain(|_, tags| !tags.is_empty());
        this.scores.retain(|_, scores| !scores.is_empty());
        let all = this.candidates.iter().chain(this.environments.values()).chain(this.attempts.values());
        this.keys = all.flat_map(Tags::keys).cloned().collect();
        Ok(this)
    }
}

impl Scorebook {
    /// The tags of each of the [`candidates`](Self::candidates). Those that became one have the tags of all.
    pub fn candidate_tags(&self) -> Result<Vec<BTreeMap<String, String>>> {
        if self.summary().review.is_none() {
            return Ok(vec![Tags::new(); self.candidates().len()]);
        }
        self.tags_of_rows(&Rulings::new(&self.assessments()?))
    }

    fn tags_of_rows(&self, rulings: &Rulings<'_>) -> Result<Vec<Tags>> {
        let mut places = vec![Vec::new(); self.candidates().len()];
        for (candidate, origin) in self.entrants(rulings.log())? {
            let fate = rulings.row(&candidate, origin);
            if let Some(row) = fate.row_among(&candidate, self.candidates()) {
                places[row].extend(fate.places);
            }
        }
        Ok(places.into_iter().map(|places| owned_tags(rulings, places)).collect())
    }

    fn tags_of_columns(&self, rulings: &Rulings<'_>) -> Result<HashMap<Arc<str>, Tags>> {
        let is_one = |logged: &Logged| {
            matches!((&logged.subject, &logged.action), (Subject::Environment { .. }, Action::Tag { .. }))
        };
        if !rulings.log().iter().any(is_one) {
            return Ok(HashMap::default());
        }
        let mut places: HashMap<Arc<str>, Vec<usize>> = HashMap::default();
        let mut seen = HashSet::default();
        self.each_certified(|card, _| {
            let environments = card.entries.iter().map(|entry| card.environment_of(entry));
            for environment in environments.filter(|environment| seen.insert(environment.clone())) {
                let fate = rulings.environment(&environment, card.qualified);
                if let Some(label) = fate.label(self.is_qualified()).filter(|_| !fate.places.is_empty()) {
                    places.entry(label).or_default().extend(fate.places);
                }
            }
            Ok(())
        })?;
        Ok(places.into_iter().map(|(label, places)| (label, owned_tags(rulings, places))).collect())
    }
}

pub(crate) fn owned_tags(rulings: &Rulings<'_>, places: Vec<usize>) -> Tags {
    rulings.tags(places).into_iter().map(|(key, value)| (key.into(), value.into())).collect()
}
