//! Whether what follows a credential's name is a secret, or else code, prose or a placeholder.

use memchr::memmem;

use super::code::is_variable_name;
use super::labels::Label;
use super::text::{is_among, is_base64, is_jumbled, leading, reads_as_words, words};

/// An unbroken value of this length is a secret, whatever else it resembles.
pub(super) const SURELY_SECRET: usize = 200;

/// A value that only stands next to a name needs this length.
pub(super) const SHORTEST_NEAR: usize = 20;

/// A value of nothing but these describes a secret, or stands in for one.
#[rustfmt::skip]
const STOCK_WORDS: &[&str] = &[
    "a", "access", "and", "any", "anything", "api", "argument", "auth", "authentication", "bar", "bearer", "bool", "boolean",
    "bytes", "changed", "client", "correct", "credential", "credentials", "default", "disabled", "dummy", "empty",
    "enabled", "env", "error", "example", "expired", "failed", "fake", "false", "foo", "here", "hidden",
    "incorrect", "instead", "invalid", "key", "local", "masked", "me", "missing", "mock", "my", "needed", "new", "nil",
    "no", "none", "not", "null", "old", "option", "optional", "parameter", "pass", "passphrase", "passwd",
    "password", "prompt", "provided", "pwd", "removed", "required", "sample", "secret", "set", "sk", "some", "str",
    "string", "test", "text", "the", "token", "true", "undefined", "unknown", "unset", "unused", "user", "valid",
    "value", "wrong", "yes",
];

/// One of these makes a phrase a placeholder.
const TELLING_WORDS: &[&str] = &["enter", "insert", "placeholder", "redacted", "replace", "your"];

/// What the text around a value shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Evidence {
    /// It is data: in quotes, or in the syntax of a shell, a header or a URL.
    Literal,
    /// It may as well be a variable, a type or a word of a sentence.
    Bare,
    /// It only stands next to the name.
    Near,
}

pub(super) fn is_secret(value: &[u8], label: Label, evidence: Evidence) -> bool {
    let length = value.len();
    if length < 4 || value.starts_with(b"--") {
        return false;
    } else if value.contains(&b' ') {
        return label == Label::Password && evidence == Evidence::Literal && is_passphrase(value);
    } else if length >= SURELY_SECRET {
        return true;
    }
    let has_letter = value.iter().any(u8::is_ascii_alphabetic) && !is_hex_number(value);
    let is_drawn = |least: usize| length >= least && !reads_as_words(value) && (has_letter || length >= 20);
    let is_likely = match (label, evidence) {
        (_, Evidence::Near) => is_drawn(SHORTEST_NEAR) && has_long_run(value),
        (Label::Password, Evidence::Literal) if is_chosen(value) => return !is_location(value),
        (Label::Password, Evidence::Literal) => true,
        (Label::Password, Evidence::Bare) => {
            length >= 6 && !is_variable_name(value) && !is_hex_number(value) && !is_duration(value)
        }
        (Label::Faint, _) => is_drawn(16) && has_long_run(value) && is_spelled_as_key(value),
        (Label::Vague, _) if is_numbered_name(value) => false,
        (Label::Key, Evidence::Literal) => length >= 8 && has_letter && !names_a_key(value) || is_drawn(6),
        (Label::Key | Label::Authorization, _) => is_drawn(8),
        (Label::Vague | Label::Cookie, Evidence::Literal) => is_drawn(12),
        (Label::Vague | Label::Cookie, Evidence::Bare) => is_drawn(12) && has_long_run(value),
    };
    is_likely
        && !is_placeholder(value)
        && !is_location(value)
        && (label == Label::Password || !is_account(value))
}

/// Whether `value` looks like a key with no help from a name.
pub(super) fn is_key(value: &[u8]) -> bool {
    is_spelled_as_key(value) && is_secret(value, Label::Key, Evidence::Near)
}

/// Whether `value` looks like a key beside others under a name with this label, which takes less than alone.
pub(super) fn is_short_key(value: &[u8], label: Label) -> bool {
    let label = if label == Label::Password { Label::Key } else { label };
    has_long_run(value) && is_spelled_as_key(value) && is_secret(value, label, Evidence::Bare)
}

fn is_spelled_as_key(value: &[u8]) -> bool {
    let padding = value.iter().rev().take_while(|byte| **byte == b'=').count();
    value[..value.len() - padding]
        .iter()
        .all(|byte| byte.is_ascii_alphanumeric() || br"+/-_.~\".contains(byte))
}

/// Whether someone made `value` up as a password, though it is of stock words or starts as a variable does:
/// `Password1`, `MySecretPassword`, `P@SS_WORD` or `$ecr3t`.
fn is_chosen(value: &[u8]) -> bool {
    let has_any = |bytes: &[u8]| value.iter().any(|byte| bytes.contains(byte));
    let names_password = |name: &[u8]| {
        name.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
            && words(name).any(|word| is_among(word, &["pass", "passwd", "password", "pw", "pwd", "secret"]))
    };
    let is_reference = match value {
        [b'%', .., b'%'] => true,
        [b'$' | b'@', name @ ..] => names_password(name),
        _ => false,
    };
    let has_symbol = value[0].is_ascii_alphanumeric() && has_any(b"@!#^&~$%");
    let is_run_together = value.iter().all(u8::is_ascii_alphabetic) && words(value).count() >= 3;
    (has_any(b"0123456789") || has_symbol || is_run_together)
        && value.iter().filter(|byte| byte.is_ascii_alphabetic()).count() >= 3
        && !(is_reference || has_any(b"{<[(") || is_masked(value) || is_variable(value))
        && !words(value).any(|word| is_among(word, TELLING_WORDS))
}

/// Whether `value` only shows where a secret would go, or was.
pub(super) fn is_placeholder(value: &[u8]) -> bool {
    let is_stock = |word: &[u8]| word[0].is_ascii_digit() && word.len() == 1 || is_among(word, STOCK_WORDS);
    let is_template = matches!(value, [b'$' | b'%' | b'@', ..] | [b'[', .., b']'] | [b'(', .., b')'])
        || [b"{}", b"<>"].iter().any(|brackets| brackets.iter().all(|bracket| value.contains(bracket)));
    let is_constant = value.contains(&b'_')
        && value.iter().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'-'));
    is_masked(value)
        || is_variable(value)
        || words(value).all(is_stock)
        || reads_as_words(value)
            && (is_template || is_constant || words(value).any(|word| is_among(word, TELLING_WORDS)))
}

