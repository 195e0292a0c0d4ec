//! Removing secrets from bytes as they pass.

use std::io::{self, Read, Seek, Write};

use tempfile::SpooledTempFile;

use super::Redactor;
use super::pattern::{CONTEXT, LONGEST};

/// How much is gathered before it is searched.
const STRIDE: usize = 256 << 10;

/// How far from its cue a secret can end: a list is followed so far, and then its last item.
const SPAN: usize = 2 * LONGEST + CONTEXT;

/// Room for a copy of any size. A large one goes to a temporary file.
pub(super) fn spool() -> SpooledTempFile {
    SpooledTempFile::new(1 << 20)
}

/// A copy of `source` that can be read in any order.
pub(super) fn spooled(source: &mut dyn Read) -> io::Result<SpooledTempFile> {
    let mut copy = spool();
    io::copy(source, &mut copy)?;
    copy.rewind().map(|()| copy)
}

/// A writer that removes secrets, however they are split between writes. It holds the last bytes back until
/// [`finish`](Self::finish).
#[derive(Debug)]
pub struct Redacting<'a, W> {
    redactor: &'a Redactor,
    target: W,
    held: Vec<u8>,
    /// How many of the held bytes are written already, and kept only as context.
    written: usize,
}

impl Redactor {
    /// A writer that passes everything but secrets on to `target`.
    pub fn writer<W: Write>(&self, target: W) -> Redacting<'_, W> {
        Redacting { redactor: self, target, held: Vec::new(), written: 0 }
    }
}

impl<W: Write> Redacting<'_, W> {
    /// Writes what was held back, and returns the target.
    pub fn finish(mut self) -> io::Result<W> {
        self.release(self.held.len()).map(|()| self.target)
    }

    /// How far a secret that starts before a cut may reach beyond it.
    fn reach(&self) -> usize {
        let literals = self.redactor.literals.iter().map(|literal| literal.needle().len());
        SPAN + literals.max().unwrap_or(0)
    }

    /// Writes up to `cut`, or to the end of a secret that lies across it.
    fn release(&mut self, mut cut: usize) -> io::Result<()> {
        let mut secrets = self.redactor.find(&self.held);
        secrets.retain(|secret| secret.end > self.written && secret.start < cut);
        cut = cut.max(secrets.last().map_or(0, |last| last.end));
        let unwritten = |offset: usize| offset.saturating_sub(self.written);
        let secrets = secrets.iter().map(|secret| unwritten(secret.start)..unwritten(secret.end)).collect();
        self.target.write_all(&self.redactor.replace(&self.held[self.written..cut], secrets))?;
        // A password or a PEM block starts after its name or prefix, which must stay in sight.
        self.written = cut.min(SPAN + CONTEXT);
        self.held.drain(..cut - self.written);
        Ok(())
    }
}

impl<W: Write> Write for Redacting<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let taken = bytes.len().min(STRIDE);
        self.held.extend_from_slice(&bytes[..taken]);
        if self.held.len() >= self.written + STRIDE + self.reach() {
            self.release(self.held.len() - self.reach())?;
        }
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.target.flush()
    }
}
