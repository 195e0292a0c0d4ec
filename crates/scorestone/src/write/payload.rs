//! Payloads on their way into a store.

use std::cell::RefCell;
use std::fs::File;
use std::io::{Read, Seek, Write};

use zstd::zstd_safe::{self, CCtx, CParameter};

use crate::read::PART_BYTES;
use crate::store::{Class, DICTIONARY, Packing};
use crate::{ContentId, Result, Withheld};

/// The fastest level. Its window is 512 KiB, well within the readers' cap.
const ZSTD_LEVEL: i32 = 1;

/// How many parts of an Attachment are compressed and stored together.
pub(crate) const PARTS_AT_ONCE: usize = 8;

/// One part, compressed if that made it smaller.
#[derive(Debug)]
pub(crate) struct Packed {
    pub(super) packing: Packing,
    pub(super) bytes: Vec<u8>,
}

impl Packed {
    pub(crate) fn of(plain: &[u8]) -> Self {
        thread_local!(static ENCODER: RefCell<CCtx<'static>> = RefCell::new(CCtx::create()));
        ENCODER.with_borrow_mut(|encoder| {
            Self::by(Packing::ZSTD, plain, |bytes| encoder.compress(bytes, plain, ZSTD_LEVEL))
        })
    }

    /// Most Attempts are too short to repeat themselves, but they repeat the dictionary.
    fn of_attempt(plain: &[u8]) -> Self {
        thread_local!(static ENCODER: RefCell<CCtx<'static>> = RefCell::new(encoder_with_dictionary()));
        ENCODER.with_borrow_mut(|encoder| {
            Self::by(Packing::ZSTD_WITH_DICTIONARY, plain, |bytes| encoder.compress2(bytes, plain))
        })
    }

    fn by(
        packing: Packing,
        plain: &[u8],
        compress: impl FnOnce(&mut Vec<u8>) -> zstd_safe::SafeResult,
    ) -> Self {
        let mut bytes = Vec::with_capacity(zstd_safe::compress_bound(plain.len()));
        match compress(&mut bytes) {
            Ok(length) if length < plain.len() => {
                bytes.shrink_to_fit();
                Self { packing, bytes }
            }
            _ => Self { packing: Packing::PLAIN, bytes: plain.to_vec() },
        }
    }
}

fn encoder_with_dictionary() -> CCtx<'static> {
    let mut encoder = CCtx::create();
    // The row's packing names the dictionary.
    for parameter in [CParameter::CompressionLevel(ZSTD_LEVEL), CParameter::DictIdFlag(false)] {
        encoder.set_parameter(parameter).expect("zstd has these parameters");
    }
    encoder.load_dictionary(DICTIONARY).expect("the dictionary is sound");
    encoder
}

/// An Attachment's parts, compressed, in a file that has no name.
#[derive(Debug)]
pub(crate) struct Spool {
    file: File,
    /// The packing and the length of each.
    parts: Vec<(Packing, usize)>,
}

impl Spool {
    pub(crate) fn new(file: File) -> Self {
        Self { file, parts: Vec::new() }
    }

    /// Compresses the next parts, on all cores.
    pub(crate) fn add(&mut self, plain: Vec<Vec<u8>>) -> Result<()> {
        for Packed { packing, bytes } in crate::parallel::map(plain, |part| Ok(Packed::of(&part)))? {
            self.file.write_all(&bytes)?;
            self.parts.push((packing, bytes.len()));
        }
        Ok(())
    }

    pub(super) fn each_few(&self, mut visit: impl FnMut(&[Packed]) -> Result<()>) -> Result<()> {
        let mut file = &self.file;
        file.rewind()?;
        for parts in self.parts.chunks(PARTS_AT_ONCE) {
            let mut few = Vec::with_capacity(parts.len());
            for &(packing, length) in parts {
                let mut bytes = vec![0; length];
                file.read_exact(&mut bytes)?;
                few.push(Packed { packing, bytes });
            }
            visit(&few)?;
        }
        Ok(())
    }
}

#[derive(Debug)]
pub(crate) enum Body {
    Parts(Vec<Packed>),
    /// An Attachment of this many bytes, which is read as it is written.
    File(File, u64),
    Spooled(Spool),
    Withheld(Withheld),
}

#[derive(Debug)]
pub(crate) struct Payload {
    pub(crate) class: Class,
    pub(crate) id: ContentId,
    pub(crate) body: Body,
}

impl Payload {
    /// The payload of `bytes`, which hash to `id`.
    pub(crate) fn new(class: Class, id: ContentId, bytes: &[u8]) -> Self {
        let parts = match class {
            Class::Attachment if !bytes.is_empty() => {
                bytes.chunks(PART_BYTES as usize).map(Packed::of).collect()
            }
            _ => vec![Packed::of(bytes)],
        };
        Self { class, id, body: Body::Parts(parts) }
    }

    /// The same for an Attempt's record.
    pub(super) fn of_attempt(id: ContentId, bytes: &[u8]) -> Self {
        Self { class: Class::Record, id, body: Body::Parts(vec![Packed::of_attempt(bytes)]) }
    }

    pub(crate) fn withheld(class: Class, id: ContentId, how: Withheld) -> Self {
        Self { class, id, body: Body::Withheld(how) }
    }

    pub(crate) fn is_withheld(&self) -> bool {
        matches!(self.body, Body::Withheld(_))
    }

    pub(crate) fn bytes_in_memory(&self) -> usize {
        match &self.body {
            Body::Parts(parts) => parts.iter().map(|part| part.bytes.len()).sum(),
            _ => 0,
        }
    }
}

/// What to do about a payload that the Room already has. An omitted one is always filled in.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Overwrite {
    pub(crate) present: bool,
    pub(crate) purged: bool,
}
