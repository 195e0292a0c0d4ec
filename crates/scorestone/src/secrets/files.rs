//! Removing secrets from files, and from what is packed in them with gzip, zstd, tar or zip.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::sync::atomic::Ordering;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::gzip::Members;
use super::packing::{Allowance, Packing};
use super::stream::spooled;
use super::{Redactor, tar, utf16, zip};
use crate::{Error, Unsearchable};

/// How many layers of packing are opened. A `.tar.gz` has two.
const DEEPEST: u32 = 8;

impl Redactor {
    /// Copies a file without its secrets, those in packed data and in UTF-16 included. One that has none keeps its bytes.
    /// One that is [`Unsearchable`] gives an error, and then `target` holds no usable copy.
    pub fn copy<W: Write>(&self, source: impl Read, mut target: W) -> io::Result<W> {
        self.copy_into(&mut { source }, &mut target).map(|()| target)
    }

    /// The same, without a type for each layer.
    pub(super) fn copy_into(&self, source: &mut dyn Read, target: &mut dyn Write) -> io::Result<()> {
        let (packing, mut source) = Packing::peek(source, self.rules)?;
        if packing == Packing::Plain {
            return self.copy_plain(&mut source, target);
        }
        // It is read twice, and must not change in between.
        let mut packed = spooled(&mut source)?;
        let count = self.count(&mut packed)?;
        if count == 0 {
            return io::copy(&mut packed, target).map(drop);
        }
        self.removed.fetch_add(count, Ordering::Relaxed);
        self.apart().repack(packing, &mut BufReader::new(packed), target)
    }

    /// Packs a file again without its secrets, once it has been searched.
    fn repack(
        &self,
        packing: Packing,
        source: &mut (impl BufRead + Seek),
        target: &mut dyn Write,
    ) -> io::Result<()> {
        let unlimited = Allowance::unlimited();
        match packing {
            Packing::Plain => self.copy_plain(source, target),
            Packing::Utf16 => utf16::rewrite(self, source, target),
            Packing::Tar => tar::rewrite(self, source, target),
            Packing::Zip => zip::rewrite(self, source, target),
            Packing::Gzip => {
                let mut encoder = GzEncoder::new(target, Compression::default());
                self.copy_into(&mut Members::new(source, self, &unlimited), &mut encoder)?;
                encoder.finish().map(drop)
            }
            Packing::Zstd => {
                let mut encoder = zstd::Encoder::new(target, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                self.copy_into(&mut unlimited.meter(zstd::Decoder::with_buffer(source)?), &mut encoder)?;
                encoder.finish().map(drop)
            }
        }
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
        let left = Allowance::of(file.seek(io::SeekFrom::End(0))?);
        file.rewind()?;
        trial.search(file, 0, &left)?;
        file.rewind().map(|()| trial.replaced.into_inner())
    }

    fn search(&self, source: &mut dyn Read, depth: u32, left: &Allowance) -> io::Result<()> {
        let (packing, mut source) = Packing::peek(source, self.rules)?;
        let deeper = |inner: &mut dyn Read| self.search(inner, depth + 1, left);
        match packing {
            Packing::Plain => self.copy_plain(&mut source, &mut io::sink()),
            Packing::Utf16 => utf16::search(self, &mut spooled(&mut source)?),
            _ if depth == DEEPEST => Err(Unsearchable::TooDeep.into()),
            Packing::Gzip => deeper(&mut Members::new(BufReader::new(source), self, left)),
            Packing::Zstd => deeper(&mut left.meter(zstd::Decoder::new(source)?)),
            Packing::Zip => zip::search(self, spooled(&mut source)?, left, deeper),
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
        if Packing::of(bytes, self.rules) != Packing::Plain {
            *bytes = self.copy(&bytes[..], Vec::new()).map_err(refusal)?;
        } else if let Cow::Owned(clean) = self.bytes(bytes) {
            *bytes = clean;
        }
        Ok(())
    }

    /// Cleans a file in memory as [configuration](Self::configuration), and then as any other.
    pub(crate) fn json_contents(&self, json: &mut Vec<u8>) -> crate::Result<()> {
        match self.configuration(json) {
            Cow::Owned(clean) => *json = clean,
            // The search that is left has just been made, of the same bytes.
            Cow::Borrowed(_) if Packing::of(json, self.rules) == Packing::Plain => return Ok(()),
            Cow::Borrowed(_) => {}
        }
        self.contents(json)
    }
}

fn refusal(error: io::Error) -> Error {
    Unsearchable::of(&error).map_or_else(|| error.into(), Error::Unsearchable)
}
