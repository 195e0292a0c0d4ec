//! The one helper through which every payload is read.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::Read;

use zstd::zstd_safe::{self, DCtx, DParameter, InBuffer, OutBuffer, ResetDirective};

use super::{RecordReader, Verified};
use crate::codec::{self, Encoded, Record};
use crate::id::is_derived;
use crate::store::artifacts::Artifacts;
use crate::store::{
    Borrower, Class, Codec, DICTIONARY, Handle, Keyed, Packing, PayloadRow, PayloadRows, Prefix,
    StreamRequest,
};
use crate::{ContentId, Damage, Error, Limit, Result, Unsupported};

/// The decoder keeps at most 4 MiB of history.
pub(crate) const WINDOW_LOG: u32 = 22;

/// No declared size makes a reader reserve more than this before bytes arrive.
const LARGEST_RESERVATION: u64 = Limit::Bytes.ceiling();

/// How many bytes a payload may have, and which limit says so.
#[derive(Clone, Copy)]
pub(crate) struct ByteCap {
    pub(crate) limit: Limit,
    pub(crate) bytes: u64,
}

impl ByteCap {
    fn check(self, length: usize) -> Result<()> {
        if length as u64 <= self.bytes { Ok(()) } else { Err(Error::Over(self.limit)) }
    }

    fn reservation(self, declared: u64) -> usize {
        declared.min(self.bytes).min(LARGEST_RESERVATION) as usize + 1
    }
}

/// A payload as it is stored. Any thread can unpack it.
pub(crate) struct PackedPayload {
    id: ContentId,
    packing: Packing,
    stored: Vec<u8>,
    cap: ByteCap,
}

impl PackedPayload {
    /// Its bytes, which hash to its id.
    pub(crate) fn unpack(self) -> Result<Vec<u8>> {
        hashed(self.id, unpack(self.stored.into(), self.packing, self.cap)?)
    }
}

/// Refuses a reference that is not one of ours, before any payload is looked for.
pub(crate) fn check_reference(id: ContentId, codec: Codec) -> Result<()> {
    if !is_derived(id.0) {
        return Err(Damage::Reference.into());
    }
    if codec == Codec::EDN { Ok(()) } else { Err(Error::Unsupported(Unsupported::Codec)) }
}

