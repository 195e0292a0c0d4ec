//! Regular expressions that cost nothing until one is needed.

use std::ops::Range;
use std::sync::OnceLock;

use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input};

/// How far a pattern is followed.
pub(super) const LONGEST: usize = 16 << 10;

/// How much of what precedes a cue can decide whether a secret follows it.
pub(super) const CONTEXT: usize = 512;

/// A regular expression over bytes, in which `\w` and the like are ASCII. It is only tried where a cue was found,
/// so threads seldom meet in it.
pub(super) struct Pattern {
    source: &'static str,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub(super) const fn new(source: &'static str) -> Self {
        Self { source, compiled: OnceLock::new() }
    }

    pub(super) fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            Regex::builder()
                .syntax(syntax::Config::new().unicode(false).utf8(false))
                .configure(Regex::config().utf8_empty(false).auto_prefilter(false))
                .build(self.source)
                .expect("the tests compile every pattern")
        })
    }

    /// Where the match that starts at `start` ends.
    pub(super) fn end(&self, bytes: &[u8], start: usize) -> Option<usize> {
        self.regex().search_half(&anchored(bytes, start)).map(|found| found.offset())
    }

    /// What the first group holds in the match that starts at `start`.
    pub(super) fn group(&self, bytes: &[u8], start: usize) -> Option<Range<usize>> {
        let mut slots = [None; 4];
        self.regex().search_slots(&anchored(bytes, start), &mut slots)?;
        Some(slots[2]?.get()..slots[3]?.get())
    }
}

fn anchored(bytes: &[u8], start: usize) -> Input<'_> {
    Input::new(bytes).range(start..bytes.len().min(start + LONGEST)).anchored(Anchored::Yes)
}
