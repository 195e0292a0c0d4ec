//! Samples' ids, which are numbers or text, and the names that they give their environments.

use foldhash::HashSet;
use itertools::Itertools;

use crate::base::{Json, Object, Place, quoted};

/// An id as a log writes it.
#[derive(Clone)]
pub(super) struct Id {
    pub(super) text: String,
    pub(super) is_string: bool,
}

impl Id {
    pub(super) fn of(id: Json<'_>) -> Option<Self> {
        Some(Self { text: id.name()?, is_string: id.string().is_some() })
    }
}

/// One sample in one epoch.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct SampleKey {
    pub(super) epoch: u32,
    pub(super) id: String,
}

impl From<&SampleKey> for Place {
    fn from(cell: &SampleKey) -> Self {
        Self::Part(format!("sample {}, epoch {}", cell.id, cell.epoch).into())
    }
}

pub(super) fn epoch_of(sample: &Object<'_>) -> Option<u32> {
    let epoch = sample.get("epoch");
    if epoch.is_null() { Some(1) } else { epoch.count()?.try_into().ok() }
}

/// What the ids of one log have in common.
pub(super) struct Ids {
    /// Those that it has both as a number and as text. Early releases of Inspect allowed that.
    twins: HashSet<String>,
    /// Whether all are whole numbers, and different ones. Then `7.0` is 7, where beside `7.1` it is a label.
    are_whole: bool,
}

impl Ids {
    pub(super) fn new(planned: &[Id], held: &[Id]) -> Self {
        let all = || planned.iter().chain(held);
        // A writer may spell an id one way in its plan and another way in the sample.
        let twins = [planned, held].into_iter().flat_map(|ids| {
            let numbers: HashSet<_> = ids.iter().filter(|id| !id.is_string).map(|id| &id.text).collect();
            ids.iter().filter(move |id| id.is_string && numbers.contains(&id.text)).map(|id| id.text.clone())
        });
        let differ = |ids: &[Id]| ids.iter().map(|id| &*id.text).unique().map(whole).all_unique();
        Self {
            twins: twins.collect(),
            are_whole: all().all(|id| whole(&id.text).is_some()) && differ(planned) && differ(held),
        }
    }

    pub(super) fn has_twin(&self, id: &str) -> bool {
        self.twins.contains(id.trim_matches('"'))
    }

    /// Of twins, the text is in quotes.
    pub(super) fn key(&self, id: &Id) -> String {
        if id.is_string && self.twins.contains(&id.text) { quoted(&id.text) } else { id.text.clone() }
    }

    pub(super) fn name<'a>(&self, key: &'a str) -> &'a str {
        whole(key).filter(|_| self.are_whole).unwrap_or(key)
    }
}

/// The digits of a whole number, without the `.0` that a float gave it.
fn whole(text: &str) -> Option<&str> {
    let number = text.strip_suffix(".0").unwrap_or(text);
    number.parse::<i64>().is_ok().then_some(number)
}
