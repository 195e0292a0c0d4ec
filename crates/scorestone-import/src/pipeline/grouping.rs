//! Which experiment each result joins.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use scorestone::{Digest, Name, Offer};

use super::headline;
use super::intake::{Arrival, Gathered};
use super::search::Claimed;
use crate::Headline;
use crate::base::{Label, ScorerChoice, TableRows, shown, stem};
use std::mem::take;

/// What joins one experiment.
#[derive(Default)]
pub(crate) struct Group {
    pub(crate) offers: Vec<Offer>,
    /// For each offer.
    pub(crate) arrivals: Vec<Arrival>,
    /// The scorers that gave rewards, with their benchmarks.
    pub(crate) scorers: BTreeSet<(Label, String)>,
    /// Each with its source.
    pub(crate) scorer_choices: Vec<(usize, ScorerChoice)>,
    pub(crate) headlines: Vec<Headline>,
    /// Each with its source.
    pub(crate) tables: Vec<(usize, TableRows)>,
}

impl Group {
    pub(crate) fn withdraw(&mut self, origins: &BTreeSet<Digest>) {
        let all = take(&mut self.offers).into_iter().zip(take(&mut self.arrivals));
        let stays =
            |(offer, _): &(Offer, Arrival)| offer.origin().is_none_or(|origin| !origins.contains(&origin));
        (self.offers, self.arrivals) = all.filter(stays).unzip();
    }
}

pub(crate) fn groups(
    sources: &[Claimed],
    mut gathered: Vec<Gathered>,
    asked: Option<&Name>,
) -> BTreeMap<Name, Group> {
    tell_apart(sources, &mut gathered);
    let fallbacks = fallbacks(sources, &gathered);
    let mut groups: BTreeMap<Name, Group> = BTreeMap::new();
    for (source, (given, fallback)) in gathered.into_iter().zip(fallbacks).enumerate() {
        let name_of = |offer: &Offer| {
            let stated = given.told.experiment.as_deref().or(offer.environment().benchmark.as_deref());
            asked.cloned().unwrap_or_else(|| valid_name(stated.unwrap_or(&fallback)))
        };
        let mut names = HashMap::new();
        for offer in &given.offers {
            let benchmark = &offer.environment().benchmark;
            if !names.contains_key(benchmark) {
                names.insert(benchmark.clone(), name_of(offer));
            }
        }
        for (benchmark, name) in &names {
            let group = groups.entry(name.clone()).or_default();
            group.scorers.extend(given.told.scorers.iter().filter(|(label, _)| label == benchmark).cloned());
        }
        for name in names.values().unique() {
            let choices = given.told.scorer_choices.iter().map(|choice| (source, choice.clone()));
            let group = groups.entry(name.clone()).or_default();
            group.scorer_choices.extend(choices);
            group.tables.extend(given.told.table.clone().map(|rows| (source, rows)));
        }
        for stated in &given.told.stated {
            let covered: Vec<&Offer> =
                given.offers.iter().filter(|offer| headline::covers(stated, offer)).collect();
            if let Some(first) = covered.first() {
                let headline = headline::compare(&sources[source].path, stated, &covered);
                groups.entry(name_of(first)).or_default().headlines.push(headline);
            }
        }
        // The offers of a large source are most of an import's memory, and so are not copied.
        if let Ok(name) = names.values().all_equal_value()
            && let Some(group) = groups.get_mut(name).filter(|group| group.offers.is_empty())
        {
            (group.offers, group.arrivals) = (given.offers, given.arrivals);
            continue;
        }
        for (offer, arrival) in given.offers.into_iter().zip(given.arrivals) {
            let group = groups.get_mut(&names[&offer.environment().benchmark]).expect("it was added above");
            group.offers.push(offer);
            group.arrivals.push(arrival);
        }
    }
    groups
}

/// Sources that give their experiments the same name get as many of their folders before it as tell them
/// apart. Those of one folder get their extensions too.
fn tell_apart(sources: &[Claimed], gathered: &mut [Gathered]) {
    let mut named = Vec::new();
    for (source, given) in sources.iter().zip(gathered) {
        let Some(name) = &mut given.told.experiment else { continue };
        let mut folder = std::path::absolute(&source.path).unwrap_or_else(|_| source.path.clone());
        folder.pop();
        named.push((name, folder.canonicalize().unwrap_or(folder), &source.path));
    }
    let neighbours = named.iter().map(|(name, folder, _)| (name.to_string(), folder.clone())).counts();
    for (name, folder, path) in &mut named {
        if neighbours[&(name.to_string(), folder.clone())] > 1 {
            **name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        }
    }
    let mut has_changed = true;
    while take(&mut has_changed) {
        let uses = named.iter().counts_by(|(name, ..)| name.to_string());
        for (name, folder, _) in named.iter_mut().filter(|(name, ..)| uses[name.as_str()] > 1) {
            if let Some(last) = folder.file_name() {
                **name = format!("{}-{name}", last.to_string_lossy());
                has_changed |= folder.pop();
            }
        }
    }
}

/// For each source, the experiment of its results that name no benchmark. Sources that share a task share
/// one, which is named after the first of them.
fn fallbacks(sources: &[Claimed], gathered: &[Gathered]) -> Vec<String> {
    let mut leaders: Vec<usize> = (0..gathered.len()).collect();
    let mut first_with: HashMap<&str, usize> = HashMap::new();
    let mut unnamed = HashSet::new();
    for (source, given) in gathered.iter().enumerate().filter(|(_, given)| given.told.experiment.is_none()) {
        let environments = given.offers.iter().map(Offer::environment);
        for environment in environments.filter(|environment| environment.benchmark.is_none()) {
            unnamed.insert(source);
            let ours = leaders[source];
            let theirs = leaders[*first_with.entry(&environment.name).or_insert(source)];
            if ours != theirs {
                let joined = leaders.iter_mut().filter(|leader| **leader == ours.max(theirs));
                joined.for_each(|leader| *leader = ours.min(theirs));
            }
        }
    }
    let mut names = vec![String::new(); gathered.len()];
    let mut uses = HashMap::new();
    for source in (0..gathered.len()).filter(|source| unnamed.contains(source)) {
        names[source] = if leaders[source] == source {
            let stem = stem(&sources[source].path);
            match *uses.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(1) {
                1 => stem,
                count => format!("{stem}-{count}"),
            }
        } else {
            names[leaders[source]].clone()
        };
    }
    names
}

/// The nearest valid name of an experiment.
pub(super) fn valid_name(text: &str) -> Name {
    const SUFFIX: &str = "-results";
    let text = shown(text).replace(char::is_control, " ");
    let text = text[..text.floor_char_boundary(Name::MAX_BYTES - SUFFIX.len())].trim();
    let suffixed = || format!("{text}{SUFFIX}").trim_start_matches('-').parse();
    text.parse().or_else(|_| suffixed()).expect("that ending makes any short, printable text a name")
}
