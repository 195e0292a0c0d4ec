//! The pull reader: callers decode straight into their own types, with no tree between.
#![expect(missing_docs, reason = "only the codecs see it, and each scalar has the method of its name")]

use std::borrow::Cow;

use uuid::Uuid;

use crate::atom::{self, Number};
use crate::{Canonical, Collection, Error, Float, depth, string};

/// Whether a text is the one that [`Writer`](crate::Writer) gives its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// Byte for byte the canonical text.
    Canonical,
    /// Any other text.
    Other,
}

pub(crate) enum Token<'a> {
    Nil,
    Bool(bool),
    Number(Number),
    String(Cow<'a, str>),
    Keyword(&'a str),
    Uuid(Uuid),
    Open(Collection),
}

/// A cursor over one value. Each method takes the next element, or fails if that is of another type.
#[derive(Debug)]
pub struct Reader<'a> {
    text: &'a str,
    /// Where the next token starts.
    at: usize,
    /// Where the last token ended.
    end: usize,
    canonical: bool,
}

impl<'a> Reader<'a> {
    /// The only way in. Checks UTF-8 and depth, lets `read` take one value, and refuses anything left over.
    pub fn decode<T, E: From<Error>>(
        bytes: &'a [u8],
        read: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<(T, Spelling), E> {
        let text = simdutf8::basic::from_utf8(bytes).map_err(|_| Error::Utf8)?;
        depth::measure(bytes)?;
        let mut reader = Self { text, at: 0, end: 0, canonical: true };
        reader.advance(0, true);
        if reader.peek().is_none() {
            return Err(Error::NoValue.into());
        }
        let value = read(&mut reader)?;
        if reader.peek().is_some() {
            return Err(Error::Trailing.into());
        }
        Ok((value, if reader.canonical { Spelling::Canonical } else { Spelling::Other }))
    }

    #[inline]
    pub fn bool(&mut self) -> Result<bool, Error> {
        if self.word("true") {
            Ok(true)
        } else if self.word("false") {
            Ok(false)
        } else {
            Err(self.mismatch())
        }
    }

    #[inline(always)]
    pub fn int(&mut self) -> Result<i64, Error> {
        if let Some((count, length)) = atom::plain_count(&self.text.as_bytes()[self.at..]) {
            self.advance(self.at + length, false);
            return Ok(count);
        }
        match self.number()? {
            Number::Int(int) => Ok(int),
            Number::Float(_) => Err(Error::Shape),
        }
    }

    #[inline]
    pub fn float(&mut self) -> Result<Float, Error> {
        if let Some((float, length)) = atom::plain_fraction(&self.text.as_bytes()[self.at..]) {
            self.advance(self.at + length, false);
            return Ok(float);
        }
        match self.number()? {
            Number::Float(float) => Ok(float),
            Number::Int(_) => Err(Error::Shape),
        }
    }

    /// Takes a string, borrowed unless it has escapes.
    #[inline]
    pub fn string(&mut self) -> Result<Cow<'a, str>, Error> {
        let Some(body) = self.rest().strip_prefix('"') else { return Err(self.mismatch()) };
        let (text, after) = string::unquote(body, &mut self.canonical)?;
        self.advance(self.text.len() - after.len(), false);
        Ok(text)
    }

    /// Whether a keyword comes next.
    #[inline]
    pub fn is_at_keyword(&self) -> bool {
        self.peek() == Some(b':')
    }

    /// Whether a UUID comes next, or anything else that starts with `#`.
    pub fn is_at_tag(&self) -> bool {
        self.peek() == Some(b'#')
    }

