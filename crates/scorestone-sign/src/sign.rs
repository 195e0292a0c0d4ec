//! Signing a version.

use jiff::Timestamp;
use scorestone::{ContentId, Damage, Name, Reference, Room, StoredSignature, Verification};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::key::Key;
use crate::signature::Signature;
use crate::statement::Statement;

/// A signature that was just made.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Signed {
    /// What it says.
    #[serde(flatten)]
    pub statement: Statement,
    /// It, as it is stored.
    #[serde(flatten)]
    pub signature: Signature,
}

/// Verifies a version and, if it is sound, signs it under its experiment's name.
pub fn sign(room: &Room, reference: &Reference, key: &Key) -> Result<Signed> {
    let (version, name) = room.resolve_version(reference)?;
    let experiment = name.map_or_else(|| only_name(room, version), Ok)?;
    let (found, digests) = room.verify_with_digests(version)?;
    let mut digests = digests.filter(|_| found.is_sound()).ok_or_else(|| unsound(&found))?;
    let now = Timestamp::now();
    let statement = Statement {
        experiment,
        version,
        time: Timestamp::from_second(now.as_second()).unwrap_or(now),
        records: digests.records,
        evidence: digests.evidence,
        evidence_pieces: digests.pieces,
        evidence_withheld: digests.withheld,
        evidence_list: digests.list_id(version)?,
    };
    let text = statement.to_string();
    let signature = key.sign(&text)?;
    let id = room.attach_signature(version, &mut digests, &text, &signature)?;
    Ok(Signed { statement, signature: StoredSignature { id, statement: text, signature }.into() })
}

fn only_name(room: &Room, version: ContentId) -> Result<Name> {
    match &room.experiments_with(version)?[..] {
        [] => Err(Error::NoVersion(version)),
        [name] => Ok(name.clone()),
        _ => Err(Error::SeveralNames(version)),
    }
}

/// The first thing that is wrong with a version.
pub(crate) fn unsound(found: &Verification) -> Error {
    let first = found.damaged.iter().chain(&found.over).next();
    Error::Unsound(first.map_or(Damage::RecordMissing.into(), |first| first.error))
}
