//! Which environment of NEW stands for which of OLD.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use super::lineage::Lineage;
use crate::summary::Changed;
use crate::{Cell, Digest};

/// Numbers the environments of OLD, and then those that only NEW has. All of OLD's cells must come first.
#[derive(Default)]
pub(super) struct Environments<'a> {
    /// With one, both sides go by the names that it gives.
    lineage: Option<&'a Lineage>,
    pub(super) names: Vec<Arc<str>>,
    old: Vec<Known>,
    old_is_qualified: bool,
    /// The numbers by each side's own indexes.
    numbers: [HashMap<usize, u32>; 2],
    by_name: Option<HashMap<String, u32>>,
    redefined: BTreeSet<u32>,
}

struct Known {
    /// Its benchmark, unless its name starts with that already.
    unsaid: Option<Arc<str>>,
    digests: Vec<Digest>,
}

impl<'a> Environments<'a> {
    pub(super) fn new(lineage: Option<&'a Lineage>) -> Self {
        Self { lineage, ..Self::default() }
    }

    /// `None` for an environment that NEW excludes, which is no gap there.
    pub(super) fn of_old(&mut self, cell: &Cell<'_>) -> Option<u32> {
        self.old_is_qualified = cell.qualified;
        let mut add = |name: &str| {
            self.old.push(Known { unsaid: unsaid(cell).cloned(), digests: Vec::new() });
            self.names.push(name.into());
            self.names.len() as u32 - 1
        };
        let number = match self.lineage {
            None => *self.numbers[0].entry(cell.environment_index).or_insert_with(|| add(cell.environment)),
            Some(lineage) => {
                let name = lineage.environments.get(cell.environment)?.as_deref()?;
                *self.by_name.get_or_insert_default().entry(name.into()).or_insert_with(|| add(name))
            }
        };
        let digests = &mut self.old[number as usize].digests;
        digests.extend(cell.definition.digest.filter(|digest| !digests.contains(digest)));
        Some(number)
    }

    pub(super) fn of_new(&mut self, cell: &Cell<'_>) -> u32 {
        // A second benchmark turns `task` into `benchmark/task`, and it is still the same environment.
        let only_one_is_qualified = self.lineage.is_none() && cell.qualified != self.old_is_qualified;
        let name = self.lineage.map_or(cell.environment, |lineage| lineage.whole(cell.environment));
        let key = |unsaid: Option<&Arc<str>>, name: &str| match unsaid {
            Some(benchmark) if only_one_is_qualified => format!("{benchmark}/{name}"),
            _ => name.into(),
        };
        let by_name = self.by_name.get_or_insert_with(|| {
            self.old
                .iter()
                .zip(&self.names)
                .map(|(old, name)| key(old.unsaid.as_ref(), name))
                .zip(0..)
                .collect()
        });
        let number = *self.numbers[1].entry(cell.environment_index).or_insert_with(|| {
            by_name.get(&key(unsaid(cell), name)).copied().unwrap_or_else(|| {
                self.names.push(cell.environment.into());
                self.names.len() as u32 - 1
            })
        });
        if let (Some(old), Some(digest)) = (self.old.get(number as usize), cell.definition.digest)
            && !old.digests.is_empty()
            && !old.digests.contains(&digest)
        {
            self.redefined.insert(number);
        }
        number
    }

    /// Those for which NEW has a definition that OLD lacks.
    pub(super) fn redefined(&self) -> Changed {
        let mut changed = Changed::default();
        self.redefined.iter().for_each(|&number| changed.add(&self.names[number as usize]));
        changed
    }
}

fn unsaid<'a>(cell: &Cell<'a>) -> Option<&'a Arc<str>> {
    cell.definition.benchmark.as_ref().filter(|_| !cell.qualified)
}

/// Numbers the environments of all versions alike.
#[derive(Default)]
pub(super) struct AcrossVersions {
    /// What the latest version to have each calls it.
    pub(super) names: Vec<Arc<str>>,
    numbers: HashMap<String, u32>,
}

impl AcrossVersions {
    /// Hands each number on to its environment's new name. Returns what becomes of the numbers: the same one for
    /// those that are now one, and `None` for those that are excluded.
    pub(super) fn follow(&mut self, lineage: &Lineage) -> HashMap<u32, Option<u32>> {
        let mut renamed: HashMap<String, u32> = HashMap::default();
        let mut fates = HashMap::default();
        for (old, new) in &lineage.environments {
            if let Some(&number) = self.numbers.get(&**old) {
                fates.insert(
                    number,
                    new.as_ref().map(|new| *renamed.entry(new.to_string()).or_insert(number)),
                );
            }
        }
        self.numbers.retain(|_, number| fates.get(number).is_none_or(Option::is_none));
        self.numbers.extend(renamed);
        fates
    }

    pub(super) fn number(&mut self, cell: &Cell<'_>) -> u32 {
        // A second benchmark turns `task` into `benchmark/task`, and it is still the same environment.
        let benchmark = cell.definition.benchmark.as_ref().filter(|_| !cell.qualified);
        let full = benchmark.map(|benchmark| format!("{benchmark}/{}", cell.environment));
        let keys = || full.iter().map(String::as_str).chain([cell.environment]);
        let known = keys().find_map(|key| self.numbers.get(key).copied());
        let number = known.unwrap_or(self.names.len() as u32);
        self.numbers.extend(keys().map(|key| (key.to_owned(), number)));
        match self.names.get_mut(number as usize) {
            Some(name) => *name = cell.environment.into(),
            None => self.names.push(cell.environment.into()),
        }
        number
    }
}