    /// Takes a keyword, without its colon.
    #[inline]
    pub fn keyword(&mut self) -> Result<&'a str, Error> {
        if !self.is_at_keyword() {
            return Err(self.mismatch());
        }
        Some(&self.atom()[1..]).filter(|name| atom::is_keyword(name)).ok_or(Error::Syntax)
    }

    #[inline]
    pub fn uuid(&mut self) -> Result<Uuid, Error> {
        if !self.word("#uuid") {
            return Err(self.mismatch());
        }
        let Some([b'"', digits @ .., b'"']) = self.text.as_bytes()[self.at..].first_chunk::<38>() else {
            return Err(Error::Syntax);
        };
        let uuid = Uuid::try_parse_ascii(digits).map_err(|_| Error::Syntax)?;
        // Digits, hyphens and small letters all have this bit, and capitals lack it.
        self.canonical &= digits.iter().fold(0x20, |all, digit| all & digit) != 0;
        self.advance(self.at + 38, false);
        Ok(uuid)
    }

    /// Takes `nil`, or else whatever `read` takes.
    #[inline(always)]
    pub fn optional<T, E>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<Option<T>, E> {
        if self.word("nil") { Ok(None) } else { read(self).map(Some) }
    }

    /// Takes the next element if it is exactly `word`: a literal, or a keyword with its colon.
    #[inline(always)]
    pub fn word(&mut self, word: &str) -> bool {
        let after = self.text.as_bytes()[self.at..].strip_prefix(word.as_bytes());
        let found = after.is_some_and(|after| after.first().is_none_or(|&byte| atom::is_delimiter(byte)));
        if found {
            self.advance(self.at + word.len(), false);
        }
        found
    }

    /// Takes the keyword `key`, given with its colon, so that its value is next.
    #[inline(always)]
    pub fn key(&mut self, key: &str) -> Result<&mut Self, Error> {
        if self.word(key) { Ok(self) } else { Err(self.mismatch()) }
    }

    /// Takes a collection of fixed shape, all of whose elements `read` takes.
    #[inline]
    pub fn within<T, E: From<Error>>(
        &mut self,
        collection: Collection,
        read: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        self.open(collection)?;
        let value = read(self)?;
        if self.close(collection) { Ok(value) } else { Err(self.mismatch().into()) }
    }

    /// Takes a vector, calling `item` for each element.
    #[inline]
    pub fn items<E: From<Error>>(&mut self, item: impl FnMut(&mut Self) -> Result<(), E>) -> Result<(), E> {
        self.open(Collection::Vector)?;
        self.rest_of_vector(item)
    }

    /// Takes a map, calling `key` and then `value` for each entry.
    #[inline]
    pub fn entries<K, E: From<Error>>(
        &mut self,
        key: impl FnMut(&mut Self) -> Result<K, E>,
        value: impl FnMut(&mut Self, K) -> Result<(), E>,
    ) -> Result<(), E> {
        self.open(Collection::Map)?;
        self.rest_of_keyed(Collection::Map, key, value)
    }

    /// Takes any value as text, without building it. It is canonical if the whole input is.
    pub fn verbatim(&mut self) -> Result<Canonical, Error> {
        let start = self.at;
        self.skip()?;
        Ok(Canonical(self.text[start..self.end].into()))
    }

    // Recursion is safe because `decode` has bounded the depth.
    fn skip(&mut self) -> Result<(), Error> {
        match self.token()? {
            Token::Open(Collection::Vector) => self.rest_of_vector(Self::skip),
            Token::Open(Collection::Set) => self.rest_of_keyed(Collection::Set, Self::skip, |_, ()| Ok(())),
            Token::Open(Collection::Map) => self.rest_of_keyed(Collection::Map, Self::skip, |r, ()| r.skip()),
            _ => Ok(()),
        }
    }

    #[inline]
    pub(crate) fn rest_of_vector<E>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        while !self.close(Collection::Vector) {
            item(self)?;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn rest_of_keyed<K, E>(
        &mut self,
        collection: Collection,
        mut key: impl FnMut(&mut Self) -> Result<K, E>,
        mut value: impl FnMut(&mut Self, K) -> Result<(), E>,
    ) -> Result<(), E> {
        // Not `""`: that points nowhere, and comparing with it costs `memcmp` a suppressed page fault.
        let mut previous = &self.text[..0];
        while !self.close(collection) {
            let start = self.at;
            let taken = key(self)?;
            let spelled = self.text.get(start..self.end).unwrap_or_default();
            self.canonical &= previous < spelled;
            previous = spelled;
            value(self, taken)?;
        }
        Ok(())
    }

    pub(crate) fn token(&mut self) -> Result<Token<'a>, Error> {
        let collection = match self.rest().as_bytes() {
            [b'[', ..] => Collection::Vector,
            [b'{', ..] => Collection::Map,
            [b'#', b'{', ..] => Collection::Set,
            _ => return self.scalar(),
        };
        self.open(collection).map(|()| Token::Open(collection))
    }

    fn scalar(&mut self) -> Result<Token<'a>, Error> {
        match self.peek() {
            Some(b'"') => self.string().map(Token::String),
            Some(b':') => self.keyword().map(Token::Keyword),
            Some(b'0'..=b'9' | b'+' | b'-') => self.number().map(Token::Number),
            Some(b'#') => self.uuid().map(Token::Uuid).map_err(|_| Error::Syntax),
            _ if self.word("nil") => Ok(Token::Nil),
            _ => self.bool().map(Token::Bool).map_err(|_| Error::Syntax),
        }
    }

    fn number(&mut self) -> Result<Number, Error> {
        if !matches!(self.peek(), Some(b'0'..=b'9' | b'+' | b'-')) {
            return Err(self.mismatch());
        }
        let (number, canonical) = atom::number(self.atom())?;
        self.canonical &= canonical;
        Ok(number)
    }

    #[inline(always)]
    fn open(&mut self, collection: Collection) -> Result<(), Error> {
        if !self.text.as_bytes()[self.at..].starts_with(collection.opener().as_bytes()) {
            return Err(self.mismatch());
        }
        self.advance(self.at + collection.opener().len(), true);
        Ok(())
    }

    #[inline]
    fn close(&mut self, collection: Collection) -> bool {
        let closed = self.peek() == Some(collection.closer());
        if closed {
            self.advance(self.at + 1, false);
        }
        closed
    }

    #[inline]
    fn atom(&mut self) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().position(atom::is_delimiter).unwrap_or(rest.len());
        self.advance(self.at + length, false);
        &rest[..length]
    }

    /// Ends a token and moves to the next. Canonical text has one space between elements and no other gap.
    #[inline(always)]
    fn advance(&mut self, end: usize, after_opener: bool) {
        let starts_element = |byte: u8| !atom::is_space(byte) && !matches!(byte, b']' | b'}' | b';');
        self.end = end;
        self.at = end;
        match self.text.as_bytes()[end..] {
            [b' ', next, ..] if !after_opener && starts_element(next) => self.at += 1,
            [] | [b']' | b'}', ..] => {}
            [next, ..] if after_opener && starts_element(next) => {}
            _ => self.skip_gap(),
        }
    }

    #[cold]
    fn skip_gap(&mut self) {
        self.canonical = false;
        loop {
            match self.peek() {
                Some(b';') => self.at = depth::end_of_comment(self.text.as_bytes(), self.at),
                Some(byte) if atom::is_space(byte) => self.at += 1,
                _ => return,
            }
        }
    }

    #[cold]
    fn mismatch(&self) -> Error {
        if self.peek().is_none() { Error::Syntax } else { Error::Shape }
    }

    #[inline]
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline]
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }
}
