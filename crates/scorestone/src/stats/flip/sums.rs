//! The share of subsets within a bound, from sorted lists of their sums.

use super::tilt::Tilt;

/// The most sizes for [`exact_share`], whose time doubles with every two.
pub(super) const MOST_LISTED: usize = 24;

/// How many sums a thinned list keeps, times the root of the number of sizes, as the lumps grow with that.
const KEPT: f64 = 64.0;
const MOST_KEPT: usize = 4096;

/// Multiples of the golden ratio spread evenly over 0 to 1, so the errors of thinning cancel.
const GOLDEN: f64 = 0.618_033_988_749_895;

#[derive(Clone, Copy)]
struct Sum {
    value: f64,
    weight: f64,
}

const EMPTY: Sum = Sum { value: 0.0, weight: 1.0 };

/// Lists the sums of each half of the sizes, and weighs the pairs of them that stay within `bound`.
pub(super) fn exact_share(sizes: &[f64], bound: f64) -> f64 {
    let all_sums =
        |sizes: &[f64]| sizes.iter().fold(vec![EMPTY], |sums, &size| grow(&sums, size, 0.5, bound));
    let (larger, smaller) = sizes.split_at(sizes.len() / 2);
    let mut partners = all_sums(smaller).into_iter().peekable();
    let mut fitting = 0.0;
    let mut share = 0.0;
    for sum in all_sums(larger).iter().rev() {
        while let Some(partner) = partners.next_if(|partner| sum.value + partner.value <= bound) {
            fitting += partner.weight;
        }
        share += sum.weight * fitting;
    }
    share
}

/// Follows the sums that may yet end on either side of `bound`, and thins them when they are many. Those that are
/// kept are true sums and not averages, so lumps stay lumps at every scale.
pub(super) fn thinned_share(tilt: &Tilt<'_>, bound: f64) -> f64 {
    let mut remaining = vec![0.0; tilt.sizes.len()];
    for place in (1..remaining.len()).rev() {
        remaining[place - 1] = remaining[place] + tilt.sizes[place];
    }
    let ceiling = tilt.log_ceiling(bound).exp();
    let kept = MOST_KEPT.min((KEPT * (tilt.sizes.len() as f64).sqrt()) as usize);
    let mut open = vec![EMPTY];
    let mut share = 0.0;
    let mut log_scale = 0.0;
    let mut offset = 0.5;
    for ((size, chance), remaining) in tilt.each().zip(remaining) {
        open = grow(&open, size, chance, bound);
        log_scale -= (2.0 * (1.0 - chance)).ln();
        let settled = open.drain(..open.partition_point(|sum| sum.value + remaining <= bound));
        share += settled.map(|sum| sum.weight * (log_scale + tilt.rate * sum.value).exp()).sum::<f64>();

        let weight: f64 = open.iter().map(|sum| sum.weight).sum();
        if weight * ceiling <= 1e-4 * share {
            break;
        }
        if open.len() > kept {
            offset = (offset + GOLDEN).fract();
            thin(&mut open, weight / kept as f64, offset);
        }
    }
    share
}

/// The sums within `bound` once a subset may also have `size`, as it does with this `chance`.
fn grow(sums: &[Sum], size: f64, chance: f64, bound: f64) -> Vec<Sum> {
    let mut grown = Vec::with_capacity(2 * sums.len());
    let without = |sum: &Sum| Sum { weight: sum.weight * (1.0 - chance), ..*sum };
    let mut lower = sums.iter().map(without).peekable();
    for sum in sums.iter().take_while(|sum| sum.value + size <= bound) {
        let mut with = Sum { value: sum.value + size, weight: sum.weight * chance };
        while let Some(next) = lower.next_if(|next| next.value <= with.value) {
            if next.value == with.value {
                with.weight += next.weight;
            } else {
                grown.push(next);
            }
        }
        grown.push(with);
    }
    grown.extend(lower);
    grown
}

/// Systematic sampling: keeps the sums that stand at every `stride` of weight, from `offset` strides on.
fn thin(sums: &mut Vec<Sum>, stride: f64, offset: f64) {
    let mut position = offset;
    sums.retain_mut(|sum| {
        let before = position as u32;
        position += sum.weight / stride;
        sum.weight = f64::from(position as u32 - before) * stride;
        sum.weight > 0.0
    });
}
