//! Against the `clojure-reader` crate, and against what Clojure itself reads.

use clojure_reader::edn::{self, Edn};
use fastrand::Rng;
use scorestone_edn::{Error, Float, Keyword, Value};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::generate;

fn from_crate(value: &Edn<'_>) -> Option<Value> {
    Some(match value {
        Edn::Nil => Value::Nil,
        Edn::Bool(value) => Value::Bool(*value),
        Edn::Int(value) => Value::Int(*value),
        Edn::Double(value) => Value::Float(Float::new(value.0)?),
        Edn::Str(text) => Value::String(text.to_string()),
        Edn::Key(name) => Value::Keyword(Keyword::new(name)?),
        Edn::Tagged(tag, inner) => match &**inner {
            Edn::Str(text) if tag == "uuid" => Value::Uuid(text.parse().ok()?),
            _ => return None,
        },
        Edn::Vector(items) => Value::Vector(items.iter().map(from_crate).collect::<Option<_>>()?),
        Edn::Set(items) => Value::Set(items.iter().map(from_crate).collect::<Option<_>>()?),
        Edn::Map(map) => {
            Value::Map(map.iter().map(|(k, v)| from_crate(k).zip(from_crate(v))).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

#[test]
fn another_reader_agrees_on_all_that_we_write_and_on_respellings() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..10_000 {
        let value = generate::value(&mut rng, 3);
        let text = value.canonical().unwrap();
        assert_eq!(
            edn::read_string(text.as_str()).ok().as_ref().and_then(from_crate),
            Some(value),
            "{text:?}"
        );

        // That reader lacks some of Clojure's escapes, so its refusals prove nothing.
        let text = generate::mutated(&mut rng, text.as_str());
        if let (Ok(ours), Ok(theirs)) = (Value::read(text.as_bytes()), edn::read_string(&text)) {
            assert!(from_crate(&theirs).is_none_or(|theirs| theirs == ours), "{text:?}");
        }
    }
}

/// A vector's value, if it is a portable one.
fn from_vector(value: &Json) -> Option<Value> {
    let (text, items) = (value[1].as_str(), value[1].as_array().into_iter().flatten());
    Some(match value[0].as_str()? {
        "nil" => Value::Nil,
        "bool" => Value::Bool(value[1].as_bool()?),
        "int" => Value::Int(text?.parse().ok()?),
        "float" => Value::Float(Float::new(text?.parse().ok()?)?),
        "string" => Value::String(text?.into()),
        "keyword" => Value::Keyword(Keyword::new(text?)?),
        "uuid" => Value::Uuid(text?.parse().ok()?),
        "vector" => Value::Vector(items.map(from_vector).collect::<Option<_>>()?),
        "set" => Value::Set(items.map(from_vector).collect::<Option<_>>()?),
        "map" => Value::Map(
            items.map(|pair| from_vector(&pair[0]).zip(from_vector(&pair[1]))).collect::<Option<_>>()?,
        ),
        _ => return None,
    })
}

/// Whether `text` has a spelling that Clojure takes and the portable subset leaves out.
fn has_clojure_only_syntax(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['+', '-']);
    let odd_number = unsigned.starts_with(|first: char| first.is_ascii_digit())
        && (unsigned.starts_with('0')
            || unsigned.contains(['r', '/'])
            || text.ends_with('.')
            || text.contains(".e"));
    let octal_escape =
        text.split('\\').skip(1).any(|after| after.starts_with(|first: char| first.is_ascii_digit()));
    let short_uuid =
        text.starts_with("#uuid") && text.split('"').nth(1).is_some_and(|digits| digits.len() != 36);
    let odd_space = text.starts_with(['\u{b}', '\u{1c}', '\u{2003}', '\u{2028}']);
    odd_number
        || octal_escape
        || short_uuid
        || odd_space
        || ["#_", "#:", "^"].iter().any(|mark| text.contains(mark))
}

#[test]
#[ignore = "needs SCORESTONE_EDN_VECTORS: a file of inputs with what Clojure makes of them"]
fn clojure_agrees() {
    let lines = std::fs::read_to_string(std::env::var("SCORESTONE_EDN_VECTORS").unwrap()).unwrap();
    let mut accepted = 0;
    for line in lines.lines() {
        let mut parser = serde_json::Deserializer::from_str(line);
        parser.disable_recursion_limit();
        let vector = Json::deserialize(&mut parser).unwrap();
        let input = vector["input"].as_str().unwrap();
        let portable = (vector["clojure"] == "value").then(|| from_vector(&vector["value"])).flatten();
        match (Value::read(input.as_bytes()), portable) {
            (Ok(ours), theirs) => {
                assert_eq!(Some(ours), theirs, "{input:?}");
                accepted += 1;
            }
            (Err(Error::TooDeep), Some(theirs)) if theirs.canonical().is_err() => {}
            (Err(_), theirs) => assert!(theirs.is_none() || has_clojure_only_syntax(input), "{input:?}"),
        }
    }
    assert!(accepted > 70, "only {accepted} inputs were accepted");
}
