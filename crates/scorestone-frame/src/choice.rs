//! Which columns are asked for, before there is a board to look for them.

use std::collections::BTreeSet;

use itertools::Itertools;
use scorestone::selection::Family;

use crate::fixed::{FIXED, Shown};

/// Each family, with the word that asks for all of it.
const FAMILIES: [(Family, &str); 4] = [
    (Family::Score, "scores"),
    (Family::Check, "checks"),
    (Family::Tag, "tags"),
    (Family::Metadata, "metadata"),
];

const ALL: &str = "all";

/// The columns that a table has besides those that every table has. The default asks for none.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    pub(crate) fixed: BTreeSet<&'static str>,
    pub(crate) picks: Vec<Pick>,
}

/// Some of the names that the user or the source chose.
#[derive(Clone, Debug)]
pub(crate) struct Pick {
    /// Without one, it is of tags, scores and metadata, as a bare key is.
    family: Option<Family>,
    name: String,
    /// Whether it is only how the names start.
    pub(crate) is_start: bool,
}

impl Columns {
    /// Each name is that of a column (`duration`, `metadata.repo` or just `repo`), the start of some
    /// (`check.test_*`), or a word for several: `time`, `retries`, `ids`, `scores`, `checks`, `tags`, `metadata`
    /// or `all`. `checks_json` is one column with all checks.
    pub fn named(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut this = Self::default();
        names.into_iter().for_each(|name| this.add(name.as_ref().trim()));
        this
    }

    /// Every column, with the checks in one, since a benchmark can have tens of thousands of them.
    pub fn all() -> Self {
        Self::named([ALL])
    }

    fn add(&mut self, word: &str) {
        if word == ALL {
            let optional = FIXED.iter().filter(|fixed| matches!(fixed.shown, Shown::Under(_)));
            self.fixed.extend(optional.map(|fixed| fixed.name));
            self.picks.push(Pick::every(None));
            return;
        }
        if let Some((family, _)) = FAMILIES.into_iter().find(|(_, all)| *all == word) {
            self.picks.push(Pick::every(Some(family)));
            return;
        }
        let called = FIXED.iter().filter(|fixed| {
            fixed.name == word || matches!(fixed.shown, Shown::Under(group) if group == word)
        });
        match &called.map(|fixed| fixed.name).collect_vec()[..] {
            [] => self.picks.push(Pick::parse(word)),
            names => self.fixed.extend(names),
        }
    }

    /// The words that every board knows.
    pub(crate) fn words() -> impl Iterator<Item = &'static str> {
        let groups = FIXED.iter().filter_map(|fixed| match fixed.shown {
            Shown::Under(group) => Some(group),
            _ => None,
        });
        groups.dedup().chain(FAMILIES.map(|(_, word)| word)).chain([ALL])
    }
}

/// The families that some of `picks` are of.
pub(crate) fn families_of(picks: &[Pick]) -> Vec<Family> {
    let all = FAMILIES.into_iter().map(|(family, _)| family);
    all.filter(|&family| picks.iter().any(|pick| pick.is_of(family))).collect()
}

impl Pick {
    fn every(family: Option<Family>) -> Self {
        Self { family, name: String::new(), is_start: true }
    }

    fn parse(text: &str) -> Self {
        let member = text.split_once('.').and_then(|(family, name)| Some((Some(family.parse().ok()?), name)));
        let (family, name) = member.unwrap_or((None, text));
        let start = name.strip_suffix('*');
        Self { family, name: start.unwrap_or(name).into(), is_start: start.is_some() }
    }

    fn is_of(&self, family: Family) -> bool {
        self.family.map_or(family != Family::Check, |own| own == family)
    }

    pub(crate) fn takes(&self, family: Family, name: &str) -> bool {
        self.is_of(family) && if self.is_start { name.starts_with(&self.name) } else { name == self.name }
    }

    /// As it was asked for.
    pub(crate) fn key(&self) -> String {
        self.family.map_or_else(|| self.name.clone(), |family| format!("{family}.{}", self.name))
    }
}
