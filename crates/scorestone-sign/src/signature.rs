//! The signatures on a version, as they are stored and not yet checked.

use std::path::{Path, PathBuf};

use scorestone::{ContentId, Reference, Room, StoredSignature};
use serde::Serialize;
use ssh_key::{HashAlg, SshSig};

use crate::error::{Error, Result};
use crate::statement::Statement;

/// A signature that is not checked: anyone may have put it there, and it may say anything.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Signature {
    /// The id of its Annex.
    pub id: ContentId,
    /// The fingerprint of the key that it names, as `ssh-keygen -l` prints it; `None` if it is malformed.
    pub key: Option<String>,
    /// The text that was signed.
    pub statement: String,
    /// The signature, as `ssh-keygen -Y sign` writes it.
    pub signature: String,
    #[serde(skip)]
    pub(crate) parsed: Option<SshSig>,
}

impl From<StoredSignature> for Signature {
    fn from(StoredSignature { id, statement, signature }: StoredSignature) -> Self {
        let parsed = SshSig::from_pem(&signature).ok();
        let key = parsed.as_ref().map(|parsed| parsed.public_key().fingerprint(HashAlg::Sha256).to_string());
        Self { id, key, statement, signature, parsed }
    }
}

impl Signature {
    /// What it claims, if its text is a statement.
    pub fn claim(&self) -> Option<Statement> {
        Statement::parse(&self.statement)
    }

    /// Writes `ID.txt` and `ID.txt.sig` into `folder` for `ssh-keygen -Y verify`, and returns the path of the first.
    pub fn export(&self, folder: &Path) -> Result<PathBuf> {
        std::fs::create_dir_all(folder).map_err(Error::about_file(folder))?;
        let statement = folder.join(format!("{}.txt", self.id));
        let signature = folder.join(format!("{}.txt.sig", self.id));
        std::fs::write(&statement, &self.statement).map_err(Error::about_file(&statement))?;
        std::fs::write(&signature, &self.signature).map_err(Error::about_file(&signature))?;
        Ok(statement)
    }
}

/// The signatures on a version, oldest first by what they claim. None of them is checked.
pub fn signatures(room: &Room, reference: &Reference) -> Result<Vec<Signature>> {
    let (version, _) = room.resolve_version(reference)?;
    let mut found: Vec<_> = room.stored_signatures(version)?.into_iter().map(Signature::from).collect();
    found.sort_by_cached_key(|one| one.claim().map(|claim| claim.time));
    Ok(found)
}
