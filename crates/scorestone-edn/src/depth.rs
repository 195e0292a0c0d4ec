//! The nesting check that runs before any parsing.

use crate::{Error, MAX_DEPTH, string};

/// How deep brackets nest outside strings and comments. Whether they match is the reader's concern.
pub(crate) fn measure(bytes: &[u8]) -> Result<usize, Error> {
    let mut depth = 0_usize;
    let mut deepest = 0;
    let mut at = 0;
    while let Some(byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'[' | b'{' | b'(' => {
                depth += 1;
                deepest = deepest.max(depth);
                if depth > MAX_DEPTH {
                    return Err(Error::TooDeep);
                }
            }
            b']' | b'}' | b')' => depth = depth.saturating_sub(1),
            b'"' => at += string::length(&bytes[at..]) + 1,
            b';' => at = end_of_comment(bytes, at),
            _ => {}
        }
    }
    Ok(deepest)
}

pub(crate) fn end_of_comment(bytes: &[u8], at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[at..]).map_or(bytes.len(), |found| at + found)
}
