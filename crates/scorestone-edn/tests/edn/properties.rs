use fastrand::Rng;
use scorestone_edn::{Error, MAX_DEPTH, Spelling, Value};

use crate::{generate, spelling};

#[test]
fn every_value_reads_back_from_its_canonical_text() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..5000 {
        let value = generate::value(&mut rng, 3);
        let text = value.canonical().unwrap();
        assert_eq!(
            (text.to_value(), spelling(text.as_str())),
            (Ok(value), Ok(Spelling::Canonical)),
            "{text:?}"
        );
    }
}

#[test]
fn brackets_count_only_outside_long_strings_full_of_escapes() {
    let mut rng = Rng::with_seed(6);
    for _ in 0..3000 {
        let pieces = ["\"", "\"", "\\", "[", "[[[[[[[[[[[[[[[[[[[[", "é"];
        let text = Value::String((0..rng.usize(..60)).filter_map(|_| rng.choice(pieces)).collect())
            .canonical()
            .unwrap();
        let nested = |depth| format!("[{} {}{}]", text.as_str(), "[".repeat(depth), "]".repeat(depth));
        assert_eq!(spelling(&nested(MAX_DEPTH - 1)), Ok(Spelling::Canonical));
        assert_eq!(spelling(&nested(MAX_DEPTH)), Err(Error::TooDeep));
    }
}

#[test]
fn a_text_is_called_canonical_exactly_when_the_writer_would_write_it() {
    let (mut rng, mut other_spellings) = (Rng::with_seed(2), 0);
    for _ in 0..40_000 {
        let original = generate::value(&mut rng, 2).canonical().unwrap();
        let text = generate::mutated(&mut rng, original.as_str());
        let rewritten = Value::read(text.as_bytes()).map(|value| value.canonical().unwrap());
        let is_same = rewritten.as_ref().is_ok_and(|rewritten| rewritten.as_str() == text);
        assert_eq!(spelling(&text) == Ok(Spelling::Canonical), is_same, "{text:?}");
        other_spellings += usize::from(rewritten.is_ok() && !is_same);
    }
    assert!(other_spellings > 1000);
}
