//! Whether what follows a credential's name is a secret, or else code, prose or a placeholder.

use memchr::memmem;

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
        (Label::Password, Evidence::Literal) => true,
        (Label::Password, Evidence::Bare) => length >= 6 && !is_variable_name(value) && !is_hex_number(value),
        (Label::Key, Evidence::Literal) => length >= 8 && has_letter && !names_a_key(value) || is_drawn(6),
        (Label::Key | Label::Authorization, _) => is_drawn(8),
        (Label::Vague | Label::Cookie, Evidence::Literal) => is_drawn(12),
        (Label::Vague | Label::Cookie, Evidence::Bare) => is_drawn(12) && has_long_run(value),
    };
    is_likely && !is_placeholder(value) && !is_location(value)
}

/// Whether `value` only shows where a secret would go, or was.
pub(super) fn is_placeholder(value: &[u8]) -> bool {
    let is_stock = |word: &[u8]| word[0].is_ascii_digit() && word.len() == 1 || is_among(word, STOCK_WORDS);
    let is_template = matches!(value, [b'$' | b'%' | b'@', ..] | [b'[', .., b']'] | [b'(', .., b')'])
        || [b"{}", b"<>"].iter().any(|brackets| brackets.iter().all(|bracket| value.contains(bracket)));
    let is_constant = value.contains(&b'_') && !value.iter().any(u8::is_ascii_lowercase);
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

/// Whether `text` starts with code that gives `name` its value: a call, a look-up, `None` or a namesake.
pub(super) fn is_expression(name: &[u8], text: &[u8]) -> bool {
    let path = leading(text, |byte| byte.is_ascii_alphanumeric() || b"_.:!".contains(byte));
    let last = path.rsplit(|byte| *byte == b'.').next().unwrap_or(path);
    let is_name = path.first().is_some_and(|first| !first.is_ascii_digit());
    match text.get(path.len()) {
        Some(b'(' | b'[' | b'<' | b'{') => is_name && (path.contains(&b'_') || reads_as_words(path)),
        None | Some(b')') => path == b"None" || last.eq_ignore_ascii_case(name),
        Some(_) => false,
    }
}

/// `hunter2` could be one too, but more likely is not.
fn is_variable_name(value: &[u8]) -> bool {
    let is_plain = |byte: &u8| byte.is_ascii_alphabetic() || b"/'-:".contains(byte);
    let is_of_path = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.:?".contains(byte);
    let is_joined = value.iter().any(|byte| b"_.:".contains(byte));
    // `s3cret` and `8-character`
    let is_inner_digit = |three: &[u8]| matches!(three, [b'a'..=b'z', b'0'..=b'9', b'a'..=b'z']);
    let is_measure = matches!(value, [b'0'..=b'9', b'-', ..] | [b'0'..=b'9', b'0'..=b'9', b'-', ..]);
    let value = value.strip_prefix(b"*").or(value.strip_prefix(b"!")).unwrap_or(value);
    let is_path = is_joined && value.iter().all(is_of_path) && !value.windows(3).any(is_inner_digit);
    (value.iter().all(is_plain) || is_path || is_measure) && reads_as_words(value)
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

fn is_hex_number(value: &[u8]) -> bool {
    value.starts_with(b"0x")
}

/// Whether some part between separators is unreadable by itself, which no part of `a_name_with_1234` is.
fn has_long_run(value: &[u8]) -> bool {
    value.split(|byte| !byte.is_ascii_alphanumeric()).any(|run| run.len() >= 8 && !reads_as_words(run))
        || is_jumbled(value)
}
