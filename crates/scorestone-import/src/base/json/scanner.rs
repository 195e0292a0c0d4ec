//! Splitting a JSON file of any size into values, in the memory of the largest that is taken.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::memchr2;

use super::spelling::is_in_word;
use super::{Json, compact, mend_surrogates, push_field};
use crate::base::{MAX_RESULT_BYTES, Unreadable, too_large};

type Step = Result<(), Unreadable>;

const CUT_SHORT: &str = "the JSON ends too soon: the file is cut short, or still being written";

/// Text as UTF-8, without a byte order mark.
fn decoded(bytes: impl Read) -> impl BufRead {
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    BufReader::with_capacity(16 << 10, text)
}

/// A file's text as UTF-8, without a byte order mark.
pub(crate) fn open_text(path: &Path) -> Result<Box<dyn BufRead>, Unreadable> {
    Ok(Box::new(decoded(File::open(path)?)))
}

/// A JSON file that is one result, or a part of one, in compact form. It is not yet known to be well formed.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, Unreadable> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > MAX_RESULT_BYTES as u64 {
        return Err(too_large());
    }
    let mut bytes = read_within_limit(file, size)?;
    if encoding_rs::Encoding::for_bom(&bytes).is_some() {
        bytes = read_within_limit(decoded(&bytes[..]), size)?;
    }
    mend_surrogates(&mut bytes);
    Ok(compact(&bytes))
}

