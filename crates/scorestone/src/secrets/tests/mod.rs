//! Every key here is made up, and built from parts so that no scanner takes it for a real one.

mod packed;
mod spellings;

use std::borrow::Cow;
use std::io::{Read, Seek, Write};

use super::*;
use crate::edn::Value;
use crate::record::{Candidate, Environment, Facts, Message, Outcome};
use crate::{AttachmentData, Draft, NewAttachment};

fn key(prefix: &str, length: usize) -> String {
    prefix.chars().chain("a1B2c3D4e5F6g7H8".chars().cycle().take(length)).collect()
}

fn keys() -> Vec<String> {
    let token = format!("{}.{}.{}", key("eyJ", 20), key("eyJ", 40), key("", 43));
    let shapes =
        [("sk-", 48), ("sk-ant-api03-", 95), ("sk-proj-", 120), ("ghp_", 36), ("hf_", 34), ("AIza", 35)];
    shapes
        .map(|(prefix, length)| key(prefix, length))
        .into_iter()
        .chain([key("AKIA", 16).to_uppercase(), token])
        .collect()
}

fn configuration(json: &str) -> String {
    String::from_utf8(Redactor::default().configuration(json.as_bytes()).into()).unwrap()
}

#[test]
fn keys_go_wherever_a_word_can_start() {
    let redactor = Redactor::default();
    let surroundings = [
        ("", ""),
        ("KEY=", "\n"),
        (r#"{"a":"x\n"#, r#"\""}"#),
        ("\x1b[0;31m", "."),
        ("?k%3D", "&"),
        ("é", "é"),
    ];
    for key in keys() {
        for (before, after) in surroundings {
            assert_eq!(redactor.text(&format!("{before}{key}{after}")), format!("{before}{REDACTED}{after}"));
        }
    }
    assert_eq!(redactor.removed() as usize, keys().len() * surroundings.len());
}

#[test]
fn only_the_secret_part_of_a_header_url_or_pem_block_goes() {
    let line = key("", 64);
    let (begin, end) = (["-----BEGIN RSA PRIVATE", "KEY-----"].join(" "), "-----END RSA PRIVATE KEY-----");
    for (text, clean) in [
        (format!("Authorization: Bearer {}.", key("", 24)), "Authorization: Bearer [redacted].".into()),
        ("postgres://ada:p%40ss@db:5432/x".into(), "postgres://ada:[redacted]@db:5432/x".into()),
        (format!("{begin}\n{line}\nAb==\n{end}\nmore"), format!("{begin}[redacted]{end}\nmore")),
        (format!(r#""{begin}\n{line}\n{line}\n""#), format!(r#""{begin}[redacted]\n""#)),
    ] {
        assert_eq!(Redactor::default().text(&text), clean);
        assert_eq!(Redactor::default().text(&clean), clean);
    }
}

#[test]
fn look_alikes_stay() {
    let data = format!("{}/{}+{}==", key("", 60), key("AIza", 35), key("", 9));
    for text in [
        "task-sk-learn-pipeline",
        "sk-learn-pipeline-with-cross-validation-v2",
        "risk-assessmentofthequarterlyfigures2024",
        "hf_hub_download(repo_id)",
        "Bearer authentication is used",
        "http://localhost:8080/users/a@b",
        "eyJhbGciOiJIUzI1NiJ9",
        "-----BEGIN PRIVATE KEY----- starts a key",
        &data,
    ] {
        assert!(matches!(Redactor::default().text(text), Cow::Borrowed(_)), "{text}");
    }
}

#[test]
fn credential_fields_lose_their_text_and_nothing_else() {
    assert_eq!(
        configuration(
            r#"{"apiKey":"a\"b","token":7,"x":NaN,"h":{"Authorization":"c"},"api_keys":["d",{"e":"f"}],"g":"h"}"#
        ),
        r#"{"apiKey":"[redacted]","token":7,"x":NaN,"h":{"Authorization":"[redacted]"},"api_keys":["[redacted]",{"e":"[redacted]"}],"g":"h"}"#
    );
    assert_eq!(
        configuration(r#"{"model_args":"model=m,api_key=abc,max_tokens=5,token='d'"}"#),
        r#"{"model_args":"model=m,api_key=[redacted],max_tokens=5,token='[redacted]'"}"#
    );
    let kept = r#"[{"token":null},"a",{"eos_token":"</s>","max_tokens":"5","key":"k","HF_TOKEN":"${HF_TOKEN}"},{"token":"Hi","logprob":-1}]"#;
    assert_eq!(configuration(kept), kept);
    for name in
        ["OPENAI_KEY", "x-api-key", "dbPassword", "AWS_SESSION_TOKEN", "backend_token", "client_secret"]
    {
        assert!(is_credential_name(name), "{name}");
    }
}

#[test]
fn json_stays_valid() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut pieces = keys();
    pieces.extend(
        ["\"", "\\", "\n", " ", "://a:", "@", "token=", "Bearer ", "PRIVATE KEY-----", "-----", "é", "\u{1}"]
            .map(String::from),
    );
    for _ in 0..2000 {
        let mut text = || {
            (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())].as_str()).collect::<String>()
        };
        let json = serde_json::json!({text(): text(), "password": [text(), 1], "z": text()}).to_string();
        let clean = configuration(&json);
        assert!(serde_json::from_str::<serde_json::Value>(&clean).is_ok(), "{json} became {clean}");
    }
}

#[test]
fn a_stream_equals_the_whole_however_it_is_split() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut pieces = keys();
    pieces.extend(["open sesame", "x://a:bcd@e", "words and words"].map(String::from));
    let text: String = (0..20_000).map(|_| format!("{} ", pieces[random.usize(..pieces.len())])).collect();
    let [whole, streamed] = [(); 2].map(|()| Redactor::with_literals(["open sesame"]));
    let mut writer = streamed.writer(Vec::new());
    text.as_bytes().chunks(4099).for_each(|chunk| writer.write_all(chunk).unwrap());
    assert!(writer.finish().unwrap() == whole.text(&text).as_bytes());
    assert_eq!(streamed.removed(), whole.removed());
}

