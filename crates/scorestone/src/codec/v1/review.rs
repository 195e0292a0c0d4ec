//! A Review.

use scorestone_edn::{Collection, Reader, Writer};

use crate::codec::parts::*;
use crate::limits::Caps;
use crate::record::{Effects, Review, Tiling};
use crate::{ContentId, Field, Result};

impl Effects {
    fn read_v1(reader: &mut Reader<'_>) -> Result<Self> {
        let mut effects = Self::default();
        reader.within(Collection::Vector, |reader| {
            for count in effects.counts_mut() {
                *count = read_count(reader, Field::Assessments)?;
            }
            Ok(effects)
        })
    }
}

impl Review {
    pub(in crate::codec) fn write_v1(&self, writer: &mut Writer) {
        writer.within(Collection::Map, |writer| {
            self.board.write_v1(writer.word(":board"));
            writer.word(":effects").items(self.effects.counts(), write_count);
            writer.word(":log").items(&self.pages, |writer, page| writer.uuid(page.0));
            write_count(writer.word(":rules"), self.rules);
            writer.word(":scorebook").uuid(self.scorebook.0);
        });
    }

    pub(in crate::codec) fn read_v1(reader: &mut Reader<'_>, caps: &Caps) -> Result<Self> {
        reader.within(Collection::Map, |reader| {
            Ok(Self {
                board: Tiling::read_v1(reader.key(":board")?, caps)?,
                effects: Effects::read_v1(reader.key(":effects")?)?,
                pages: read_list(reader.key(":log")?, |reader| Ok(ContentId(reader.uuid()?)))?,
                rules: read_count(reader.key(":rules")?, Field::Header)?,
                scorebook: ContentId(reader.key(":scorebook")?.uuid()?),
            })
        })
    }
}
