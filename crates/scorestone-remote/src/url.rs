//! URLs as libpq has them, which may list several hosts or name a socket's folder.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::OpenError;

/// Looks up an environment variable. One that is empty is not set.
pub(crate) type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

pub(crate) fn environment(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// The parts of a URL, with their escapes undone. A part that is absent is empty.
pub(crate) struct Url {
    scheme: String,
    pub(crate) user: String,
    pub(crate) password: String,
    /// Each host with its port.
    pub(crate) hosts: Vec<(String, String)>,
    pub(crate) path: String,
    pub(crate) parameters: BTreeMap<String, String>,
}

impl Url {
    /// No error quotes the text: any part of a mistyped URL may be a piece of its password.
    pub(crate) fn parse(text: &str) -> Result<Self, OpenError> {
        let (scheme, rest) = (text.trim().split_once("://"))
            .filter(|(scheme, _)| scheme.bytes().all(|byte| byte.is_ascii_alphanumeric()))
            .ok_or_else(|| OpenError::invalid("a URL starts with postgres:// or s3://"))?;
        let (authority, rest) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        if rest.contains('@') {
            return Err(OpenError::invalid(
                "the URL has an @ after a / or ?; in a password, name or value write them as %40, %2F and %3F",
            ));
        }
        let (login, hosts) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let parameters = query.split('&').filter(|pair| !pair.is_empty()).map(|pair| {
            let malformed = || OpenError::invalid("a URL's parameters are written ?NAME=VALUE&NAME=VALUE");
            let (name, value) = pair.split_once('=').ok_or_else(malformed)?;
            Ok((decode(name)?, decode(value)?))
        });
        Ok(Self {
            scheme: scheme.to_ascii_lowercase(),
            user: decode(user)?,
            password: decode(password)?,
            hosts: hosts.split(',').map(host_and_port).collect::<Result<_, _>>()?,
            path: decode(path.trim_matches('/'))?,
            parameters: parameters.collect::<Result<_, OpenError>>()?,
        })
    }

    /// Refuses a parameter that is not `known`, since to ignore a misspelt `sslmode` would be unsafe.
    pub(crate) fn allow_only(&self, known: &[&str]) -> Result<(), OpenError> {
        let Some(unknown) = self.parameters.keys().find(|name| !known.contains(&name.as_str())) else {
            return Ok(());
        };
        // It may be the end of a password with an & in it.
        let name =
            if self.parameters.contains_key("password") { String::new() } else { format!(" {unknown:?}") };
        Err(OpenError::invalid(format!(
            "the URL has an unknown parameter{name}; it may have {}",
            known.join(", ")
        )))
    }

    /// How long to wait for each answer.
    pub(crate) fn timeout(&self, variables: Variables<'_>) -> Result<Duration, OpenError> {
        let given = self.parameters.get("timeout").cloned().or_else(|| variables("SCORESTONE_TIMEOUT"));
        given.map_or(Ok(DEFAULT_TIMEOUT), |given| seconds("timeout (SCORESTONE_TIMEOUT)", &given))
    }
}

pub(crate) fn seconds(name: &str, text: &str) -> Result<Duration, OpenError> {
    match text.trim().parse() {
        Ok(seconds @ 1..=86_400) => Ok(Duration::from_secs(seconds)),
        _ => Err(OpenError::invalid(format!("{name} must be a whole number of seconds from 1 to 86400"))),
    }
}

fn decode(text: &str) -> Result<String, OpenError> {
    let decoded = percent_encoding::percent_decode_str(text).decode_utf8().ok();
    let decoded = decoded.filter(|decoded| !decoded.contains('\0')).map(String::from);
    decoded.ok_or_else(|| OpenError::invalid("the URL has an escape that is not text; write a % as %25"))
}

fn host_and_port(text: &str) -> Result<(String, String), OpenError> {
    let (host, port) = match text.strip_prefix('[').and_then(|address| address.split_once(']')) {
        Some((address, rest)) => (address, rest.strip_prefix(':').unwrap_or(rest)),
        None => text.split_once(':').unwrap_or((text, "")),
    };
    if !port.is_empty() && port.parse::<u16>().is_err() {
        return Err(OpenError::invalid("the URL's port is not a number up to 65535"));
    }
    Ok((decode(host)?, port.into()))
}

/// Shows what tells one ledger from another, and nothing that could be secret.
impl fmt::Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let before =
            |mark: &str, text: &str| if text.is_empty() { String::new() } else { format!("{mark}{text}") };
        let hosts = self.hosts.iter().map(|(host, port)| {
            let host = if host.contains(':') { format!("[{host}]") } else { host.replace('/', "%2F") };
            host + &before(":", port)
        });
        let has_user = !self.user.is_empty() && self.scheme != "s3";
        let user = if has_user { format!("{}@", self.user) } else { String::new() };
        let schema = before("?schema=", self.parameters.get("schema").map_or("", String::as_str));
        let hosts = hosts.collect::<Vec<_>>().join(",");
        let path = before("/", &self.path);
        write!(formatter, "{}://{user}{hosts}{path}{schema}", self.scheme)
    }
}
