//! Telling the credentials in a URL from a port, a path or an image's tag.

use super::text::{is_base64, is_jumbled, leading, reads_as_words};
use super::values;

/// How far an `@` is looked for past a slash.
const LONGEST_CREDENTIALS: usize = 256;

/// Whether an `@` comes before the path, in what follows `://`.
pub(super) fn has_user(rest: &[u8]) -> bool {
    rest.iter().find(|byte| b"@/\" ".contains(byte)) == Some(&b'@')
}

/// Whether a colon comes before the first slash, and an `@` anywhere after it.
pub(super) fn may_have_password(rest: &[u8]) -> bool {
    let first_of = |marks: &[u8]| rest.iter().take(LONGEST_CREDENTIALS).find(|byte| marks.contains(byte));
    first_of(b":@/\" ") == Some(&b':') && first_of(b"@\" ") == Some(&b'@')
}

/// Whether `after` starts with the digest of an image, as in `python:3.11@sha256:…`.
pub(super) fn is_digest(after: &[u8]) -> bool {
    after.starts_with(b"@sha256:") || after.starts_with(b"@sha512:")
}

/// Whether `user:text@` has a password with `/`, `?` or `#` in it, and not a host's port and path.
pub(super) fn is_unescaped_password(user: &[u8], text: &[u8]) -> bool {
    let first = leading(text, |byte| !br"/?#\".contains(byte));
    let is_port = match first {
        [] => user.len() == 2 && text.starts_with(b"/"),
        [b'$' | b'%', ..] => values::is_placeholder(first),
        _ => first.len() <= 5 && first.iter().all(u8::is_ascii_digit) || first.eq_ignore_ascii_case(b"port"),
    };
    let is_plain = text.iter().all(|byte| byte.is_ascii_lowercase() || b"/-._".contains(byte));
    let is_path = text.contains(&b'/') && (is_plain || user.contains(&b'.') && reads_as_words(text));
    let is_drawn = text.len() >= 12 && text.iter().all(is_base64) && is_jumbled(text);
    is_drawn && !user.contains(&b'.') && user != b"localhost:" || !is_port && !is_path
}
