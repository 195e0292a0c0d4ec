//! Numbers and truth values as people and spreadsheets write them.

use std::borrow::Cow;

use crate::base::shown;

/// What stands in a cell that has no value.
const BLANKS: &[&str] = &["", "-", "nan", "na", "n/a", "#n/a", "<na>", "null", "none", r"\n"];

const YES: &[&str] =
    &["true", "t", "yes", "y", "pass", "passed", "success", "resolved", "wahr", "vrai", "verdadero"];
const NO: &[&str] =
    &["false", "f", "no", "n", "fail", "failed", "failure", "unresolved", "falsch", "faux", "falso"];

fn is_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

pub(super) fn is_blank(text: &str) -> bool {
    is_any(text, BLANKS)
}

/// The start of a cell, for a message.
pub(super) fn quoted(text: &str) -> String {
    // A key that is cut short no longer has its shape.
    let text = shown(&text[..text.floor_char_boundary(4096)]);
    let start = &text[..text.floor_char_boundary(60)];
    format!("{start:?}{}", if start.len() < text.len() { "..." } else { "" })
}

fn word(text: &str) -> Option<bool> {
    [(YES, true), (NO, false)].into_iter().find(|(words, _)| is_any(text, words)).map(|(_, truth)| truth)
}

/// `3/4`: so many out of so many.
fn share(text: &str) -> Option<f64> {
    let (part, whole) = text.split_once('/')?;
    let [part, whole] = [part, whole].map(|number| number.trim().parse::<u32>().ok());
    part.zip(whole)
        .filter(|&(part, whole)| part <= whole && whole > 0)
        .map(|(part, whole)| f64::from(part) / f64::from(whole))
}

/// The whole number that an id was before it went through a float and became `7.0` or `1e+05`.
pub(super) fn before_float(id: &str) -> Parsed<Option<String>> {
    const ROUNDED: &str = "is a number that has lost its last digits; save the column as text";
    let (mantissa, exponent) = id.split_once(['e', 'E']).unwrap_or((id, ""));
    let (whole, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if whole.is_empty()
        || !is_digits(whole)
        || !is_digits(fraction)
        || (whole.len() > 1 && whole.starts_with('0'))
    {
        return Ok(None);
    }
    // `1.000` may be a thousand, and `12e34` the start of a hash.
    let is_float = match exponent.strip_prefix('+') {
        Some(_) => whole.len() == 1,
        None => mantissa == id && matches!(fraction, "0" | "00"),
    };
    let number = id.replace(',', ".").parse::<f64>().ok().filter(|number| is_float && number.fract() == 0.0);
    let Some(number) = number else { return Ok(None) };
    // Spreadsheets write numbers of twelve digits and more with only the first few.
    let is_shortened = number >= 1e11 && exponent.parse().is_ok_and(|digits: usize| digits > fraction.len());
    if is_shortened || number >= 9e15 { Err(ROUNDED) } else { Ok(Some(number.to_string())) }
}

/// What a table puts before the fraction of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Point,
    Comma,
}

/// A cell's value, or the rest of a sentence that says why it has none.
pub(super) type Parsed<T> = Result<T, &'static str>;

const AMBIGUOUS: &str =
    "could have a fraction or thousands; write it without grouping, or with another number of decimals";

impl Mark {
    /// The mark that a number shows beyond doubt.
    pub(super) fn shown_by(text: &str) -> Option<Self> {
        let text = bare(text);
        let last = text.chars().rfind(|character| ".,".contains(*character))?;
        (!is_grouped(&text, last)).then_some(if last == '.' { Self::Point } else { Self::Comma })
    }

    fn character(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }

    pub(super) fn truth(self, text: &str) -> Parsed<bool> {
        match word(text).map(f64::from).or_else(|| self.decimal(text).ok()) {
            Some(1.0) => Ok(true),
            Some(0.0) => Ok(false),
            _ => Err("is not true or false, yes or no, or 1 or 0"),
        }
    }

    pub(super) fn reward(self, text: &str) -> Parsed<f64> {
        let reward = match text.strip_suffix('%') {
            // Moving the exponent gives the very number that the fraction would.
            Some(percent) => {
                format!("{}e-2", self.decimal(percent)?).parse().map_err(|_| "is not a number")?
            }
            None => self
                .decimal(text)
                .or_else(|why| word(text).map(f64::from).or_else(|| share(text)).ok_or(why))?,
        };
        if f64::abs(reward) <= scorestone::record::MAX_REWARD { Ok(reward) } else { Err("is too large") }
    }

    pub(super) fn nanodollars(self, text: &str) -> Parsed<u64> {
        let dollars = self.decimal(text.trim_start_matches("USD").trim_end_matches("USD"))?;
        scorestone::record::Usage::nanodollars_from(dollars)
            .ok_or("is not a cost from 0 to 9 billion dollars")
    }

    pub(super) fn count(self, text: &str) -> Parsed<u64> {
        if let Ok(plain) = text.parse::<u32>() {
            return Ok(plain.into());
        }
        let bare = bare(text);
        let group = self.other().character();
        if is_grouped(&bare, self.character()) && bare.len() <= 7 {
            return Err(AMBIGUOUS);
        }
        let count =
            self.decimal(&if is_grouped(&bare, group) { bare.replace(group, "").into() } else { bare })?;
        if (0.0..9e15).contains(&count) && count.fract() == 0.0 {
            Ok(count as u64)
        } else {
            Err("is not a whole number from 0 up")
        }
    }

    pub(super) fn decimal(self, text: &str) -> Parsed<f64> {
        let text = bare(text);
        // With more than eight characters, a grouped number has several groups.
        let mark = match Self::shown_by(&text) {
            Some(mark) => mark,
            None if is_grouped(&text, '.') && text.len() > 8 => Self::Comma,
            None if is_grouped(&text, ',') && text.len() > 8 => Self::Point,
            None if is_grouped(&text, self.other().character()) => return Err(AMBIGUOUS),
            None => self,
        };
        let group = mark.other().character();
        let (whole, fraction) = text.split_once(mark.character()).unwrap_or((&text, ""));
        let plain: Cow<'_, str> = match mark {
            _ if is_grouped(whole, group) => format!("{}.{fraction}", whole.replace(group, "")).into(),
            Self::Comma => text.replacen(',', ".", 1).into(),
            Self::Point => text,
        };
        plain.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("is not a finite number")
    }
}

/// A number without its dollar sign and the spaces or apostrophes between its thousands.
fn bare(text: &str) -> Cow<'_, str> {
    let text = text.trim_matches(|character: char| character == '$' || character.is_whitespace());
    if text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\'') {
        return text.into();
    }
    let text = text.replace('\u{2212}', "-").replace(['\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'], " ");
    let whole = text.split(['.', ',']).next().unwrap_or_default();
    if is_grouped(whole, ' ') { text.replace(' ', "").into() } else { text.into() }
}

/// Whether `text` is a whole number with `separator` between its thousands.
fn is_grouped(text: &str, separator: char) -> bool {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    text.trim_start_matches('-').split_once(separator).is_some_and(|(first, rest)| {
        let starts = (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0');
        starts && rest.split(separator).all(|group| group.len() == 3 && is_digits(group))
    })
}

/// `1`, `01` and `1.0` are one label.
pub(super) fn whole_number(label: &str) -> Option<i64> {
    let (whole, fraction) = label.split_once(['.', ',']).unwrap_or((label, ""));
    whole.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'))
}
