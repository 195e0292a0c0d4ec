//! The values of cookies, in a header or a dictionary.

use std::ops::Range;

use super::labels::Label;
use super::pattern::{CONTEXT, LONGEST, Pattern};
use super::text::{is_among, words};
use super::values::{self, Evidence};

/// The last words of what `Set-Cookie` says about a cookie.
const ATTRIBUTES: &[&str] = &["age", "domain", "expires", "name", "path", "priority", "site", "samesite"];

/// `name=` or `"name": "`, with what parts it from the cookie before.
static NAME: Pattern = Pattern::new(
    r#"(?x)
    (?: ; \ ? )? [\w.%-]+ =
    | (?: \{ | \\*["'], ) (?: \s | \\+n )* \\*["'] [\w.%-]+ \\*["'] : \ ? \\*["']"#,
);

static VALUE: Pattern = Pattern::new(r#"\[redacted\]|(?:\.*[!-~&&[^."'`\\,;<>()\[\]{}]])*"#);

/// Adds the values of the cookies at `start` to `found`, and returns where they end, if there are any.
pub(super) fn find(bytes: &[u8], start: usize, found: &mut Vec<Range<usize>>) -> Option<usize> {
    let mut done = start;
    while done < start + LONGEST - CONTEXT
        && let Some(value_start) = NAME.end(&bytes[..bytes.len().min(done + CONTEXT / 2)], done)
    {
        let is_attribute =
            words(&bytes[done..value_start]).next_back().is_some_and(|it| is_among(it, ATTRIBUTES));
        done = VALUE.end(bytes, value_start).unwrap_or(value_start);
        if !is_attribute && values::is_secret(&bytes[value_start..done], Label::Key, Evidence::Literal) {
            found.push(value_start..done);
        }
    }
    (done > start).then_some(done)
}
