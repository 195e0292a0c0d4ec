//! Checking one signature against the signers and against what the ledger holds.

use scorestone::{ContentId, Digests, EvidenceCheck, EvidenceCover, Name, Room};
use serde::Serialize;
use serde::ser::SerializeMap;
use ssh_key::PublicKey;

use crate::error::{Rejection, Result};
use crate::signature::Signature;
use crate::signers::Signers;
use crate::statement::{NAMESPACE, Statement};

/// What became of one signature.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checked {
    /// The id of its Annex.
    pub id: ContentId,
    /// The fingerprint of the key that it names.
    pub key: Option<String>,
    /// Who signed what, once it is known that an allowed signer did.
    pub signed: Option<(String, Statement)>,
    /// How much of the evidence it vouches for, or why it is not accepted.
    pub verdict: Result<EvidenceCover, Rejection>,
}

impl Serialize for Checked {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rejection = self.verdict.as_ref().err();
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("id", &self.id)?;
        map.serialize_entry("key", &self.key)?;
        map.serialize_entry("accepted", &self.verdict.is_ok())?;
        map.serialize_entry("signer", &self.signed.as_ref().map(|(signer, _)| signer))?;
        map.serialize_entry("statement", &self.signed.as_ref().map(|(_, statement)| statement))?;
        map.serialize_entry("evidence", &self.verdict.as_ref().ok())?;
        map.serialize_entry("problem", &rejection.map(Rejection::tag))?;
        map.serialize_entry("message", &rejection.map(Rejection::to_string))?;
        map.end()
    }
}

/// A sound version, as it was asked for.
pub(crate) struct Version<'a> {
    pub(crate) room: &'a Room,
    pub(crate) id: ContentId,
    pub(crate) name: Option<&'a Name>,
    pub(crate) digests: Digests,
}

impl Version<'_> {
    pub(crate) fn check(&mut self, signature: Signature, signers: &Signers) -> Result<Checked> {
        let (signed, verdict) = match authenticate(&signature, signers) {
            Ok((signer, statement)) => {
                let verdict = self.compare(&statement)?;
                (Some((signer, statement)), verdict)
            }
            Err(rejection) => (None, Err(rejection)),
        };
        Ok(Checked { id: signature.id, key: signature.key, signed, verdict })
    }

    fn compare(&mut self, statement: &Statement) -> Result<Result<EvidenceCover, Rejection>> {
        if statement.version != self.id {
            return Ok(Err(Rejection::OtherVersion(statement.version)));
        }
        if statement.records != self.digests.records {
            return Ok(Err(Rejection::OtherRecords));
        }
        let Statement { evidence, evidence_list, experiment, .. } = statement;
        let evidence = self.room.check_evidence(self.id, &mut self.digests, *evidence, *evidence_list)?;
        Ok(match (evidence, self.name) {
            (EvidenceCheck::Differs, _) => Err(Rejection::OtherEvidence),
            (EvidenceCheck::NoList, _) => Err(Rejection::NoEvidenceList),
            (_, Some(asked)) if asked != experiment => {
                Err(Rejection::OtherName { signed: experiment.clone(), asked: asked.clone() })
            }
            (EvidenceCheck::Agrees(cover), _) => Ok(cover),
        })
    }
}

/// Who signed, and what. No arithmetic is done with a stranger's key, and no unsigned text is believed.
fn authenticate(signature: &Signature, signers: &Signers) -> Result<(String, Statement), Rejection> {
    let parsed = signature.parsed.as_ref().ok_or(Rejection::Malformed)?;
    let key = parsed.public_key();
    if !signers.has(key) {
        return Err(Rejection::UnknownKey(signature.key.clone().unwrap_or_default()));
    }
    let verified =
        PublicKey::from(key.clone()).verify(parsed.namespace(), signature.statement.as_bytes(), parsed);
    verified.map_err(|_| Rejection::Changed)?;
    if parsed.namespace() != NAMESPACE {
        return Err(Rejection::OtherNamespace);
    }
    let statement = signature.claim().ok_or(Rejection::UnknownStatement)?;
    Ok((signers.signer(key)?, statement))
}