fn read_within_limit(source: impl Read, expected: u64) -> Result<Vec<u8>, Unreadable> {
    let mut bytes = Vec::with_capacity(expected as usize);
    source.take(MAX_RESULT_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The keys of the first three levels of the value that `head` starts, as `a`, `a/b` and `a/b/c`. The items
/// of an array count as the array itself, and an outermost one is called `[]`.
pub(crate) fn key_paths(head: &[u8]) -> BTreeSet<String> {
    fn visit<R: BufRead>(json: &mut Scanner<R>, path: &str, depth: u8, paths: &mut BTreeSet<String>) -> Step {
        match json.peek()? {
            b'{' if depth < 3 => json.fields(|json, key| {
                let path = if depth == 0 { key.to_owned() } else { format!("{path}/{key}") };
                paths.insert(path.clone());
                visit(json, &path, depth + 1, paths)
            }),
            b'[' if depth == 0 => visit(json, "[]", 1, paths),
            b'[' if depth == 1 => json.items(|json| match json.peek()? {
                b'{' => visit(json, path, depth, paths),
                _ => json.skip(),
            }),
            _ => json.skip(),
        }
    }
    let mut paths = BTreeSet::new();
    // A head usually ends within the value, and what came before that counts.
    visit(&mut Scanner::new(decoded(head)), "", 0, &mut paths).ok();
    paths
}

/// Whether the value that `head` starts has all the [`key_paths`] of one of the `signs`.
pub(crate) fn has_keys(head: &[u8], signs: &[&[&str]]) -> bool {
    let keys = key_paths(head);
    signs.iter().any(|sign| sign.iter().all(|key| keys.contains(*key)))
}

/// Finds where values begin and end. What is inside one is checked when it is parsed.
pub(crate) struct Scanner<R>(R);

pub(crate) type FileScanner = Scanner<Box<dyn BufRead>>;

impl FileScanner {
    pub(crate) fn open(path: &Path) -> Result<Self, Unreadable> {
        Ok(Self(open_text(path)?))
    }
}

impl<R: BufRead> Scanner<R> {
    pub(crate) fn new(text: R) -> Self {
        Self(text)
    }

    fn next_byte(&mut self) -> Result<Option<u8>, Unreadable> {
        loop {
            let buffer = self.0.fill_buf()?;
            let rest = buffer.trim_ascii_start();
            let next = rest.first().copied();
            let blank = buffer.len() - rest.len();
            self.0.consume(blank);
            if next.is_some() || blank == 0 {
                return Ok(next);
            }
        }
    }

    /// The first byte of what comes next.
    pub(crate) fn peek(&mut self) -> Result<u8, Unreadable> {
        Ok(self.next_byte()?.ok_or(CUT_SHORT)?)
    }

    fn eat(&mut self, byte: u8) -> Result<bool, Unreadable> {
        let found = self.peek()? == byte;
        self.0.consume(found.into());
        Ok(found)
    }

    fn expect(&mut self, byte: u8) -> Step {
        if self.eat(byte)? {
            return Ok(());
        }
        Err(format!("it is not valid JSON: `{}` is missing", char::from(byte)).into())
    }

    fn each(&mut self, [open, close]: [u8; 2], mut visit: impl FnMut(&mut Self) -> Step) -> Step {
        self.expect(open)?;
        let mut closed = self.eat(close)?;
        while !closed {
            visit(self)?;
            closed = self.eat(close)?;
            if !closed {
                self.expect(b',')?;
            }
        }
        Ok(())
    }

    /// Goes through an object. `visit` must take, skip or go through each key's value.
    pub(crate) fn fields(&mut self, mut visit: impl FnMut(&mut Self, &str) -> Step) -> Step {
        self.each(*b"{}", |json| {
            let key = json.take()?;
            let key = Json::parse(&key)?.string().ok_or("it is not valid JSON: a key is not a string")?;
            json.expect(b':')?;
            visit(json, &key)
        })
    }

    /// The next object, with only the `wanted` fields.
    pub(crate) fn fields_among(&mut self, wanted: &[&str]) -> Result<Vec<u8>, Unreadable> {
        let mut object = b"{".to_vec();
        self.fields(
            |json, key| if wanted.contains(&key) { json.take_into(&mut object, key) } else { json.skip() },
        )?;
        object.push(b'}');
        Ok(object)
    }

    /// Goes through an array, or past a null. `visit` must take, skip or go through each item.
    pub(crate) fn items(&mut self, visit: impl FnMut(&mut Self) -> Step) -> Step {
        if self.peek()? == b'n' { self.skip() } else { self.each(*b"[]", visit) }
    }

    /// Checks that nothing follows.
    pub(crate) fn finish(mut self) -> Step {
        self.next_byte()?.map_or(Ok(()), |_| Err("it is not valid JSON: more follows its end".into()))
    }

    pub(crate) fn skip(&mut self) -> Step {
        self.pass(|_| ())
    }

    /// The next value's text.
    pub(crate) fn take(&mut self) -> Result<Vec<u8>, Unreadable> {
        self.take_within_limit()?.ok_or_else(too_large)
    }

    /// Adds the next value to an object that is still open.
    pub(crate) fn take_into(&mut self, object: &mut Vec<u8>, key: &str) -> Step {
        self.take().map(|value| push_field(object, key, &value))
    }

    /// The next value's text; `None` if that is over the limit of one result, after which reading can go on.
    pub(crate) fn take_within_limit(&mut self) -> Result<Option<Vec<u8>>, Unreadable> {
        let mut value = Some(Vec::new());
        self.pass(|piece| {
            value.take_if(|value| value.len() + piece.len() > MAX_RESULT_BYTES);
            value.iter_mut().for_each(|value| value.extend_from_slice(piece));
        })?;
        value.iter_mut().for_each(|value| mend_surrogates(value));
        Ok(value)
    }

    /// Gives `keep` the next value in pieces.
    fn pass(&mut self, mut keep: impl FnMut(&[u8])) -> Step {
        let mut extent = Extent { is_word: is_in_word(&self.peek()?), ..Extent::default() };
        if !extent.is_word && !b"\"[{".contains(&self.peek()?) {
            return Err("it is not valid JSON: a value is missing".into());
        }
        loop {
            let buffer = self.0.fill_buf()?;
            if buffer.is_empty() {
                return Err(CUT_SHORT.into());
            }
            let end = extent.end_in(buffer);
            let length = end.unwrap_or(buffer.len());
            keep(&buffer[..length]);
            self.0.consume(length);
            if end.is_some() {
                return Ok(());
            }
        }
    }
}

/// How far into a value a scan has come.
#[derive(Default)]
struct Extent {
    is_word: bool,
    depth: u64,
    in_string: bool,
    escaped: bool,
}

impl Extent {
    /// Where the value ends, if it does in this piece.
    fn end_in(&mut self, piece: &[u8]) -> Option<usize> {
        if self.is_word {
            return piece.iter().position(|byte| !is_in_word(byte));
        }
        let mut at = usize::from(std::mem::take(&mut self.escaped));
        loop {
            let Some(rest) = piece.get(at..) else {
                self.escaped = true;
                return None;
            };
            at += if self.in_string {
                memchr2(b'"', b'\\', rest)?
            } else {
                rest.iter().position(|byte| matches!(byte, b'"' | b'[' | b']' | b'{' | b'}'))?
            };
            match piece[at] {
                b'\\' => at += 1,
                b'"' => self.in_string = !self.in_string,
                b'[' | b'{' => self.depth += 1,
                _ => self.depth -= 1,
            }
            at += 1;
            if self.depth == 0 && !self.in_string {
                return Some(at);
            }
        }
    }
}
