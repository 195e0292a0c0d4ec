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
        // It is the commonest reward, and among the slowest numbers to spell.
        if self.0 == 1.0 { "1.0" } else { buffer.format_finite(self.0) }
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

/// The count at the start of `text` and its length, if it is short and spelled canonically, as nearly all are.
#[inline(always)]
pub(crate) fn plain_count(text: &[u8]) -> Option<(i64, usize)> {
    let (count, length) = plain_digits(0, text)?;
    (is_delimiter(*text.get(length)?) && (length == 1 || text[0] != b'0')).then_some((count, length))
}

/// The same for a short decimal fraction. Both sides of the division are exact, so its result is the nearest float,
/// and no shorter text gives that.
#[inline(always)]
pub(crate) fn plain_fraction(text: &[u8]) -> Option<(Float, usize)> {
    const POWERS: [f64; 6] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5];
    let (whole, point) = plain_digits(0, text)?;
    let decimals = text[point..].strip_prefix(b".")?;
    let (digits, places) = plain_digits(whole, decimals)?;
    let is_canonical = (point == 1 || text[0] != b'0') && (places == 1 || decimals[places - 1] != b'0');
    let float = Float(digits as f64 / POWERS.get(places)?);
    (is_canonical && is_delimiter(*decimals.get(places)?)).then_some((float, point + 1 + places))
}

/// `number` with up to nine leading digits of `text` appended, and how many those are.
#[inline(always)]
fn plain_digits(mut number: i64, text: &[u8]) -> Option<(i64, usize)> {
    let mut length = 0;
    while let Some(digit @ b'0'..=b'9') = text.get(length).filter(|_| length < 9) {
        number = number * 10 + i64::from(digit - b'0');
        length += 1;
    }
    (length > 0).then_some((number, length))
}

/// Parses any number, and says whether `text` is its canonical spelling.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_number_is_what_the_whole_grammar_makes_of_it() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut found = [0; 2];
        for _ in 0..100_000 {
            let letters = b"000.123456789.0e-";
            let length = random.usize(1..17);
            let text: String =
                (0..length).map(|_| char::from(letters[random.usize(..letters.len())])).collect();
            let closed = format!("{text}]");
            if let Some((count, taken)) = plain_count(closed.as_bytes()) {
                assert!(
                    matches!(number(&text), Ok((Number::Int(int), true)) if (int, length) == (count, taken))
                );
                found[0] += 1;
            }
            if let Some(plain) = plain_fraction(closed.as_bytes()) {
                assert!(
                    matches!(number(&text), Ok((Number::Float(float), true)) if (float, length) == plain)
                );
                found[1] += 1;
            }
        }
        assert!(found.iter().all(|&count| count > 1000));
        assert_eq!(plain_fraction(b"0.00001 ").unwrap().0.spell(&mut ryu::Buffer::new()), "0.00001");
    }
}
