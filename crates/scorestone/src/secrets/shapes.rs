//! Well-known shapes of keys. None holds a quote or ends inside an escape, so JSON stays valid without them.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::memmem;

/// What stands where a secret was. It needs no escape in JSON.
pub const REDACTED: &str = "[redacted]";

/// How far past its prefix a shape is followed.
pub(super) const LONGEST: usize = 16 << 10;

/// How much of what precedes a prefix decides whether a key starts there.
pub(super) const CONTEXT: usize = 48;

/// What follows a prefix.
#[derive(Clone, Copy)]
enum Body {
    /// At least this many letters and digits.
    Plain(usize),
    /// At least this many letters, digits, dashes and underscores, which do not read as words.
    Dashed(usize),
    /// Exactly this many of a kind. Such a prefix can also occur in base64 data.
    Exact(usize, fn(&u8) -> bool),
    /// The rest of a JSON Web Token.
    WebToken,
    /// The credentials of an HTTP scheme. The prefix stays.
    Scheme,
    /// `user:password@`, of which the password goes.
    UserInfo,
    /// The lines of a PEM block. Its first and last stay.
    Pem,
}

const SHAPES: &[(&str, Body)] = &[
    ("sk-", Body::Dashed(20)), // OpenAI, Anthropic, OpenRouter, DeepSeek
    ("sk_live_", Body::Plain(16)),
    ("sk_test_", Body::Plain(16)),
    ("rk_live_", Body::Plain(16)),
    ("AKIA", Body::Exact(16, is_upper_or_digit)),
    ("ASIA", Body::Exact(16, is_upper_or_digit)),
    ("AIza", Body::Exact(35, is_word)),
    ("ya29.", Body::Dashed(20)),
    ("ghp_", Body::Plain(30)),
    ("gho_", Body::Plain(30)),
    ("ghu_", Body::Plain(30)),
    ("ghs_", Body::Plain(30)),
    ("ghr_", Body::Plain(30)),
    ("github_pat_", Body::Dashed(22)),
    ("glpat-", Body::Dashed(20)),
    ("hf_", Body::Plain(30)),
    ("gsk_", Body::Plain(30)),
    ("xai-", Body::Plain(30)),
    ("r8_", Body::Plain(30)),
    ("pplx-", Body::Plain(30)),
    ("nvapi-", Body::Dashed(30)),
    ("tvly-", Body::Dashed(20)),
    ("npm_", Body::Plain(36)),
    ("pypi-AgE", Body::Dashed(30)),
    ("xoxb-", Body::Dashed(20)),
    ("xoxp-", Body::Dashed(20)),
    ("xapp-", Body::Dashed(20)),
    ("eyJ", Body::WebToken),
    ("Bearer ", Body::Scheme),
    (": Basic ", Body::Scheme),
    ("://", Body::UserInfo),
    ("PRIVATE KEY-----", Body::Pem),
];

static PREFIXES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let prefixes = SHAPES.iter().map(|(prefix, _)| prefix);
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .build(prefixes)
        .expect("they are few and short")
});

/// The keys in `bytes`, in order.
pub(super) fn find(bytes: &[u8]) -> Vec<Range<usize>> {
    let mut keys: Vec<Range<usize>> = Vec::new();
    for prefix in PREFIXES.find_iter(bytes) {
        if keys.last().is_none_or(|last| last.end <= prefix.start()) {
            keys.extend(key_at(bytes, prefix.range(), SHAPES[prefix.pattern().as_usize()].1));
        }
    }
    keys
}

/// Whether a secret is known by its own prefix, as the random keys are that services issue. Passwords are only
/// known by what stands around them.
pub(super) fn is_issued_key(secret: &[u8]) -> bool {
    find(secret).first() == Some(&(0..secret.len()))
}

