//! Payloads on their way into a store.

use std::cell::RefCell;
use std::fs::File;
use std::io::{Read, Seek};

use foldhash::HashSet;
use strum::VariantArray;
use zstd::zstd_safe::{self, CCtx};

use super::Batch;
use crate::read::content::PART_BYTES;
use crate::store::artifacts::Artifacts;
use crate::store::{Class, Packing, PayloadKey, PayloadRow, Uuid};
use crate::{ContentId, Error, Field, Result, Withheld};

/// The fastest level. Its window is 512 KiB, well within the readers' cap.
const ZSTD_LEVEL: i32 = 1;

/// How many parts of a file are in memory at once.
const PARTS_AT_ONCE: usize = 8;

/// One part, compressed if that made it smaller.
#[derive(Debug)]
pub(crate) struct Packed {
    packing: Packing,
    bytes: Vec<u8>,
}

impl Packed {
    pub(crate) fn of(plain: &[u8]) -> Self {
        thread_local!(static ENCODER: RefCell<CCtx<'static>> = RefCell::new(CCtx::create()));
        let mut bytes = Vec::with_capacity(zstd_safe::compress_bound(plain.len()));
        match ENCODER.with_borrow_mut(|encoder| encoder.compress(&mut bytes, plain, ZSTD_LEVEL)) {
            Ok(length) if length < plain.len() => {
                bytes.shrink_to_fit();
                Self { packing: Packing::ZSTD, bytes }
            }
            _ => Self { packing: Packing::PLAIN, bytes: plain.to_vec() },
        }
    }
}

#[derive(Debug)]
pub(crate) enum Body {
    Parts(Vec<Packed>),
    /// An Attachment of this many bytes, which is read as it is written.
    File(File, u64),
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

impl Batch {
    pub(crate) fn put_payloads<'a>(
        &self,
        payloads: impl Iterator<Item = &'a Payload>,
        overwrite: Overwrite,
    ) -> Result<()> {
        let mut payloads: Vec<&Payload> = payloads.collect();
        payloads.sort_by_key(|payload| payload.is_withheld());
        let mut needed = HashSet::default();
        payloads.retain(|payload| needed.insert((payload.class, payload.id)));

        for &class in Class::VARIANTS {
            let payloads: Vec<&Payload> = payloads.iter().copied().filter(|one| one.class == class).collect();
            let ids: Vec<ContentId> = payloads.iter().map(|payload| payload.id).collect();
            let mut replaced = Vec::new();
            for (payload, stored) in payloads.into_iter().zip(self.stored_states(class, &ids, overwrite)?) {
                let stays = match stored {
                    None => false,
                    Some(_) if payload.is_withheld() => true,
                    Some(None) => !overwrite.present,
                    Some(Some(Withheld::Purged)) => !overwrite.purged && class != Class::Record,
                    Some(Some(Withheld::Omitted)) => false,
                };
                if stays {
                    needed.remove(&(class, payload.id));
                } else if stored.is_some() || overwrite.present {
                    // A repair may find later parts that have lost their first.
                    replaced.push(payload.id);
                }
            }
            self.rows().delete_payloads(class, &replaced)?;
        }
        // In their given order, small records fill the space that transcripts leave in a page.
        payloads.retain(|payload| needed.contains(&(payload.class, payload.id)));
        self.insert_payloads(&payloads)
    }

    /// For each id: whether it has a row, and how that is withheld.
    fn stored_states(
        &self,
        class: Class,
        ids: &[ContentId],
        overwrite: Overwrite,
    ) -> Result<Vec<Option<Option<Withheld>>>> {
        match (self.rows().payloads(class, 0, ids), ids) {
            (Ok(rows), _) => Ok(rows.into_iter().map(|row| row.map(|found| found.row.withheld())).collect()),
            // A row too damaged to read is one to be repaired.
            (Err(Error::Corrupt(_)), [_]) if overwrite.present => Ok(vec![Some(None)]),
            (Err(Error::Corrupt(_)), _) if overwrite.present => {
                let each = ids.iter().map(|id| self.stored_states(class, &[*id], overwrite));
                Ok(each.collect::<Result<Vec<_>>>()?.concat())
            }
            (Err(error), _) => Err(error),
        }
    }

    fn insert_payloads(&self, payloads: &[&Payload]) -> Result<()> {
        let (mut parts, mut tombstones) = (Vec::with_capacity(payloads.len()), Vec::new());
        for &&Payload { class, id, ref body } in payloads {
            let key = move |part| PayloadKey { class, id, part };
            match body {
                Body::Parts(packed) => parts.extend((0..).map(key).zip(packed)),
                Body::File(file, size) => self.insert_file(id, file, *size)?,
                Body::Withheld(how) => tombstones.push((key(0), PayloadRow::tombstone(*how), None)),
            }
        }
        self.insert_parts(&parts)?;
        if tombstones.is_empty() { Ok(()) } else { self.rows().insert_payloads(&tombstones) }
    }

    fn insert_file(&self, id: ContentId, mut file: &File, size: u64) -> Result<()> {
        file.rewind()?;
        let (mut source, mut hasher) = (file.take(size), blake3::Hasher::new());
        let numbers: Vec<u32> = (0..size.div_ceil(PART_BYTES).max(1) as u32).collect();
        for numbers in numbers.chunks(PARTS_AT_ONCE) {
            self.room().check_interrupt()?;
            let mut plain = vec![Vec::new(); numbers.len()];
            for part in &mut plain {
                part.reserve_exact(PART_BYTES as usize);
                source.by_ref().take(PART_BYTES).read_to_end(part)?;
                hasher.update(part);
            }
            let packed = crate::parallel::map(plain, |part| Ok(Packed::of(&part)))?;
            let keys = numbers.iter().map(|&part| PayloadKey { class: Class::Attachment, id, part });
            self.insert_parts(&keys.zip(&packed).collect::<Vec<_>>())?;
        }
        // The file changed after it was sealed.
        if ContentId::so_far(&hasher) == id { Ok(()) } else { Err(Error::Invalid(Field::Attachments)) }
    }

    fn insert_parts(&self, parts: &[(PayloadKey, &Packed)]) -> Result<()> {
        if parts.is_empty() {
            return Ok(());
        }
        let shelf = Artifacts::bind(self.room().artifacts(), self.rows())?;
        let (mut rows, mut objects) = (Vec::with_capacity(parts.len()), Vec::new());
        for (key, Packed { packing, bytes }) in parts {
            let object = shelf.as_ref().map(|shelf| {
                let object = Uuid::new_v4();
                objects.push((shelf.key(object), &bytes[..]));
                object
            });
            let row = PayloadRow { packing: *packing, size: bytes.len() as u64, object };
            rows.push((*key, row, object.is_none().then_some(&bytes[..])));
        }
        shelf.map_or(Ok(()), |shelf| shelf.store.put(&objects))?;
        self.rows().insert_payloads(&rows)
    }
}
