//! Seeded values and damaged texts.

use fastrand::Rng;
use scorestone_edn::{Float, Keyword, Value};

pub(crate) fn value(rng: &mut Rng, depth: usize) -> Value {
    let children = |rng: &mut Rng| (0..rng.usize(..5)).map(|_| value(rng, depth - 1)).collect::<Vec<_>>();
    match rng.u8(..if depth == 0 { 8 } else { 11 }) {
        0 => Value::Nil,
        1 => Value::Bool(rng.bool()),
        2 => Value::Int(rng.i64(..) >> rng.u32(..64)),
        3 => Value::Float(Float::new(f64::from_bits(rng.u64(..))).unwrap_or_default()),
        4 => Value::Float(Float::new(f64::from(rng.i16(..)) / 8.0).unwrap()),
        5 => Value::String((0..rng.usize(..6)).map(|_| character(rng)).collect()),
        6 => Value::Keyword(
            Keyword::new(rng.choice(["a", "a-b", "a/b", "ab?", "nil", "eof", "+"]).unwrap()).unwrap(),
        ),
        7 => Value::Uuid(uuid::Uuid::from_u128(rng.u128(..))),
        8 => Value::Vector(children(rng)),
        9 => Value::Set(children(rng).into_iter().collect()),
        _ => Value::Map(children(rng).into_iter().zip(children(rng)).collect()),
    }
}

fn character(rng: &mut Rng) -> char {
    if rng.bool() {
        rng.choice("\"\\\r\n\t ![]{};#a\0".chars().collect::<Vec<_>>()).unwrap()
    } else {
        rng.char(..)
    }
}

/// `text` with a few characters added, removed or replaced.
pub(crate) fn mutated(rng: &mut Rng, text: &str) -> String {
    let marks: Vec<char> = "[]{}#\"\\ ,;\n:-+.eE01uAné_".chars().collect();
    let mut characters: Vec<char> = text.chars().collect();
    for _ in 0..rng.usize(1..3) {
        let at = rng.usize(..=characters.len());
        let end = (at + rng.usize(..2)).min(characters.len());
        characters.splice(at..end, rng.choice(&marks).copied().filter(|_| rng.u8(..4) > 0));
    }
    characters.into_iter().collect()
}
