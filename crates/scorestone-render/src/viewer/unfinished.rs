//! What a page says while it has not read all that it needs.

use maud::{Markup, html};
use scorestone::selection::Progress;

use super::address::Address;
use crate::report::parts;

/// Says how far the page has got and `what` that means, with the link `onward`, which the script follows.
pub(super) fn notice(progress: &Progress, what: &str, onward: &Address) -> Markup {
    let percent = (progress.share * 100.0) as u8;
    html! {
        div.notice.unfinished {
            progress value=(percent) max="100" aria-label="Progress" {}
            p {
                strong { "Not finished: " }
                @if let Some(key) = &progress.sought {
                    "no entry has had " (parts::name(&key.to_string())) " yet, and a second look for it is about " (percent) "% done. "
                } @else {
                    "about " (percent) "% is read. "
                }
                (what)
            }
            a.button.primary href=(onward) data-onward { "Go on" }
        }
    }
}
