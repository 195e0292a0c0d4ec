use std::io::BufReader;

use serde_json::{Value, json};

use super::scanner::Scanner;
use super::*;

fn random_value(rng: &mut fastrand::Rng, depth: u8) -> Value {
    let letters: Vec<char> = "a\"\\u/[]{},: \n\u{1}é😀".chars().collect();
    let text = |rng: &mut fastrand::Rng| -> String {
        (0..rng.usize(..8)).filter_map(|_| rng.choice(&letters)).collect()
    };
    match rng.u8(..if depth == 0 { 4 } else { 6 }) {
        0 => json!(rng.bool()),
        1 => json!(rng.i32(..)),
        2 | 3 => json!(text(rng)),
        4 => (0..rng.usize(..4)).map(|_| random_value(rng, depth - 1)).collect(),
        _ => (0..rng.usize(..4)).map(|_| (text(rng), random_value(rng, depth - 1))).collect(),
    }
}

#[test]
fn splitting_and_respelling_agree_with_another_parser_wherever_buffers_end() {
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..400 {
        let values: Vec<Value> = (0..rng.usize(..5)).map(|_| random_value(&mut rng, 3)).collect();
        let text = serde_json::to_string_pretty(&values).unwrap().replace('😀', r"\ud83d\uDE00");
        let mut scanner = Scanner::new(BufReader::with_capacity(rng.usize(1..9), text.as_bytes()));
        let mut taken = Vec::new();
        scanner.items(|json| json.take().map(|item| taken.push(item))).unwrap();
        scanner.finish().unwrap();
        assert_eq!(taken.len(), values.len());
        for (item, value) in taken.iter().zip(&values) {
            assert_eq!(compact(item), value.to_string().as_bytes());
            let canonical = Json::parse(item).unwrap().canonical();
            assert_eq!(&serde_json::from_str::<Value>(&canonical).unwrap(), value);
        }
        let cut = &text.as_bytes()[..rng.usize(..text.len())];
        assert!(Scanner::new(cut).items(Scanner::skip).is_err());
    }
}

#[test]
fn only_lone_surrogates_are_mended() {
    let mut json = br#""\ud83d \ude00 \ud83d\ud83d\ude00 \\ud83d \\\ud83d""#.to_vec();
    mend_surrogates(&mut json);
    assert_eq!(Json::parse(&json).unwrap().text(), "\u{fffd} \u{fffd} \u{fffd}😀 \\ud83d \\\u{fffd}");
}

#[test]
fn pythons_numbers_are_read() {
    let object = Object::parse(br#"{"a": NaN, "b": -Infinity, "c": 3.0, "d": "4", "e": 1e999}"#).unwrap();
    assert!(object.get("a").number().unwrap().is_nan());
    assert_eq!(object.get("b").number(), Some(f64::NEG_INFINITY));
    assert_eq!(["c", "d", "e"].map(|key| object.get(key).count()), [Some(3), None, None]);
}

#[test]
fn compacting_repairs_nothing() {
    assert!(Json::parse(&compact(b"[1 2]")).is_err());
}

#[test]
fn nesting_is_limited() {
    let nested = |depth: usize| format!("{{\"a\":{}{}}}", "[".repeat(depth), "]".repeat(depth));
    assert!(Object::parse(nested(200).as_bytes()).is_ok());
    assert!(Object::parse(nested(100_000).as_bytes()).unwrap_err().0.contains("200 levels"));
}

#[test]
fn damaged_json_is_read_or_refused_as_another_parser_would() {
    let pieces = [
        "\"", "\\", "\\u", "\\ud83d", "\\/", ",", ":", "[", "]", "{", "}", " ", "\n", "\x0c", "0", "-", ".",
        "e", "null", "NaN",
    ];
    let mut rng = fastrand::Rng::with_seed(11);
    for _ in 0..5000 {
        let mut text = random_value(&mut rng, 3).to_string().into_bytes();
        for _ in 0..rng.usize(..4) {
            let at = rng.usize(..=text.len());
            let end = text.len().min(at + rng.usize(..2));
            text.splice(at..end, rng.choice(pieces).unwrap().bytes());
        }
        crate::conformance::assert_json_is_read_alike(&text);
    }
}

#[test]
fn a_string_keeps_its_byte_order_mark_and_replaces_what_is_not_utf8() {
    let cases: [(&[u8], &str); 5] = [
        (b"\"\xef\xbb\xbfcaf\xc3\xa9\"", "\u{feff}café"),
        (b"\"caf\xe9 noir\"", "caf\u{fffd} noir"),
        (b"\"cut \xf0\x9f\x98\"", "cut \u{fffd}"),
        (b"\"\xff\xfea\"", "\u{fffd}\u{fffd}a"),
        (b"\"\xed\xa0\x80\"", "\u{fffd}\u{fffd}\u{fffd}"),
    ];
    for (json, text) in cases {
        assert_eq!(Json::parse(json).unwrap().text(), text);
        assert_eq!(String::from_utf8_lossy(&json[1..json.len() - 1]), text);
    }
}

#[test]
fn objects_and_paths_give_what_single_steps_do() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..2000 {
        let value = random_value(&mut rng, 4);
        let text = serde_json::to_string_pretty(&json!([{"top": value}, value])).unwrap();
        let json = Json::parse(text.as_bytes()).unwrap();
        let objects: Vec<_> = json.objects().collect();
        assert_eq!(format!("{objects:?}"), format!("{:?}", Vec::from_iter(json.items().map(Json::object))));

        let (mut path, mut expected) = ("top".to_owned(), &value);
        while let Some((key, inner)) = expected.as_object().and_then(|fields| rng.choice(fields.iter())) {
            (path, expected) = (format!("{path}.{key}"), inner);
        }
        assert_eq!(&serde_json::from_slice::<Value>(objects[0].at(&path).bytes()).unwrap(), expected);
        assert!(objects[0].at(&format!("{path}.absent")).is_null());
    }
}
