//! Replacing the secrets that the searches find.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use memchr::memmem::Finder;

use super::{REDACTED, Rules, fields, search, values};

/// A shorter literal would match ordinary text.
const SHORTEST_LITERAL: usize = 6;

/// Replaces well-known key shapes, the values that follow a credential's name, and any literal values that it was
/// given, with [`REDACTED`]. Threads can share one.
#[derive(Default)]
pub struct Redactor {
    pub(super) literals: Vec<Finder<'static>>,
    pub(super) rules: Rules,
    pub(super) removed: AtomicU64,
    /// What it has replaced, whether that came masked or not.
    pub(super) replaced: AtomicU64,
}

impl Redactor {
    /// A redactor that also removes these values, as they are and as JSON spells them. Values of fewer than
    /// six bytes are ignored.
    pub fn with_literals(values: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut spellings = Vec::new();
        for value in values {
            let value = value.as_ref().trim();
            if value.len() >= SHORTEST_LITERAL {
                let quoted = serde_json::Value::from(value).to_string();
                let escaped = &quoted[1..quoted.len() - 1];
                spellings.extend([value.to_owned(), escaped.to_owned(), in_ascii(escaped)]);
            }
        }
        spellings.dedup();
        let literals = spellings.iter().map(|text| Finder::new(text).into_owned()).collect();
        Self { literals, ..Self::default() }
    }

    /// One that finds only what the first import rules found, to recognise what those stored.
    #[doc(hidden)]
    pub fn of_first_rules() -> Self {
        Self { rules: Rules::First, ..Self::default() }
    }

    /// One that finds the same, with a count of its own.
    pub(super) fn apart(&self) -> Self {
        Self { literals: self.literals.clone(), rules: self.rules, ..Self::default() }
    }

    /// How many secrets it has removed so far. Each occurrence counts, unless it came masked already.
    pub fn removed(&self) -> u64 {
        self.removed.load(Ordering::Relaxed)
    }

    /// Text without secrets. It is borrowed if it had none.
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.bytes(text.as_bytes()) {
            Cow::Borrowed(_) => text.into(),
            Cow::Owned(bytes) => {
                String::from_utf8(bytes).expect("a secret is made of whole characters").into()
            }
        }
    }

    /// Bytes without secrets. They are borrowed if they had none.
    pub fn bytes<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        self.replace(bytes, self.find(bytes))
    }

    /// JSON without secrets, and without the values of [credential fields](super::is_credential_name), which include
    /// those of `name=value` settings in a line of text. Everything else stays as it is spelled, `NaN` too.
    pub fn configuration<'a>(&self, json: &'a [u8]) -> Cow<'a, [u8]> {
        self.replace(json, self.find_beside(json, fields::find(json, self.rules)))
    }

    /// An error's text, cleaned as [configuration](Self::configuration) is, and without the credentials of
    /// `name=value` settings anywhere in it.
    pub fn error(&self, text: &str) -> Vec<u8> {
        let text = text.as_bytes();
        let named = [fields::find(text, self.rules), fields::find_settings(text, self.rules)].concat();
        self.replace(text, self.find_beside(text, named)).into_owned()
    }

    /// The secrets in `bytes`: in order, and with overlapping ones joined.
    pub(super) fn find(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        self.find_beside(bytes, Vec::new())
    }

    fn find_beside(&self, bytes: &[u8], mut found: Vec<Range<usize>>) -> Vec<Range<usize>> {
        search::find(bytes, self.rules, &mut found);
        for literal in &self.literals {
            found.extend(literal.find_iter(bytes).map(|start| start..start + literal.needle().len()));
        }
        search::joined(found)
    }

    pub(super) fn replace<'a>(&self, bytes: &'a [u8], secrets: Vec<Range<usize>>) -> Cow<'a, [u8]> {
        if secrets.is_empty() {
            return bytes.into();
        }
        self.replaced.fetch_add(secrets.len() as u64, Ordering::Relaxed);
        let new = secrets.iter().filter(|&secret| !values::is_redacted(&bytes[secret.clone()]));
        self.removed.fetch_add(new.count() as u64, Ordering::Relaxed);
        let mut clean = Vec::with_capacity(bytes.len());
        let mut done = 0;
        for secret in secrets {
            clean.extend_from_slice(&bytes[done..secret.start]);
            clean.extend_from_slice(REDACTED.as_bytes());
            done = secret.end;
        }
        clean.extend_from_slice(&bytes[done..]);
        clean.into()
    }
}

/// JSON text with `\uXXXX` for all that is past printable ASCII, as Python writes it.
fn in_ascii(json: &str) -> String {
    let spell = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ ..=b'~') => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    json.encode_utf16().map(spell).collect()
}

impl fmt::Debug for Redactor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Redactor").field("removed", &self.removed()).finish_non_exhaustive()
    }
}
