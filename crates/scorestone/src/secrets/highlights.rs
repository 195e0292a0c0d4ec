//! Text in which grep has coloured its matches. Its codes land in the middle of keys and their names.

use std::ops::Range;

use super::pattern::Pattern;

/// Each of those codes holds one of these.
pub(super) const CUES: [&str; 2] = ["m\x1b[K", "1b[K"];

static CODE: Pattern = Pattern::new(r"(?:\x1b|\\+u001[bB])\[[0-9;]*m(?:\x1b|\\+u001[bB])\[K");

/// A text without the codes.
pub(super) struct Uncoloured {
    pub(super) text: Vec<u8>,
    /// Where in `text` each code was, and how many bytes were left out up to there.
    cuts: Vec<(usize, usize)>,
}

impl Uncoloured {
    /// `None` if `bytes` have no such codes.
    pub(super) fn of(bytes: &[u8]) -> Option<Self> {
        let mut text = Vec::new();
        let mut cuts = Vec::new();
        let mut done = 0;
        for code in CODE.regex().find_iter(bytes) {
            text.extend_from_slice(&bytes[done..code.start()]);
            done = code.end();
            cuts.push((text.len(), done - text.len()));
        }
        (done > 0).then(|| {
            text.extend_from_slice(&bytes[done..]);
            Self { text, cuts }
        })
    }

    /// Where a part of the text was, with the codes inside it.
    pub(super) fn original(&self, part: Range<usize>) -> Range<usize> {
        let place = |at: usize| {
            let earlier = &self.cuts[..self.cuts.partition_point(|(cut, _)| *cut <= at)];
            at + earlier.last().map_or(0, |(_, left_out)| *left_out)
        };
        place(part.start)..place(part.end - 1) + 1
    }
}
