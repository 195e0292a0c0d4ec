//! The one helper through which every payload is read.

use std::cell::RefCell;
use std::io::Read;

use zstd::zstd_safe::{self, DCtx, DParameter, InBuffer, OutBuffer, ResetDirective};

use super::{Reading, Verified};
use crate::id::is_derived;
use crate::record::codec::{self, Record};
use crate::store::artifacts::Artifacts;
use crate::store::{Class, Codec, Handle, Keyed, Packing, PayloadRow, PayloadRows, Prefix, StreamRequest};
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

/// Refuses a reference that is not one of ours, before any payload is looked for.
pub(crate) fn check_reference(id: ContentId, codec: Codec) -> Result<()> {
    if !is_derived(id.0) {
        return Err(Damage::Reference.into());
    }
    if codec == Codec::EDN { Ok(()) } else { Err(Error::Unsupported(Unsupported::Codec)) }
}

impl<R: PayloadRows + ?Sized> Reading<'_, R> {
    pub(crate) fn byte_cap(&self, limit: Limit) -> ByteCap {
        ByteCap { limit, bytes: self.caps.get(limit) }
    }

    /// Reads a record: length and content id, then UTF-8, depth, shape and counts, then its validator.
    pub(crate) fn record<T: Record>(&self, class: Class, id: ContentId, cap: ByteCap) -> Result<Verified<T>> {
        self.decode(id, &self.payload(class, id, cap)?)
    }

    pub(super) fn decode<T: Record>(&self, content_id: ContentId, hashed: &[u8]) -> Result<Verified<T>> {
        Ok(Verified { content_id, size: hashed.len() as u64, record: codec::decode(hashed, self.caps)? })
    }

    /// The bytes of a payload of one part, which hash to `id`.
    pub(crate) fn payload(&self, class: Class, id: ContentId, cap: ByteCap) -> Result<Vec<u8>> {
        self.hashed(class, id, self.locate(class, id, 0)?, cap)
    }

    pub(super) fn hashed(
        &self,
        class: Class,
        id: ContentId,
        row: Option<Keyed<PayloadRow>>,
        cap: ByteCap,
    ) -> Result<Vec<u8>> {
        let bytes = self.part(class, row.ok_or(Damage::PayloadMissing)?, cap)?;
        if ContentId::of(&bytes) == id { Ok(bytes) } else { Err(Damage::ContentId.into()) }
    }

    pub(crate) fn locate(&self, class: Class, id: ContentId, part: u32) -> Result<Option<Keyed<PayloadRow>>> {
        Ok(self.rows.payloads(class, part, &[id])?.pop().flatten())
    }

    /// The bytes of one part, not yet hashed. Stored and decompressed bytes each stop at the cap plus one.
    pub(super) fn part(
        &self,
        class: Class,
        Keyed { key, row }: Keyed<PayloadRow>,
        cap: ByteCap,
    ) -> Result<Vec<u8>> {
        match row.withheld() {
            Some(_) if class == Class::Record => return Err(Damage::PayloadMissing.into()),
            Some(how) => return Err(Error::Withheld(how)),
            None if row.packing == Packing::PLAIN || row.packing == Packing::ZSTD => {}
            None => return Err(Error::Unsupported(Unsupported::Codec)),
        }
        let request = StreamRequest { at_most: Prefix::one_past(cap.bytes) };
        let mut bytes = None;
        let mut borrower = |handle: Handle<'_>| {
            bytes = Some(unpack(handle, &row, cap)?);
            Ok(())
        };
        match row.object {
            None => self.rows.lend(key, request, &mut borrower)?,
            Some(object) => {
                let shelf = Artifacts::shelf(self.artifacts, self.rows)?.ok_or(Damage::Reference)?;
                shelf.store.lend(&shelf.key(object), request, &mut borrower)?;
            }
        }
        bytes.ok_or(Error::Unsupported(Unsupported::Handle))
    }
}

fn unpack(handle: Handle<'_>, row: &PayloadRow, cap: ByteCap) -> Result<Vec<u8>> {
    let stored: std::borrow::Cow<'_, [u8]> = match handle {
        Handle::Blob(bytes) => bytes.into(),
        Handle::Stream(stream) => {
            let mut bytes = Vec::with_capacity(cap.reservation(row.size));
            stream.take(cap.bytes + 1).read_to_end(&mut bytes)?;
            bytes.into()
        }
        Handle::Other => return Err(Error::Unsupported(Unsupported::Handle)),
    };
    cap.check(stored.len())?;
    if row.packing == Packing::ZSTD { decompress(&stored, cap) } else { Ok(stored.into_owned()) }
}

fn decompress(stored: &[u8], cap: ByteCap) -> Result<Vec<u8>> {
    thread_local!(static DECODER: RefCell<DCtx<'static>> = RefCell::new(DCtx::create()));
    let damaged = |_| Error::from(Damage::Compression);
    let declared = zstd_safe::get_frame_content_size(stored).ok().flatten().unwrap_or(0);
    let (mut input, mut bytes) = (InBuffer::around(stored), Vec::with_capacity(cap.reservation(declared)));
    DECODER.with_borrow_mut(|decoder| {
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
