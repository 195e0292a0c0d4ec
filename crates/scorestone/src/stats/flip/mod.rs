//! The sign-flip test: the share of all ways to flip the differences' signs whose sum is as extreme as theirs.
//!
//! A flip chooses which sizes count as gains, so each p is the share of the subsets of the sizes whose sum stays
//! within a limit. That is counted exactly on a [`lattice`] and for few [`sums`]. Otherwise it comes from
//! [`inversion`], or from a thinned list of sums where these are too lumpy for that.

mod inversion;
mod lattice;
mod lumps;
mod sums;
#[cfg(test)]
mod tests;
mod tilt;

use self::lattice::Lattice;
use self::tilt::Tilt;
use super::{Difference, sign_test, wins_and_losses};

/// The two-sided p.
pub(crate) fn sign_flip_test(differences: &[Difference]) -> f64 {
    if have_one_size(differences) {
        let (wins, losses) = wins_and_losses(differences);
        return sign_test(wins, losses);
    }
    let [gains, losses] = totals(differences);
    let smaller = if gains.value < losses.value { gains } else { losses };
    (2.0 * share_of_subsets(differences, smaller, Ties::Count)).min(1.0)
}

/// The one-sided p for a sum below 0.
pub(crate) fn drop_test(differences: &[Difference]) -> f64 {
    let [gains, _] = totals(differences);
    share_of_subsets(differences, gains, Ties::Count)
}

/// The largest step of which all differences are multiples, unless there is none or all are ties.
pub(crate) fn common_step(differences: &[Difference]) -> Option<f64> {
    Lattice::of(&sizes(differences).collect::<Vec<_>>()).map(|lattice| lattice.step)
}

fn sizes(differences: &[Difference]) -> impl Iterator<Item = Difference> {
    let untied = differences.iter().filter(|difference| difference.value != 0.0);
    untied.map(|&Difference { value, error }| Difference { value: value.abs(), error })
}

fn have_one_size(differences: &[Difference]) -> bool {
    let Some(first) = sizes(differences).next() else { return true };
    // Without a branch, as ties come at random.
    differences.iter().all(|other| {
        (other.value == 0.0) | ((other.value.abs() - first.value).abs() <= other.error + first.error)
    })
}

/// The sum of the gains, and that of the losses' sizes.
fn totals(differences: &[Difference]) -> [Difference; 2] {
    let mut totals = [Difference { value: 0.0, error: 0.0 }; 2];
    for size in differences.iter().filter(|difference| difference.value != 0.0) {
        let total = &mut totals[usize::from(size.value < 0.0)];
        total.value += size.value.abs();
        total.error += size.error;
    }
    totals
}

/// What becomes of the subsets whose sum equals the limit.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ties {
    Count,
    DoNotCount,
}

/// The share of the subsets of the sizes whose sum is below `limit`, which is the sum of one of them.
fn share_of_subsets(differences: &[Difference], limit: Difference, ties: Ties) -> f64 {
    let mut fitting = Vec::with_capacity(differences.len());
    let mut share = 1.0;
    for size in sizes(differences) {
        if size.value - size.error <= limit.value + limit.error {
            fitting.push(size);
        } else {
            // Only the subsets without it can count.
            share /= 2.0;
        }
    }
    if fitting.is_empty() {
        return if ties == Ties::Count { share } else { 0.0 };
    }
    let [whole, _] = totals(&fitting);
    let error = whole.error + limit.error;
    if 2.0 * limit.value <= whole.value + 2.0 * error {
        return share * lower_tail(&fitting, Difference { error, ..limit }, ties);
    }
    // A subset is over the limit when what it leaves out is under the rest.
    let rest = Difference { value: whole.value - limit.value, error };
    let ties = if ties == Ties::Count { Ties::DoNotCount } else { Ties::Count };
    share * (1.0 - share_of_subsets(&fitting, rest, ties))
}

/// As [`share_of_subsets`], where `limit` is at most half of the whole and no size is over it.
fn lower_tail(sizes: &[Difference], limit: Difference, ties: Ties) -> f64 {
    let mut step = 0.0;
    let mut bound = if ties == Ties::Count { limit.value + limit.error } else { limit.value - limit.error };
    if let Some(lattice) = Lattice::of(sizes) {
        let most_steps = lattice.steps_in(limit.value).saturating_sub(usize::from(ties == Ties::DoNotCount));
        if let Some(exact) = lattice.share_within(most_steps) {
            return exact;
        }
        step = lattice.step;
        bound = (most_steps as f64 + 0.5) * step;
    }

    let mut sizes: Vec<f64> = sizes.iter().map(|size| size.value).collect();
    sizes.sort_unstable_by(|left, right| right.total_cmp(left));
    if sizes.len() <= sums::MOST_LISTED {
        return sums::exact_share(&sizes, bound);
    }
    if lumps::widen(&mut sizes, &mut bound) {
        step = 0.0;
    }
    let tilt = Tilt::towards(&sizes, bound);
    inversion::share(&tilt, bound, step).unwrap_or_else(|| sums::thinned_share(&tilt, bound))
}
