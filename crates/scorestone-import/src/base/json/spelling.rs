//! Changes to how JSON is spelled, which leave what it says.

use memchr::{memchr_iter, memmem};

use super::{Json, quoted};

/// Replaces each half of a surrogate pair that stands alone with U+FFFD. Python and JavaScript write one
/// when text was cut in the middle of an emoji.
pub(crate) fn mend_surrogates(json: &mut [u8]) {
    let half = |json: &[u8], at: usize| {
        let digits = str::from_utf8(json.get(at..at + 6)?.strip_prefix(br"\u")?).ok()?;
        u16::from_str_radix(digits, 16).ok().filter(|unit| (0xD800..0xE000).contains(unit))
    };
    let escape = memmem::Finder::new(br"\u");
    let mut from = 0;
    while let Some(at) = escape.find(&json[from..]).map(|found| from + found) {
        from = at + 2;
        let Some(unit) = half(json, at) else { continue };
        if is_escaped(json, at) {
            continue;
        }
        if unit < 0xDC00 && half(json, at + 6).is_some_and(|next| next >= 0xDC00) {
            from = at + 12;
        } else {
            json[at..at + 6].copy_from_slice(br"\ufffd");
        }
    }
}

/// JSON without layout and without needless escapes, so that a reformatted file gives the same bytes.
/// Malformed JSON stays malformed.
pub(crate) fn compact(mut json: &[u8]) -> Vec<u8> {
    let mut compact = Vec::with_capacity(json.len());
    while let [byte, rest @ ..] = json {
        if *byte == b'"' {
            let end = memchr_iter(b'"', rest).find(|&at| !is_escaped(rest, at));
            let (string, rest) = json.split_at(end.map_or(json.len(), |end| end + 2));
            match (end.is_some() && may_have_needless_escape(string)).then(|| Json(string).string()).flatten()
            {
                Some(text) => compact.extend_from_slice(quoted(&text).as_bytes()),
                None => compact.extend_from_slice(string),
            }
            json = rest;
        } else if byte.is_ascii_whitespace() {
            json = rest.trim_ascii_start();
            if compact.last().is_some_and(is_in_word) && json.first().is_some_and(is_in_word) {
                compact.push(b' ');
            }
        } else {
            compact.push(*byte);
            json = rest;
        }
    }
    compact
}

/// Whether the byte can be part of a number or a literal.
pub(super) fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+-.".contains(byte)
}

/// Whether an odd number of backslashes come before the byte at `at`.
fn is_escaped(json: &[u8], at: usize) -> bool {
    json[..at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1
}

fn may_have_needless_escape(string: &[u8]) -> bool {
    let may_be_needless = |byte: u8| (byte == b'u') | (byte == b'/');
    // Few strings pass this first look, which has no branch and so takes many bytes at a time.
    let pairs = string.iter().zip(&string[1..]);
    pairs.fold(false, |found, (&first, &second)| found | ((first == b'\\') & may_be_needless(second)))
        && (1..string.len()).any(|at| may_be_needless(string[at]) && is_escaped(string, at))
}
