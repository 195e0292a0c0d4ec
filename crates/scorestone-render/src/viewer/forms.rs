//! The forms that ask for Assessments, and those that only choose what a page shows.

use maud::{Markup, html};
use scorestone::record::Fault;
use scorestone::{AttemptId, ContentId};
use strum::VariantArray;

use super::address::{Address, Key};
use super::visit::Visit;

/// The page that takes Assessments, by `POST`.
pub const ASSESS: &str = "assess";

#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    Attempt { id: AttemptId, has_passed: Option<bool> },
    Candidate(&'a str),
    Environment(&'a str),
}

/// The forms for what can be done to `subject`, if the page may have forms.
pub(super) fn about(visit: &Visit<'_>, subject: Subject<'_>) -> Markup {
    let (kind, name) = match subject {
        Subject::Attempt { id, .. } => ("attempt", id.to_string()),
        Subject::Candidate(label) => ("candidate", label.into()),
        Subject::Environment(name) => ("environment", name.into()),
    };
    let is_attempt = matches!(subject, Subject::Attempt { .. });
    let has_failed = matches!(subject, Subject::Attempt { has_passed: Some(false), .. });
    // A browser changes the line breaks of a field, so the name travels percent-encoded.
    let named = form_urlencoded::Serializer::new(String::new()).append_pair(kind, &name).finish();
    let cites = html! {
        @if is_attempt { label { "Cited Messages" input name="cites" placeholder="such as 4, 12" pattern="[0-9, ]*"; } }
    };
    let overrule = html! {
        div.pair {
            label { "Outcome"
                select name="outcome" {
                    option value="failed" { "failed" }
                    option value="passed" selected[has_failed] { "passed" }
                    option value="" { "as the reward says" }
                    @for fault in Fault::VARIANTS { option value=(fault) { "fault: " (fault) } }
                }
            }
            label { "Reward" input name="reward" type="number" step="any" placeholder="if not 0 or 1"; }
        }
        (reason(true)) (cites)
    };
    let tag = html! {
        div.pair {
            label { "Key" input name="key" required; }
            label { "Value" input name="value" placeholder="empty removes it"; }
        }
        (reason(false)) (cites)
    };
    html! {
        @if visit.may_review() {
            div.verbs {
                @if is_attempt { (form(visit, "overrule", "Overrule", &named, overrule)) }
                (form(visit, "exclude", "Exclude", &named, html! { (reason(true)) (cites) }))
                (form(visit, "tag", "Tag", &named, tag))
            }
        }
    }
}

pub(super) fn retract(visit: &Visit<'_>, id: ContentId) -> Markup {
    html! { @if visit.may_review() { div.verbs { (form(visit, "retract", "Retract", &format!("assessment={id}"), reason(true))) } } }
}

fn reason(is_required: bool) -> Markup {
    html! { label { "Reason" textarea name="reason" rows="3" required[is_required] {} } }
}

fn form(visit: &Visit<'_>, action: &str, title: &str, subject: &str, fields: Markup) -> Markup {
    html! {
        details.verb name="verb" {
            summary.button { (title) }
            form method="post" action=(ASSESS) data-verb=(action) {
                input type="hidden" name="verb" value=(action);
                input type="hidden" name="subject" value=(subject);
                input type="hidden" name="from" value=(visit.address);
                (fields)
                button.primary { (title) }
            }
        }
    }
}

/// A form that leads to `address` with its own `fields` added.
pub(super) fn choosing(address: &Address, class: &str, fields: Markup) -> Markup {
    html! {
        form class=(class) action=(address.screen) {
            @for (key, value) in address.without(Key::Page).fields() { input type="hidden" name=(key) value=(value); }
            (fields)
        }
    }
}