#[test]
fn no_part_of_a_draft_keeps_a_secret() {
    let secret = "pass\"word";
    let (candidate, environment) = (Candidate::named(secret), Environment::named(secret));
    let mut draft = Draft::new(Facts::new(candidate, environment, Outcome::passed(true)));
    draft.facts.checks.extend([(secret.into(), true), (key("sk-", 40), false)]);
    draft.facts.value = Value::Vector(vec![Value::String(secret.into())]).canonical().ok();
    draft.messages.push(Message::new("user", serde_json::json!([secret]).to_string()));
    let mut file = tempfile::tempfile().unwrap();
    write!(file, "a {secret} b").unwrap();
    draft.attachments.push(NewAttachment { name: secret.into(), data: AttachmentData::File(file) });
    draft.attachments.push(NewAttachment::bytes("bytes", secret));

    let redactor = Redactor::with_literals([secret, "a"]);
    draft.redact(&redactor).unwrap();
    assert_eq!((redactor.removed(), draft.facts.checks.len()), (9, 2));
    assert_eq!(draft.facts.candidate, Candidate::named(REDACTED));
    assert!(!format!("{draft:?}{redactor:?}").contains("word"));
    let AttachmentData::File(file) = &mut draft.attachments[0].data else { panic!() };
    let mut text = String::new();
    file.rewind().and_then(|()| file.read_to_string(&mut text)).unwrap();
    assert_eq!(text, "a [redacted] b");
}

#[test]
fn names_that_differ_in_a_key_stay_apart_and_no_password_is_hashed() {
    let redactor = Redactor::with_literals(["hunter22"]);
    let [first, second] = ["a1B2", "c3D4"].map(|part| format!("task sk-{}", part.repeat(6)));
    let name = redactor.name(&first);
    assert!(name.starts_with("task [redacted] #") && name != redactor.name(&second));
    assert_eq!(redactor.name(&name), name);
    assert_eq!(redactor.name("https://me:swordfish@host"), "https://me:[redacted]@host");
    assert_eq!(redactor.name("as hunter22"), "as [redacted]");
    assert_eq!(redactor.name("Authorization: Basic bWU6c3dvcmRmaXNoMTIz"), "Authorization: Basic [redacted]");
    assert_eq!(redactor.name(&format!("{first} hunter22"))[26..], name[15..]);
}

#[test]
fn a_json_attachment_is_cleaned_as_configuration_and_then_as_any_file() {
    let redactor = Redactor::default();
    let key = format!("sk-{}", "a1B2".repeat(10));
    let packed = zstd::encode_all(key.repeat(9).as_bytes(), 1).unwrap();
    let files = [br#"{"a\\": "\"", "api_key": "abc"}"#.into(), key.into_bytes(), packed, b"{}".into()];
    for (index, file) in files.into_iter().enumerate() {
        let mut expected = redactor.configuration(&file).into_owned();
        redactor.contents(&mut expected).unwrap();
        let mut json = file.clone();
        redactor.json_contents(&mut json).unwrap();
        assert_eq!((json == file, &json), (index == 3, &expected));
    }
}
