//! Names that announce a secret.

use super::text::{is_among, words};

/// Every name that [`Label::of`] knows holds one of these.
pub(super) const CUES: [&str; 10] =
    ["key", "token", "secret", "pass", "pwd", "auth", "cookie", "credential", "sig=", "signature="];

/// Endings of names, in lower case and without separators.
const CREDENTIALS: &[&str] = &[
    "apikey",
    "apikeys",
    "accesskey",
    "accountkey",
    "authkey",
    "authorization",
    "credential",
    "credentials",
    "masterkey",
    "passphrase",
    "passwd",
    "password",
    "privatekey",
    "secret",
    "secretkey",
    "subscriptionkey",
];

/// What comes before "token" where it means a piece of text.
const OF_TEXT: &[&str] = &[
    "bos", "cls", "end", "eos", "eot", "first", "last", "mask", "max", "next", "pad", "per", "prefix", "sep",
    "special", "start", "stop", "unk",
];

/// Endings that leave no doubt, even in code and prose.
#[rustfmt::skip]
const OF_KEYS: &[&str] = &[
    "apikey", "apikeys", "accesskey", "accountkey", "authkey", "masterkey", "privatekey", "secretkey",
    "subscriptionkey", "apisecret", "appsecret", "clientsecret", "jwtsecret", "signingsecret", "webhooksecret",
    "accesstoken", "apitoken", "authtoken", "bearertoken", "bottoken", "privatetoken", "refreshtoken",
    "securitytoken", "sessiontoken",
];

const OF_PASSWORDS: &[&str] = &["password", "passwd", "passphrase", "sshpass"];

/// What comes before "pass" where it means a password.
#[rustfmt::skip]
const WITH_PASSWORDS: &[&str] = &[
    "admin", "auth", "database", "db", "default", "email", "ftp", "login", "mail", "mongo", "mysql", "pg",
    "postgres", "proxy", "redis", "root", "smtp", "ssh", "user",
];

/// What comes before "key" where it may mean a credential, and not the key of a map.
#[rustfmt::skip]
const WITH_KEYS: &[&str] = &[
    "admin", "anthropic", "app", "application", "aws", "azure", "client", "cohere", "consumer", "encryption",
    "functions", "gemini", "google", "license", "mistral", "openai", "role", "service", "signing", "together",
];

/// What comes before "key", "token" or "pass" where anyone may see the value.
#[rustfmt::skip]
const PUBLIC: &[&str] = &[
    "cache", "continuation", "foreign", "gpg", "idempotency", "object", "page", "pagination", "partition",
    "primary", "pub", "public", "publishable", "sort", "to",
];

/// The last words of variables that tell about a credential, and do not hold it.
#[rustfmt::skip]
const ABOUT: &[&str] = &[
    "arn", "checksum", "digest", "dir", "endpoint", "file", "fingerprint", "hash", "id", "ids", "name", "path",
    "pattern", "prefix", "regex", "sha", "uri", "url", "version",
];

/// What a name in free text says of its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Label {
    /// It may be any word.
    Password,
    /// It is a key, unless it is code.
    Key,
    /// It is a secret if it looks like one: `token` and `secret` name much else.
    Vague,
    Authorization,
    Cookie,
}

/// Where a name stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// `--name`
    Flag,
    /// `?name=` or `&name=`
    Query,
    /// `NAME=`
    Variable,
    Elsewhere,
}

impl Label {
    pub(super) fn of(name: &[u8], place: Place) -> Option<Self> {
        let numbering = name.iter().rev().take_while(|byte| byte.is_ascii_digit() || **byte == b'_').count();
        let name = &name[..name.len() - numbering];
        let mut earlier = words(name).rev();
        let last = earlier.next()?;
        let previous = earlier.next().unwrap_or_default();
        let is = |list: &[&str]| is_among(last, list);
        if ends_with_any(name, OF_PASSWORDS)
            || is(&["pwd"]) && name != b"PWD"
            || is(&["pass"]) && is_among(previous, WITH_PASSWORDS)
        {
            Some(Self::Password)
        } else if ends_with_any(name, OF_KEYS) {
            Some(Self::Key)
        } else if is(&["authorization"]) {
            Some(Self::Authorization)
        } else if is(&["cookie", "cookies"]) {
            Some(Self::Cookie)
        } else if is_among(previous, PUBLIC) {
            None
        } else if is_credential(name) {
            Some(if place == Place::Variable && is(&["token", "secret"]) { Self::Key } else { Self::Vague })
        } else {
            let suggests = |word| is_among(word, &["token", "secret", "password", "key", "apikey"]);
            let is_vague = is(&["auth"])
                || is(&["key"]) && is_among(previous, WITH_KEYS)
                || match place {
                    Place::Flag => is(&["key", "pass"]),
                    Place::Query => is(&["key", "pass", "sig", "signature"]),
                    Place::Variable => is(&["pass"]) || !is(ABOUT) && words(name).any(suggests),
                    Place::Elsewhere => false,
                };
            is_vague.then_some(Self::Vague)
        }
    }
}

/// Whether a field or an environment variable of this name holds a credential: `api_key`, `Authorization`,
/// `HF_TOKEN` and `dbPassword` do, and `max_tokens` and `eos_token` do not.
pub fn is_credential_name(name: &str) -> bool {
    is_credential(name.as_bytes())
}

pub(super) fn is_credential(name: &[u8]) -> bool {
    // This runs for every key of every record, and most end in another way.
    if !name.last().is_some_and(|last| b"delnsty".contains(&last.to_ascii_lowercase())) {
        return false;
    }
    if ends_with(name, "token") {
        let stem = &name[..name.len() - 5];
        let word =
            stem.rsplit(|byte| !byte.is_ascii_alphabetic()).find(|word| !word.is_empty()).unwrap_or(&[]);
        let start =
            word.iter().rposition(u8::is_ascii_uppercase).filter(|_| word.iter().any(u8::is_ascii_lowercase));
        return !OF_TEXT.iter().any(|text| word[start.unwrap_or(0)..].eq_ignore_ascii_case(text.as_bytes()));
    }
    name.ends_with(b"_KEY") || name.eq_ignore_ascii_case(b"cookie") || ends_with_any(name, CREDENTIALS)
}

fn ends_with_any(name: &[u8], endings: &[&str]) -> bool {
    let last = name.last().map(u8::to_ascii_lowercase);
    endings.iter().any(|ending| ending.as_bytes().last() == last.as_ref() && ends_with(name, ending))
}

/// Whatever the case and the separators.
fn ends_with(name: &[u8], ending: &str) -> bool {
    let mut letters = name.iter().rev().filter(|byte| !b"-_. ".contains(byte));
    ending.bytes().rev().all(|wanted| letters.next().is_some_and(|byte| byte.eq_ignore_ascii_case(&wanted)))
}
