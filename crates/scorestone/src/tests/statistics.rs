//! The summary's figures, against values worked out by hand and with SciPy.

use crate::conformance::samples::*;
use crate::record::{Fault, Outcome, Retries, Spend, Usage};
use crate::stats::{Moments, pass_interval};
use crate::summary::Measure;
use crate::{Draft, Ledger};

fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-7, "{found} is not {expected}");
}

fn moments(count: u32, value: impl Fn(u32) -> f64) -> Moments {
    let mut moments = Moments::default();
    (0..count).for_each(|index| moments.add(value(index)));
    moments
}

#[test]
fn intervals_match_scipy_from_two_environments_to_millions() {
    let quantiles = [
        (1, 12.706204736174694),
        (2, 4.302652729749462),
        (9, 2.262157162798205),
        (499, 1.9647293909876886),
        (99999, 1.9599877077718442),
        (8000000, 1.9599642810740017),
    ];
    let jeffreys = [
        (1, 2, [0.06083027592009732, 0.9391697240799026]),
        (5, 10, [0.22352867025270517, 0.7764713297472947]),
        (1, 10000, [1.0789975675698304e-05, 0.0004673226374648567]),
        (4200, 10000, [0.4103507359322498, 0.4296955654558992]),
        (99999, 100000, [0.9999532589575181, 0.9999989210214715]),
        (150000, 300000, [0.49821081307484566, 0.5017891869251543]),
        (3, 2000000, [4.2246746997221534e-07, 4.003185557885926e-06]),
        (1000000, 2000000, [0.49930704850718716, 0.5006929514928129]),
    ];
    for (degrees, quantile) in quantiles {
        // One value of n among n - 1 zeros has a mean of 1 and a standard error of 1.
        let values = moments(degrees + 1, |index| if index == 0 { f64::from(degrees + 1) } else { 0.0 });
        assert_close(values.t_interval().unwrap()[1] - 1.0, quantile);
    }
    for (passed, count, expected) in jeffreys {
        let found = pass_interval(&moments(count, |index| f64::from(index < passed)), count.into()).unwrap();
        found.into_iter().zip(expected).for_each(|(found, expected)| assert_close(found, expected));
    }
    assert_eq!(moments(3, |index| [0.1 + 0.2, 0.3, 0.3][index as usize]).t_interval(), None);
}

#[test]
fn faults_earn_nothing_and_unknown_spend_is_never_zero() {
    let usage = |nanodollars, input| Usage { nanodollars, input, ..Usage::default() };
    let attempt = |(candidate, environment, repetition), outcome, spend| {
        let mut draft: Draft = plain(candidate, environment, repetition);
        (draft.facts.outcome, draft.facts.spend) = (outcome, spend);
        draft.facts.retries = (repetition == 1).then_some(Retries { count: 2, nanodollars: Some(7) });
        draft
    };
    let (pass, fail, fault) = (Outcome::passed(true), Outcome::passed(false), Outcome::Fault(Fault::Api));
    let priced = || Spend::of(Some("a"), usage(Some(1_500_000_000), Some(10)));
    let partly = Spend::from_iter([("a", usage(Some(500_000_000), Some(1))), ("b", usage(None, Some(2)))]);
    let room = Ledger::in_memory().unwrap().room("any").unwrap();
    let drafts = vec![
        attempt((0, 0, 0), pass, partly),
        attempt((0, 0, 1), fault, Spend::default()),
        attempt((1, 0, 0), pass, priced()),
        attempt((1, 0, 1), pass, priced()),
        attempt((1, 1, 0), fail, priced()),
    ];
    import(&room, "board", drafts);
    let [steady, flaky] = &summary(&room, "board").unwrap().candidates[..] else { panic!("two rows") };

    assert_eq!((&*steady.name, steady.pass_rate, steady.strict_reward_mean), ("agent-0001", Some(0.5), 0.5));
    assert_eq!((steady.usd_per_attempt, steady.usd_per_pass), (Some(1.5), Some(2.25)));
    assert_eq!((steady.retries.count, steady.retries.usd.total()), (2, Some(7e-9)));
    assert_eq!(
        (flaky.pass_rate, flaky.strict_reward_mean, flaky.faults, flaky.missing),
        (Some(1.0), 0.25, 1, 1)
    );
    let usd = flaky.spend.totals.usd;
    assert_eq!((flaky.usd_per_pass, usd.total(), usd.known(), usd.unpriced()), (None, None, 0.5, 2));
    assert_eq!(flaky.spend.totals.input, Measure { known: 3, unknown: 1 });
    assert_eq!(flaky.spend.by_model[1].1.input.total(), Some(2));
}
