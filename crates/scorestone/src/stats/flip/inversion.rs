//! The share of subsets within a bound, by Fourier inversion of the tilted sums' characteristic function.
//! Lumps among the sums show as peaks at high frequencies, so the method can tell when it does not apply.

use std::f64::consts::TAU;

use num_complex::Complex64;

use super::tilt::Tilt;

/// The highest frequency of each try, as a multiple of the tilt's rate. The first is enough for smooth sums.
const HIGHEST_FREQUENCIES: [f64; 3] = [90.0, 270.0, 810.0];

/// The most by which lumps may be seen to move the share, as a part of it.
const MOST_DOUBT: f64 = 0.025;

/// The most by which lumps could move it that are too close together for the highest frequency to show.
const MOST_UNSEEN: f64 = 0.055;

/// Shares below this decide nothing even among a million pairs, so the search for lumps is spared.
const NEGLIGIBLE_SHARE: f64 = 1e-9;

/// This many frequencies cover the central peak.
const CENTRAL_FREQUENCIES: usize = 32;

/// A product is taken as 0 once its square is below this, which most are after a dozen factors.
const NEGLIGIBLE_SQUARE: f64 = 1e-7;

/// The share of the subsets within `bound`; `None` if the sums are too lumpy to tell. If all sizes are multiples
/// of a `step` above 0, `bound` must lie halfway between two of them.
pub(super) fn share(tilt: &Tilt<'_>, bound: f64, step: f64) -> Option<f64> {
    HIGHEST_FREQUENCIES.into_iter().find_map(|highest| share_up_to(highest, tilt, bound, step))
}

fn share_up_to(highest_frequency: f64, tilt: &Tilt<'_>, bound: f64, step: f64) -> Option<f64> {
    let log_ceiling = tilt.log_ceiling(bound);
    let ceiling = log_ceiling.exp();
    if ceiling == 0.0 {
        return Some(0.0);
    }
    // Sampling the frequencies confuses sums that are a period apart, so those must weigh next to nothing.
    let mut period = ((10.0 - log_ceiling.min(0.0)) / tilt.rate).max(8.0 * tilt.deviation);
    let is_negligible = ceiling < NEGLIGIBLE_SHARE;
    let mut frequencies = if is_negligible {
        CENTRAL_FREQUENCIES
    } else {
        (highest_frequency * tilt.rate * period / TAU) as usize
    };
    // On a lattice the function repeats itself, so there may be no more to see than this.
    let distinct = (period / step / 2.0).ceil();
    let is_complete = distinct <= frequencies as f64;
    if is_complete {
        frequencies = distinct as usize;
        period = (2.0 * distinct + 1.0) * step;
    }
    let kernel = |frequency: f64| {
        let point = Complex64::new(tilt.rate, frequency);
        if step > 0.0 { (point * step / 2.0).sinh() * 2.0 / step } else { point }
    };

    let mut characteristic = Characteristic::new(tilt, TAU / period);
    let mut integral = 1.0 / kernel(0.0).re;
    let mut density = 1.0;
    let mut high_peaks = 0.0;
    for index in 1..=frequencies {
        let Some(value) = characteristic.advance() else { continue };
        let frequency = index as f64 * TAU / period;
        let term = 2.0 * value * Complex64::cis(frequency * bound);
        integral += (term / kernel(frequency)).re;
        density += term.re;
        if 2 * index > frequencies {
            high_peaks += value.norm();
        }
    }
    let part = integral / period;
    // The function's mean size far out is the weight of a lump, half of which may be on the wrong side.
    let doubt = high_peaks / frequencies as f64;
    let unseen = density / frequencies as f64 / 2.0;
    let is_smooth = doubt <= MOST_DOUBT * part && unseen <= MOST_UNSEEN * part;
    let is_sound = is_complete || is_negligible || is_smooth;
    (is_sound && part > 0.0).then(|| ceiling * part.min(1.0))
}

/// The characteristic function at each multiple of a frequency in turn.
struct Characteristic<'a> {
    tilt: &'a Tilt<'a>,
    spacing: f64,
    index: u32,
    /// For each size, how far its phase turns from one frequency to the next.
    turns: Vec<Complex64>,
    /// The phases at the last frequency, of the sizes that were needed there.
    phases: Vec<Complex64>,
}

impl<'a> Characteristic<'a> {
    fn new(tilt: &'a Tilt<'a>, spacing: f64) -> Self {
        let turns: Vec<Complex64> = tilt.sizes.iter().map(|size| Complex64::cis(-size * spacing)).collect();
        Self { tilt, spacing, index: 0, phases: vec![Complex64::ONE; turns.len()], turns }
    }

    /// The value at the next frequency, unless it is negligible.
    fn advance(&mut self) -> Option<Complex64> {
        self.index += 1;
        let mut product = Complex64::ONE;
        for (place, (size, chance)) in self.tilt.each().enumerate() {
            match self.phases.get_mut(place) {
                Some(phase) => *phase *= self.turns[place],
                None => self.phases.push(Complex64::cis(-size * self.spacing * f64::from(self.index))),
            }
            product *= self.phases[place] * chance + (1.0 - chance);
            if product.norm_sqr() < NEGLIGIBLE_SQUARE {
                self.phases.truncate(place + 1);
                return None;
            }
        }
        Some(product)
    }
}
