//! The keys of a list that has no quotes around each: `a,b`, `[a, b]` or YAML's lines.

use std::ops::Range;

use super::pattern::{CONTEXT, LONGEST, Pattern};
use super::{syntax, values};

/// What comes before an item.
static GAP: Pattern =
    Pattern::new(r#"(?x) (?: \\*["'] )? (?: \s | \\+[nrt] )* -\  (?: \\*["'] )? | [,;\[] \ ? | \x20"#);

/// Adds the keys of the list at `start` to `found`. The list ends with the first later item that is no key.
pub(super) fn find(bytes: &[u8], start: usize, found: &mut Vec<Range<usize>>) {
    let mut done = start;
    while done < start + LONGEST - CONTEXT {
        let is_first = done == start;
        let gap_end = GAP.end(&bytes[..bytes.len().min(done + CONTEXT / 2)], done);
        let Some(item) = gap_end.or(is_first.then_some(start)).and_then(|at| syntax::word(bytes, at)) else {
            return;
        };
        done = item.end;
        if values::is_key(&bytes[item.clone()]) {
            found.push(item);
        } else if !is_first {
            return;
        }
    }
}
