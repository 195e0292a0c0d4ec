//! An Annex.

use scorestone_edn::{Collection, Reader, Writer};

use crate::codec::parts::*;
use crate::limits::Caps;
use crate::record::Annex;
use crate::{Damage, Field, Result};

impl Annex {
    pub(in crate::codec) fn write_v1(&self, writer: &mut Writer) {
        writer.within(Collection::Map, |writer| {
            writer.word(":kind").string(self.kind.as_str());
            writer.word(":subject").uuid(self.subject);
            writer.word(":value").verbatim(&self.value);
            write_count(writer.word(":version"), self.version);
        });
    }

    pub(in crate::codec) fn read_v1(reader: &mut Reader<'_>, _: &Caps) -> Result<Self> {
        reader.within(Collection::Map, |reader| {
            Ok(Self {
                kind: reader.key(":kind")?.string()?.parse().map_err(|_| Damage::Invalid(Field::Kind))?,
                subject: reader.key(":subject")?.uuid()?,
                value: reader.key(":value")?.verbatim()?,
                version: read_count(reader.key(":version")?, Field::Kind)?,
            })
        })
    }
}
