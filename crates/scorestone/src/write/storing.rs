//! Storing payloads that the Room lacks.

use std::fs::File;
use std::io::{Read, Seek};

use foldhash::HashSet;
use strum::VariantArray;

use super::Batch;
use super::payload::{Body, Overwrite, PARTS_AT_ONCE, Packed, Payload, Spool};
use crate::limits::Caps;
use crate::read::{ByteCap, PART_BYTES, decompress};
use crate::store::{Class, Keyed, Packing, PayloadKey, PayloadRow};
use crate::{ContentId, Error, Field, Limit, Result, Withheld};

const MAY_FILL_A_PAGE: usize = 7 << 10;

/// What the Room has of a payload.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stored {
    Absent,
    Present,
    Lost,
    Withheld(Withheld),
}

impl Batch {
    pub(crate) fn put_payloads<'a>(
        &self,
        payloads: impl IntoIterator<Item = &'a Payload>,
        overwrite: Overwrite,
    ) -> Result<()> {
        self.put_unless_purged(payloads, overwrite).map(drop)
    }

    /// The same, and returns those that stay purged.
    pub(super) fn put_unless_purged<'a>(
        &self,
        payloads: impl IntoIterator<Item = &'a Payload>,
        overwrite: Overwrite,
    ) -> Result<HashSet<(Class, ContentId)>> {
        let mut purged = HashSet::default();
        let mut payloads = Vec::from_iter(payloads);
        payloads.sort_by_key(|payload| payload.is_withheld());
        let mut needed = HashSet::default();
        payloads.retain(|payload| needed.insert((payload.class, payload.id)));

        for &class in Class::VARIANTS {
            let payloads: Vec<&Payload> = payloads.iter().copied().filter(|one| one.class == class).collect();
            let ids: Vec<ContentId> = payloads.iter().map(|payload| payload.id).collect();
            let mut replaced = Vec::new();
            for (payload, stored) in payloads.into_iter().zip(self.stored_states(class, &ids, overwrite)?) {
                let stays = match stored {
                    Stored::Absent => false,
                    _ if payload.is_withheld() => true,
                    Stored::Present => !overwrite.present,
                    Stored::Withheld(Withheld::Purged) => !overwrite.purged && class != Class::Record,
                    Stored::Withheld(Withheld::Omitted) | Stored::Lost => false,
                };
                if stays && stored == Stored::Withheld(Withheld::Purged) && !payload.is_withheld() {
                    purged.insert((class, payload.id));
                }
                if stays {
                    needed.remove(&(class, payload.id));
                } else if stored != Stored::Absent || overwrite.present {
                    // A repair may find later parts that have lost their first.
                    replaced.push(payload.id);
                }
            }
            self.has_altered.update(|has| has || !replaced.is_empty());
            self.rows().delete_payloads(class, &replaced)?;
        }
        payloads.retain(|payload| needed.contains(&(payload.class, payload.id)));
        // In their given order, small records fill the space that transcripts leave in a page. Between two that
        // leave none, they would take a page of their own.
        payloads.sort_by_key(|payload| payload.bytes_in_memory() > MAY_FILL_A_PAGE);
        self.insert_payloads(&payloads).map(|()| purged)
    }

    fn stored_states(&self, class: Class, ids: &[ContentId], overwrite: Overwrite) -> Result<Vec<Stored>> {
        let state = |found: Keyed<PayloadRow>| match found.row.withheld() {
            Some(how) => Stored::Withheld(how),
            None if found.row == PayloadRow::LOST => Stored::Lost,
            None => Stored::Present,
        };
        match (self.rows().payloads(class, 0, ids), ids) {
            (Ok(rows), _) => Ok(rows.into_iter().map(|row| row.map_or(Stored::Absent, state)).collect()),
            // A row too damaged to read is one to be repaired.
            (Err(Error::Corrupt(_)), [_]) if overwrite.present => Ok(vec![Stored::Present]),
            (Err(Error::Corrupt(_)), _) if overwrite.present => {
                let each = ids.iter().map(|id| self.stored_states(class, &[*id], overwrite));
                Ok(each.collect::<Result<Vec<_>>>()?.concat())
            }
            (Err(error), _) => Err(error),
        }
    }

    fn insert_payloads(&self, payloads: &[&Payload]) -> Result<()> {
        let withheld = payloads.iter().filter(|payload| payload.is_withheld());
        let lost = self.bound.lost_among(self.rows(), withheld.map(|payload| (payload.class, payload.id)))?;
        let mut parts = Vec::with_capacity(payloads.len());
        let mut tombstones = Vec::new();
        for &&Payload { class, id, ref body } in payloads {
            let key = move |part| PayloadKey { class, id, part };
            match body {
                Body::Parts(packed) => parts.extend((0..).map(key).zip(packed)),
                Body::File(file, size) => self.insert_file(id, file, *size)?,
                Body::Spooled(spool) => self.insert_spooled(id, spool)?,
                Body::Withheld(how) if !lost.contains(&(class, id)) => {
                    tombstones.push((key(0), PayloadRow::tombstone(*how), None));
                }
                Body::Withheld(_) => tombstones.push((key(0), PayloadRow::LOST, None)),
            }
        }
        self.insert_parts(&parts)?;
        if tombstones.is_empty() { Ok(()) } else { self.rows().insert_payloads(&tombstones) }
    }

    fn insert_file(&self, id: ContentId, mut file: &File, size: u64) -> Result<()> {
        file.rewind()?;
        let mut source = file.take(size);
        let mut hasher = blake3::Hasher::new();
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

    fn insert_spooled(&self, id: ContentId, spool: &Spool) -> Result<()> {
        let mut keys = (0..).map(|part| PayloadKey { class: Class::Attachment, id, part });
        spool.each_few(|packed| {
            self.room().check_interrupt()?;
            let parts = packed.iter().zip(&mut keys).map(|(packed, key)| (key, packed));
            self.insert_parts(&parts.collect::<Vec<_>>())
        })
    }

    fn insert_parts(&self, parts: &[(PayloadKey, &Packed)]) -> Result<()> {
        if parts.is_empty() {
            return Ok(());
        }
        if !self.rows().has_dictionary()? && parts.iter().any(|(_, packed)| needs_dictionary(packed)) {
            return self.insert_parts_in_format_1(parts);
        }
        let bytes: Vec<&[u8]> = parts.iter().map(|(_, packed)| &packed.bytes[..]).collect();
        let mut objects = self.put_objects(&bytes)?.into_iter().flatten();
        let rows = parts.iter().map(|(key, Packed { packing, bytes })| {
            let object = objects.next();
            let row = PayloadRow { packing: *packing, size: bytes.len() as u64, object };
            (*key, row, object.is_none().then_some(&bytes[..]))
        });
        self.rows().insert_payloads(&rows.collect::<Vec<_>>())
    }

    /// For a writer who may not migrate the ledger, which older releases then still read.
    fn insert_parts_in_format_1(&self, parts: &[(PayloadKey, &Packed)]) -> Result<()> {
        let cap = ByteCap { limit: Limit::Bytes, bytes: Caps::ORDINARY.get(Limit::Bytes) };
        let (newer, mut older): (Vec<_>, Vec<_>) =
            parts.iter().partition(|(_, packed)| needs_dictionary(packed));
        let repack =
            |(_, packed): &(_, &Packed)| Ok(Packed::of(&decompress(&packed.bytes, packed.packing, cap)?));
        let repacked = newer.iter().map(repack).collect::<Result<Vec<_>>>()?;
        older.extend(newer.iter().map(|(key, _)| *key).zip(&repacked));
        self.insert_parts(&older)
    }
}

fn needs_dictionary(packed: &Packed) -> bool {
    packed.packing == Packing::ZSTD_WITH_DICTIONARY
}
