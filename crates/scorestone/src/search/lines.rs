//! Finding the matching lines of one text, which may come a block at a time.

use std::collections::VecDeque;
use std::ops::Range;

use super::error::SearchError;
use super::hit::{Line, Passage, Wanted};
use super::matcher::Matcher;
use super::query::Query;

/// The most bytes of a line in one passage, and how many of them come before the match where the line is longer.
const EXCERPT_BYTES: usize = 400;
const LEAD_BYTES: usize = 80;
const MAX_RANGES: usize = 64;

/// How far the search of an Attempt has come.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    pub(super) wanted: Wanted,
    pub(super) has_match: bool,
}

impl Progress {
    /// Whether no further match would change anything.
    pub(super) fn is_settled(self) -> bool {
        self.has_match && self.wanted == Wanted::Counts
    }
}

pub(super) struct Scanner<'a> {
    matcher: &'a mut Matcher,
    query: &'a Query,
    progress: &'a mut Progress,
    emit: &'a mut dyn FnMut(Passage) -> Wanted,
    /// The number of the line that comes next.
    number: u64,
    before: VecDeque<Line>,
    /// The last passage, while lines after it may still join it.
    open: Option<Passage>,
    is_binary: bool,
    is_done: bool,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(
        matcher: &'a mut Matcher,
        query: &'a Query,
        progress: &'a mut Progress,
        emit: &'a mut dyn FnMut(Passage) -> Wanted,
    ) -> Self {
        let before = VecDeque::new();
        Self {
            matcher,
            query,
            progress,
            emit,
            number: 1,
            before,
            open: None,
            is_binary: false,
            is_done: false,
        }
    }

    /// From here on nothing is shown, and one match stands for all.
    pub(super) fn turn_binary(&mut self) {
        self.close();
        self.is_binary = true;
    }

    pub(super) fn is_done(&self) -> bool {
        self.is_done || self.progress.is_settled()
    }

    /// Searches whole lines. `is_last` says that no more will come.
    pub(super) fn lines(&mut self, block: &str, is_last: bool) -> Result<(), SearchError> {
        self.matcher.allow(block.len());
        let mut rest = block;
        while !rest.is_empty() && !self.is_done() {
            let Some(stop) = self.matcher.sift(rest)? else { break };
            let start = memchr::memrchr(b'\n', &rest.as_bytes()[..stop]).map_or(0, |at| at + 1);
            let end = memchr::memchr(b'\n', &rest.as_bytes()[stop..]).map_or(rest.len(), |at| stop + at + 1);
            self.pass(&rest[..start]);
            let whole = &rest[start..end];
            rest = &rest[end..];
            if whole.is_empty() {
                break;
            }
            let line = without_ending(whole);
            if self.stretch(line, 0..line.len() + 1, line.len())? {
                self.number += 1;
            } else {
                self.pass(whole);
            }
        }
        if !is_last || self.open.is_some() {
            self.pass(rest);
        }
        if is_last {
            self.close();
        }
        Ok(())
    }

    /// Searches a piece of a line that is too long to hold, as [`stretch`](Self::stretch) does.
    pub(super) fn piece(
        &mut self,
        piece: &str,
        starts: Range<usize>,
        end: usize,
    ) -> Result<bool, SearchError> {
        self.matcher.allow(piece.len());
        if self.is_done() || self.matcher.sift(piece)?.is_none() {
            return Ok(false);
        }
        self.stretch(piece, starts, end)
    }

    /// Ends a line that came in pieces. `unmatched` is its start, if none of them matched.
    pub(super) fn end_pieces(&mut self, unmatched: Option<&str>) {
        match unmatched {
            Some(start) => self.pass(start),
            None => self.number += 1,
        }
    }

    /// Reports the matches in `line` that start within `starts` and are over by `end`. Says if there was one.
    fn stretch(&mut self, line: &str, starts: Range<usize>, end: usize) -> Result<bool, SearchError> {
        if self.progress.wanted == Wanted::Counts || self.is_binary {
            let has_match = self.matcher.first_end(line, starts.start..end)?.is_some();
            if has_match {
                let line = Line { number: self.number, ..Line::default() };
                self.open(Passage { line, is_binary: self.is_binary, ..Passage::default() });
                self.is_done = true;
            }
            return Ok(has_match);
        }
        let mut at = starts.start;
        let mut shown: Option<Range<usize>> = None;
        while at <= end && !self.is_done() {
            let Some(found) = self.matcher.find(line, at..end)? else { break };
            if !starts.contains(&found.start) {
                break;
            }
            let excerpt = match shown.take().filter(|excerpt| found.end <= excerpt.end) {
                Some(excerpt) => excerpt,
                None => {
                    let excerpt = excerpt_around(line, &found);
                    let line = part_of(line, excerpt.clone(), self.number);
                    self.open(Passage { line, ..Passage::default() });
                    excerpt
                }
            };
            let ranges = &mut self.open.get_or_insert_default().ranges;
            ranges.push(found.start - excerpt.start..found.end.min(excerpt.end) - excerpt.start);
            let is_full = ranges.len() == MAX_RANGES;
            at = if is_full { excerpt.end.max(found.end) } else { found.end };
            if at == line.len() {
                return Ok(true);
            }
            if at == found.start {
                at = line.ceil_char_boundary(at + 1);
            }
            shown = Some(if is_full { 0..0 } else { excerpt });
        }
        Ok(shown.is_some())
    }

    /// Goes past lines without a match, and keeps those that are context.
    fn pass(&mut self, lines: &str) {
        if self.progress.wanted == Wanted::Counts {
            return;
        }
        let mut rest = lines.split_inclusive('\n');
        let mut taken = 0;
        while let Some(open) = self.open.as_mut().filter(|open| open.after.len() < self.query.after)
            && !self.is_binary
            && let Some(line) = rest.next()
        {
            open.after.push(context(line, self.number + taken));
            taken += 1;
        }
        self.number += memchr::memchr_iter(b'\n', lines.as_bytes()).count() as u64;
        self.number += u64::from(!lines.is_empty() && !lines.ends_with('\n'));
        let last = rest.rev().take(self.query.before).zip(1..);
        let last: Vec<Line> = last.map(|(line, back)| context(line, self.number - back)).collect();
        self.before.extend(last.into_iter().rev());
        self.before.drain(..self.before.len().saturating_sub(self.query.before));
    }

    fn open(&mut self, mut passage: Passage) {
        self.close();
        self.progress.has_match = true;
        if !passage.is_binary {
            passage.before = self.before.drain(..).collect();
        }
        self.open = Some(passage);
    }

    fn close(&mut self) {
        if let Some(passage) = self.open.take()
            && self.progress.wanted == Wanted::Hits
        {
            self.progress.wanted = (self.emit)(passage);
        }
    }
}

pub(super) fn without_ending(line: &str) -> &str {
    line.strip_suffix('\n').map_or(line, |line| line.strip_suffix('\r').unwrap_or(line))
}

fn excerpt_around(line: &str, found: &Range<usize>) -> Range<usize> {
    let lead = LEAD_BYTES.min(EXCERPT_BYTES.saturating_sub(found.len()));
    let is_short = line.len() <= EXCERPT_BYTES;
    let start = if is_short { 0 } else { line.ceil_char_boundary(found.start.saturating_sub(lead)) };
    start..line.floor_char_boundary(start + EXCERPT_BYTES)
}

fn context(line: &str, number: u64) -> Line {
    let line = without_ending(line);
    part_of(line, 0..line.floor_char_boundary(EXCERPT_BYTES), number)
}

fn part_of(line: &str, part: Range<usize>, number: u64) -> Line {
    Line {
        number,
        is_cut_before: part.start > 0,
        is_cut_after: part.end < line.len(),
        text: line[part].into(),
    }
}
