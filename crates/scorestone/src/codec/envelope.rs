//! The envelope of every payload, `[kind version body...]`, and the one path from bytes to a valid record.

use scorestone_edn::{Collection, Reader, Spelling, Writer};

use crate::limits::Caps;
use crate::record::Validity;
use crate::{ContentId, Damage, Error, Field, Limit, Result, Unsupported};

/// One version of one kind of record.
pub(crate) struct Version<R> {
    /// Whether this version can say all that the record does.
    pub(super) holds: fn(&R) -> bool,
    pub(super) write: fn(&R, &mut Writer),
    /// Checks shape and counts only, and stops at the first count over its cap.
    pub(super) read: fn(&mut Reader<'_>, &Caps) -> Result<R>,
}

pub(crate) trait Record: Sized + 'static {
    const KIND: &str;
    /// Every version, from 1. The first that holds a record writes it, so a new version changes no old id.
    const VERSIONS: &[Version<Self>];

    /// Checks the record's rules. `payload` is its canonical text.
    fn check(&self, payload: &[u8]) -> Validity;
}

/// A record with its payload. A stored record is carried in this form, and never encoded again.
pub(crate) struct Encoded<R> {
    pub(crate) record: R,
    pub(crate) id: ContentId,
    pub(crate) bytes: Vec<u8>,
}

impl<R: Record> Encoded<R> {
    pub(crate) fn new(record: R) -> Result<Self> {
        let bytes = write(&record)?;
        Self::checked(record, bytes)
    }

    pub(super) fn checked(record: R, bytes: Vec<u8>) -> Result<Self> {
        record.check(&bytes).map_err(Error::Invalid)?;
        Caps::ORDINARY.check(Limit::Bytes, bytes.len())?;
        Ok(Self { record, id: ContentId::of(&bytes), bytes })
    }
}

/// The version that a record is written in, and its number.
fn oldest_version<R: Record>(record: &R) -> Option<(i64, &'static Version<R>)> {
    (1..).zip(R::VERSIONS).find(|(_, version)| (version.holds)(record))
}

/// The text of a record, valid or not.
pub(crate) fn write<R: Record>(record: &R) -> Result<Vec<u8>> {
    let (number, version) = oldest_version(record).ok_or(Error::Invalid(Field::Kind))?;
    let text = Writer::encode(|writer| {
        writer.within(Collection::Vector, |writer| {
            writer.word(R::KIND).int(number);
            (version.write)(record, writer);
        });
    });
    Ok(text.map_err(|_| Error::Invalid(Field::Value))?.into_bytes())
}

pub(crate) fn decode<R: Record>(bytes: &[u8], caps: &Caps) -> Result<R> {
    let ((stated, record), spelling) = Reader::decode(bytes, |reader| {
        reader.within(Collection::Vector, |reader| {
            if !reader.word(R::KIND) {
                return Err(Damage::Invalid(Field::Kind).into());
            }
            let stated = reader.int()?;
            let known = (1..).zip(R::VERSIONS).find(|(number, _)| *number == stated);
            let (_, version) = known.ok_or(Error::Unsupported(Unsupported::Format))?;
            (version.read)(reader, caps).map(|record| (stated, record))
        })
    })?;
    let states_oldest = oldest_version(&record).is_some_and(|(number, _)| number == stated);
    if spelling != Spelling::Canonical || !states_oldest {
        return Err(Damage::NotCanonical.into());
    }
    record.check(bytes).map_err(Damage::Invalid)?;
    Ok(record)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A kind whose second version added negative numbers.
    #[derive(Debug, PartialEq)]
    struct Number(i64);

    impl Record for Number {
        const KIND: &str = ":test/number";
        const VERSIONS: &[Version<Self>] = &[
            Version {
                holds: |number| number.0 >= 0,
                write: |number, writer| writer.int(number.0),
                read: |reader, _| Ok(Self(reader.int()?)),
            },
            Version {
                holds: |_| true,
                write: |number, writer| writer.word(":minus").int(-number.0),
                read: |reader, _| Ok(Self(-reader.key(":minus")?.int()?)),
            },
        ];

        fn check(&self, _: &[u8]) -> Validity {
            Ok(())
        }
    }

    #[test]
    fn the_oldest_version_that_holds_a_record_writes_and_reads_it() {
        for (number, text) in [(7, "[:test/number 1 7]"), (-7, "[:test/number 2 :minus 7]")] {
            assert_eq!(Encoded::new(Number(number)).unwrap().bytes, text.as_bytes());
            assert_eq!(decode(text.as_bytes(), &Caps::CEILINGS), Ok(Number(number)));
        }
    }
}
