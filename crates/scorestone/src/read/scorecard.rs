//! Reading a Scorecard: header, relations, members, payload, and then the comparison of the two sides.

use super::payload::{ByteCap, check_reference};
use super::reader::agree;
use super::{RecordReader, Verified};
use crate::codec::Record;
use crate::record::{Entry, Scorecard, Scored};
use crate::store::{AttemptHeader, AttemptRows, Class, Keyed, MatrixHeader, MatrixKind, ScorecardRows};
use crate::{AttemptId, ContentId, Damage, Field, Limit, Result, codec, projection};

impl<R: ScorecardRows + ?Sized> RecordReader<'_, R> {
    pub(crate) fn scorecard(&self, id: ContentId) -> Result<Option<Verified<Scorecard>>> {
        let header = self.rows.matrix_header(id)?.filter(|header| header.row.kind == MatrixKind::Scorecard);
        header.map(|header| self.scorecard_under(header, self.byte_cap(Limit::Bytes))).transpose()
    }

    pub(super) fn scorecard_under(
        &self,
        header: Keyed<MatrixHeader>,
        cap: ByteCap,
    ) -> Result<Verified<Scorecard>> {
        self.entries_under(header, cap, MatrixKind::Scorecard, |card| card)
    }

    /// Reads a record of this `kind`, which has the `form` of a Scorecard.
    pub(super) fn entries_under<T: Record>(
        &self,
        header: Keyed<MatrixHeader>,
        cap: ByteCap,
        kind: MatrixKind,
        form: fn(&T) -> &Scorecard,
    ) -> Result<Verified<T>> {
        let Keyed { key, row: header } = header;
        let counted = self.rows.count_members(key, self.caps.prefix(Limit::Cells))?;
        self.caps.check(Limit::Cells, counted)?;
        let tallies = self.rows.tallies(key, self.caps.prefix(Limit::Candidates))?;
        self.caps.check(Limit::Candidates, tallies.len())?;
        check_reference(header.id, header.codec)?;

        let members = self.rows.members(key, self.caps.prefix(Limit::Cells))?;
        let room = self.rows.room();
        if members.len() as u64 != counted || members.iter().any(|member| member.room != room) {
            return Err(Damage::ForeignChild(Field::Members).into());
        }

        let record: Verified<T> = self.record(Class::Record, header.id, cap)?;
        let card = form(&record);
        let stored = members.iter().map(|member| (member.id, member.content_id));
        let listed = card.members().map(|scored| (scored.id, scored.content_id));
        agree(header == projection::entries(card, kind, header.id), Field::Header)?;
        agree(tallies == card.tallies, Field::Tallies)?;
        agree(stored.eq(listed), Field::Members)?;
        Ok(record)
    }
}

/// The header of each of a Scorecard's Attempts, in entry order, if its fingerprint matches the entry.
pub(crate) fn member_headers(
    rows: &(impl AttemptRows + ?Sized),
    card: &Scorecard,
) -> Result<Vec<Result<Keyed<AttemptHeader>, Damage>>> {
    let ids: Vec<AttemptId> = card.members().map(|scored| scored.id).collect();
    Ok(match_members(card, rows.attempt_headers(&ids)?))
}

/// The same, given what the Room has under the id of each.
pub(crate) fn match_members(
    card: &Scorecard,
    headers: Vec<Option<Keyed<AttemptHeader>>>,
) -> Vec<Result<Keyed<AttemptHeader>, Damage>> {
    let entries = card.entries.iter().filter_map(|entry| Some((entry, entry.scored()?)));
    let check = |((entry, scored), header): ((&Entry, &Scored), Option<Keyed<AttemptHeader>>)| {
        let header = header.ok_or(Damage::RecordMissing)?;
        let pair = (&card.candidates[entry.candidate as usize], &card.environment_of(entry));
        let expected = codec::fingerprint(pair, scored, header.row.provenance, header.row.reading.into());
        if expected == header.row.fingerprint { Ok(header) } else { Err(Damage::Entry) }
    };
    entries.zip(headers).map(check).collect()
}
