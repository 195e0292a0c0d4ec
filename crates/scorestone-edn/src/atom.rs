//! Numbers and keywords, and their grammar.

use std::cmp::Ordering;

use crate::Error;

/// A finite float. Negative zero becomes zero, because EDN readers treat the two as one key.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Float(f64);

impl Float {
    /// `None` for NaN and the infinities.
    #[inline]
    pub fn new(value: f64) -> Option<Self> {
        value.is_finite().then_some(Self(value + 0.0))
    }

    /// The number.
    #[inline]
    pub fn get(self) -> f64 {
        self.0
    }

    pub(crate) fn spell(self, buffer: &mut ryu::Buffer) -> &str {
        buffer.format_finite(self.0)
    }
}

impl Eq for Float {}

impl Ord for Float {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Float {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A keyword that every EDN reader takes: an ASCII name, perhaps with a namespace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Keyword(pub(crate) Box<str>);

impl Keyword {
    /// `name` has no colon. `None` if it is not portable.
    pub fn new(name: &str) -> Option<Self> {
        is_keyword(name).then(|| Self(name.into()))
    }

    /// The name, without its colon.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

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
