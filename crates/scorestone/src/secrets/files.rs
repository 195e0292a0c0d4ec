//! Removing secrets from files, and from what is packed in them with gzip or tar.

use std::borrow::Cow;
use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::sync::atomic::Ordering;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::gzip::{self, Members};
use super::stream::spool;
use super::{Redactor, tar};
use crate::{Error, Unsearchable};

/// How many layers of gzip and tar are opened. A `.tar.gz` has two.
const DEEPEST: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Packing {
    Plain,
    Gzip,
    Tar,
}

impl Packing {
    fn of(start: &[u8]) -> Self {
        if start.starts_with(gzip::MAGIC) {
            Self::Gzip
        } else if tar::header(start).is_some() {
            Self::Tar
        } else {
            Self::Plain
        }
    }

    /// That of `source`, and all of `source` again.
    fn peek(mut source: impl Read) -> io::Result<(Self, impl Read)> {
        let mut start = Vec::with_capacity(tar::BLOCK);
        source.by_ref().take(tar::BLOCK as u64).read_to_end(&mut start)?;
        Ok((Self::of(&start), io::Cursor::new(start).chain(source)))
    }
}

/// How much a file of `size` bytes may unpack to, in all its layers. One layer of gzip cannot reach the first bound.
fn allowance(size: u64) -> u64 {
    let small = size.saturating_mul(1100).saturating_add(1 << 20);
    small.min(size.saturating_mul(100).saturating_add(256 << 20))
}

impl Redactor {
    /// Copies a file without its secrets, those inside gzip and tar included. One that has none keeps its bytes.
    /// One that is [`Unsearchable`] gives an error, and then `target` holds no usable copy.
    pub fn copy<W: Write>(&self, source: impl Read, mut target: W) -> io::Result<W> {
        self.copy_into(&mut { source }, &mut target).map(|()| target)
    }

    /// The same, without a type for each layer.
    pub(super) fn copy_into(&self, source: &mut dyn Read, target: &mut dyn Write) -> io::Result<()> {
        let (packing, mut source) = Packing::peek(source)?;
        if packing == Packing::Plain {
            return self.copy_plain(&mut source, target);
        }
        // It is read twice, and must not change in between.
        let mut packed = spool();
        io::copy(&mut source, &mut packed)?;
        let count = self.count(&mut packed)?;
        if count == 0 {
            return io::copy(&mut packed, target).map(drop);
        }
        self.removed.fetch_add(count, Ordering::Relaxed);
        let uncounted = self.apart();
        if packing == Packing::Tar {
            return tar::rewrite(&uncounted, &mut BufReader::new(packed), target);
        }
        let mut encoder = GzEncoder::new(target, Compression::default());
        let unlimited = Cell::new(u64::MAX);
        uncounted
            .copy_into(&mut Members::new(BufReader::new(packed), &uncounted, &unlimited), &mut encoder)?;
        encoder.finish().map(drop)
    }

    pub(super) fn copy_plain(&self, source: &mut dyn Read, target: &mut dyn Write) -> io::Result<()> {
        let mut writer = self.writer(target);
        io::copy(source, &mut writer)?;
        writer.finish().map(drop)
    }

    /// How many secrets a file has. It is left at its start.
    fn count(&self, file: &mut (impl Read + Seek)) -> io::Result<u64> {
        // This redactor's own count may be moved by other threads.
        let trial = self.apart();
        let left = Cell::new(allowance(file.seek(io::SeekFrom::End(0))?));
        file.rewind()?;
        trial.search(file, 0, &left)?;
        file.rewind().map(|()| trial.replaced.into_inner())
    }

    fn search(&self, source: &mut dyn Read, depth: u32, left: &Cell<u64>) -> io::Result<()> {
        let (packing, mut source) = Packing::peek(source)?;
        let deeper = |inner: &mut dyn Read| self.search(inner, depth + 1, left);
        match packing {
            Packing::Plain => self.copy_plain(&mut source, &mut io::sink()),
            _ if depth == DEEPEST => Err(Unsearchable::TooDeep.into()),
            Packing::Gzip => deeper(&mut Members::new(BufReader::new(source), self, left)),
            Packing::Tar => tar::search(self, &mut BufReader::new(source) as &mut dyn BufRead, deeper),
        }
    }

    /// Replaces a file that has secrets by a clean temporary copy.
    pub(crate) fn file(&self, file: &mut File) -> crate::Result<()> {
        if self.count(file).map_err(refusal)? > 0 {
            *file = self.copy(&mut *file, tempfile::tempfile()?).map_err(refusal)?;
        }
        Ok(())
    }

    /// Removes the secrets from a file in memory.
    pub(crate) fn contents(&self, bytes: &mut Vec<u8>) -> crate::Result<()> {
        if Packing::of(bytes) != Packing::Plain {
            *bytes = self.copy(&bytes[..], Vec::new()).map_err(refusal)?;
        } else if let Cow::Owned(clean) = self.bytes(bytes) {
            *bytes = clean;
        }
        Ok(())
    }
}

fn refusal(error: io::Error) -> Error {
    Unsearchable::of(&error).map_or_else(|| error.into(), Error::Unsearchable)
}
