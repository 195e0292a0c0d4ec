//! Where a ledger or an artifact store is.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::Path;

use crate::url::Url;

/// A path or a URL, as a user gave it. It prints without its password, with `{}` and with `{:?}`.
#[derive(Clone, PartialEq, Eq)]
pub struct Location(OsString);

pub(crate) enum Kind<'a> {
    Path(&'a Path),
    Postgres(&'a str),
    S3(&'a str),
    /// Meant for a server, so it must neither become a file's name nor be shown.
    Unknown,
}

impl Location {
    /// The path, unless this is a URL.
    pub fn path(&self) -> Option<&Path> {
        if let Kind::Path(path) = self.kind() { Some(path) } else { None }
    }

    pub(crate) fn kind(&self) -> Kind<'_> {
        let lowercase = self.0.to_string_lossy().trim().to_ascii_lowercase();
        let is_keywords =
            || ["host=", "dbname=", "user=", "password="].iter().any(|key| lowercase.starts_with(key));
        match (lowercase.split_once(':').map(|(scheme, _)| scheme), self.0.to_str()) {
            (Some("postgres" | "postgresql"), Some(url)) => Kind::Postgres(url),
            (Some("s3"), Some(url)) => Kind::S3(url),
            _ if lowercase.contains("://") || is_keywords() => Kind::Unknown,
            _ => Kind::Path(self.0.as_ref()),
        }
    }
}

impl<T: AsRef<OsStr>> From<T> for Location {
    fn from(location: T) -> Self {
        Self(location.as_ref().into())
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let url = match self.kind() {
            Kind::Path(path) => return path.display().fmt(formatter),
            Kind::Postgres(url) | Kind::S3(url) => Url::parse(url).ok(),
            Kind::Unknown => None,
        };
        match url {
            Some(url) => url.fmt(formatter),
            None => formatter.write_str("the URL given"),
        }
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Location").field(&self.to_string()).finish()
    }
}
