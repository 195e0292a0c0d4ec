//! Attaching later records to what they are about.

use super::payload::{Overwrite, Payload};
use super::{Batch, Before};
use crate::codec::Encoded;
use crate::error::separate_damage;
use crate::limits::Caps;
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
        self.within_ceilings().writing(|batch| {
            if !batch.has_record(annex.record.subject)? {
                return Err(Error::NotFound);
            }
            let row = AnnexRow { subject: annex.record.subject, id: annex.id };
            batch.put_annex(row, &Payload::new(Class::Record, annex.id, &annex.bytes))?;
            batch.check_annexes(annex.record.subject).map(|()| annex.id)
        })
    }
}

impl Batch {
    /// Whether `id` is one that the walk reaches a record by. An Attempt's content id is not.
    pub(crate) fn has_record(&self, id: Uuid) -> Result<bool> {
        Ok(self.rows().attempt_key(AttemptId(id))?.is_some()
            || self.rows().matrix_header(ContentId(id))?.is_some()
            || separate_damage(self.reader().encoded::<Annex>(ContentId(id)))?.is_ok())
    }

    pub(crate) fn put_annex(&self, row: AnnexRow, payload: &Payload) -> Result<Before> {
        let put = || self.put_payloads([payload], Overwrite { present: true, purged: false });
        if !self.rows().annexes_of(row.subject, Caps::ORDINARY.prefix(Limit::Annexes))?.contains(&row.id) {
            self.rows().insert_annex(row)?;
            return put().map(|()| Before::Absent);
        }
        if separate_damage(self.reader().encoded::<Annex>(row.id))?.is_ok() {
            return Ok(Before::Sound);
        }
        put().map(|()| Before::Damaged)
    }

    /// Fails if a read of the record's Annexes under the Room's caps would.
    pub(crate) fn check_annexes(&self, subject: Uuid) -> Result<()> {
        self.reader().annexes_of(subject).map(drop)
    }
}
