//! Text in UTF-16 with a byte order mark, as Windows writes it. Its bytes are searched as they are too: other data
//! can start with the same two, and other programs append to such files.

use std::io::{self, Read, Seek, Write};

use encoding_rs_io::DecodeReaderBytes;

use super::Redactor;

/// Counts the secrets in `file`.
pub(super) fn search(redactor: &Redactor, file: &mut (impl Read + Seek)) -> io::Result<()> {
    redactor.copy_plain(&mut DecodeReaderBytes::new(&mut *file), &mut io::sink())?;
    file.rewind()?;
    redactor.copy_plain(file, &mut io::sink())
}

pub(super) fn rewrite(
    redactor: &Redactor,
    file: &mut (impl Read + Seek),
    target: &mut dyn Write,
) -> io::Result<()> {
    // Decoding would spoil what is no text, so it is only done where it finds something.
    let trial = redactor.apart();
    trial.copy_plain(&mut DecodeReaderBytes::new(&mut *file), &mut io::sink())?;
    file.rewind()?;
    if trial.replaced.into_inner() == 0 {
        return redactor.copy_plain(file, target);
    }
    let mut mark = [0; 2];
    file.read_exact(&mut mark)?;
    file.rewind()?;
    let spell = if mark == [0xff, 0xfe] { u16::to_le_bytes } else { u16::to_be_bytes };
    let mut encoder = Encoder { target: redactor.writer(target), spell, held: Vec::new() };
    encoder.target.write_all(&mark)?;
    redactor.copy_plain(&mut DecodeReaderBytes::new(file), &mut encoder)?;
    encoder.target.finish().map(drop)
}

/// Writes UTF-8 as UTF-16.
struct Encoder<W> {
    target: W,
    spell: fn(u16) -> [u8; 2],
    /// The start of a character whose end is yet to come.
    held: Vec<u8>,
}

impl<W: Write> Write for Encoder<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.held.extend_from_slice(bytes);
        let mut encoded = Vec::with_capacity(2 * self.held.len());
        let mut unfinished = 0;
        for chunk in self.held.utf8_chunks() {
            encoded.extend(chunk.valid().encode_utf16().flat_map(self.spell));
            unfinished = chunk.invalid().len();
        }
        self.held.drain(..self.held.len() - unfinished);
        self.target.write_all(&encoded).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.target.flush()
    }
}
