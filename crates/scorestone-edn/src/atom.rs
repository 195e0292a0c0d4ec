//! The grammar of numbers and keywords.

use crate::{Error, Float};

pub(crate) const fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b',' | b'\n' | b'\r' | b'\t')
}

/// Whether `byte` ends a number, a keyword or a literal.
pub(crate) fn is_delimiter(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut index = 0;
        while index < table.len() {
            let byte = index as u8;
            table[index] = is_space(byte) || matches!(byte, b'[' | b']' | b'{' | b'}' | b'"' | b';');
            index += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

pub(crate) enum Number {
    Int(i64),
    Float(Float),
}

/// Parses a number, and says whether `text` is its canonical spelling.
#[inline]
pub(crate) fn number(text: &str) -> Result<(Number, bool), Error> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let rest = after_digits(unsigned)?;
    // Clojure reads a leading zero as octal.
    if unsigned.len() - rest.len() > 1 && unsigned.starts_with('0') {
        return Err(Error::Syntax);
    }
    if rest.is_empty() {
        let int = text.parse().map_err(|_| Error::Syntax)?;
        return Ok((Number::Int(int), !text.starts_with('+') && text != "-0"));
    }
    // The standard parser checks the exponent, but would take a point with no digit after it.
    if let Some(fraction) = rest.strip_prefix('.') {
        after_digits(fraction)?;
    }
    let float = text.parse().ok().and_then(Float::new).ok_or(Error::Syntax)?;
    Ok((Number::Float(float), float.spell(&mut ryu::Buffer::new()) == text))
}

fn after_digits(text: &str) -> Result<&str, Error> {
    match text.bytes().take_while(u8::is_ascii_digit).count() {
        0 => Err(Error::Syntax),
        digits => Ok(&text[digits..]),
    }
}

/// Whether `name`, without its colon, is a keyword that every EDN reader takes.
pub(crate) fn is_keyword(name: &str) -> bool {
    match name.split_once('/') {
        Some((namespace, name)) => is_symbol(namespace) && is_symbol(name),
        None => is_symbol(name),
    }
}

fn is_symbol(text: &str) -> bool {
    match text.as_bytes() {
        [] | [b'0'..=b'9', ..] | [b'+' | b'-' | b'.', b'0'..=b'9', ..] => false,
        bytes => bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-*!_?$%&=<>+.".contains(byte)),
    }
}
