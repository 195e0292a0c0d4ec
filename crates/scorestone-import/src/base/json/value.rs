//! Values and objects, of which a part is parsed when it is asked for.

use std::borrow::Cow;

use itertools::Itertools;
use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

use super::width;
use crate::base::Unreadable;

/// The text of one well-formed value. A part is parsed when it is asked for, and what is absent is null.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Json<'a>(pub(super) &'a [u8]);

/// The fields of an object, found in one pass.
#[derive(Debug)]
pub(crate) struct Object<'a> {
    whole: Json<'a>,
    fields: Vec<(String, Json<'a>)>,
}

impl Default for Object<'_> {
    fn default() -> Self {
        Self::without_fields(Json::NULL)
    }
}

fn parser(bytes: &[u8]) -> Jiter<'_> {
    Jiter::new(bytes).with_allow_inf_nan()
}

fn next_value<'a>(jiter: &mut Jiter<'a>) -> Result<Json<'a>, JiterError> {
    let peek = jiter.peek()?;
    let start = jiter.current_index();
    jiter.known_skip(peek)?;
    Ok(Json(jiter.slice_to_current(start)))
}

fn next_object<'a>(jiter: &mut Jiter<'a>) -> Result<Object<'a>, JiterError> {
    jiter.peek()?;
    let start = jiter.current_index();
    let mut fields = Vec::new();
    let mut next = jiter.next_object()?.map(str::to_owned);
    while let Some(key) = next {
        fields.push((key, next_value(jiter)?));
        next = jiter.next_key()?.map(str::to_owned);
    }
    Ok(Object { whole: Json(jiter.slice_to_current(start)), fields })
}

fn malformed(error: JiterError) -> Unreadable {
    match error.error_type {
        JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded) => {
            "its JSON nests deeper than the limit of 200 levels".into()
        }
        JiterErrorType::WrongType { .. } => "it is not a JSON object".into(),
        cause => format!("it is not valid JSON: {cause}").into(),
    }
}

impl<'a> Object<'a> {
    /// Checks that `bytes` are exactly one object.
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self, Unreadable> {
        if width::could_be_over(bytes) {
            Json::parse(bytes)?;
        }
        Self::split(bytes)
    }

    fn split(bytes: &'a [u8]) -> Result<Self, Unreadable> {
        let mut jiter = parser(bytes);
        let object = next_object(&mut jiter).map_err(malformed)?;
        jiter.finish().map_err(malformed)?;
        Ok(object)
    }

    fn without_fields(whole: Json<'a>) -> Self {
        Self { whole, fields: Vec::new() }
    }

    /// The value that it was made of, which need not be an object.
    pub(crate) fn whole(&self) -> Json<'a> {
        self.whole
    }

    pub(crate) fn get(&self, key: &str) -> Json<'a> {
        self.iter().find(|(name, _)| *name == key).map_or(Json::NULL, |(_, value)| value)
    }

    /// The value at a path such as `info.task`.
    pub(crate) fn at(&self, path: &str) -> Json<'a> {
        let mut keys = path.split('.');
        let first = self.get(keys.next().unwrap_or_default());
        first.descend(keys)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, Json<'a>)> {
        self.fields.iter().map(|(key, value)| (key.as_str(), *value))
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(key, _)| key)
    }

    /// Whether there is nothing under any other key.
    pub(crate) fn has_only(&self, keys: &[&str]) -> bool {
        self.iter().all(|(key, value)| keys.contains(&key) || value.is_null() || value.bytes() == b"[]")
    }
}

impl<'a> Json<'a> {
    pub(crate) const NULL: Self = Self(b"null");

    /// Checks that `bytes` are exactly one value.
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self, Unreadable> {
        let mut jiter = parser(bytes);
        let value = next_value(&mut jiter).map_err(malformed)?;
        jiter.finish().map_err(malformed)?;
        width::check(bytes).map(|()| value)
    }

