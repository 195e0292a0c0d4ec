//! Verifying a version together with its signatures.

use scorestone::{ContentId, Name, Reference, Room, Verification};

use crate::check::{Checked, Version};
use crate::error::{Error, Rejection, Result};
use crate::sign::unsound;
use crate::signature::signatures;
use crate::signers::Signers;

/// What was found. Only [`accepted`](Self::accepted) says whether the version is to be trusted.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct SignedVerification {
    /// The check of the records and the evidence.
    pub verification: Verification,
    /// Each signature. None is checked if the board is not sound.
    pub signatures: Vec<Checked>,
    /// Where this version has no signature, the experiment's newest that has one.
    signed_instead: Option<ContentId>,
}

impl SignedVerification {
    /// The accepted signature that vouches for the most evidence, if the version is sound and has one. Others
    /// may be rejected, unless an allowed signer signed other bytes under the same ids.
    pub fn accepted(&self) -> Result<&Checked> {
        if !self.verification.is_sound() {
            return Err(unsound(&self.verification));
        }
        let gravest = self.signatures.iter().filter_map(|one| one.verdict.as_ref().err()).max();
        let accepted = self.signatures.iter().filter_map(|one| Some((one, one.verdict.as_ref().ok()?)));
        match (accepted.max_by_key(|(_, cover)| cover.checked), gravest) {
            (_, Some(rejection @ (Rejection::OtherRecords | Rejection::OtherEvidence)))
            | (None, Some(rejection)) => Err(Error::Rejected(rejection.clone())),
            (Some((best, _)), _) => Ok(best),
            (None, None) => Err(self.signed_instead.map_or(Error::Unsigned, Error::OnlyOtherVersionSigned)),
        }
    }
}

/// Verifies all beneath `reference`, and checks each of its signatures. Asked for by name, it must have been
/// signed under that name.
pub fn verify(room: &Room, reference: &Reference, signers: &Signers) -> Result<SignedVerification> {
    let (id, name) = room.resolve_version(reference)?;
    let (verification, digests) = room.verify_with_digests(id)?;
    let mut found = SignedVerification { verification, signatures: Vec::new(), signed_instead: None };
    let Some(digests) = digests else { return Ok(found) };
    let mut version = Version { room, id, name: name.as_ref(), digests };
    for signature in signatures(room, &id.into())? {
        found.signatures.push(version.check(signature, signers)?);
    }
    if let Some(name) = name.filter(|_| found.signatures.is_empty()) {
        // It only helps to word the failure, so damage to another version is no error here.
        found.signed_instead = newest_signed(room, &name).ok().flatten();
    }
    Ok(found)
}

fn newest_signed(room: &Room, name: &Name) -> Result<Option<ContentId>> {
    for version in room.experiment(name.as_str())?.versions()? {
        if !room.stored_signatures(version.id)?.is_empty() {
            return Ok(Some(version.id));
        }
    }
    Ok(None)
}
