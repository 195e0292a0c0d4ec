//! Output under a cap, which keeps its head and its tail.

use std::collections::VecDeque;
use std::io::{self, Write};

use scorestone::secrets::{Redacting, Redactor};

/// What a process wrote to one stream, with a note where bytes were cut.
#[derive(Default)]
pub(crate) struct Output {
    /// As it was written, for the verifier.
    pub(crate) raw: Vec<u8>,
    /// Without secrets. They are removed before the cut, which could otherwise leave half of one.
    pub(crate) clean: Vec<u8>,
    pub(crate) cut: u64,
}

impl Output {
    /// For people to read: without secrets, and without a terminal's colours.
    pub(crate) fn plain_text(&self) -> String {
        anstream::adapter::strip_str(&String::from_utf8_lossy(&self.clean)).to_string()
    }
}

pub(super) struct Recorder<'r> {
    raw: Capped,
    clean: Redacting<'r, Capped>,
}

impl<'r> Recorder<'r> {
    pub(super) fn new(cap: usize, redactor: &'r Redactor) -> Self {
        let capped = || Capped { cap, ..Capped::default() };
        Self { raw: capped(), clean: redactor.writer(capped()) }
    }

    pub(super) fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.raw.write_all(bytes).and_then(|()| self.clean.write_all(bytes))
    }

    pub(super) fn finish(self) -> io::Result<Output> {
        let clean = self.clean.finish()?;
        Ok(Output { cut: self.raw.cut.max(clean.cut), raw: self.raw.into_bytes(), clean: clean.into_bytes() })
    }
}

#[derive(Default)]
struct Capped {
    cap: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    cut: u64,
}

impl Capped {
    fn into_bytes(mut self) -> Vec<u8> {
        if self.cut > 0 {
            self.head.extend(format!("\n[{} bytes are cut here]\n", self.cut).bytes());
        }
        self.head.extend_from_slice(self.tail.make_contiguous());
        self.head
    }
}

impl Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (head, tail) = bytes.split_at(bytes.len().min(self.cap / 2 - self.head.len()));
        self.head.extend_from_slice(head);
        self.tail.extend(tail);
        let excess = self.tail.len().saturating_sub(self.cap.div_ceil(2));
        self.tail.drain(..excess);
        self.cut += excess as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_kept_or_counted_and_no_part_of_a_secret_is() {
        let (mut random, redactor) = (fastrand::Rng::with_seed(5), Redactor::with_literals(["0123456789"]));
        for _ in 0..500 {
            let (cap, text) = (random.usize(..200), "a 0123456789 ".repeat(random.usize(..30)));
            let mut recorder = Recorder::new(cap, &redactor);
            text.as_bytes().chunks(random.usize(1..300)).for_each(|chunk| recorder.push(chunk).unwrap());
            let Output { raw, clean, cut } = recorder.finish().unwrap();
            assert_eq!(cut as usize, text.len().saturating_sub(cap));
            let note = format!("\n[{cut} bytes are cut here]\n");
            let expected = match cut {
                0 => text,
                _ => [&text[..cap / 2], &note, &text[text.len() - cap.div_ceil(2)..]].concat(),
            };
            assert_eq!(raw, expected.as_bytes());
            assert!(!String::from_utf8(clean).unwrap().replace(&note, "").contains(char::is_numeric));
        }
    }
}
