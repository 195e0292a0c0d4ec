//! Sizes that are all close to multiples of one step, as passes less a small penalty are. Their sums fall in
//! narrow lumps, which inversion resolves only slowly. Widening the lumps, as far as they stay apart, changes
//! nothing about which sums are within the bound.

/// Sizes this many times smaller than the next are taken for a remainder on no step at all.
const GAP: f64 = 4.0;

/// How many of its standard deviations a lump keeps between itself and the next.
const CLEARANCE: f64 = 5.0;

/// Widens the lumps of `sizes`, which are sorted from the largest, and moves `bound` with them. Returns whether
/// there were any to widen.
pub(super) fn widen(sizes: &mut [f64], bound: &mut f64) -> bool {
    let above_gap = sizes.windows(2).position(|pair| pair[0] > GAP * pair[1]);
    let rough_step = sizes[above_gap.unwrap_or(sizes.len() - 1)];
    let multiples: Vec<f64> = sizes.iter().map(|size| (size / rough_step).round()).collect();
    let sum = |of: &dyn Fn(f64, f64) -> f64| -> f64 {
        sizes.iter().zip(&multiples).map(|(&size, &multiple)| of(size, multiple)).sum()
    };
    // By least squares, so that a subset's remainder does not grow with its steps.
    let step = sum(&|size, multiple| size * multiple) / sum(&|_, multiple| multiple * multiple);
    let centre = sum(&|size, multiple| size - multiple * step) / 2.0;
    let deviation = sum(&|size, multiple| (size - multiple * step).powi(2)).sqrt() / 2.0;

    let lump = ((*bound - centre) / step).round() * step;
    let offset = (*bound - lump - centre).abs();
    let factor = step / (offset + CLEARANCE * deviation);
    // A bound that lies between two lumps is best left there.
    if factor <= 1.0 || offset >= 2.0 * CLEARANCE * deviation {
        return false;
    }
    for (size, multiple) in sizes.iter_mut().zip(multiples) {
        *size = multiple * step + factor * (*size - multiple * step);
    }
    *bound = lump + factor * (*bound - lump);
    true
}
