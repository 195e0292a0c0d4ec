//! The kinds of record that a Review is made of, with their versions.

use scorestone_edn::{Reader, Writer};

use super::envelope::{Encoded, Record, Version, decode};
use super::parts::read_list;
use crate::limits::Caps;
use crate::record::{Assessment, Logged, Page, Review, ReviewedTile, Scorecard, Validity};
use crate::{ContentId, Result};

impl Record for Assessment {
    const KIND: &str = ":scorestone/assessment";
    const VERSIONS: &[Version<Self>] =
        &[Version { holds: |_| true, write: Self::write_v1, read: Self::read_v1 }];

    fn check(&self, _: &[u8]) -> Validity {
        self.validate()
    }
}

impl Record for Page {
    const KIND: &str = ":scorestone/assessments";
    const VERSIONS: &[Version<Self>] = &[Version { holds: |_| true, write: write_page, read: read_page }];

    fn check(&self, _: &[u8]) -> Validity {
        self.validate()
    }
}

fn write_page(page: &Page, writer: &mut Writer) {
    writer.items(&page.0, |writer, logged| writer.verbatim(&logged.text));
}

/// Each Assessment is a whole record, with a version and an id of its own.
fn read_page(reader: &mut Reader<'_>, caps: &Caps) -> Result<Page> {
    let logged = |reader: &mut Reader<'_>| {
        let text = reader.verbatim()?;
        Ok(Logged { id: ContentId::of(text.as_bytes()), assessment: decode(text.as_bytes(), caps)?, text })
    };
    read_list(reader, logged).map(Page)
}

impl Logged {
    pub(crate) fn new(assessment: Assessment) -> Result<Self> {
        let Encoded { record, id, bytes } = Encoded::new(assessment)?;
        Ok(Self { id, text: Reader::decode(&bytes, Reader::verbatim)?.0, assessment: record })
    }
}

impl Record for Review {
    const KIND: &str = ":scorestone/review";
    const VERSIONS: &[Version<Self>] =
        &[Version { holds: |_| true, write: Self::write_v1, read: Self::read_v1 }];

    fn check(&self, _: &[u8]) -> Validity {
        self.validate()
    }
}

impl Record for ReviewedTile {
    const KIND: &str = ":scorestone/reviewed-tile";
    const VERSIONS: &[Version<Self>] = &[Version {
        holds: |_| true,
        write: |tile, writer| tile.0.write_v1(writer),
        read: |reader, caps| Scorecard::read_v1(reader, caps).map(Self),
    }];

    fn check(&self, _: &[u8]) -> Validity {
        self.0.validate()
    }
}
