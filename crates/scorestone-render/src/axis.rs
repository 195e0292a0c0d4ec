//! Axes with round ticks.

/// Beyond this ratio of the largest value to the smallest, costs are drawn on a logarithmic axis.
const LOGARITHMIC_FROM: f64 = 20.0;

/// The share of a logarithmic axis that is set aside for values of exactly 0.
const ROOM_FOR_ZERO: f64 = 0.12;

pub(crate) struct Axis {
    /// The first and last are the ends of the axis.
    pub(crate) ticks: Vec<f64>,
    pub(crate) logarithmic: bool,
}

impl Axis {
    /// About four even steps that cover `low` to `high`, which must be the larger.
    pub(crate) fn linear(low: f64, high: f64) -> Self {
        let rough = (high - low) / 5.0;
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|&step| step >= rough);
        let step = step.unwrap_or(10.0 * power);
        let steps = (low / step + 1e-9).floor() as i32..=(high / step - 1e-9).ceil() as i32;
        Self { ticks: steps.map(|steps| f64::from(steps) * step).collect(), logarithmic: false }
    }

    /// A linear axis that covers `values`, of which there must be one.
    pub(crate) fn around(values: impl Iterator<Item = f64> + Clone) -> Self {
        let low = values.clone().fold(f64::INFINITY, f64::min);
        let high = values.fold(f64::NEG_INFINITY, f64::max);
        let least = (low.abs().max(high.abs()) * 1e-3).max(1e-3);
        if high - low < least { Self::linear(low - least, high + least) } else { Self::linear(low, high) }
    }

    /// An axis for values from 0 up, which is logarithmic if they are far apart.
    pub(crate) fn of_costs(costs: impl Iterator<Item = f64> + Clone) -> Self {
        let low = costs.clone().filter(|&cost| cost > 0.0).fold(f64::INFINITY, f64::min);
        let high = costs.clone().fold(0.0, f64::max);
        if high < LOGARITHMIC_FROM * low {
            return Self::linear(0.0, if high > 0.0 { high * 1.05 } else { 0.05 });
        }
        let first = low.log10().floor() as i32;
        let last = high.log10().ceil() as i32;
        let stride = (last - first + 4) / 5;
        let powers = (first..last + stride).step_by(stride as usize).map(|power| 10_f64.powi(power));
        let zero = costs.into_iter().find(|&cost| cost == 0.0);
        Self { ticks: zero.into_iter().chain(powers).collect(), logarithmic: true }
    }

    pub(crate) fn ends(&self) -> [f64; 2] {
        [self.ticks[0], self.ticks[self.ticks.len() - 1]]
    }

    /// Where `value` lies, from 0 to 1.
    pub(crate) fn share(&self, value: f64) -> f64 {
        let [first, last] = self.ends();
        let logarithmic = |low: f64| (value / low).ln() / (last / low).ln();
        if !self.logarithmic {
            (value - first) / (last - first)
        } else if value == 0.0 {
            0.0
        } else if first == 0.0 {
            ROOM_FOR_ZERO + (1.0 - ROOM_FOR_ZERO) * logarithmic(self.ticks[1])
        } else {
            logarithmic(first)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cost_lies_on_a_short_axis_in_order() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let count = random.usize(1..6);
            let spread = random.f64() * 20.0;
            let mut cost =
                || if random.u8(..5) == 0 { 0.0 } else { 10_f64.powf(random.f64() * spread - 10.0) };
            let mut costs: Vec<f64> = (0..count).map(|_| cost()).collect();
            costs.sort_by(f64::total_cmp);
            let axis = Axis::of_costs(costs.iter().copied());
            let shares: Vec<f64> = costs.iter().map(|&cost| axis.share(cost)).collect();
            assert!(
                shares.is_sorted() && shares.iter().all(|share| (-1e-9..1.0 + 1e-9).contains(share)),
                "{costs:?}"
            );
            assert!((2..=7).contains(&axis.ticks.len()), "{costs:?}");
        }
    }
}
