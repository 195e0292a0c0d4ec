//! Searching bytes of any length in flat memory.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::SearchError;
use super::lines::{Scanner, without_ending};
use crate::Error;

const BLOCK_BYTES: usize = 256 << 10;

/// A longer line is searched in pieces, each of which repeats the last `OVERLAP_BYTES` of the one before.
const PIECE_BYTES: usize = 4 << 20;
pub(super) const OVERLAP_BYTES: usize = 1 << 20;

/// A piece has this much on either side of what is searched, for anchors and word boundaries to look at.
const MARGIN_BYTES: usize = 128;

/// What was met on the way.
#[derive(Default)]
pub(super) struct Met {
    pub(super) nul: bool,
    pub(super) line_in_pieces: bool,
}

/// A line that is being searched in pieces.
struct LongLine {
    /// Its start, until a piece matches.
    unmatched: Option<String>,
    /// Where the search goes on in the next piece.
    from: usize,
}

/// Reads UTF-8, or UTF-16 after a byte order mark. Other bytes become U+FFFD, and a NUL ends a line.
pub(super) fn scan(bytes: impl Read, scanner: &mut Scanner<'_>) -> Result<Met, SearchError> {
    let mut source = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let mut met = Met::default();
    let mut block = Vec::new();
    let mut held = String::new();
    let mut long: Option<LongLine> = None;
    loop {
        let read = source.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut block).map_err(Error::from)?;
        let is_last = read < BLOCK_BYTES;
        if block.contains(&0) {
            met.nul = true;
            scanner.turn_binary();
            block.iter_mut().filter(|byte| **byte == 0).for_each(|byte| *byte = b'\n');
        }
        let whole = if is_last { block.len() } else { before_last_character(&block) };
        let fresh = held.len();
        held.push_str(&String::from_utf8_lossy(&block[..whole]));
        block.drain(..whole);

        let last_feed = memchr::memrchr(b'\n', &held.as_bytes()[fresh..]).map(|at| fresh + at + 1);
        if let Some(end) = if is_last { Some(held.len()) } else { last_feed } {
            let mut lines = &held[..end];
            if let Some(mut long) = long.take() {
                let (last, rest) = lines.split_at(lines.find('\n').map_or(end, |at| at + 1));
                let last = without_ending(last);
                if scanner.piece(last, long.from..last.len() + 1, last.len())? {
                    long.unmatched = None;
                }
                scanner.end_pieces(long.unmatched.as_deref());
                lines = rest;
            }
            scanner.lines(lines, is_last)?;
            held.drain(..end);
        } else if held.len() > PIECE_BYTES {
            met.line_in_pieces = true;
            let start = || held[..held.floor_char_boundary(BLOCK_BYTES)].to_owned();
            let long = long.get_or_insert_with(|| LongLine { unmatched: Some(start()), from: 0 });
            let end = held.floor_char_boundary(held.len() - MARGIN_BYTES);
            let next = held.floor_char_boundary(end - OVERLAP_BYTES);
            if scanner.piece(&held, long.from..next, end)? {
                long.unmatched = None;
            }
            let dropped = held.floor_char_boundary(next - MARGIN_BYTES);
            held.drain(..dropped);
            long.from = next - dropped;
        }
        if is_last {
            return Ok(met);
        }
    }
}

/// Where the last character starts, which the next block may complete.
fn before_last_character(bytes: &[u8]) -> usize {
    let is_start = |at: &usize| !(0x80..0xc0).contains(&bytes[*at]);
    (0..bytes.len()).rev().take(4).find(is_start).unwrap_or(bytes.len())
}
