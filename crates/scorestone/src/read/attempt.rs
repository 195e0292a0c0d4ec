//! Reading an Attempt: header, relations, children, payload, and then the comparison of the two sides.

use super::payload::check_reference;
use super::reader::agree;
use super::{RecordReader, Verified};
use crate::record::Attempt;
use crate::store::{AttemptHeader, AttemptRows, Class, Keyed, Link, Prefix, Relation, RowKey, Snapshot};
use crate::{AttemptId, ContentId, Damage, Field, Limit, Result, RunId, projection};

/// The field that an error names, for each [`Relation`].
const FIELDS: [Field; 5] = [Field::RootRun, Field::Checks, Field::Runs, Field::Messages, Field::Attachments];

/// The links of each [`Relation`].
type Links = [Vec<Link>; 5];

impl<R: AttemptRows + ?Sized> RecordReader<'_, R> {
    pub(crate) fn attempt(&self, id: AttemptId) -> Result<Option<Verified<Attempt>>> {
        Ok(self.attempt_with_bytes(id)?.map(|(attempt, _)| attempt))
    }

    pub(crate) fn attempt_with_bytes(&self, id: AttemptId) -> Result<Option<(Verified<Attempt>, Vec<u8>)>> {
        let Some(Keyed { key, row: header }) = self.rows.attempt_headers(&[id])?.pop().flatten() else {
            return Ok(None);
        };
        let links = self.relations(key)?;
        check_reference(header.content_id, header.codec)?;
        self.check_children(&[id], std::slice::from_ref(&links))?;

        let bytes = self.payload(Class::Record, header.content_id, self.byte_cap(Limit::Bytes))?;
        let attempt: Verified<Attempt> = self.decode(header.content_id, &bytes)?;
        let expected = projection::attempt(&attempt, header.content_id);
        compare_headers(id, &header, &expected.header)?;
        compare_links(&links, &expected.links).map(|()| Some((attempt, bytes)))
    }

    /// Visits Attempts that must be there, checked against their headers alone. It serves writers, which take
    /// nothing from the relations.
    pub(crate) fn each_attempt(
        &self,
        ids: &[AttemptId],
        mut visit: impl FnMut(Verified<Attempt>),
    ) -> Result<()> {
        for ids in ids.chunks(1024) {
            let headers: Option<Vec<_>> = self.rows.attempt_headers(ids)?.into_iter().collect();
            let headers = headers.ok_or(Damage::RecordMissing)?;
            let references: Vec<ContentId> = headers.iter().map(|header| header.row.content_id).collect();
            self.each_payload(Class::Record, &references, self.byte_cap(Limit::Bytes), |index, bytes| {
                let header = &headers[index].row;
                let attempt: Verified<Attempt> = self.decode(header.content_id, &bytes)?;
                let expected = projection::attempt_header(&attempt, header.content_id);
                compare_headers(ids[index], header, &expected)?;
                visit(attempt);
                Ok(())
            })?;
        }
        Ok(())
    }

    fn relations(&self, attempt: RowKey) -> Result<Links> {
        let capped = |relation, limit| {
            let links = self.rows.links(attempt, relation, self.caps.prefix(limit))?;
            self.caps.check(limit, links.len()).map(|()| links)
        };
        let root = self.rows.links(attempt, Relation::RootRun, Prefix::one_past(1))?;
        let checks = capped(Relation::Checks, Limit::Checks)?;
        let runs = capped(Relation::Runs, Limit::EvidenceRuns)?;
        let messages = capped(Relation::Messages, Limit::EvidenceMessages)?;
        let message_count: u128 = messages.iter().map(|part| u128::from(part.amount)).sum();
        self.caps.check(Limit::EvidenceMessages, message_count)?;
        Ok([root, checks, runs, messages, capped(Relation::Attachments, Limit::Attachments)?])
    }

    fn check_children(&self, ids: &[AttemptId], links: &[Links]) -> Result<()> {
        for (id, [root, checks, ..]) in ids.iter().zip(links) {
            agree(matches!(root[..], [Link { target, .. }] if target == id.0), Field::RootRun)?;
            let distinct: foldhash::HashSet<_> = checks.iter().map(|check| check.target).collect();
            agree(distinct.len() == checks.len(), Field::Checks)?;
        }
        let targets =
            |relation| links.iter().flat_map(move |links| &links[relation as usize]).map(|link| link.target);
        let runs: Vec<RunId> = targets(Relation::RootRun).chain(targets(Relation::Runs)).map(RunId).collect();
        let found = self.rows.runs(&runs)?;
        for index in 0..ids.len() {
            let root = found.get(index).copied().flatten().ok_or(Damage::ForeignChild(Field::RootRun))?;
            agree(root.is_finished() && root.parent.is_none(), Field::RootRun)?;
        }
        if found.contains(&None) {
            return Err(Damage::ForeignChild(Field::Runs).into());
        }
        for relation in [Relation::Messages, Relation::Attachments] {
            let ids: Vec<ContentId> = targets(relation).map(ContentId).collect();
            if !ids.is_empty() && self.rows.payloads(relation.evidence_class(), 0, &ids)?.contains(&None) {
                return Err(Damage::ForeignChild(FIELDS[relation as usize]).into());
            }
        }
        Ok(())
    }
}

impl<R: Snapshot + ?Sized> RecordReader<'_, R> {
    /// Visits distinct Attempts that must be there, with the checks of [`attempt`](Self::attempt) but in a few
    /// queries for them all. What was visited counts for nothing if this fails.
    pub(crate) fn each_whole_attempt(
        &self,
        ids: &[AttemptId],
        mut visit: impl FnMut(Verified<Attempt>),
    ) -> Result<()> {
        let mut keys = Vec::with_capacity(ids.len());
        for header in self.rows.attempt_headers(ids)? {
            let Keyed { key, row } = header.ok_or(Damage::RecordMissing)?;
            check_reference(row.content_id, row.codec)?;
            keys.push(key);
        }
        let mut by_key = foldhash::HashMap::<i64, Links>::default();
        self.rows.each_link(&keys, &mut |key, relation, link| {
            by_key.entry(key.0).or_default()[relation as usize].push(link)
        })?;
        let stored: Vec<Links> = keys.iter().map(|key| by_key.remove(&key.0).unwrap_or_default()).collect();
        self.check_children(ids, &stored)?;
        let mut expected = Vec::with_capacity(ids.len());
        self.each_attempt(ids, |attempt| {
            expected.push(projection::attempt(&attempt, attempt.content_id()).links);
            visit(attempt);
        })?;
        stored.iter().zip(&expected).try_for_each(|(stored, expected)| compare_links(stored, expected))
    }
}

fn compare_links(stored: &Links, expected: &Links) -> Result<()> {
    (0..FIELDS.len()).try_for_each(|index| agree(stored[index] == expected[index], FIELDS[index]))
}

fn compare_headers(asked: AttemptId, stored: &AttemptHeader, expected: &AttemptHeader) -> Result<()> {
    agree(expected.id == asked, Field::Id)?;
    agree(stored.candidate == expected.candidate, Field::Candidate)?;
    agree(stored.environment == expected.environment, Field::Environment)?;
    agree(stored.outcome == expected.outcome, Field::Outcome)?;
    agree(stored.provenance == expected.provenance, Field::Provenance)?;
    agree(stored == expected, Field::Header)
}
