//! What the candidates, environments and Attempts of one version are in another, whose log differs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::record::{Action, Logged, Subject};
use crate::rulings::Rulings;
use crate::{AttemptId, Result, Scorebook};

/// The way from OLD's names to NEW's. It goes through what was certified, so it also leads back from a rename.
#[derive(Default)]
pub(super) struct Lineage {
    /// Each row of OLD with each row of NEW that it has become.
    pub(super) candidates: BTreeSet<(usize, usize)>,
    /// What NEW calls each environment of OLD; `None` if it excludes it.
    pub(super) environments: BTreeMap<Arc<str>, Option<Arc<str>>>,
    /// Where one of OLD is several in NEW, each leads to the one that stands for them all.
    reunited: HashMap<Arc<str>, Arc<str>>,
    /// Every Attempt that OLD had certified, on its board or not. None of them is a new run.
    pub(super) attempts: HashSet<AttemptId>,
}

impl Lineage {
    /// `None` if the logs differ in nothing that changes a name or brings something back.
    pub(super) fn new([old, new]: [&Scorebook; 2], [old_log, log]: [&[Logged]; 2]) -> Result<Option<Self>> {
        let shared = old_log.iter().zip(log).take_while(|(old, new)| old.id() == new.id()).count();
        let reshapes = |logged: &Logged| match logged.action {
            Action::Rename { .. } | Action::Retract => true,
            Action::Exclude => matches!(logged.subject, Subject::Environment { .. }),
            _ => false,
        };
        // Any Assessment may bring into a slice what was outside it.
        let is_whole = new.summary().slice.is_none();
        if is_whole && shared == old_log.len() && !log[shared..].iter().any(reshapes) {
            return Ok(None);
        }
        let before = Rulings::new(old_log);
        let after = Rulings::new(log);
        let mut this = Self::default();
        for (one, origin) in old.entrants(old_log.iter().chain(log))? {
            let old_row = before.row(&one, origin).row_among(&one, old.candidates());
            this.candidates.extend(old_row.zip(after.row(&one, origin).row_among(&one, new.candidates())));
        }
        let mut seen = HashSet::default();
        old.each_certified(|card, _| {
            this.attempts.extend(card.members().map(|scored| scored.id));
            for entry in &card.entries {
                let environment = card.environment_of(entry);
                if seen.insert(environment.clone())
                    && let Some(name) =
                        before.environment(&environment, card.qualified).label(old.is_qualified())
                {
                    this.link(
                        name,
                        after.environment(&environment, card.qualified).label(new.is_qualified()),
                    );
                }
            }
            Ok(())
        })?;
        let names = std::mem::take(&mut this.environments).into_iter();
        this.environments = names.map(|(old, new)| (old, new.map(|new| this.whole(&new).into()))).collect();
        Ok(Some(this))
    }

    /// The name under which an environment of NEW is compared.
    pub(super) fn whole<'a>(&'a self, mut name: &'a str) -> &'a str {
        while let Some(next) = self.reunited.get(name) {
            name = next;
        }
        name
    }

    /// The rows of NEW that this row of OLD has become.
    pub(super) fn heirs(&self, row: usize) -> impl Iterator<Item = usize> {
        self.candidates.range((row, 0)..(row + 1, 0)).map(|&(_, heir)| heir)
    }

    fn link(&mut self, old: Arc<str>, new: Option<Arc<str>>) {
        match (self.environments.get(&old).cloned().flatten(), new) {
            (Some(first), Some(other)) => {
                let [first, other] = [first, other].map(|name| Arc::<str>::from(self.whole(&name)));
                if first != other {
                    self.reunited.insert(other, first);
                }
            }
            (Some(_), None) => {}
            (None, new) => drop(self.environments.insert(old, new)),
        }
    }
}
