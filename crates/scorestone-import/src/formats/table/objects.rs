//! JSON objects as rows: one a line, or the items of an array.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};
use std::io::{self, BufRead, Read};
use std::sync::Arc;

use super::columns::Columns;
use super::row::{NOT_UTF8, Row, Syntax, Visit};
use crate::base::{Json, MAX_RESULT_BYTES, Object, Scanner, Unreadable, mend_surrogates, too_large};
use crate::{Field, Options};

/// How many sets of keys are remembered.
const MOST_LAYOUTS: usize = 256;

/// Whether the first objects, even if damaged or cut short, have the keys of results.
pub(super) fn look_like_results(head: &[u8], options: &Options) -> bool {
    let mut keys = BTreeSet::new();
    let mut is_within = false;
    let mut object = |json: &mut Scanner<&[u8]>| {
        is_within = json.peek()? == b'{';
        json.fields(|json, key| {
            keys.insert(key.to_owned());
            json.skip()
        })
        .map(|()| is_within = false)
    };
    let mut json = Scanner::new(head);
    if head.starts_with(b"[") {
        json.items(&mut object).ok();
    }
    while object(&mut json).is_ok() {}
    let columns = Columns::new(keys.into_iter().collect(), options);
    // The score may come after a long transcript.
    let may_follow = is_within && (columns.has_candidate() || columns.has(Field::Messages));
    columns.has(Field::Environment) && (columns.has_score() || may_follow)
}

/// Makes rows of objects. Those with the same keys share their columns.
struct Layouts<'a> {
    options: &'a Options,
    known: HashMap<Vec<String>, Arc<Columns>>,
}

impl Layouts<'_> {
    fn row(&mut self, json: Vec<u8>) -> Result<Row, Unreadable> {
        let text = String::from_utf8(json).map_err(|_| NOT_UTF8)?;
        let object = Object::parse(text.as_bytes())?;
        let range = |value: Json<'_>| {
            let start = value.bytes().as_ptr().addr() - text.as_ptr().addr();
            start..start + value.bytes().len()
        };
        let (keys, cells) = object.iter().map(|(key, value)| (key.trim().to_owned(), range(value))).unzip();
        if self.known.len() > MOST_LAYOUTS {
            self.known.clear();
        }
        let columns =
            self.known.entry(keys).or_insert_with_key(|keys| Columns::new(keys.clone(), self.options).into());
        match &columns.ambiguity {
            Some(ambiguity) => Err(ambiguity.into()),
            None => Ok(Row { columns: columns.clone(), text, cells, syntax: Syntax::Json }),
        }
    }
}

pub(super) fn each_line(
    mut text: impl BufRead,
    options: &Options,
    visit: Visit<'_>,
) -> Result<(), Unreadable> {
    let mut layouts = Layouts { options, known: HashMap::new() };
    for line in 1.. {
        let mut json = Vec::new();
        match text.by_ref().take(MAX_RESULT_BYTES as u64 + 1).read_until(b'\n', &mut json)? {
            0 => break,
            length if length > MAX_RESULT_BYTES => return visit(line, Err(too_large())),
            _ if json.trim_ascii().is_empty() => {}
            _ if json.trim_ascii() == b"{" => {
                let cause = "this is not a log of a known tool, and a table in JSON is an array or has an object a line";
                return visit(line, Err(cause.into()));
            }
            _ => {
                mend_surrogates(&mut json);
                visit(line, layouts.row(json))?;
            }
        }
    }
    Ok(())
}

pub(super) fn each_item(text: impl BufRead, options: &Options, visit: Visit<'_>) -> Result<(), Unreadable> {
    let mut layouts = Layouts { options, known: HashMap::new() };
    let line = Cell::new(1);
    let mut json = Scanner::new(Counting { text, line: &line });
    let read = json.items(|json| {
        json.peek()?;
        let first = line.get();
        let item = json.take_within_limit().inspect_err(|_| line.set(first))?;
        visit(first, item.ok_or_else(too_large).and_then(|item| layouts.row(item)))
    });
    read.and_then(|()| json.finish()).or_else(|cause| visit(line.get(), Err(cause)))
}

/// Text that knows which line it is on.
struct Counting<'a, R> {
    text: R,
    line: &'a Cell<u64>,
}

impl<R: BufRead> BufRead for Counting<'_, R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.text.fill_buf()
    }

    fn consume(&mut self, length: usize) {
        let used = self.text.fill_buf().map_or(&[][..], |buffer| &buffer[..length]);
        self.line.update(|line| line + memchr::memchr_iter(b'\n', used).count() as u64);
        self.text.consume(length);
    }
}

impl<R: BufRead> Read for Counting<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}
