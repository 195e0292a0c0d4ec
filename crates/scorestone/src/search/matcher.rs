//! Running a pattern on one thread, within a budget that grows with the text.

use std::ops::Range;
use std::sync::Arc;

use regex_automata::hybrid::{dfa, regex};
use regex_automata::nfa::thompson::pikevm;
use regex_automata::{Input, MatchError, MatchErrorKind};

use super::error::SearchError;
use super::pattern::Pattern;

/// The steps that the slow automaton starts with, and those that each byte of text adds.
const FIRST_STEPS: u64 = 1 << 26;
const STEPS_PER_BYTE: u64 = 64;

/// How far a match is followed once it is certain. Following each to its end could take quadratic time.
const FOLLOWED_BYTES: usize = 400;

#[derive(Debug)]
pub(super) struct Matcher {
    pattern: Arc<Pattern>,
    sieve: dfa::Cache,
    fast: regex::Cache,
    slow: Option<pikevm::Cache>,
    steps_left: u64,
}

impl Matcher {
    pub(super) fn new(pattern: Arc<Pattern>) -> Self {
        let sieve = pattern.sieve.create_cache();
        let fast = pattern.fast.create_cache();
        Self { pattern, sieve, fast, slow: None, steps_left: FIRST_STEPS }
    }

    /// Whether no match has more than this many bytes.
    pub(super) fn is_within(&self, bytes: usize) -> bool {
        self.pattern.longest.is_some_and(|longest| longest <= bytes)
    }

    /// Adds to the budget for this much new text.
    pub(super) fn allow(&mut self, bytes: usize) {
        self.steps_left = self.steps_left.saturating_add(STEPS_PER_BYTE * bytes as u64);
    }

    /// A place in the first line of `lines` that may match. No line before that one does.
    pub(super) fn sift(&mut self, lines: &str) -> Result<Option<usize>, SearchError> {
        let found = self.pattern.sieve.try_search_fwd(&mut self.sieve, &Input::new(lines).earliest(true));
        Ok(found.map_err(|_| SearchError::Costly)?.map(|end| end.offset()))
    }

    /// Where the match that is first complete within `span` of a line ends.
    pub(super) fn first_end(&mut self, line: &str, span: Range<usize>) -> Result<Option<usize>, SearchError> {
        let input = Input::new(line).range(span.clone()).earliest(true);
        match self.pattern.fast.forward().try_search_fwd(self.fast.forward_mut(), &input) {
            Ok(found) => Ok(found.map(|end| end.offset())),
            Err(error) => {
                // It stops where the budget would run out.
                let affordable =
                    (self.steps_left / self.pattern.width.max(1)).min(span.len() as u64) as usize;
                let reach = span.start..line.floor_char_boundary(span.start + affordable);
                let end = self.slowly(&error, &input.range(reach.clone()))?.map(|found| found.end);
                self.steps_left -= (end.unwrap_or(reach.end) - span.start) as u64 * self.pattern.width;
                if end.is_none() && reach != span { Err(SearchError::Costly) } else { Ok(end) }
            }
        }
    }

    /// The first match within `span` of a line.
    pub(super) fn find(
        &mut self,
        line: &str,
        span: Range<usize>,
    ) -> Result<Option<Range<usize>>, SearchError> {
        let Some(certain) = self.first_end(line, span.clone())? else { return Ok(None) };
        let end = line.ceil_char_boundary(span.end.min(certain + FOLLOWED_BYTES));
        let input = Input::new(line).range(span.start..end);
        match self.pattern.fast.try_search(&mut self.fast, &input) {
            Ok(found) => Ok(found.map(|found| found.range())),
            Err(error) => self.slowly(&error, &input),
        }
    }

    /// Takes over where the fast automaton met a character that it cannot judge, but not where it gave up.
    fn slowly(&mut self, error: &MatchError, input: &Input<'_>) -> Result<Option<Range<usize>>, SearchError> {
        if !matches!(error.kind(), MatchErrorKind::Quit { .. }) {
            return Err(SearchError::Costly);
        }
        let cache = self.slow.get_or_insert_with(|| self.pattern.slow.create_cache());
        Ok(self.pattern.slow.find(cache, input.clone()).map(|found| found.range()))
    }
}
