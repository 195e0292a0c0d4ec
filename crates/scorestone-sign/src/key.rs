//! A private key, in the file that `ssh-keygen` wrote.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ssh_key::{Algorithm, HashAlg, LineEnding, PrivateKey};

use crate::error::{Error, Result};
use crate::statement::NAMESPACE;

/// No key's file is nearly as long.
const MOST_BYTES: u64 = 1 << 20;

/// An Ed25519, ECDSA or RSA key that is ready to sign.
pub struct Key {
    key: PrivateKey,
    path: PathBuf,
}

impl Key {
    /// Reads a key in OpenSSH's format. `passphrase` is called only if it has one, and gives `None` if there is
    /// nobody to ask.
    pub fn read(path: &Path, passphrase: impl FnOnce() -> io::Result<Option<String>>) -> Result<Self> {
        let refuse = |why: String| Error::Key { path: path.into(), why };
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
        read.map_err(Error::about_file(path))?;
        let mut key = PrivateKey::from_openssh(bytes.trim_ascii())
            .map_err(|error| refuse(unreadable(&bytes, &error)))?;
        if !matches!(key.algorithm(), Algorithm::Ed25519 | Algorithm::Ecdsa { .. } | Algorithm::Rsa { .. }) {
            let kind = key.algorithm();
            return Err(refuse(format!("a key of type {kind} cannot sign here; use Ed25519, ECDSA or RSA")));
        }
        if key.is_encrypted() {
            let given = passphrase().map_err(Error::about_file(path))?;
            let given = given.ok_or_else(|| Error::PassphraseNeeded(path.into()))?;
            let cipher = key.cipher();
            key = key.decrypt(given).map_err(|_| {
                refuse(if cipher.as_str().starts_with("3des") {
                    format!("the cipher {cipher} is not supported; `ssh-keygen -p -f FILE` replaces it")
                } else {
                    "the passphrase is wrong".into()
                })
            })?;
        }
        Ok(Self { key, path: path.into() })
    }

    /// The signature as `ssh-keygen -Y sign` writes it. One that would not verify is never returned.
    pub(crate) fn sign(&self, statement: &str) -> Result<String> {
        let sign = || {
            let signature = self.key.sign(NAMESPACE, HashAlg::Sha512, statement.as_bytes())?;
            self.key.public_key().verify(NAMESPACE, statement.as_bytes(), &signature)?;
            signature.to_pem(LineEnding::LF)
        };
        sign()
            .map_err(|error| Error::Key { path: self.path.clone(), why: format!("it cannot sign: {error}") })
    }
}

fn unreadable(bytes: &[u8], error: &ssh_key::Error) -> String {
    let text = String::from_utf8_lossy(bytes);
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    if ssh_key::PublicKey::from_openssh(first_line).is_ok() {
        "this is a public key; signing takes the private one, usually the same file without .pub".into()
    } else if first_line.contains("PRIVATE KEY") && !first_line.contains("OPENSSH") {
        "this key is in a PEM format; `ssh-keygen -p -f FILE` rewrites it in OpenSSH's".into()
    } else {
        format!("this is not a private key in OpenSSH's format ({error})")
    }
}
