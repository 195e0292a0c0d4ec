//! Outcomes and endings at a glance. The words say all that the colours do.

use maud::{Markup, html};
use scorestone::record::{Ending, Outcome};

use crate::numbers::figure;

/// `None` is a missing entry.
pub(super) fn outcome(outcome: Option<Outcome>) -> Markup {
    let Some(outcome) = outcome else { return html! { span.badge { "missing" } } };
    if let Some(fault) = outcome.fault() {
        return html! { span.badge.caution { "fault: " (fault) } };
    }
    // A pass that rewards 1, or a failure that rewards 0, needs no figure.
    let reward =
        outcome.reward().filter(|&reward| Some(reward) != outcome.has_passed().map(f64::from)).map(figure);
    let after = reward.as_ref().map(|reward| format!(" · {reward}")).unwrap_or_default();
    match outcome.has_passed() {
        Some(true) => html! { span.badge.good { "passed" (after) } },
        Some(false) => html! { span.badge.bad { "failed" (after) } },
        None => html! { span.badge { "reward " (reward.unwrap_or_default()) } },
    }
}

pub(super) fn ending(ending: Option<Ending>) -> Markup {
    html! {
        @match ending {
            None => { "-" }
            Some(Ending::Finished) => { "finished" }
            Some(ending) => { span.early { (ending) } }
        }
    }
}
