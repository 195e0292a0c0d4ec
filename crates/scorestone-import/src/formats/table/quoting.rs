//! Whether the quotes in a table of tabs enclose cells, or are just text.

use std::io::{BufRead, Read};

use crate::base::{MAX_RESULT_BYTES, Unreadable};

/// What the quotes at the starts of a line's cells do.
enum Quotes {
    /// Each closes at the end of a cell, or there are none.
    Enclose,
    /// More of the cell follows a closing quote, which no writer that quotes would do.
    CloseEarly,
    StayOpen,
}

/// Plain TSV has no quoting, and spreadsheets write TSV that has. The first line that the two would split
/// differently decides: the table is plain if that line is a whole row, and so is the next if a quote stays open.
pub(super) fn is_plain(mut text: impl BufRead, line_end: u8, width: usize) -> Result<bool, Unreadable> {
    let mut line = Vec::new();
    let mut is_open = false;
    loop {
        line.clear();
        if text.by_ref().take(MAX_RESULT_BYTES as u64).read_until(line_end, &mut line)? == 0 {
            return Ok(is_open);
        }
        let is_row = || memchr::memchr_iter(b'\t', &line).count() + 1 >= width;
        match quotes(&line) {
            _ if line.trim_ascii().is_empty() => {}
            _ if is_open => return Ok(is_row()),
            Quotes::Enclose => {}
            Quotes::CloseEarly if !is_row() => {}
            Quotes::CloseEarly => return Ok(true),
            Quotes::StayOpen if is_row() => is_open = true,
            Quotes::StayOpen => return Ok(false),
        }
    }
}

fn quotes(line: &[u8]) -> Quotes {
    let mut marks = memchr::memchr_iter(b'"', line).peekable();
    while let Some(opening) = marks.next() {
        if opening > 0 && line[opening - 1] != b'\t' {
            continue;
        }
        let closing = loop {
            let Some(mark) = marks.next() else { return Quotes::StayOpen };
            if marks.next_if_eq(&(mark + 1)).is_none() {
                break mark;
            }
        };
        let rest = line[closing + 1..].split(|&byte| byte == b'\t').next().unwrap_or_default();
        if !rest.trim_ascii().is_empty() {
            return Quotes::CloseEarly;
        }
    }
    Quotes::Enclose
}
