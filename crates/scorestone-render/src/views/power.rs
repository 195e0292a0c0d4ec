//! What it takes to detect a difference.

use scorestone::compare::{Basis, Power, SIGNIFICANCE};

use super::comparison::title;
use super::reviewed;
use crate::numbers::{count, grouped, or_dash, significant};
use crate::page::{Medium, Page};
use crate::table::Table;

/// What the experiment can detect as it is, and the sizes that would do.
pub fn power(power: &Power, medium: Medium) -> String {
    let mut page = Page::new(medium);
    page.heading(&format!(
        "{}: to detect a difference of {} with {:.0}% power",
        title(&power.source, &page),
        power.detect,
        power.target_power * 100.0
    ));
    let mut table = Table::new(&power.plans);
    table.right("repetitions", |plan| grouped(plan.repetitions));
    table.right("environments", |plan| grouped(plan.environments));
    table.right("Attempts each", |plan| grouped(plan.attempts)).optional(0);
    if power.all_pairs > 1 {
        let title = format!("environments among {}", count(power.all_pairs, "pair"));
        table.right(&title, |plan| or_dash(plan.environments_for_all_pairs, grouped)).optional(1);
    }
    if power.variance.basis == Basis::Repetitions {
        let title = "environments if unrelated";
        table.right(title, |plan| or_dash(plan.environments_if_unrelated, grouped)).optional(2);
    }
    page.table(&table);
    page.note(&as_it_is(power));
    page.note(&repetitions(power));
    page.note(&assumptions(power));
    reviewed::finish(page, &power.source)
}

fn as_it_is(Power { current, .. }: &Power) -> String {
    let reach = match current.detectable {
        Some(difference) => format!("large enough for a difference of {}", significant(difference)),
        None => "too small for any difference".into(),
    };
    format!(
        "As it is, with {} and {}, it has {:.0}% power. It is {reach}.",
        count(current.environments, "environment"),
        count(current.repetitions, "repetition"),
        (current.power * 100.0).min(99.0)
    )
}

fn repetitions(power: &Power) -> String {
    match (power.repetitions_needed, power.fewest_environments) {
        (Some(needed), _) => format!("On these environments it takes {}.", count(needed, "repetition")),
        (None, Some(fewest)) => format!(
            "More repetitions cannot do it: however many there are, it takes {}.",
            count(fewest, "environment")
        ),
        (None, None) => {
            "Nothing was repeated, so what repetitions would add is unknown. Run two to find out.".into()
        }
    }
}

fn assumptions(Power { variance, .. }: &Power) -> String {
    let between = significant(variance.between);
    let parts = match variance.within.map(significant) {
        Some(within) => format!("{between} between environments and {within} within one"),
        None => between,
    };
    let basis = match variance.basis {
        Basis::Pairs => "going by candidates that are neighbours in rank",
        Basis::Repetitions => {
            "taking the other candidate to differ equally in every environment, as there is no pair to go by. \
             One that finds other environments hard needs more, up to the last column"
        }
        Basis::Environments => {
            "taking the other candidate to be unrelated, as there is no pair to go by. One that finds the same \
             environments hard needs fewer"
        }
    };
    format!("This is for one pair at p < {SIGNIFICANCE}. A difference has a variance of {parts}, {basis}.")
}
