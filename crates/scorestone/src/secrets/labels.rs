//! Names that announce a secret.

use std::sync::LazyLock;

use foldhash::HashSet;
use memchr::memmem;

use super::text::{is_among, is_word, leading, words};

/// Every name that [`Label::of`] knows holds one of these.
#[rustfmt::skip]
pub(super) const CUES: [&str; 17] = [
    "key", "token", "secret", "pass", "pwd", "auth", "cookie", "credential", "sig=", "signature=",
    "_pat=", "_pat:", "_pat ", "_pat_", "_pat\"", "_pat'", "_pat\\",
];

/// The endings of credentials' names, in lower case and without separators. The first that fits counts. The first
/// import rules and the ids of candidates depend on which names end in one of them.
#[rustfmt::skip]
const ENDINGS: [(Label, &[&str]); 4] = [
    (Label::Password, &["password", "passwd", "passphrase"]),
    (Label::Key, &[
        "apikey", "apikeys", "accesskey", "accountkey", "authkey", "masterkey", "privatekey", "secretkey",
        "subscriptionkey", "apisecret", "appsecret", "clientsecret", "jwtsecret", "signingsecret", "webhooksecret",
        "accesstoken", "apitoken", "authtoken", "bearertoken", "bottoken", "privatetoken", "refreshtoken",
        "securitytoken", "sessiontoken",
    ]),
    (Label::Authorization, &["authorization"]),
    (Label::Vague, &["credential", "credentials", "secret"]),
];

/// The words after which a credential's name may go on, as in `API_KEY_PROD`.
const BEFORE_SUFFIX: &[&str] = &["apikey", "key", "password", "secret", "token"];

/// What comes before "token" where it means a piece of text.
const OF_TEXT: &[&str] = &[
    "bos", "cls", "end", "eos", "eot", "first", "last", "mask", "max", "next", "pad", "per", "prefix", "sep",
    "special", "start", "stop", "unk",
];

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

/// The last words of names that tell about a credential, and do not hold it.
#[rustfmt::skip]
const ABOUT: &[&str] = &[
    "address", "arn", "at", "checksum", "digest", "dir", "endpoint", "expiration", "expires", "expiry", "file",
    "fingerprint", "hash", "id", "ids", "name", "path", "pattern", "prefix", "regex", "sha", "uri", "url", "version",
];

/// The words in the names of settings that stand beside credentials.
#[rustfmt::skip]
const BESIDE: &[&str] = &[
    "algorithm", "commit", "etag", "hasher", "integrity", "kid", "pub", "public", "rev", "scheme", "sha", "type",
    "username",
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
    /// It is a secret if it can be nothing but a key: the name has a suffix, or is short for other things too.
    Faint,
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
        if ends_with(name, "sshpass")
            || is(&["pwd"]) && name != b"PWD"
            || is(&["pass"]) && is_among(previous, WITH_PASSWORDS)
        {
            Some(Self::Password)
        } else if let Some(label) = by_ending(name).filter(|label| *label != Self::Vague) {
            Some(label)
        } else if is(&["cookie", "cookies"]) {
            Some(Self::Cookie)
        } else if is_among(previous, PUBLIC) {
            None
        } else if is_credential(name) {
            Some(if place == Place::Variable && is(&["token", "secret"]) { Self::Key } else { Self::Vague })
        } else {
            let may_have_suffix = words(name).any(|word| is_among(word, BEFORE_SUFFIX)) && !is(ABOUT);
            let is_vague = is(&["auth"])
                || is(&["key"]) && is_among(previous, WITH_KEYS)
                || match place {
                    Place::Flag => is(&["key", "pass"]),
                    Place::Query => is(&["key", "pass", "sig", "signature"]),
                    Place::Variable => is(&["pass"]) || may_have_suffix,
                    Place::Elsewhere => false,
                };
            let is_faint = may_have_suffix && starts_with_credential(name)
                || is(&["pat"])
                || !is(ABOUT)
                    && memmem::find(name, b"__").is_some_and(|end| ends_with(&name[..end], "apikeys"))
                || place == Place::Variable && is(&["keys", "secrets", "tokens"]);
            if is_vague { Some(Self::Vague) } else { is_faint.then_some(Self::Faint) }
        }
    }

    /// What a name such as `passwords` or `HF_TOKENS` says of each item: what it would say without its last letter.
    pub(super) fn of_items(name: &[u8], place: Place) -> Option<Self> {
        let plurals = ["keys", "passphrases", "passwords", "secrets", "tokens"];
        if !is_plural(name) || !plurals.iter().any(|plural| ends_with(name, plural)) {
            return None;
        }
        if name.eq_ignore_ascii_case(b"keys") {
            return Some(Self::Faint);
        }
        let singular = &name[..name.len() - 1];
        let may_be_text = place != Place::Variable && ends_with(name, "tokens");
        let otherwise = if may_be_text { Self::Faint } else { Self::Vague };
        Self::of(singular, place).map(|_| by_ending(singular).unwrap_or(otherwise))
    }
}

