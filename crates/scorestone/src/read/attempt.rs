//! Reading an Attempt: header, relations, children, payload, and then the comparison of the two sides.

use super::payload::check_reference;
use super::{Reading, Verified};
use crate::record::Attempt;
use crate::store::{AttemptHeader, AttemptRows, Class, Keyed, Link, Prefix, Relation, RowKey};
use crate::{AttemptId, ContentId, Damage, Field, Limit, Result, RunId, projection};

/// The field that an error names, for each [`Relation`].
const FIELDS: [Field; 5] = [Field::RootRun, Field::Checks, Field::Runs, Field::Messages, Field::Attachments];

impl<R: AttemptRows + ?Sized> Reading<'_, R> {
    pub(crate) fn attempt(&self, id: AttemptId) -> Result<Option<Verified<Attempt>>> {
        Ok(self.attempt_with_bytes(id)?.map(|(attempt, _)| attempt))
    }

    pub(crate) fn attempt_with_bytes(&self, id: AttemptId) -> Result<Option<(Verified<Attempt>, Vec<u8>)>> {
        let Some(Keyed { key, row: header }) = self.rows.attempt_headers(&[id])?.pop().flatten() else {
            return Ok(None);
        };
        let links = self.relations(key)?;
        check_reference(header.content_id, header.codec)?;
        self.check_children(id, &links)?;

        let bytes = self.payload(Class::Record, header.content_id, self.byte_cap(Limit::Bytes))?;
        let attempt: Verified<Attempt> = self.decode(header.content_id, &bytes)?;
        let expected = projection::attempt(&attempt, header.content_id);
        compare_headers(id, &header, &expected.header)?;
        match (0..FIELDS.len()).find(|&relation| links[relation] != expected.links[relation]) {
            Some(relation) => Err(Damage::Projection(FIELDS[relation]).into()),
            None => Ok(Some((attempt, bytes))),
        }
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
            let payloads = self.rows.payloads(Class::Record, 0, &references)?;
            for ((&id, Keyed { row: header, .. }), payload) in ids.iter().zip(headers).zip(payloads) {
                let bytes =
                    self.hashed(Class::Record, header.content_id, payload, self.byte_cap(Limit::Bytes))?;
                let attempt: Verified<Attempt> = self.decode(header.content_id, &bytes)?;
                compare_headers(id, &header, &projection::attempt_header(&attempt, header.content_id))?;
                visit(attempt);
            }
        }
        Ok(())
    }

    fn relations(&self, attempt: RowKey) -> Result<[Vec<Link>; 5]> {
        let capped = |relation, limit| {
            let links = self.rows.links(attempt, relation, self.caps.prefix(limit))?;
            self.caps.check(limit, links.len()).map(|()| links)
        };
        let root = self.rows.links(attempt, Relation::RootRun, Prefix::one_past(1))?;
        let checks = capped(Relation::Checks, Limit::Checks)?;
        let runs = capped(Relation::Runs, Limit::EvidenceRuns)?;
        let messages = capped(Relation::Messages, Limit::EvidenceMessages)?;
        self.caps.check(
            Limit::EvidenceMessages,
            messages.iter().map(|part| u128::from(part.amount)).sum::<u128>(),
        )?;
        Ok([root, checks, runs, messages, capped(Relation::Attachments, Limit::Attachments)?])
    }

    fn check_children(
        &self,
        id: AttemptId,
        [root, checks, runs, messages, attachments]: &[Vec<Link>; 5],
    ) -> Result<()> {
        if !matches!(root[..], [Link { target, .. }] if target == id.0) {
            return Err(Damage::Projection(Field::RootRun).into());
        }
        if checks.iter().map(|check| check.target).collect::<foldhash::HashSet<_>>().len() != checks.len() {
            return Err(Damage::Projection(Field::Checks).into());
        }
        let ids: Vec<RunId> = root.iter().chain(runs).map(|link| RunId(link.target)).collect();
        let found = self.rows.runs(&ids)?;
        let root = found.first().copied().flatten().ok_or(Damage::ForeignChild(Field::RootRun))?;
        if !root.is_finished() || root.parent.is_some() {
            return Err(Damage::Projection(Field::RootRun).into());
        }
        if found.contains(&None) {
            return Err(Damage::ForeignChild(Field::Runs).into());
        }
        let evidence = [
            (Class::Messages, messages, Field::Messages),
            (Class::Attachment, attachments, Field::Attachments),
        ];
        for (class, links, field) in evidence {
            let ids: Vec<ContentId> = links.iter().map(|link| ContentId(link.target)).collect();
            if !ids.is_empty() && self.rows.payloads(class, 0, &ids)?.contains(&None) {
                return Err(Damage::ForeignChild(field).into());
            }
        }
        Ok(())
    }
}

fn compare_headers(asked: AttemptId, stored: &AttemptHeader, expected: &AttemptHeader) -> Result<()> {
    let field = match () {
        () if expected.id != asked => Field::Id,
        () if stored == expected => return Ok(()),
        () if stored.candidate != expected.candidate => Field::Candidate,
        () if stored.environment != expected.environment => Field::Environment,
        () if stored.outcome != expected.outcome => Field::Outcome,
        () if stored.provenance != expected.provenance => Field::Provenance,
        () => Field::Header,
    };
    Err(Damage::Projection(field).into())
}
