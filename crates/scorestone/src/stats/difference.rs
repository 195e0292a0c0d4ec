//! The difference of two mean rewards, which rounding must not turn into a win or a loss.

/// Mean rewards that differ by no more than this are tied.
pub(crate) const TIE: f64 = 1e-12;

/// One mean minus another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Difference {
    /// 0 for a tie.
    pub(crate) value: f64,
    /// How far rounding may have moved it.
    pub(super) error: f64,
}

impl Difference {
    #[inline]
    pub(crate) fn between(ours: f64, theirs: f64) -> Self {
        let value = ours - theirs;
        let error = 4.0 * f64::EPSILON * (ours.abs() + theirs.abs()) + TIE * value.abs();
        let is_tie = value.abs() <= TIE || value.abs() <= error;
        Self { value: if is_tie { 0.0 } else { value }, error }
    }
}

/// How many differences are above 0, and how many below.
pub(crate) fn wins_and_losses(differences: &[Difference]) -> (u32, u32) {
    differences.iter().fold((0, 0), |(wins, losses), difference| {
        (wins + u32::from(difference.value > 0.0), losses + u32::from(difference.value < 0.0))
    })
}