fn key_at(bytes: &[u8], prefix: Range<usize>, body: Body) -> Option<Range<usize>> {
    let before = &bytes[prefix.start.saturating_sub(CONTEXT)..prefix.start];
    let rest = &bytes[prefix.end..bytes.len().min(prefix.end + LONGEST)];
    let whole = |length: usize| prefix.start..prefix.end + length;
    let inner = |part: Range<usize>| prefix.end + part.start..prefix.end + part.end;
    match body {
        Body::Scheme => {
            let token = leading(rest, |byte| is_word(byte) || is_base64(byte) || b".~".contains(byte));
            let token = &token[..token.iter().rposition(|&byte| byte != b'.')? + 1];
            (token.len() >= 12 && is_random(token)).then(|| inner(0..token.len()))
        }
        Body::UserInfo => password(rest).map(inner),
        Body::Pem => pem_lines(rest).map(|length| inner(0..length)),
        _ if !starts_word(before) => None,
        Body::Plain(least) => {
            Some(leading(rest, u8::is_ascii_alphanumeric).len()).filter(|&length| length >= least).map(whole)
        }
        Body::Dashed(least) => {
            let key = leading(rest, is_word);
            (key.len() >= least && is_random(key)).then(|| whole(key.len()))
        }
        Body::Exact(length, kind) => {
            let in_data = before.len() == CONTEXT && before.iter().all(is_base64) && !before.ends_with(b"=");
            let ends = rest.get(length).is_none_or(|byte| !byte.is_ascii_alphanumeric());
            (!in_data && ends && rest.get(..length)?.iter().all(kind)).then(|| whole(length))
        }
        Body::WebToken => {
            let header = leading(rest, is_word).len();
            let claims = leading(rest[header..].strip_prefix(b".eyJ")?, is_word).len();
            let signature = leading(rest[header + 4 + claims..].strip_prefix(b".")?, is_word).len();
            (signature >= 16).then(|| whole(header + claims + signature + 5))
        }
    }
}

/// Whether a word starts after `before`. An escape or a colour code ends in a letter or digit, and is no word.
fn starts_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'\\', b'u', _, _, _, _] | [.., b'%', _, _] => true,
        [code @ .., b'm'] => {
            code.iter().rfind(|byte| !byte.is_ascii_digit() && **byte != b';') == Some(&b'[')
        }
        [.., last] => !is_word(last),
        [] => true,
    }
}

/// Tells a key from words that are joined by dashes.
fn is_random(key: &[u8]) -> bool {
    let longest = key.split(|byte| !byte.is_ascii_alphanumeric()).map(<[u8]>::len).max().unwrap_or(0);
    let is_turn = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && (pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
    };
    longest >= 20 || longest >= 10 && key.windows(2).filter(is_turn).count() >= 4
}

fn password(rest: &[u8]) -> Option<Range<usize>> {
    let authority = leading(rest, |byte| byte.is_ascii_graphic() && !br#"/\"'`?#<>[]{},"#.contains(byte));
    let at = memchr::memrchr(b'@', authority)?;
    let start = memchr::memchr(b':', &authority[..at])? + 1;
    (start < at).then_some(start..at)
}

/// The length of a private key's lines, also where they are escaped or cut short.
fn pem_lines(rest: &[u8]) -> Option<usize> {
    let end = memmem::find(rest, b"-----");
    let is_line = |byte: &u8| is_base64(byte) || byte.is_ascii_whitespace() || br"\:,-".contains(byte);
    let lines = leading(&rest[..end.unwrap_or(rest.len())], is_line);
    let mut offset = 0;
    let mut last_long = None;
    for run in lines.split(|byte| !is_base64(byte)) {
        last_long = (run.len() >= 24).then_some(offset + run.len()).or(last_long);
        offset += run.len() + 1;
    }
    last_long.map(|cut| end.filter(|&end| end == lines.len()).unwrap_or(cut))
}

pub(super) fn leading(bytes: &[u8], kind: impl Fn(&u8) -> bool) -> &[u8] {
    &bytes[..bytes.iter().take_while(|byte| kind(byte)).count()]
}

pub(super) fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_".contains(byte)
}

fn is_base64(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(byte)
}

fn is_upper_or_digit(byte: &u8) -> bool {
    byte.is_ascii_uppercase() || byte.is_ascii_digit()
}
