//! The unbiased estimators of pass@k and pass^k.

/// For each k from 1 to the fewest verdicts of any environment: the mean chance that at least one of k
/// verdicts passed, and that all did. `environments` gives each one's passes and verdicts.
pub(crate) fn pass_k(environments: impl Iterator<Item = (u32, u32)> + Clone) -> Vec<(f64, f64)> {
    let fewest = environments.clone().map(|(_, verdicts)| verdicts).min().unwrap_or(0);
    let (mut sums, mut count) = (vec![(0.0, 0.0); fewest as usize], 0.0);
    for (passes, verdicts) in environments {
        let (mut none_pass, mut all_pass) = (1.0, 1.0);
        for (drawn, (any, all)) in (0..).zip(&mut sums) {
            let left = f64::from(verdicts - drawn);
            none_pass *= f64::from((verdicts - passes).saturating_sub(drawn)) / left;
            all_pass *= f64::from(passes.saturating_sub(drawn)) / left;
            *any += 1.0 - none_pass;
            *all += all_pass;
        }
        count += 1.0;
    }
    sums.into_iter().map(|(any, all)| (any / count, all / count)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_a_count_of_every_subset() {
        for passes in 0..=7 {
            for (k, (any, all)) in (1..).zip(pass_k([(passes, 7)].into_iter())) {
                let subsets = (0_u32..1 << 7).filter(|subset| subset.count_ones() == k);
                let hits: Vec<u32> = subsets.map(|subset| (subset % (1 << passes)).count_ones()).collect();
                let share =
                    |least| hits.iter().filter(|&&hit| hit >= least).count() as f64 / hits.len() as f64;
                assert!((any - share(1)).abs() < 1e-14 && (all - share(k)).abs() < 1e-14);
            }
        }
    }

    #[test]
    fn stops_at_the_fewest_verdicts() {
        assert_eq!(pass_k([(2, 2), (0, 5)].into_iter()), [(0.5, 0.5); 2]);
        assert_eq!(pass_k([].into_iter()), []);
    }
}
