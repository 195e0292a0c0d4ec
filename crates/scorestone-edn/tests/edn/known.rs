use scorestone_edn::{Error, MAX_DEPTH, Value, Writer};

fn rewritten(text: &str) -> Result<String, Error> {
    Ok(Value::read(text.as_bytes())?.canonical()?.as_str().into())
}

#[test]
fn the_canonical_text_is_pinned() {
    for (text, canonical) in [
        ("[+1, -0 -9223372036854775808]", "[1 0 -9223372036854775808]"),
        ("[1.50 -0.0 1E3 0.00001 0.000001 4.9E-324]", "[1.5 0.0 1000.0 0.00001 1e-6 5e-324]"),
        ("[1e15 1e16 1.25e16 0.30000000000000004]", "[1000000000000000.0 1e16 1.25e16 0.30000000000000004]"),
        ("\"\\u00e9\\t\\n\r\\\"\\\\\\ud83d\\ude00\"", "\"é\t\n\\r\\\"\\\\😀\""),
        ("#uuid\"0F8E7D6C-5B4A-4392-8170-A1B2C3D4E5F6\"", "#uuid \"0f8e7d6c-5b4a-4392-8170-a1b2c3d4e5f6\""),
        ("#{:b 10 9 \"a\" \"a b\" nil [] :a :a-b}", "#{\"a b\" \"a\" 10 9 :a :a-b :b [] nil}"),
        ("{:b 1 ; why\n :a {}}", "{:a {} :b 1}"),
    ] {
        assert_eq!(rewritten(text).as_deref(), Ok(canonical));
    }
}

#[test]
fn each_refusal_has_its_tag() {
    let not_portable =
        ["010", "1N", "1.", "1e400", "##NaN", "9223372036854775808", "(1)", "a", "\\a", ":1", "#_1 2"];
    let malformed = ["[1", "[1}", "{:a}", "\"a", "\"\\ud83d\"", "\"\\u+041\"", "#uuid \"1-2-3-4-5\"", "]"];
    for text in not_portable.into_iter().chain(malformed) {
        assert_eq!(rewritten(text), Err(Error::Syntax), "{text}");
    }
    assert_eq!(rewritten(" ;nothing"), Err(Error::NoValue));
    assert_eq!(rewritten("{} :eof"), Err(Error::Trailing));
    assert_eq!(rewritten("#{0.0 -0.0}"), Err(Error::Duplicate));
    assert_eq!(rewritten("{\"A\" 1 \"\\u0041\" 2}"), Err(Error::Duplicate));
    assert_eq!(Value::read(b"\"\xff\""), Err(Error::Utf8));
}

#[test]
fn depth_is_exact_in_both_directions() {
    let nested = |depth| format!("{}\"[[\" ;[[\n{}", "[".repeat(depth), "]".repeat(depth));
    let deepest = Value::read(nested(MAX_DEPTH).as_bytes()).unwrap();
    let text = deepest.canonical().unwrap();
    for depth in [MAX_DEPTH + 1, 1 << 20] {
        assert_eq!(rewritten(&nested(depth)), Err(Error::TooDeep));
    }
    assert_eq!(Value::Vector(vec![deepest]).canonical(), Err(Error::TooDeep));
    assert_eq!(Writer::encode(|writer| writer.items([&text], Writer::verbatim)), Err(Error::TooDeep));
}
