//! JSON that is safe to show on a terminal.

use std::io::{self, Write};

use scorestone_render::text::is_hidden;
use serde::Serialize;

/// Whether the document takes at most `budget` bytes as one line.
pub(crate) fn json_fits(value: &impl Serialize, budget: u64) -> bool {
    json_line(&mut Allowance(budget), value).is_ok()
}

pub(crate) fn json_pretty(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(Escaping(&mut *out), value)?;
    out.write_all(b"\n")
}

pub(crate) fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(Escaping(&mut *out), value)?;
    out.write_all(b"\n")
}

/// An array of any length, one item a line. If the command fails it stays unclosed, so no parser accepts it.
pub(crate) struct JsonArray<W> {
    out: W,
    is_empty: bool,
}

impl<W: Write> JsonArray<W> {
    pub(crate) fn new(out: W) -> Self {
        Self { out, is_empty: true }
    }

    pub(crate) fn push(&mut self, item: &impl Serialize) -> io::Result<()> {
        self.out.write_all(if std::mem::take(&mut self.is_empty) { b"[\n" } else { b",\n" })?;
        Ok(serde_json::to_writer(Escaping(&mut self.out), item)?)
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.out.write_all(if self.is_empty { b"[]\n" } else { b"\n]\n" })
    }
}

/// An object that starts with such an array, and whose other fields are known only after it.
pub(crate) struct JsonListing<W> {
    array: JsonArray<W>,
    key: &'static str,
}

impl<W: Write> JsonListing<W> {
    pub(crate) fn new(out: W, key: &'static str) -> Self {
        Self { array: JsonArray::new(out), key }
    }

    pub(crate) fn push(&mut self, item: &impl Serialize) -> io::Result<()> {
        self.open()?;
        self.array.push(item)
    }

    /// `rest` is an object of at least one field.
    pub(crate) fn finish(mut self, rest: &impl Serialize) -> io::Result<()> {
        self.open()?;
        let mut fields = Vec::new();
        json_line(&mut fields, rest)?;
        self.array.out.write_all(if self.array.is_empty { b"[]," } else { b"\n]," })?;
        self.array.out.write_all(&fields[1..])
    }

    fn open(&mut self) -> io::Result<()> {
        if self.array.is_empty { write!(self.array.out, "{{\"{}\":", self.key) } else { Ok(()) }
    }
}

/// Also escapes the hidden characters that JSON would allow as they are. Serde writes whole characters.
struct Escaping<W>(W);

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.iter().all(|&byte| byte < 0x7f) {
            return self.0.write_all(bytes).map(|()| bytes.len());
        }
        for character in str::from_utf8(bytes).map_err(io::Error::other)?.chars() {
            if is_hidden(character) {
                write!(self.0, "\\u{:04x}", u32::from(character))?;
            } else {
                self.0.write_all(character.encode_utf8(&mut [0; 4]).as_bytes())?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Keeps nothing, and fails once it has been given more than this many bytes.
struct Allowance(u64);

impl Write for Allowance {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.checked_sub(bytes.len() as u64).ok_or(io::ErrorKind::QuotaExceeded)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
