//! Reading and writing the plain values that records are made of.

use std::sync::Arc;

use scorestone_edn::{Float, Reader, Writer};

use crate::limits::Caps;
use crate::{Damage, Digest, Field, Limit, Result};

/// Reads a vector, refusing as soon as it is longer than `limit` allows.
#[inline]
pub(super) fn read_capped<'a, T>(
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
pub(super) fn read_list<'a, T>(
    reader: &mut Reader<'a>,
    mut item: impl FnMut(&mut Reader<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    reader.items(|reader| item(reader).map(|item| items.push(item)))?;
    Ok(items)
}

/// Reads an integer that fits `T`.
#[inline]
pub(super) fn read_count<T: TryFrom<i64>>(reader: &mut Reader<'_>, field: Field) -> Result<T> {
    T::try_from(reader.int()?).map_err(|_| Damage::Invalid(field).into())
}

pub(super) fn read_text<T: From<String>>(reader: &mut Reader<'_>) -> Result<T> {
    Ok(reader.string()?.into_owned().into())
}

pub(super) fn write_count(writer: &mut Writer, count: impl Into<u64>) {
    writer.int(count.into().cast_signed());
}

/// Writes a float that a validator has found finite.
pub(super) fn write_float(writer: &mut Writer, value: f64) {
    writer.float(Float::new(value).unwrap_or_default());
}

pub(super) fn read_name(reader: &mut Reader<'_>) -> Result<Arc<str>> {
    Ok(reader.string()?.as_ref().into())
}

pub(super) fn read_digest(reader: &mut Reader<'_>) -> Result<Digest> {
    Ok(Digest(reader.uuid()?))
}

pub(super) fn write_digest(writer: &mut Writer, digest: Digest) {
    writer.uuid(digest.0);
}
