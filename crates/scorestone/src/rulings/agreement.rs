//! How often a judge says what people, or the certified verdicts, say of the same Attempts.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use super::Rulings;
use crate::AttemptId;
use crate::record::{Action, Author, Outcome, Scale, Subject};

/// How a judge's scores of one name compare with other judgments.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Agreements {
    /// With a person's overrule or score of the same name, whichever is later.
    pub people: Agreement,
    /// With people's scores of each other name, which may measure something else.
    pub other_scores: BTreeMap<String, Agreement>,
    /// With the verdicts as they were certified.
    pub certified: Agreement,
}

/// A judge beside one other source of judgments, on the Attempts that both have graded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Agreement {
    /// The Attempts that both have graded. The four counts leave out those where either has no pass mark.
    pub attempts: u64,
    /// Those that pass by both.
    pub both_passed: u64,
    /// Those that fail by both.
    pub both_failed: u64,
    /// Those that pass by the judge alone.
    pub only_judge_passed: u64,
    /// Those that fail by the judge alone.
    pub only_judge_failed: u64,
    /// The share of the four counts on which they agree.
    pub rate: Option<f64>,
    /// Cohen's kappa: 1 is full agreement and 0 that of chance. There is none if both always say one thing.
    pub kappa: Option<f64>,
    /// The mean distance between their rewards.
    pub mean_difference: Option<f64>,
}

impl Agreement {
    fn add(&mut self, judge: Outcome, other: Outcome) {
        let Some((own, theirs)) = judge.reward().zip(other.reward()) else { return };
        self.attempts += 1;
        let mean = self.mean_difference.get_or_insert(0.0);
        *mean += ((own - theirs).abs() - *mean) / self.attempts as f64;
        match judge.has_passed().zip(other.has_passed()) {
            Some((true, true)) => self.both_passed += 1,
            Some((false, false)) => self.both_failed += 1,
            Some((true, false)) => self.only_judge_passed += 1,
            Some((false, true)) => self.only_judge_failed += 1,
            None => return,
        }
        let [passed, failed, lenient, strict] =
            [self.both_passed, self.both_failed, self.only_judge_passed, self.only_judge_failed]
                .map(|count| count as f64);
        self.rate = Some((passed + failed) / (passed + failed + lenient + strict));
        let by_chance = (passed + lenient) * (lenient + failed) + (passed + strict) * (strict + failed);
        self.kappa = (by_chance > 0.0).then(|| 2.0 * (passed * failed - lenient * strict) / by_chance);
    }
}

/// The last that was said of one Attempt.
#[derive(Default)]
struct Said<'a> {
    judge: Option<Outcome>,
    person: Option<Outcome>,
    other_scores: BTreeMap<&'a str, Outcome>,
}

impl Rulings<'_> {
    /// Compares the judges' scores of this name, read on `scale`, on Attempts with these certified outcomes.
    /// What was retracted, or said of another revision of an Attempt, takes no part, and neither does a fault.
    pub fn agreement(
        &self,
        name: &str,
        scale: Scale,
        certified: impl IntoIterator<Item = (AttemptId, Outcome)>,
    ) -> Agreements {
        let mut by_attempt: HashMap<AttemptId, Said> = HashMap::default();
        for logged in self.log.iter().filter(|logged| !self.is_retracted(logged.id())) {
            let Subject::Attempt { id, .. } = logged.subject else { continue };
            let said = by_attempt.entry(id).or_default();
            match (&logged.action, &logged.author) {
                (Action::Overrule(outcome), Author::Person(_)) => said.person = Some(*outcome),
                (Action::Score(score), author) if score.is_given() => {
                    let outcome = scale.outcome(score.passed, score.value);
                    match (author, *score.name == *name) {
                        (Author::Judge { .. }, true) => said.judge = Some(outcome),
                        (Author::Judge { .. }, false) => {}
                        (Author::Person(_), true) => said.person = Some(outcome),
                        (Author::Person(_), false) => _ = said.other_scores.insert(&score.name, outcome),
                    }
                }
                _ => {}
            }
        }
        let mut found = Agreements::default();
        for (id, outcome) in certified {
            let Some(Said { judge: Some(judge), person, other_scores }) = by_attempt.remove(&id) else {
                continue;
            };
            found.certified.add(judge, outcome);
            if let Some(person) = person {
                found.people.add(judge, person);
            }
            for (name, outcome) in other_scores {
                found.other_scores.entry(name.into()).or_default().add(judge, outcome);
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kappa_is_agreement_beyond_chance() {
        let mut agreement = Agreement::default();
        for (judge, other, count) in
            [(true, true, 20), (true, false, 5), (false, true, 10), (false, false, 15)]
        {
            (0..count).for_each(|_| agreement.add(Outcome::passed(judge), Outcome::passed(other)));
            // 20 passes by both say nothing of how they would tell a failure.
            assert_eq!(agreement.kappa.is_none(), agreement.attempts == 20);
        }
        // They agree on 0.7, and by chance on 0.5 * 0.6 + 0.5 * 0.4.
        assert_eq!((agreement.rate, agreement.kappa), (Some(0.7), Some(0.4)));
        assert!((agreement.mean_difference.unwrap() - 0.3).abs() < 1e-12);
    }
}
