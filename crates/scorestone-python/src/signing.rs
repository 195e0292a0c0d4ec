//! Signing a version, and checking who signed one.

use std::io;
use std::path::Path;

use pyo3::prelude::*;
use scorestone::{Reference, Room};
use scorestone_sign::{Key, Signers};

use crate::calls::long;
use crate::failure::{Failure, Result};
use crate::json::to_python;
use crate::views::Verification;

pub(crate) fn sign<'py>(
    py: Python<'py>,
    room: &Room,
    reference: &Reference,
    key: &Path,
    passphrase: Option<String>,
) -> Result<Bound<'py, PyAny>> {
    let mut raised = None;
    let read = Key::read(key, || match passphrase {
        Some(given) => Ok(Some(given)),
        None => ask_passphrase(py, key).map_err(|error| {
            raised = Some(error);
            io::ErrorKind::Interrupted.into()
        }),
    });
    let key = read.map_err(|error| raised.map_or_else(|| Failure::from(error), Failure::from))?;
    Ok(to_python(py, &long(py, room, |room| Ok(scorestone_sign::sign(room, reference, &key)?))?)?)
}

fn ask_passphrase(py: Python<'_>, key: &Path) -> PyResult<Option<String>> {
    if !py.import("os")?.call_method1("isatty", (0,))?.is_truthy()? {
        return Ok(None);
    }
    py.import("getpass")?.call_method1("getpass", (format!("Passphrase for {}: ", key.display()),))?.extract()
}

/// It raises unless a signature is accepted, so that no caller can forget to ask.
pub(crate) fn verify(
    room: &Room,
    reference: &Reference,
    signers: &Path,
    identity: Option<&str>,
    at: Option<&str>,
) -> Result<Verification> {
    let mut signers = Signers::read(signers)?;
    if let Some(identity) = identity {
        signers = signers.only(identity);
    }
    if let Some(time) = at {
        signers = signers.at(time)?;
    }
    let found = scorestone_sign::verify(room, reference, &signers)?;
    found.accepted()?;
    Ok(Verification(found.verification, Some(found.signatures)))
}
