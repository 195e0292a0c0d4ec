//! The columns of pass@k, pass^k and times, which the text and the report share.

use scorestone::compare::{CandidateDetails, PassK};

use crate::numbers::{duration, or_dash, percent};

pub(crate) const STRICT_TITLE: &str = "With faults and missing cells as failed tries";

/// What counts as a try.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tries {
    Verdicts,
    Entries,
}

/// One thing that a table says of each candidate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Figure {
    AnyPasses(usize, Tries),
    AllPass(usize, Tries),
    MedianTime,
    P90Time,
}

impl Figure {
    /// Those that say something of these candidates' verdicts.
    pub(crate) fn all(candidates: &[CandidateDetails], has_pass_mark: bool, ks: &[usize]) -> Vec<Self> {
        let is_known = |k: &&PassK| k.pass_at_k.or(k.strict_pass_at_k).is_some();
        let known = |one: &CandidateDetails| one.pass_k.iter().filter(is_known).count();
        // With repetitions there is always a column for two tries, if only to say why it is empty.
        let most = candidates.iter().map(|one| known(one).max(one.pass_k.len().min(2))).max().unwrap_or(0);
        let usual = match most {
            ..=4 => (1..=most.max(1)).collect(),
            5 => vec![1, 2, 3, 5],
            6..=10 => vec![1, 2, 5, most],
            _ => vec![1, 5, 10, most],
        };
        let ks = match ks {
            _ if !has_pass_mark => &[],
            [] => &usual[..],
            chosen => chosen,
        };
        let mut figures: Vec<Self> = ks.iter().map(|&k| Self::AnyPasses(k, Tries::Verdicts)).collect();
        // pass^1 would repeat pass@1.
        figures.extend(ks.iter().filter(|&&k| k > 1).map(|&k| Self::AllPass(k, Tries::Verdicts)));
        if candidates.iter().any(|one| one.time.is_some()) {
            figures.extend([Self::MedianTime, Self::P90Time]);
        }
        figures
    }

    /// The strict forms of `figures`, unless no candidate has a gap that would make them differ.
    pub(crate) fn strict(figures: &[Self], candidates: &[CandidateDetails]) -> Vec<Self> {
        if candidates.iter().all(|one| one.faults.is_empty() && one.missing == 0) {
            return Vec::new();
        }
        let strict = |figure: &Self| match *figure {
            Self::AnyPasses(k, _) => Some(Self::AnyPasses(k, Tries::Entries)),
            Self::AllPass(k, _) => Some(Self::AllPass(k, Tries::Entries)),
            Self::MedianTime | Self::P90Time => None,
        };
        figures.iter().filter_map(strict).collect()
    }

    pub(crate) fn title(self) -> String {
        match self {
            Self::AnyPasses(k, _) => format!("pass@{k}"),
            Self::AllPass(k, _) => format!("pass^{k}"),
            Self::MedianTime => "median time".into(),
            Self::P90Time => "p90 time".into(),
        }
    }

    pub(crate) fn of(self, candidate: &CandidateDetails) -> String {
        let share = |k: usize, pick: fn(&PassK) -> Option<f64>| {
            or_dash(k.checked_sub(1).and_then(|index| candidate.pass_k.get(index)).and_then(pick), percent)
        };
        match self {
            Self::AnyPasses(k, Tries::Verdicts) => share(k, |one| one.pass_at_k),
            Self::AnyPasses(k, Tries::Entries) => share(k, |one| one.strict_pass_at_k),
            Self::AllPass(k, Tries::Verdicts) => share(k, |one| one.pass_hat_k),
            Self::AllPass(k, Tries::Entries) => share(k, |one| one.strict_pass_hat_k),
            Self::MedianTime => or_dash(candidate.time, |time| duration(time.median_seconds)),
            Self::P90Time => or_dash(candidate.time, |time| duration(time.p90_seconds)),
        }
    }
}

/// What a reader must know to read `figures` rightly.
pub(crate) fn notes(figures: &[Figure], candidates: &[CandidateDetails]) -> Vec<&'static str> {
    let mut notes = Vec::new();
    if figures.iter().any(|figure| matches!(figure, Figure::AllPass(..))) {
        notes.push("pass@k is the chance that at least one of k tries passes, and pass^k that all k do.");
    }
    let lacks =
        |one: &CandidateDetails, k: usize| one.pass_k.get(k - 1).is_none_or(|k| k.pass_at_k.is_none());
    let is_short = |k| candidates.iter().any(|one| lacks(one, k));
    if figures.iter().any(|&figure| matches!(figure, Figure::AllPass(k, _) if is_short(k))) {
        notes.push("There is no figure where an environment has fewer than k verdicts.");
    }
    notes
}
