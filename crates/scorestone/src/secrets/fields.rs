//! Credential fields in JSON configuration.

use std::ops::Range;

use memchr::{memchr_iter, memchr2, memmem};

use super::REDACTED;
use super::shapes::{is_word, leading};

/// Endings of names, in lower case and without separators.
const CREDENTIALS: &[&str] = &[
    "apikey",
    "apikeys",
    "accesskey",
    "accountkey",
    "authkey",
    "authorization",
    "credential",
    "credentials",
    "masterkey",
    "passphrase",
    "passwd",
    "password",
    "privatekey",
    "secret",
    "secretkey",
    "subscriptionkey",
];

/// What comes before "token" where it means a piece of text.
const OF_TEXT: &[&str] = &[
    "bos", "cls", "end", "eos", "eot", "first", "last", "mask", "max", "next", "pad", "per", "prefix", "sep",
    "special", "start", "stop", "unk",
];

/// Longer text is prose or code, and no list of settings.
const LONGEST_SETTINGS: usize = 4096;

/// Whether a field or an environment variable of this name holds a credential: `api_key`, `Authorization`,
/// `HF_TOKEN` and `dbPassword` do, and `max_tokens` and `eos_token` do not.
pub fn is_credential_name(name: &str) -> bool {
    is_credential(name.as_bytes())
}

fn is_credential(name: &[u8]) -> bool {
    // This runs for every key of every record, and most end in another way.
    if !name.last().is_some_and(|last| b"delnsty".contains(&last.to_ascii_lowercase())) {
        return false;
    }
    let ends_with = |ending: &str| {
        let mut letters = name.iter().rev().filter(|byte| !b"-_. ".contains(byte));
        ending
            .bytes()
            .rev()
            .all(|wanted| letters.next().is_some_and(|byte| byte.eq_ignore_ascii_case(&wanted)))
    };
    if ends_with("token") {
        let stem = &name[..name.len() - 5];
        let word =
            stem.rsplit(|byte| !byte.is_ascii_alphabetic()).find(|word| !word.is_empty()).unwrap_or(&[]);
        let start =
            word.iter().rposition(u8::is_ascii_uppercase).filter(|_| word.iter().any(u8::is_ascii_lowercase));
        return !OF_TEXT.iter().any(|text| word[start.unwrap_or(0)..].eq_ignore_ascii_case(text.as_bytes()));
    }
    name.ends_with(b"_KEY")
        || name.eq_ignore_ascii_case(b"cookie")
        || CREDENTIALS.iter().any(|end| ends_with(end))
}

/// The credentials in `json`, in order. Each lies within a string, so numbers stay numbers.
pub(super) fn find(json: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut done) = (Vec::new(), 0);
    // How deep the scan is in a credential's value, while it is in one.
    let mut depth: Option<u32> = None;
    while let Some(string) = next_string(json, done) {
        depth = depth.and_then(|depth| json[done..string.start].iter().try_fold(depth, deeper));
        done = string.end + 1;
        let (text, after) = (&json[string.clone()], json[done..].trim_ascii_start());
        if after.starts_with(b":") {
            depth = depth.or(is_credential(text).then_some(0));
        } else if depth.is_none() {
            found.extend(settings(text).map(|value| string.start + value.start..string.start + value.end));
        } else if !is_placeholder(text) && !is_scored_text(after) {
            found.push(string);
        }
    }
    found
}

/// The depth in a value after `byte`; `None` if that ends the value.
fn deeper(depth: u32, byte: &u8) -> Option<u32> {
    match (depth, byte) {
        (_, b'[' | b'{') => Some(depth.saturating_add(1)),
        (0, b',') | (0 | 1, b']' | b'}') => None,
        (_, b']' | b'}') => Some(depth - 1),
        _ => Some(depth),
    }
}

/// What is between the quotes of the next string.
fn next_string(json: &[u8], from: usize) -> Option<Range<usize>> {
    let start = from + json[from..].iter().position(|&byte| byte == b'"')? + 1;
    let mut end = start;
    loop {
        end += memchr2(b'"', b'\\', json.get(end..)?)?;
        if json[end] == b'"' {
            return Some(start..end);
        }
        end += 2;
    }
}

/// The credentials among the `name=value` settings of one line, such as a query or a list of arguments.
fn settings(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let text = if text.len() <= LONGEST_SETTINGS { text } else { &[] };
    let mut done = 0;
    memchr_iter(b'=', text).filter_map(move |equals| {
        let name = text.get(done..equals)?.rsplit(|byte| !is_word(byte)).next()?;
        if !is_credential(name) || memmem::find(text, br"\n").is_some() {
            return None;
        }
        let quote = [&b"'"[..], br#"\""#].into_iter().find(|quote| text[equals + 1..].starts_with(quote));
        let start = equals + 1 + quote.map_or(0, <[u8]>::len);
        let value = leading(&text[start..], |byte| !br",&; '\".contains(byte));
        done = start + value.len();
        (!is_placeholder(value) && value[0] != b'=').then_some(start..done)
    })
}

fn is_placeholder(value: &[u8]) -> bool {
    let variable = value.strip_prefix(b"${").and_then(|rest| rest.strip_suffix(b"}"));
    value.is_empty() || value == REDACTED.as_bytes() || variable.is_some_and(|name| name.iter().all(is_word))
}

/// Models report each piece of their output as a `token` with a `logprob`.
fn is_scored_text(after: &[u8]) -> bool {
    let next = after.strip_prefix(b",").unwrap_or_default().trim_ascii_start();
    next.starts_with(br#""logprob""#) || next.starts_with(br#""bytes""#)
}
