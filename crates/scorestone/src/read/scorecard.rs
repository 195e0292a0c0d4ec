//! Reading a Scorecard: header, relations, members, payload, and then the comparison of the two sides.

use foldhash::HashMap;

use super::payload::{ByteCap, PackedPayload, check_reference};
use super::reader::agree;
use super::{RecordReader, Verified};
use crate::codec::Record;
use crate::limits::Caps;
use crate::record::{Entry, Scorecard, Scored, Tally, Tile};
use crate::store::{
    AttemptHeader, AttemptRows, Class, Keyed, MatrixHeader, MatrixKind, Member, ScorecardRows, Snapshot,
};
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
        self.fetch_entries(header, cap)?.check(self.caps, kind, form)
    }

    /// The part of that read which needs the store.
    pub(super) fn fetch_entries(&self, header: Keyed<MatrixHeader>, cap: ByteCap) -> Result<Fetched> {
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
        Ok(Fetched { header, tallies, members, payload: self.packed(Class::Record, header.id, cap)? })
    }
}

/// A Scorecard's rows and its payload, not yet checked.
pub(super) struct Fetched {
    header: MatrixHeader,
    tallies: Vec<Tally>,
    members: Vec<Member>,
    payload: PackedPayload,
}

impl Fetched {
    pub(super) fn kind(&self) -> MatrixKind {
        self.header.kind
    }

    pub(super) fn check<T: Record>(
        self,
        caps: &Caps,
        kind: MatrixKind,
        form: fn(&T) -> &Scorecard,
    ) -> Result<Verified<T>> {
        let bytes = self.payload.unpack()?;
        let record: T = codec::decode(&bytes, caps)?;
        let card = form(&record);
        let stored = self.members.iter().map(|member| (member.id, member.content_id));
        let listed = card.members().map(|scored| (scored.id, scored.content_id));
        agree(self.header == projection::entries(card, kind, self.header.id), Field::Header)?;
        agree(self.tallies == card.tallies, Field::Tallies)?;
        agree(stored.eq(listed), Field::Members)?;
        Ok(Verified { content_id: self.header.id, size: bytes.len() as u64, record })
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

/// The same for the entries of a `tile` that was read from these `rows`, which lead to the headers without a search.
pub(crate) fn tile_headers(
    rows: &(impl Snapshot + ?Sized),
    tile: &Tile,
    card: &Scorecard,
) -> Result<Vec<Result<Keyed<AttemptHeader>, Damage>>> {
    let mut headers = Vec::new();
    for layer in tile.scorecards() {
        match rows.headers_of_members(layer)? {
            Some(of_layer) => headers.extend(of_layer),
            None => return member_headers(rows, card),
        }
    }
    let places: HashMap<AttemptId, usize> = headers.iter().map(|header| header.row.id).zip(0..).collect();
    Ok(match_members(card, card.members().map(|scored| Some(headers[*places.get(&scored.id)?])).collect()))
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