    pub(crate) fn bytes(self) -> &'a [u8] {
        self.0
    }

    pub(crate) fn is_null(self) -> bool {
        self.0 == Self::NULL.0
    }

    pub(crate) fn is_object(self) -> bool {
        self.0.starts_with(b"{")
    }

    pub(crate) fn is_array(self) -> bool {
        self.0.starts_with(b"[")
    }

    /// Itself, or `other` if it is null.
    pub(crate) fn or(self, other: Self) -> Self {
        if self.is_null() { other } else { self }
    }

    /// One field. For several fields of a large object, [`object`](Self::object) is quicker.
    pub(crate) fn get(self, key: &str) -> Self {
        self.descend([key])
    }

    /// The value under these keys, each within the one before. Nothing after it is looked at.
    fn descend<'k>(self, keys: impl IntoIterator<Item = &'k str>) -> Self {
        let mut keys = keys.into_iter().peekable();
        if keys.peek().is_none() {
            return self;
        }
        let find = || {
            let mut jiter = parser(self.0);
            for key in keys {
                jiter.peek().ok().filter(|next| *next == Peek::Object)?;
                let mut found = jiter.known_object().ok()?? == key;
                while !found {
                    jiter.next_skip().ok()?;
                    found = jiter.next_key().ok()?? == key;
                }
            }
            next_value(&mut jiter).ok()
        };
        self.is_object().then(find).flatten().unwrap_or(Self::NULL)
    }

    /// Its fields; none if it is no object.
    pub(crate) fn object(self) -> Object<'a> {
        self.is_object().then(|| Object::split(self.0).ok()).flatten().unwrap_or(Object::without_fields(self))
    }

    /// Its items; none if it is no array.
    pub(crate) fn items(self) -> impl Iterator<Item = Self> {
        self.items_by(next_value)
    }

    /// The [`object`](Self::object) of each of its items, in one pass.
    pub(crate) fn objects(self) -> impl Iterator<Item = Object<'a>> {
        self.items_by(|jiter| match jiter.peek()? {
            Peek::Object => next_object(jiter),
            _ => next_value(jiter).map(Object::without_fields),
        })
    }

    fn items_by<T>(self, next: impl Fn(&mut Jiter<'a>) -> Result<T, JiterError>) -> impl Iterator<Item = T> {
        let mut jiter = parser(self.0);
        let mut more = self.is_array() && matches!(jiter.next_array(), Ok(Some(_)));
        std::iter::from_fn(move || {
            let item = more.then(|| next(&mut jiter).ok())??;
            more = matches!(jiter.array_step(), Ok(Some(_)));
            Some(item)
        })
    }

    /// The items of an array, or the values of an object.
    pub(crate) fn values(self) -> Vec<Self> {
        self.items().chain(self.object().iter().map(|(_, value)| value)).collect()
    }

    pub(crate) fn string(self) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
        if memchr::memchr(b'\\', inner).is_none() {
            // `String::from_utf8_lossy` gives the same text, but is slow on text that is valid.
            return Some(encoding_rs::UTF_8.decode_without_bom_handling(inner).0);
        }
        let decode = |bytes: &[u8]| parser(bytes).next_str().ok().map(|text| text.to_owned().into());
        decode(self.0).or_else(|| decode(String::from_utf8_lossy(self.0).as_bytes()))
    }

    /// A string's text, nothing for null, and the JSON of any other value.
    pub(crate) fn text(self) -> Cow<'a, str> {
        self.string().unwrap_or_else(|| String::from_utf8_lossy(if self.is_null() { b"" } else { self.0 }))
    }

    /// Its [`text`](Self::text), if that is not empty.
    pub(crate) fn name(self) -> Option<String> {
        Some(self.text().into_owned()).filter(|text| !text.is_empty())
    }

    pub(crate) fn flag(self) -> Option<bool> {
        str::from_utf8(self.0).ok()?.parse().ok()
    }

    /// A number, which may be NaN or infinite.
    pub(crate) fn number(self) -> Option<f64> {
        str::from_utf8(self.0).ok()?.parse().ok()
    }

    /// A number, or a boolean as 0 or 1.
    pub(crate) fn figure(self) -> Option<f64> {
        self.number().or_else(|| self.flag().map(f64::from))
    }

    /// A whole number that is not negative and that a float holds exactly.
    pub(crate) fn count(self) -> Option<u64> {
        self.number().filter(|number| number.fract() == 0.0 && (0.0..9e15).contains(number)).map(|n| n as u64)
    }

    /// One spelling for equal values: keys in order, no null fields, and 1.0 as 1.
    pub(crate) fn canonical(self) -> String {
        if self.is_object() {
            canonical_object(self.object().iter().filter(|(_, value)| !value.is_null()))
        } else if self.is_array() {
            format!("[{}]", self.items().map(Self::canonical).join(","))
        } else if let Some(text) = self.string() {
            quoted(&text)
        } else {
            let short = self.number().filter(|number| number.abs() < 9e15);
            short.map_or_else(|| String::from_utf8_lossy(self.0).into_owned(), |number| number.to_string())
        }
    }
}

/// `text` as a JSON string.
pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// An object of these fields, each in its [`canonical`](Json::canonical) spelling and in order.
pub(crate) fn canonical_object<'a>(fields: impl Iterator<Item = (&'a str, Json<'a>)>) -> String {
    let fields = fields.map(|(key, value)| format!("{}:{}", quoted(key), value.canonical()));
    format!("{{{}}}", fields.sorted_unstable().join(","))
}

/// The text of an object with these keys and texts of values.
pub(crate) fn object_of(fields: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> Vec<u8> {
    let mut object = b"{".to_vec();
    fields.into_iter().for_each(|(key, value)| push_field(&mut object, key.as_ref(), value.as_ref()));
    object.push(b'}');
    object
}

/// Adds a field to the text of an object that has been opened and not yet closed.
pub(crate) fn push_field(object: &mut Vec<u8>, key: &str, value: &[u8]) {
    if object.len() > 1 {
        object.push(b',');
    }
    object.extend_from_slice(quoted(key).as_bytes());
    object.push(b':');
    object.extend_from_slice(value);
}
