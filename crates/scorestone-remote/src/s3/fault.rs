//! The client's errors as the library's fixed tags.

use std::borrow::Borrow;

use object_store::client::{HttpError, HttpErrorKind};
use scorestone::{Damage, Error, LedgerFault, StorageFault};

use crate::OpenError;
use crate::error::{causes, root_cause};

/// The code in the server's answer, such as `NoSuchBucket`. The rest of an answer may quote a key.
pub(super) fn code(error: &object_store::Error) -> Option<String> {
    let message = error.to_string();
    let (code, _) = message.split_once("<Code>")?.1.split_once("</Code>")?;
    Some(code.into())
}

pub(super) fn transport(error: &object_store::Error) -> Option<HttpErrorKind> {
    causes(error).find_map(|cause| cause.downcast_ref().map(HttpError::kind))
}

pub(super) fn tag(error: impl Borrow<object_store::Error>) -> Error {
    use object_store::Error::{NotFound, PermissionDenied, Unauthenticated};
    let error = error.borrow();
    Error::Storage(match (code(error).as_deref(), error) {
        (Some("NoSuchBucket"), _) => return Error::Ledger(LedgerFault::WrongArtifactStore),
        (_, NotFound { .. }) => return Damage::PayloadMissing.into(),
        (Some("InvalidAccessKeyId" | "SignatureDoesNotMatch" | "ExpiredToken" | "InvalidToken"), _)
        | (_, Unauthenticated { .. }) => StorageFault::Authentication,
        (Some("AccessDenied"), _) | (_, PermissionDenied { .. }) => StorageFault::Denied,
        (Some("SlowDown" | "ServiceUnavailable" | "InternalError"), _) => StorageFault::Connection,
        _ if causes(error).any(|cause| cause.is::<rustls::Error>()) => StorageFault::Tls,
        _ => match transport(error) {
            Some(HttpErrorKind::Timeout) => StorageFault::Timeout,
            Some(_) => StorageFault::Connection,
            None => match code(error) {
                Some(code) => return Error::underlying(format_args!("the bucket: {code}")),
                None => StorageFault::Io,
            },
        },
    })
}

/// The same, with what is safe to show of the cause.
pub(super) fn explained(error: &object_store::Error) -> OpenError {
    let detail = match code(error) {
        Some(code) if code == "NoSuchBucket" => return OpenError::invalid("there is no bucket of that name"),
        Some(code) => code,
        None if transport(error).is_some() => root_cause(error),
        None => "check its endpoint and region".into(),
    };
    OpenError::explained(tag(error), format_args!("the bucket: {detail}"))
}
