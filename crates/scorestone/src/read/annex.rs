//! Reading Annexes: their rows, their payloads, and then the comparison of the two sides.

use super::payload::{ByteCap, check_reference};
use super::{RecordReader, Verified};
use crate::record::Annex;
use crate::store::{AnnexRow, Class, Codec, ScorecardRows, Uuid};
use crate::{Damage, Field, Limit, Result};

impl<R: ScorecardRows + ?Sized> RecordReader<'_, R> {
    /// They share one cap of bytes.
    pub(crate) fn annexes_of(&self, subject: Uuid) -> Result<Vec<Verified<Annex>>> {
        let ids = self.rows.annexes_of(subject, self.caps.prefix(Limit::Annexes))?;
        self.caps.check(Limit::Annexes, ids.len())?;
        let mut cap = self.byte_cap(Limit::Bytes);
        let read = |id| self.annex(AnnexRow { subject, id }, cap).inspect(|annex| cap.bytes -= annex.size);
        ids.into_iter().map(read).collect()
    }

    pub(crate) fn annex(&self, row: AnnexRow, cap: ByteCap) -> Result<Verified<Annex>> {
        check_reference(row.id, Codec::EDN)?;
        let annex: Verified<Annex> = self.record(Class::Record, row.id, cap)?;
        if annex.subject == row.subject { Ok(annex) } else { Err(Damage::Projection(Field::Annexes).into()) }
    }
}
