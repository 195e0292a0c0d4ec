//! Keeping signatures with their version. What they say, and whether they hold, is for `scorestone-sign`.

use scorestone_edn::Value;

use super::digests::Digests;
use crate::codec::Encoded;
use crate::error::separate_damage;
use crate::read::ByteCap;
use crate::record::Annex;
use crate::store::{AnnexRow, Class};
use crate::write::payload::Payload;
use crate::{ContentId, Error, Limit, Name, Reference, Result, Room};

const KIND: &str = "signature";

/// Several times what a statement takes with a signature by the largest RSA key.
const LARGEST: ByteCap = ByteCap { limit: Limit::Bytes, bytes: 16 << 10 };

/// A signature as it is stored. Anyone can store one, so it proves nothing until it is checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredSignature {
    /// The id of its Annex.
    pub id: ContentId,
    /// The text that was signed.
    pub statement: String,
    /// The signature, as `ssh-keygen -Y sign` writes it.
    pub signature: String,
}

/// The statement and the signature, if the Annex has the form of one.
pub(super) fn signature_in(annex: &Annex) -> Option<(String, String)> {
    let is_signature = annex.kind.as_str() == KIND && annex.version == 1;
    if !is_signature || annex.value.as_bytes().len() as u64 > LARGEST.bytes {
        return None;
    }
    let Ok(Value::Vector(parts)) = annex.value.to_value() else { return None };
    match <[Value; 2]>::try_from(parts) {
        Ok([Value::String(statement), Value::String(signature)]) => Some((statement, signature)),
        _ => None,
    }
}

impl Room {
    /// Stores a signature with the list of its evidence. No secret is looked for: that could change the bytes.
    #[doc(hidden)]
    pub fn attach_signature(
        &self,
        version: ContentId,
        digests: &mut Digests,
        statement: &str,
        signature: &str,
    ) -> Result<ContentId> {
        let value = Value::Vector([statement, signature].map(|text| Value::String(text.into())).into());
        let annex = Encoded::new(Annex::new(version.0, KIND.parse()?, value.canonical()?))?;
        self.within_ceilings().writing(|batch| {
            if !batch.has_record(version.0)? {
                return Err(Error::NotFound);
            }
            let put = |annex: &Encoded<Annex>| {
                let row = AnnexRow { subject: annex.record.subject, id: annex.id };
                batch.put_annex(row, &Payload::new(Class::Record, annex.id, &annex.bytes))?;
                batch.check_annexes(row.subject)
            };
            digests.each_page(version, put)?;
            put(&annex).map(|()| annex.id)
        })
    }

    /// The signatures on a version. Each Annex is read on its own, so that none can hide another.
    #[doc(hidden)]
    pub fn stored_signatures(&self, version: ContentId) -> Result<Vec<StoredSignature>> {
        let room = self.within_ceilings();
        room.with_snapshot(|rows| {
            let reader = room.ordinary(rows);
            let ids = rows.annexes_of(version.0, reader.caps.prefix(Limit::Annexes))?;
            reader.caps.check(Limit::Annexes, ids.len())?;
            let mut found = Vec::new();
            for id in ids {
                let annex = separate_damage(reader.annex(AnnexRow { subject: version.0, id }, LARGEST))?;
                if let Some((statement, signature)) = annex.ok().and_then(|annex| signature_in(&annex)) {
                    found.push(StoredSignature { id, statement, signature });
                }
            }
            Ok(found)
        })
    }

    /// The id that `reference` stands for, with the experiment if it was asked for by name.
    #[doc(hidden)]
    pub fn resolve_version(&self, reference: &Reference) -> Result<(ContentId, Option<Name>)> {
        let found = self.with_snapshot(|rows| match self.ordinary(rows).resolve(reference)? {
            Some((id, None)) if separate_damage(rows.matrix_header(id))? == Ok(None) => Ok(None),
            found => Ok(found),
        })?;
        found.ok_or(Error::NotFound)
    }

    /// The experiments that have `id` among their versions.
    #[doc(hidden)]
    pub fn experiments_with(&self, id: ContentId) -> Result<Vec<Name>> {
        let versions = self.with_snapshot(|rows| rows.versions(None))?;
        let mut names: Vec<Name> =
            versions.into_iter().filter(|(_, version)| version.id == id).map(|(name, _)| name).collect();
        names.dedup();
        Ok(names)
    }
}
