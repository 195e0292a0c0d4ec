//! The nesting check that runs before any parsing.

use wide::u8x64;

use crate::{Error, MAX_DEPTH, string};

const BLOCK: usize = 64;

/// How deep brackets nest outside strings and comments. Whether they match is the reader's concern.
pub(crate) fn measure(bytes: &[u8]) -> Result<usize, Error> {
    let mut depth = 0_usize;
    let mut deepest = 0;
    let mut at = 0;
    while at < bytes.len() {
        let Block { length, opens, mut brackets, ends_in_string } = Block::at_start_of(&bytes[at..]);
        while brackets != 0 {
            let is_open = opens >> brackets.trailing_zeros() & 1 == 1;
            depth = if is_open { depth + 1 } else { depth.saturating_sub(1) };
            deepest = deepest.max(depth);
            brackets &= brackets - 1;
        }
        if deepest > MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        at += length;
        match bytes.get(at) {
            Some(_) if ends_in_string => at += string::length(&bytes[at..]) + 1,
            Some(b';') => at = end_of_comment(bytes, at),
            Some(b'\\') => at += 1,
            _ => {}
        }
    }
    Ok(deepest)
}

/// Some text that starts outside a string and has no escape or comment, with a bit for each byte.
struct Block {
    length: usize,
    opens: u64,
    /// Those that open or close, outside strings.
    brackets: u64,
    ends_in_string: bool,
}

impl Block {
    #[inline]
    fn at_start_of(text: &[u8]) -> Self {
        let bytes = u8x64::from_array(text.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [b' '; BLOCK];
            padded[..text.len()].copy_from_slice(text);
            padded
        }));
        let is = |byte: u8| bytes.simd_eq(u8x64::splat(byte));
        let stops = (is(b'\\') | is(b';')).to_bitmask();
        let within = !stops & stops.wrapping_sub(1);
        // A byte is in a string if an odd number of quotes comes before it.
        let quotes = is(b'"').to_bitmask() & within;
        let quoted = [1, 2, 4, 8, 16, 32].into_iter().fold(quotes, |odd, step| odd ^ odd << step);
        let opens = (is(b'[') | is(b'{') | is(b'(')).to_bitmask();
        let closes = (is(b']') | is(b'}') | is(b')')).to_bitmask();
        Self {
            length: stops.trailing_zeros() as usize,
            opens,
            brackets: (opens | closes) & within & !quoted,
            ends_in_string: quoted >> (BLOCK - 1) == 1,
        }
    }
}

pub(crate) fn end_of_comment(bytes: &[u8], at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[at..]).map_or(bytes.len(), |found| at + found)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn byte_by_byte(text: &[u8]) -> Result<usize, Error> {
        let (mut depth, mut deepest) = (0_usize, 0);
        let mut bytes = text.iter();
        while let Some(byte) = bytes.next() {
            match byte {
                b'[' | b'{' | b'(' => depth += 1,
                b']' | b'}' | b')' => depth = depth.saturating_sub(1),
                b';' => _ = bytes.find(|byte| b"\r\n".contains(byte)),
                b'"' => {
                    while bytes.find(|byte| b"\"\\".contains(byte)) == Some(&b'\\') {
                        bytes.next();
                    }
                }
                _ => {}
            }
            deepest = deepest.max(depth);
        }
        if deepest > MAX_DEPTH { Err(Error::TooDeep) } else { Ok(deepest) }
    }

    #[test]
    fn blocks_give_the_depth_that_single_bytes_do() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let marks = &b"[[{(]})\"\"\\\n;"[..random.usize(3..=12)];
            let (length, spacing) = (random.usize(..400), random.u8(1..20));
            let byte = |_| if random.u8(..spacing) == 0 { marks[random.usize(..marks.len())] } else { b'a' };
            let text: Vec<u8> = (0..length).map(byte).collect();
            assert_eq!(measure(&text), byte_by_byte(&text), "{}", text.escape_ascii());
        }
    }
}
