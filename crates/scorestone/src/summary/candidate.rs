//! One row in the making.

use super::grading::Grading;
use super::spend::SpendSum;
use super::{Endings, RetrySummary, Row};
use crate::Digest;
use crate::record::{Scored, Tally};
use crate::stats::{Interval, Moments, StrictMeans, pass_interval};

#[derive(Clone, Default)]
pub(super) struct CandidateSum {
    pairs: u64,
    faults: u64,
    missing: u64,
    passed: u64,
    /// Each environment's share of passes, and its mean reward.
    shares: Moments,
    means: Moments,
    strict_means: StrictMeans,
    rewards: Moments,
    has_partial_reward: bool,
    leaves_unit_range: bool,
    pub(super) spend: SpendSum,
    retries: RetrySummary,
    endings: Endings,
}

impl CandidateSum {
    pub(super) fn add<'a>(&mut self, pair: impl Iterator<Item = Option<&'a Scored>>, grading: &mut Grading) {
        let mut tally = Tally::default();
        for entry in pair {
            tally.add(entry.map(|scored| scored.outcome));
            let Some(scored) = entry else { continue };
            grading.add(scored.outcome);
            self.endings.add(scored.ending);
            self.spend.add(&scored.spend);
            scored.retries.into_iter().for_each(|retries| self.retries.add(retries));
            if let Some(reward) = scored.outcome.reward() {
                self.rewards.add(reward);
                self.has_partial_reward |= Some(reward) != scored.outcome.has_passed().map(f64::from);
                self.leaves_unit_range |= scored.outcome.leaves_unit_range();
            }
        }
        self.pairs += 1;
        self.faults += u64::from(tally.faults);
        self.missing += u64::from(tally.missing);
        self.passed += u64::from(tally.passed);
        self.strict_means.add(tally.earned(), tally.gap_share());
        if let Some(mean) = tally.mean_reward() {
            self.shares.add(f64::from(tally.passed) / f64::from(tally.verdicts));
            self.means.add(mean);
        }
    }

    pub(super) fn row(
        mut self,
        index: usize,
        (name, digest): (String, Digest),
        environments: u64,
        grading: &Grading,
    ) -> Row {
        if grading.lacks_pass_mark {
            // Rewards of 0 and 1 are then points on the board's scale like any other.
            self.shares = Moments::default();
            self.has_partial_reward = true;
            self.leaves_unit_range = grading.leaves_unit_range();
        }
        let verdicts = self.rewards.count();
        let passes = (!grading.lacks_pass_mark).then_some(self.passed);
        let pass_interval = pass_interval(&self.shares, verdicts);
        let reward_interval = if self.has_partial_reward {
            t_interval(self.means, self.rewards, self.leaves_unit_range)
        } else {
            pass_interval
        };

        let absent = environments - self.pairs;
        let gaps = self.faults + self.missing + absent;
        let worst = grading.worst();
        let strict_means = self.strict_means.with_gaps_as(worst).with_copies(worst, absent);
        let strict_interval =
            if gaps == 0 { reward_interval } else { self.strict_interval(strict_means, worst, gaps) };

        let spend = self.spend.finish();
        let usd_per =
            |count: u64| spend.totals.usd.total().filter(|_| count > 0).map(|usd| usd / count as f64);
        Row {
            name,
            digest,
            index,
            verdicts,
            faults: self.faults,
            missing: self.missing + absent,
            passed: passes.unwrap_or(0),
            passes,
            pass_rate: self.shares.mean(),
            pass_interval,
            reward_mean: self.means.mean(),
            reward_interval,
            strict_reward_mean: strict_means.mean().unwrap_or(worst),
            strict_interval,
            usd_per_attempt: usd_per(verdicts + self.faults),
            usd_per_pass: passes.and_then(usd_per),
            spend,
            retries: self.retries,
            endings: self.endings,
        }
    }

    /// The reward's interval, had each of the `gaps` been a failure with the `worst` reward.
    fn strict_interval(&self, means: Moments, worst: f64, gaps: u64) -> Option<Interval> {
        let rewards = self.rewards.with_copies(worst, gaps);
        if self.has_partial_reward || worst != 0.0 {
            t_interval(means, rewards, self.leaves_unit_range || !(0.0..=1.0).contains(&worst))
        } else {
            pass_interval(&means, rewards.count())
        }
    }
}

/// Student's interval over the environments' `means`, or over the `rewards` of a lone environment.
fn t_interval(means: Moments, rewards: Moments, leaves_unit_range: bool) -> Option<Interval> {
    let interval = if means.count() == 1 { rewards } else { means }.t_interval()?;
    Some(interval.map(|end| if leaves_unit_range { end } else { end.clamp(0.0, 1.0) }))
}
