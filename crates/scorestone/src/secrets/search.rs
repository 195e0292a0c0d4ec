//! One pass over a text, for secrets that are known by their shape or by the name before them.

use std::ops::Range;
use std::sync::LazyLock;

use super::cues::Cues;
use super::highlights::{self, Uncoloured};
use super::shapes::{OF_FIRST_RULES, SHAPES};
use super::{Rules, assignments, labels};

/// No secret and its cue are shorter than `://:a@`.
const SHORTEST: usize = 6;

#[derive(Clone, Copy)]
enum Meaning {
    Prefix { row: usize, prefix: &'static str },
    PartOfLabel,
    Highlight,
}

static CUES: LazyLock<Cues<Meaning>> = LazyLock::new(|| {
    let prefixes = SHAPES.iter().enumerate().flat_map(|(row, shape)| {
        shape.prefixes.iter().map(move |&prefix| (prefix, Meaning::Prefix { row, prefix }))
    });
    let labels = labels::CUES.map(|cue| (cue, Meaning::PartOfLabel));
    Cues::new(prefixes.chain(labels).chain(highlights::CUES.map(|cue| (cue, Meaning::Highlight))))
});

/// Adds the secrets in `bytes` to `found`. They may overlap.
pub(super) fn find(bytes: &[u8], rules: Rules, found: &mut Vec<Range<usize>>) {
    if bytes.len() < SHORTEST {
        return;
    }
    let count = found.len();
    let is_highlighted = scan(bytes, rules, found);
    if is_highlighted
        && rules == Rules::Current
        && let Some(uncoloured) = Uncoloured::of(bytes)
    {
        found.truncate(count);
        scan(&uncoloured.text, rules, found);
        found[count..].iter_mut().for_each(|secret| *secret = uncoloured.original(secret.clone()));
    }
}

/// The same, for the text as it is spelled. Returns whether grep may have coloured it.
fn scan(bytes: &[u8], rules: Rules, found: &mut Vec<Range<usize>>) -> bool {
    let mut is_highlighted = false;
    // How far each row and the labels have read. Nothing is read twice, or a long word would take quadratic time.
    let mut rows_done = Vec::new();
    let mut labels_done = assignments::Done::default();
    CUES.each(bytes, |start, meaning| match meaning {
        Meaning::Prefix { row, prefix } => {
            let applies = rules == Rules::Current || row < OF_FIRST_RULES;
            let is_new = rows_done.get(row).is_none_or(|&done| done <= start);
            if applies
                && is_new
                && bytes[start..].starts_with(prefix.as_bytes())
                && let Some(matched) = SHAPES[row].at(bytes, start..start + prefix.len(), rules)
            {
                rows_done.resize(SHAPES.len(), 0);
                rows_done[row] = matched.range.end;
                found.extend(Some(matched.range).filter(|_| matched.is_secret));
            }
        }
        Meaning::PartOfLabel if rules == Rules::Current => {
            assignments::find(bytes, start, &mut labels_done, found)
        }
        Meaning::PartOfLabel => {}
        Meaning::Highlight => is_highlighted = true,
    });
    is_highlighted
}

/// Whether a search of `bytes`, or of its parts in another order, could find anything.
pub(super) fn has_cue(bytes: &[u8]) -> bool {
    let mut has_cue = false;
    CUES.each(bytes, |_, _| has_cue = true);
    has_cue
}

/// Puts secrets in order, and joins those that overlap.
pub(super) fn joined(mut secrets: Vec<Range<usize>>) -> Vec<Range<usize>> {
    secrets.sort_unstable_by_key(|secret| secret.start);
    secrets.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    secrets
}
