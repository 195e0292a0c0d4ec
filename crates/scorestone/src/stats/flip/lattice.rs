//! Sizes that are all multiples of one step, as those of passes and failures are.

use crate::stats::Difference;

/// The most by which one size may divide the step that the earlier ones have in common.
const MOST_PARTS: u32 = 100;

/// The most steps in one size. Finer steps make no lumps that matter.
const MOST_STEPS: f64 = 1e6;

/// The most additions for an exact count, which then takes about a tenth of a millisecond.
const MOST_ADDITIONS: usize = 400_000;

/// The most sizes whose subsets an `f64` can count.
const MOST_SIZES: usize = 1000;

pub(super) struct Lattice<'a> {
    sizes: &'a [Difference],
    pub(super) step: f64,
}

impl<'a> Lattice<'a> {
    pub(super) fn of(sizes: &'a [Difference]) -> Option<Self> {
        let smallest = sizes.iter().min_by(|left, right| left.value.total_cmp(&right.value))?;
        let relative_error = smallest.error / smallest.value;
        let mut step = smallest.value;
        for size in sizes {
            let error = size.error + size.value * relative_error;
            let divides = |step: &f64| (nearest(size.value / step) as f64 * step - size.value).abs() <= error;
            if !divides(&step) {
                step = (2..=MOST_PARTS).map(|parts| step / f64::from(parts)).find(divides)?;
            }
            // Where rounding could hide a good part of a step, anything would pass for a multiple.
            if size.value > step * MOST_STEPS || error > step / 1000.0 {
                return None;
            }
        }
        Some(Self { sizes, step })
    }

    pub(super) fn steps_in(&self, value: f64) -> usize {
        nearest(value / self.step)
    }

    /// The exact share of the subsets with at most `most_steps` in all, unless counting them takes too long.
    pub(super) fn share_within(&self, most_steps: usize) -> Option<f64> {
        if self.sizes.len() > MOST_SIZES || self.sizes.len() * most_steps > MOST_ADDITIONS {
            return None;
        }
        // How many subsets of the sizes so far have each sum.
        let mut counts = vec![0.0; most_steps + 1];
        counts[0] = 1.0;
        let mut next = counts.clone();
        let mut reach = 0;
        for size in self.sizes {
            let steps = self.steps_in(size.value);
            if steps > most_steps {
                continue;
            }
            reach = most_steps.min(reach + steps);
            next[..steps].copy_from_slice(&counts[..steps]);
            for ((sum, without), with) in next[steps..=reach].iter_mut().zip(&counts[steps..]).zip(&counts) {
                *sum = without + with;
            }
            std::mem::swap(&mut counts, &mut next);
        }
        Some(counts.iter().sum::<f64>() * 0.5_f64.powi(self.sizes.len() as i32))
    }
}

/// `round` is a library call on common processors, and this is in an inner loop.
fn nearest(positive: f64) -> usize {
    (positive + 0.5) as usize
}
