//! The type of a column of metadata. A table's metadata is all text, so text can be a number or a flag too.
//! A column has a type only if that keeps all of its different values apart.

use serde_json::Value as Json;

use crate::value::{Kind, Value};

/// What tables write for no value. In a column of text it stays text.
const BLANKS: [&str; 8] = ["", "NaN", "nan", "NA", "N/A", "#N/A", "null", "None"];

/// Floats hold every whole number up to this size.
const EXACT_IN_FLOAT: u64 = 1 << 53;

/// Floats tell apart all decimals with this many digits.
const SAFE_DIGITS: usize = 15;

/// What all values so far can be read as. Their order does not matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Readings {
    has_values: bool,
    flags: bool,
    integers: bool,
    /// Numbers, none of them written with zeros at its end.
    plain_floats: bool,
    /// Numbers with equally many decimals, as `0.50` and `1.25`, unlike the versions `3.9` and `3.10`.
    decimals: Decimals,
    nested: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Decimals {
    Any,
    Exactly(usize),
    Mixed,
}

impl Readings {
    /// Those of no values at all.
    pub(crate) const ANY: Self = Self {
        has_values: false,
        flags: true,
        integers: true,
        plain_floats: true,
        decimals: Decimals::Any,
        nested: true,
    };

    const TEXT: Self = Self {
        has_values: true,
        flags: false,
        integers: false,
        plain_floats: false,
        decimals: Decimals::Mixed,
        nested: false,
    };

    pub(crate) fn of(value: &Json) -> Self {
        match value {
            Json::Null => Self::ANY,
            Json::Bool(_) => Self { flags: true, ..Self::TEXT },
            Json::Array(_) | Json::Object(_) => Self { nested: true, ..Self::TEXT },
            Json::Number(number) if number.is_f64() => Self { plain_floats: true, ..Self::TEXT },
            Json::Number(number) => number.as_i64().map_or(Self::TEXT, Self::of_integer),
            Json::String(text) => Self::of_text(text.trim()),
        }
    }

    fn of_integer(number: i64) -> Self {
        Self { integers: true, plain_floats: number.unsigned_abs() <= EXACT_IN_FLOAT, ..Self::TEXT }
    }

    fn of_text(text: &str) -> Self {
        if BLANKS.contains(&text) {
            return Self { nested: false, ..Self::ANY };
        } else if flag(text).is_some() {
            return Self { flags: true, ..Self::TEXT };
        }
        // JSON's numbers have no zeros in front, which ids such as `007` do.
        let Ok(number) = text.parse::<serde_json::Number>() else { return Self::TEXT };
        let (digits, exponent) = text.split_once(['e', 'E']).unzip();
        let digits = digits.unwrap_or(text);
        let decimals = digits.split_once('.').map(|(_, decimals)| decimals);
        let significant =
            digits.trim_start_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
        let is_exact =
            significant <= SAFE_DIGITS || number.as_f64().is_some_and(|float| spells(float, digits));
        match (decimals, exponent) {
            (None, None) => number.as_i64().map_or(Self::TEXT, Self::of_integer),
            // `12e45` is more often the start of a hash.
            (_, Some(exponent)) => {
                Self { plain_floats: is_exact && exponent.starts_with(['+', '-']), ..Self::TEXT }
            }
            (Some(decimals), None) if is_exact => Self {
                plain_floats: decimals == "0" || !decimals.ends_with('0'),
                decimals: Decimals::Exactly(decimals.len()),
                ..Self::TEXT
            },
            _ => Self::TEXT,
        }
    }

    /// Those of both sets of values together.
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            has_values: self.has_values || other.has_values,
            flags: self.flags && other.flags,
            integers: self.integers && other.integers,
            plain_floats: self.plain_floats && other.plain_floats,
            decimals: match (self.decimals, other.decimals) {
                (Decimals::Any, decimals) | (decimals, Decimals::Any) => decimals,
                (left, right) if left == right => left,
                _ => Decimals::Mixed,
            },
            nested: self.nested && other.nested,
        }
    }

    pub(crate) fn kind(self) -> Kind {
        match self {
            Self { has_values: false, .. } => Kind::Text,
            Self { flags: true, .. } => Kind::Flag,
            Self { integers: true, .. } => Kind::Integer,
            Self { plain_floats: true, .. } | Self { decimals: Decimals::Exactly(_), .. } => Kind::Float,
            Self { nested: true, .. } => Kind::Json,
            _ => Kind::Text,
        }
    }
}

fn flag(text: &str) -> Option<bool> {
    [("true", true), ("false", false)]
        .into_iter()
        .find_map(|(word, flag)| text.eq_ignore_ascii_case(word).then_some(flag))
}

/// Whether `digits` are those of the shortest spelling of `float`.
fn spells(float: f64, digits: &str) -> bool {
    let bare = |text: &str| text.replace(['-', '.'], "").trim_matches('0').to_owned();
    bare(&float.to_string()) == bare(digits)
}

/// `value` in a column of this kind; `None` if it does not fit there.
pub(crate) fn typed(value: &Json, kind: Kind) -> Option<Value<'static>> {
    match (value, kind) {
        (Json::Null, _) => Some(Value::Null),
        (Json::String(text), Kind::Text) => Some(Value::Text(text.clone().into())),
        (_, Kind::Text) => Some(Value::Text(value.to_string().into())),
        (_, Kind::Json) => Some(Value::Json(value.to_string().into())),
        (Json::String(text), _) if BLANKS.contains(&text.trim()) => Some(Value::Null),
        (Json::String(text), Kind::Flag) => flag(text.trim()).map(Value::Flag),
        (Json::String(text), Kind::Integer) => text.trim().parse().ok().map(Value::Integer),
        (Json::String(text), Kind::Float) => text.trim().parse().ok().map(Value::Float),
        (_, Kind::Flag) => value.as_bool().map(Value::Flag),
        (_, Kind::Integer) => value.as_i64().map(Value::Integer),
        (_, Kind::Float) => value.as_f64().map(Value::Float),
        (_, Kind::Id | Kind::Time) => None,
    }
}