/// `api_keys` is, and `db_pass` is not.
pub(super) fn is_plural(name: &[u8]) -> bool {
    matches!(name, [.., before, b's' | b'S'] if !before.eq_ignore_ascii_case(&b's'))
}

/// Whether "tokens" between these names a count. Results are full of those, so this comes before any other look.
pub(super) fn counts_tokens(before: &[u8], after: &[u8]) -> bool {
    if ["put_", "total_", "prompt_", "completion_"].iter().any(|kind| before.ends_with(kind.as_bytes())) {
        return true;
    }
    let value = &after[leading(&after[..after.len().min(16)], |byte| br#"\"':= "#.contains(byte)).len()..];
    let word = leading(&value[..value.len().min(16)], |byte| is_word(byte) || b"/.+~:|".contains(byte));
    word == b"null" || (1..=9).contains(&word.len()) && word.iter().all(u8::is_ascii_digit)
}

/// Whether an entry of this name, in a map of credentials, tells about one and does not hold it.
pub(super) fn is_about_credential(name: &[u8]) -> bool {
    words(name).next_back().is_some_and(|last| is_among(last, ABOUT))
        || words(name).any(|word| is_among(word, BESIDE))
}

/// Whether `name` is a credential's with a suffix. `token_type` and `public_key_pem` are not.
fn starts_with_credential(name: &[u8]) -> bool {
    let mut previous: &[u8] = &[];
    words(name).any(|word| {
        let stem = &name[..word.as_ptr_range().end.addr() - name.as_ptr().addr()];
        let earlier = std::mem::replace(&mut previous, word);
        let is_telling = !earlier.is_empty() || !is_among(word, &["secret", "token"]);
        is_among(word, BEFORE_SUFFIX) && is_telling && !is_among(earlier, PUBLIC) && is_credential(stem)
    })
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
    name.ends_with(b"_KEY") || name.eq_ignore_ascii_case(b"cookie") || by_ending(name).is_some()
}

fn by_ending(name: &[u8]) -> Option<Label> {
    // The last three letters rule out nearly every name at once.
    static TAILS: LazyLock<HashSet<[u8; 3]>> = LazyLock::new(|| {
        ENDINGS
            .iter()
            .flat_map(|(_, endings)| *endings)
            .filter_map(|ending| tail(ending.as_bytes()))
            .collect()
    });
    if !name.last()?.is_ascii_alphabetic() || !TAILS.contains(&tail(name)?) {
        return None;
    }
    let fits = |ending: &&str| ends_with(name, ending);
    ENDINGS.iter().find(|(_, endings)| endings.iter().any(fits)).map(|(label, _)| *label)
}

fn tail(name: &[u8]) -> Option<[u8; 3]> {
    let mut letters = letters_backwards(name);
    Some([letters.next()?, letters.next()?, letters.next()?])
}

/// Whatever the case and the separators.
fn ends_with(name: &[u8], ending: &str) -> bool {
    ending.bytes().rev().eq(letters_backwards(name).take(ending.len()))
}

/// In lower case, and without separators.
fn letters_backwards(name: &[u8]) -> impl Iterator<Item = u8> {
    name.iter().rev().filter(|byte| !matches!(byte, b'-' | b'_' | b'.' | b' ')).map(u8::to_ascii_lowercase)
}
