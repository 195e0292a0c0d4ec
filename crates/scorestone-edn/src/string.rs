//! String literals, in both directions.

use std::borrow::Cow;

use crate::Error;

/// Writes the canonical literal. Besides quote and backslash only a carriage return is escaped, because
/// some readers fold a raw one into the line feed after it.
pub(crate) fn quote(text: &str, out: &mut String) {
    out.reserve(text.len() + 2);
    out.push('"');
    let mut start = 0;
    for at in memchr::memchr3_iter(b'"', b'\\', b'\r', text.as_bytes()) {
        out.push_str(&text[start..at]);
        out.push_str(match text.as_bytes()[at] {
            b'"' => "\\\"",
            b'\\' => "\\\\",
            _ => "\\r",
        });
        start = at + 1;
    }
    out.push_str(&text[start..]);
    out.push('"');
}

/// How many bytes of `rest`, which follows an opening quote, come before the closing one; all, if none does.
#[inline]
pub(crate) fn length(rest: &[u8]) -> usize {
    let mut at = 0;
    while let Some(found) = memchr::memchr(b'"', &rest[at..]) {
        at += found;
        if rest[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
            return at;
        }
        // Where there is one escaped quote there are many. Whole blocks of them are passed without a branch.
        at += 1;
        while rest[at - 2..].first_chunk().is_some_and(|block| !may_close(block)) {
            at += BLOCK;
        }
    }
    rest.len()
}

const BLOCK: usize = 64;

/// Whether a block, given with the two bytes before it, has a quote that is not behind exactly one backslash.
fn may_close(block: &[u8; BLOCK + 2]) -> bool {
    (0..BLOCK).fold(false, |found, at| {
        found | (block[at + 2] == b'"') & ((block[at + 1] != b'\\') | (block[at] == b'\\'))
    })
}

/// Reads the literal whose opening quote came just before `rest`. Returns its text and what follows it, and
/// clears `canonical` at any other spelling than [`quote`]'s.
#[inline]
pub(crate) fn unquote<'a>(mut rest: &'a str, canonical: &mut bool) -> Result<(Cow<'a, str>, &'a str), Error> {
    let mut text = String::new();
    loop {
        let at = memchr::memchr3(b'"', b'\\', b'\r', rest.as_bytes()).ok_or(Error::Syntax)?;
        let plain = &rest[..at];
        let mark = rest.as_bytes()[at];
        if text.is_empty() {
            if mark == b'"' {
                return Ok((Cow::Borrowed(plain), &rest[at + 1..]));
            }
            text.reserve_exact(at + length(&rest.as_bytes()[at..]));
        }
        rest = &rest[at + 1..];
        text.push_str(plain);
        match mark {
            b'"' => return Ok((Cow::Owned(text), rest)),
            b'\\' => {
                *canonical &= rest.starts_with(['"', '\\', 'r']);
                text.push(escape(&mut rest).ok_or(Error::Syntax)?);
            }
            _ => {
                *canonical = false;
                text.push('\r');
            }
        }
    }
}

fn escape(rest: &mut &str) -> Option<char> {
    let (letter, after) = rest.split_at_checked(1)?;
    *rest = after;
    match letter {
        "\"" => Some('"'),
        "\\" => Some('\\'),
        "r" => Some('\r'),
        "n" => Some('\n'),
        "t" => Some('\t'),
        "b" => Some('\u{8}'),
        "f" => Some('\u{c}'),
        "u" => {
            let first = code_unit(rest)?;
            char::from_u32(first.into()).or_else(|| {
                *rest = rest.strip_prefix("\\u")?;
                char::decode_utf16([first, code_unit(rest)?]).next()?.ok()
            })
        }
        _ => None,
    }
}

fn code_unit(rest: &mut &str) -> Option<u16> {
    let (digits, after) = rest.split_at_checked(4).filter(|(digits, _)| !digits.starts_with('+'))?;
    *rest = after;
    u16::from_str_radix(digits, 16).ok()
}