/// Whether some or all of `value` was left out.
pub(super) fn is_masked(value: &[u8]) -> bool {
    let marks = ["...", "…", "xxxxxx", "XXXXXX"];
    is_redacted(value) || marks.iter().any(|mark| memmem::find(value, mark.as_bytes()).is_some())
}

/// Whether we or another tool have already taken the secret out of `value`.
pub(super) fn is_redacted(value: &[u8]) -> bool {
    value.windows(3).any(|part| part == b"***")
        || value.windows(8).any(|part| part.eq_ignore_ascii_case(b"redacted"))
}

/// `$NAME`, `${NAME:-default}`, `$(command)` or `{{ name }}`.
pub(super) fn is_variable(value: &[u8]) -> bool {
    match value {
        [b'$', b'{' | b'(', ..] | [b'{', b'{', ..] => true,
        [b'$', name @ ..] => {
            let is_capital = |byte: &u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || *byte == b'_';
            name.iter().all(is_capital) && reads_as_words(name)
        }
        _ => false,
    }
}

/// `x-api-key` or `settings.secret`, as in a table of names.
fn names_a_key(value: &[u8]) -> bool {
    let is_term = |word: &[u8]| is_among(word, &["auth", "key", "keys", "token"]);
    !value.iter().any(u8::is_ascii_digit) && (words(value).any(is_term) || value.contains(&b'.'))
}

/// A path, a URL or the like, which says where a secret is kept.
fn is_location(value: &[u8]) -> bool {
    let starts = ["./", "../", "~/", "arn:", "os.environ/", "projects/"];
    let ends = [".env", ".json", ".key", ".p12", ".pem", ".txt", ".yaml", "aws4_request"];
    let has_folder = value[1..]
        .split(|byte| *byte == b'/')
        .next()
        .is_some_and(|first| first.len() >= 3 && first[1..].iter().all(u8::is_ascii_lowercase));
    let is_base64_key = value.iter().all(is_base64) && !has_folder && !reads_as_words(value);
    value.starts_with(b"/") && !is_base64_key
        || matches!(value, [b'A'..=b'Z', b':', b'\\', ..])
        || starts.iter().any(|start| value.starts_with(start.as_bytes()))
        || ends.iter().any(|end| value.ends_with(end.as_bytes()))
        || memmem::find(value, b"://").is_some()
}

/// Several words, but no caption such as "Your password".
fn is_passphrase(value: &[u8]) -> bool {
    let is_caption =
        |word: &[u8]| is_among(word, &["password", "passphrase", "the", "must", "not", "required"]);
    let is_sentence = !value[0].is_ascii_lowercase() && reads_as_words(value);
    value.len() <= 64 && !is_sentence && !words(value).any(is_caption) && !is_placeholder(value)
}

/// The public address of an Ethereum account or token. Its private key has 64 digits.
fn is_account(value: &[u8]) -> bool {
    value.len() == 42 && is_hex_number(value) && value[2..].iter().all(u8::is_ascii_hexdigit)
}

/// `0.123s` or `1500ms`, as after the name of a test.
fn is_duration(value: &[u8]) -> bool {
    let number = leading(value, |byte| byte.is_ascii_digit() || *byte == b'.');
    let is_modest = number.contains(&b'.') || (1..=4).contains(&number.len());
    is_modest && is_among(&value[number.len()..], &["ns", "us", "ms", "s", "sec", "secs", "seconds", "min"])
}

/// `django__django-11099` or `PROJECT-12345`: the id of a task or a ticket.
fn is_numbered_name(value: &[u8]) -> bool {
    let digits = value.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let [name @ .., b'-' | b'_'] = &value[..value.len() - digits] else { return false };
    let is_plain = name.iter().all(|byte| byte.is_ascii_lowercase() || b"-_".contains(byte));
    (1..=7).contains(&digits)
        && (is_plain && words(name).count() >= 2 || name.iter().all(u8::is_ascii_uppercase))
        && reads_as_words(name)
}

fn is_hex_number(value: &[u8]) -> bool {
    value.starts_with(b"0x")
}

/// Whether some part between separators is unreadable by itself, which no part of `a_name_with_1234` is.
fn has_long_run(value: &[u8]) -> bool {
    value.split(|byte| !byte.is_ascii_alphanumeric()).any(|run| run.len() >= 8 && !reads_as_words(run))
        || is_jumbled(value)
}
