//! Does 1 pass, and which way is better? One benchmark has one scale, and one board one direction.

use std::collections::{BTreeMap, BTreeSet};

use scorestone::record::Outcome;

use super::board::{Board, Findings, called, some_of};
use crate::base::{Better, Label};
use crate::{Ambiguity, Flag};

/// With fewer passes or failures than this, their order could be chance.
const FEWEST_TO_TELL: usize = 2;

#[derive(Default)]
struct Scale {
    lacks_pass_mark: bool,
    has_lower: bool,
    has_higher: bool,
    /// Sources in which a reward of 1 was taken for a pass.
    assuming_mark: BTreeSet<usize>,
    /// Sources in which more was taken to be better.
    assuming_higher: BTreeSet<usize>,
    /// The rewards of those sources' own verdicts.
    passes: Vec<f64>,
    failures: Vec<f64>,
}

impl Scale {
    fn add(&mut self, outcome: Outcome) {
        self.lacks_pass_mark |= outcome.has_passed().is_none();
        self.has_lower |= outcome.is_lower_better();
        self.has_higher |= !outcome.is_lower_better();
    }

    fn passes_are_the_lowest(&self) -> bool {
        let highest_pass = self.passes.iter().copied().reduce(f64::max);
        highest_pass
            .zip(self.failures.iter().copied().reduce(f64::min))
            .is_some_and(|(pass, failure)| pass < failure)
    }
}

pub(super) fn prove(board: &Board<'_>, findings: &mut Findings) {
    let mut scales = BTreeMap::<&Label, Scale>::new();
    let graded = |offer: &scorestone::Offer| {
        offer.scored().map(|scored| scored.outcome).filter(|outcome| outcome.fault().is_none())
    };
    for offer in board.kept_attempts() {
        if let Some(outcome) = graded(offer) {
            scales.entry(&offer.environment().benchmark).or_default().add(outcome);
        }
    }
    for (offer, arrival) in board.new_attempts() {
        let Some(outcome) = graded(offer) else { continue };
        let scale = scales.entry(&offer.environment().benchmark).or_default();
        scale.add(outcome);
        let Outcome::Verdict { passed, reward } = outcome else {
            if !outcome.is_lower_better() && arrival.basis.better == Better::Unknown {
                scale.assuming_higher.insert(arrival.source);
            }
            continue;
        };
        let adopted = &findings.settled[arrival.source].pass_marks;
        if board.options.pass_at.is_some() || adopted.contains_key(&offer.environment().benchmark) {
            continue;
        }
        if !arrival.basis.has_verdict {
            scale.assuming_mark.insert(arrival.source);
        }
        if arrival.basis.better == Better::Unknown {
            scale.assuming_higher.insert(arrival.source);
            if arrival.basis.has_verdict {
                if passed { &mut scale.passes } else { &mut scale.failures }.push(reward);
            }
        }
    }

    for (&label, scale) in &scales {
        for &source in scale.assuming_mark.iter().filter(|_| scale.lacks_pass_mark) {
            findings.settled[source].without_pass_mark.insert(label.clone());
        }
        if !scale.passes_are_the_lowest() {
            continue;
        }
        if scale.has_lower || scale.passes.len().min(scale.failures.len()) >= FEWEST_TO_TELL {
            for &source in &scale.assuming_higher {
                findings.settled[source].lower_is_better.insert(label.clone());
            }
        } else {
            let found = format!(
                "in {}, the results that pass have lower rewards than those that fail",
                called(label)
            );
            let ambiguity = Ambiguity::new(found)
                .or("if less is better", [Flag::switch("lower-is-better")])
                .or("if more is better, say where passing begins", [Flag::new("pass-at", "X")]);
            findings.ambiguities.push(ambiguity);
        }
    }

    let having = |has: fn(&Scale) -> bool| {
        some_of(scales.iter().filter(|(_, scale)| has(scale)).map(|(label, _)| called(label)))
    };
    let lower = having(|scale| scale.has_lower);
    let higher = having(|scale| scale.has_higher);
    if !lower.is_empty() && !higher.is_empty() {
        let found = format!("\"{}\" would rank by less in {lower}, and by more in {higher}", board.name);
        let ambiguity = Ambiguity::new(found)
            .or("if less is better in all, import all of them with", [Flag::switch("lower-is-better")])
            .or("if not, import them apart", [Flag::new("name", "NAME")]);
        findings.ambiguities.push(ambiguity);
    }
}
