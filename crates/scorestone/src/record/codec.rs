//! The envelope of every payload, `[kind format body...]`, and the one path from bytes to a valid record.

use scorestone_edn::{Collection, Float, Reader, Spelling, Writer};

use crate::limits::Caps;
use crate::{Damage, Error, Field, Limit, Result, Unsupported};

const FORMAT: i64 = 1;

/// A record's rules hold, or this field breaks one.
pub(crate) type Validity = Result<(), Field>;

pub(crate) fn require(holds: bool, field: Field) -> Validity {
    if holds { Ok(()) } else { Err(field) }
}

pub(crate) trait Record: Sized {
    const KIND: &str;

    fn write(&self, writer: &mut Writer);

    /// Checks shape and counts only, and stops at the first count over its cap.
    fn read(reader: &mut Reader<'_>, caps: &Caps) -> Result<Self>;

    fn validate(&self) -> Validity;
}

pub(crate) fn encode<R: Record>(record: &R) -> Result<Vec<u8>> {
    record.validate().map_err(Error::Invalid)?;
    let text = Writer::encode(|writer| {
        writer.within(Collection::Vector, |writer| {
            writer.word(R::KIND).int(FORMAT);
            record.write(writer);
        });
    });
    let bytes = text.map_err(|_| Error::Invalid(Field::Value))?.into_bytes();
    Caps::ORDINARY.check(Limit::Bytes, bytes.len()).map(|()| bytes)
}

pub(crate) fn decode<R: Record>(bytes: &[u8], caps: &Caps) -> Result<R> {
    let (record, spelling) = Reader::decode(bytes, |reader| {
        reader.within(Collection::Vector, |reader| {
            if !reader.word(R::KIND) {
                return Err(Damage::Invalid(Field::Kind).into());
            }
            if reader.int()? != FORMAT {
                return Err(Error::Unsupported(Unsupported::Format));
            }
            R::read(reader, caps)
        })
    })?;
    if spelling != Spelling::Canonical {
        return Err(Damage::NotCanonical.into());
    }
    record.validate().map_err(Damage::Invalid)?;
    Ok(record)
}

/// Reads a vector, refusing as soon as it is longer than `limit` allows.
#[inline]
pub(crate) fn read_capped<'a, T>(
    reader: &mut Reader<'a>,
    caps: &Caps,
    limit: Limit,
    mut item: impl FnMut(&mut Reader<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut count = 0_u64;
    read_list(reader, |reader| {
        count += 1;
        caps.check(limit, count)?;
        item(reader)
    })
}

/// Reads a vector whose length only the payload's size bounds.
#[inline]
pub(crate) fn read_list<'a, T>(
    reader: &mut Reader<'a>,
    mut item: impl FnMut(&mut Reader<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    reader.items(|reader| item(reader).map(|item| items.push(item)))?;
    Ok(items)
}

/// Reads an integer that fits `T`.
#[inline]
pub(crate) fn read_count<T: TryFrom<i64>>(reader: &mut Reader<'_>, field: Field) -> Result<T> {
    T::try_from(reader.int()?).map_err(|_| Damage::Invalid(field).into())
}

pub(crate) fn read_text<T: From<String>>(reader: &mut Reader<'_>) -> Result<T> {
    Ok(reader.string()?.into_owned().into())
}

/// Whether a count can be stored. Validators ask, so that [`write_count`] never wraps.
pub(crate) fn is_count(count: u64) -> bool {
    i64::try_from(count).is_ok()
}

pub(crate) fn write_count(writer: &mut Writer, count: impl Into<u64>) {
    writer.int(count.into().cast_signed());
}

/// Writes a float that a validator has found finite.
pub(crate) fn write_float(writer: &mut Writer, value: f64) {
    writer.float(Float::new(value).unwrap_or_default());
}
