//! Attaching later records to what they are about.

use super::Batch;
use crate::codec::Encoded;
use crate::limits::Caps;
use crate::read::RecordReader;
use crate::record::Annex;
use crate::secrets::Redactor;
use crate::store::{AnnexRow, Class, Uuid};
use crate::{AttemptId, ContentId, Error, Limit, Result, Room};

impl Room {
    /// Attaches an Annex, without its secrets, to a record of this Room. Attaching it again changes nothing.
    /// It is refused if the record's Annexes could then no longer be read.
    pub fn attach(&self, mut annex: Annex) -> Result<ContentId> {
        annex.value = Redactor::default().value(annex.value.to_value()?).canonical()?;
        let annex = Encoded::new(annex)?;
        self.writing(|batch| {
            if !batch.has_record(annex.record.subject)? {
                return Err(Error::NotFound);
            }
            batch.put_annex(&annex)?;
            RecordReader { caps: &Caps::CEILINGS, ..batch.reader() }.annexes_of(annex.record.subject)?;
            Ok(annex.id)
        })
    }
}

impl Batch {
    /// Whether the Room has a record of any kind under `id`.
    pub(crate) fn has_record(&self, id: Uuid) -> Result<bool> {
        Ok(self.rows().attempt_key(AttemptId(id))?.is_some()
            || self.reader().locate(Class::Record, ContentId(id), 0)?.is_some())
    }

    pub(crate) fn put_annex(&self, annex: &Encoded<Annex>) -> Result<()> {
        let row = AnnexRow { subject: annex.record.subject, id: annex.id };
        if !self.rows().annexes_of(row.subject, Caps::ORDINARY.prefix(Limit::Annexes))?.contains(&row.id) {
            self.rows().insert_annex(row)?;
        }
        self.put_record(annex)
    }
}
