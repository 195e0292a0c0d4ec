//! The driver's errors as the library's fixed tags.

use std::borrow::Borrow;

use scorestone::{Damage, Error, LedgerFault, StorageFault};

use super::login::UnsafeLogin;
use crate::error::causes;

pub(super) const CHANGED_SCHEMA: Error = Error::Ledger(LedgerFault::ChangedSchema);
pub(super) const LOST: Error = Error::Storage(StorageFault::Connection);

pub(super) fn tag(error: impl Borrow<tokio_postgres::Error>) -> Error {
    let error = error.borrow();
    let Some(state) = error.code() else { return Error::Storage(before_any_answer(error)) };
    // The codes are those of the manual's appendix "PostgreSQL Error Codes". Two characters name a class.
    Error::Storage(match (state.code(), state.code().get(..2).unwrap_or("")) {
        ("55P03" | "40P01", _) => StorageFault::Busy,
        ("57014", _) => StorageFault::Timeout,
        ("53100", _) => StorageFault::Full,
        ("42501" | "25006", _) => StorageFault::Denied,
        ("53300" | "25P03", _) | (_, "08" | "57") => StorageFault::Connection,
        (_, "28") => StorageFault::Authentication,
        ("3D000", _) => return Error::Ledger(LedgerFault::Absent),
        ("42P01" | "42703" | "3F000", _) => return CHANGED_SCHEMA,
        ("XX001" | "XX002", _) => return Damage::Database.into(),
        // The message alone: its detail may quote a row.
        (code, _) => {
            let message = error.as_db_error().map_or("", |error| error.message());
            return Error::underlying(format_args!("PostgreSQL: {message} ({code})"));
        }
    })
}

/// The driver tells these apart only in its messages.
fn before_any_answer(error: &tokio_postgres::Error) -> StorageFault {
    let message = error.to_string();
    if causes(error).any(|cause| cause.is::<UnsafeLogin>()) {
        StorageFault::UnsafeLogin
    } else if message.contains("TLS") || causes(error).any(|cause| cause.is::<rustls::Error>()) {
        StorageFault::Tls
    } else if message.contains("authentication")
        || causes(error).any(|cause| cause.to_string().contains("password"))
    {
        StorageFault::Authentication
    } else {
        StorageFault::Connection
    }
}
