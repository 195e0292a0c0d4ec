//! The cheap first look: where in a text could a secret be?
//!
//! Every byte of every result passes through here, mostly in strings of a few words. A library's search for this
//! many literals took two to six times as long, and has to be built by every command.

/// Makes a letter a capital. It mixes up other bytes too, which only costs a second look.
const FOLD: u8 = 0x5f;

/// A piece of text that is worth a closer look, in any case.
struct Cue<T> {
    text: &'static [u8],
    meaning: T,
}

pub(super) struct Cues<T> {
    /// For each pair of bytes, a bit for each third byte with which it is at or next to the start of a cue.
    triples: Box<[u32; 1 << 15]>,
    by_initial: Vec<Vec<Cue<T>>>,
}

#[inline]
fn pair(first: u8, second: u8) -> usize {
    usize::from(u16::from_le_bytes([first, second]) & u16::from_le_bytes([FOLD, FOLD]))
}

#[inline]
fn bit(third: u8) -> u32 {
    1 << (third % 32)
}

impl<T: Copy> Cues<T> {
    /// Each text has at least three bytes.
    pub(super) fn new(cues: impl Iterator<Item = (&'static str, T)>) -> Self {
        let mut triples: Box<[u32; _]> = vec![0; 1 << 15].try_into().expect("it has that length");
        let mut by_initial: Vec<_> = (0..=FOLD).map(|_| Vec::new()).collect();
        for (text, meaning) in cues {
            let text = text.as_bytes();
            triples[pair(text[0], text[1])] |= bit(text[2]);
            triples[pair(text[1], text[2])] |= text.get(3).copied().map_or(u32::MAX, bit);
            by_initial[usize::from(text[0] & FOLD)].push(Cue { text, meaning });
        }
        Self { triples, by_initial }
    }

    /// Gives `visit` the start and the meaning of each cue that some bytes follow, in order.
    pub(super) fn each(&self, bytes: &[u8], mut visit: impl FnMut(usize, T)) {
        let mut from = 0;
        while let Some(near) = self.next_triple(bytes, from) {
            for start in near.saturating_sub(1)..=near {
                for Cue { text, meaning } in &self.by_initial[usize::from(bytes[start] & FOLD)] {
                    let is_there = |there: &[u8]| there.eq_ignore_ascii_case(text);
                    if (text[1] ^ bytes[start + 1]) & FOLD == 0
                        && bytes.get(start..start + text.len()).is_some_and(is_there)
                    {
                        visit(start, *meaning);
                    }
                }
            }
            from = near + 2;
        }
    }

    /// Only every other place is tried, since a cue is known by its second triple as well as by its first.
    fn next_triple(&self, bytes: &[u8], mut at: usize) -> Option<usize> {
        let is_known = |bytes: &[u8]| self.triples[pair(bytes[0], bytes[1])] & bit(bytes[2]) != 0;
        // A block needs one check of bounds for all of its places.
        while let Some(block) = bytes[at..].first_chunk::<17>() {
            if let Some(place) = (0..8).find(|place| is_known(&block[2 * place..])) {
                return Some(at + 2 * place);
            }
            at += 16;
        }
        (at..bytes.len().saturating_sub(2)).step_by(2).find(|&at| is_known(&bytes[at..]))
    }
}