impl<R: PayloadRows + ?Sized> RecordReader<'_, R> {
    pub(crate) fn byte_cap(&self, limit: Limit) -> ByteCap {
        ByteCap { limit, bytes: self.caps.get(limit) }
    }

    /// Reads a record: length and content id, then UTF-8, depth, shape and counts, then its validator.
    pub(crate) fn record<T: Record>(&self, class: Class, id: ContentId, cap: ByteCap) -> Result<Verified<T>> {
        self.decode(id, &self.payload(class, id, cap)?)
    }

    /// A record with the bytes that it was stored as, to be stored again. Its rows are not looked at.
    pub(crate) fn encoded<T: Record>(&self, id: ContentId) -> Result<Encoded<T>> {
        let bytes = self.payload(Class::Record, id, self.byte_cap(Limit::Bytes))?;
        Ok(Encoded { record: codec::decode(&bytes, self.caps)?, id, bytes })
    }

    pub(super) fn decode<T: Record>(&self, content_id: ContentId, hashed: &[u8]) -> Result<Verified<T>> {
        Ok(Verified { content_id, size: hashed.len() as u64, record: codec::decode(hashed, self.caps)? })
    }

    /// The bytes of a payload of one part, which hash to `id`.
    pub(crate) fn payload(&self, class: Class, id: ContentId, cap: ByteCap) -> Result<Vec<u8>> {
        let row = self.locate(class, id, 0)?.ok_or(Damage::PayloadMissing)?;
        hashed(id, self.part(class, row, cap)?)
    }

    /// The part of that read which needs the store.
    pub(crate) fn packed(&self, class: Class, id: ContentId, cap: ByteCap) -> Result<PackedPayload> {
        let found = self.locate(class, id, 0)?.ok_or(Damage::PayloadMissing)?;
        let mut packed = PackedPayload { id, packing: found.row.packing, stored: Vec::new(), cap };
        self.stored_parts(class, &[found], cap, |_, stored| {
            packed.stored = stored.into_owned();
            Ok(())
        })?;
        Ok(packed)
    }

    /// Visits the bytes of payloads of one part, which hash to their ids, each with its index.
    pub(super) fn each_payload(
        &self,
        class: Class,
        ids: &[ContentId],
        cap: ByteCap,
        mut visit: impl FnMut(usize, Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let rows: Option<Vec<_>> = self.rows.payloads(class, 0, ids)?.into_iter().collect();
        let rows = rows.ok_or(Damage::PayloadMissing)?;
        self.parts(class, &rows, cap, &mut |index, bytes| visit(index, hashed(ids[index], bytes)?))
    }

    pub(crate) fn locate(&self, class: Class, id: ContentId, part: u32) -> Result<Option<Keyed<PayloadRow>>> {
        Ok(self.rows.payloads(class, part, &[id])?.pop().flatten())
    }

    /// The bytes of one part, not yet hashed.
    pub(super) fn part(&self, class: Class, row: Keyed<PayloadRow>, cap: ByteCap) -> Result<Vec<u8>> {
        let mut part = Vec::new();
        self.parts(class, &[row], cap, &mut |_, bytes| {
            part = bytes;
            Ok(())
        })?;
        Ok(part)
    }

    /// Visits parts in order. Stored and decompressed bytes each stop at the cap plus one.
    fn parts(
        &self,
        class: Class,
        rows: &[Keyed<PayloadRow>],
        cap: ByteCap,
        visit: &mut dyn FnMut(usize, Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        self.stored_parts(class, rows, cap, |index, stored| {
            visit(index, unpack(stored, rows[index].row.packing, cap)?)
        })
    }

    fn stored_parts(
        &self,
        class: Class,
        rows: &[Keyed<PayloadRow>],
        cap: ByteCap,
        mut visit: impl FnMut(usize, Cow<'_, [u8]>) -> Result<()>,
    ) -> Result<()> {
        const NOT_LENT: Error = Error::Unsupported(Unsupported::Handle);
        rows.iter().try_for_each(|found| check_readable(class, &found.row))?;
        let request = StreamRequest { at_most: Prefix::one_past(cap.bytes) };
        let mut awaited = rows.iter().enumerate();
        self.lend_stored(rows, request, &mut |handle| {
            let (index, found) = awaited.next().ok_or(NOT_LENT)?;
            visit(index, take(handle, &found.row, cap)?)
        })?;
        awaited.next().map_or(Ok(()), |_| Err(NOT_LENT))
    }

    /// Lends parts in order, as they are stored, each from where its row says.
    pub(super) fn lend_stored(
        &self,
        rows: &[Keyed<PayloadRow>],
        request: StreamRequest,
        borrower: Borrower<'_>,
    ) -> Result<()> {
        for alike in rows.chunk_by(|left, right| left.row.object.is_some() == right.row.object.is_some()) {
            if alike[0].row.object.is_none() {
                let keys: Vec<_> = alike.iter().map(|found| found.key).collect();
                self.rows.lend_each(&keys, request, borrower)?;
            } else {
                let outside = Artifacts::of_room(self.artifacts, self.rows)?.ok_or(Damage::Reference)?;
                let keys: Vec<_> =
                    alike.iter().filter_map(|found| Some(outside.key(found.row.object?))).collect();
                outside.store.lend_each(&keys, request, borrower)?;
            }
        }
        Ok(())
    }
}

fn hashed(id: ContentId, bytes: Vec<u8>) -> Result<Vec<u8>> {
    if ContentId::of(&bytes) == id { Ok(bytes) } else { Err(Damage::ContentId.into()) }
}

pub(super) fn check_readable(class: Class, row: &PayloadRow) -> Result<()> {
    match row.withheld() {
        Some(_) if class == Class::Record => Err(Damage::PayloadMissing.into()),
        Some(how) => Err(Error::Withheld(how)),
        None if *row == PayloadRow::LOST => Err(Damage::PayloadMissing.into()),
        None if [Packing::PLAIN, Packing::ZSTD, Packing::ZSTD_WITH_DICTIONARY].contains(&row.packing) => {
            Ok(())
        }
        None => Err(Error::Unsupported(Unsupported::Codec)),
    }
}

fn take<'a>(handle: Handle<'a>, row: &PayloadRow, cap: ByteCap) -> Result<Cow<'a, [u8]>> {
    let stored: Cow<'_, [u8]> = match handle {
        Handle::Blob(bytes) => bytes.into(),
        Handle::Stream(stream) => {
            let mut bytes = Vec::with_capacity(cap.reservation(row.size));
            stream.take(cap.bytes + 1).read_to_end(&mut bytes)?;
            bytes.into()
        }
        Handle::Other => return Err(Error::Unsupported(Unsupported::Handle)),
    };
    cap.check(stored.len()).map(|()| stored)
}

fn unpack(stored: Cow<'_, [u8]>, packing: Packing, cap: ByteCap) -> Result<Vec<u8>> {
    if packing == Packing::PLAIN { Ok(stored.into_owned()) } else { decompress(&stored, packing, cap) }
}

pub(crate) fn decompress(stored: &[u8], packing: Packing, cap: ByteCap) -> Result<Vec<u8>> {
    thread_local! {
        static DECODER: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
        static WITH_DICTIONARY: RefCell<DCtx<'static>> = {
            let mut decoder = DCtx::create();
            decoder.load_dictionary(DICTIONARY).expect("the dictionary is sound");
            RefCell::new(decoder)
        };
    }
    let decoder = if packing == Packing::ZSTD { &DECODER } else { &WITH_DICTIONARY };
    let damaged = |_| Error::from(Damage::Compression);
    let declared = zstd_safe::get_frame_content_size(stored).ok().flatten().unwrap_or(0);
    let mut input = InBuffer::around(stored);
    let mut bytes = Vec::with_capacity(cap.reservation(declared));
    decoder.with_borrow_mut(|decoder| {
        decoder.reset(ResetDirective::SessionOnly).map_err(damaged)?;
        decoder.set_parameter(DParameter::WindowLogMax(WINDOW_LOG)).map_err(damaged)?;
        loop {
            let filled = bytes.len();
            let mut output = OutBuffer::around_pos(&mut bytes, filled);
            let in_frame = decoder.decompress_stream(&mut output, &mut input).map_err(damaged)? != 0;
            cap.check(bytes.len())?;
            match (input.pos() == stored.len(), in_frame, bytes.len() == bytes.capacity()) {
                (true, false, _) => return Ok(()),
                (_, _, true) => bytes.reserve_exact(bytes.len().min(cap.bytes as usize + 1 - bytes.len())),
                (true, true, false) => return Err(Error::from(Damage::Compression)),
                (false, _, false) => {}
            }
        }
    })?;
    Ok(bytes)
}
