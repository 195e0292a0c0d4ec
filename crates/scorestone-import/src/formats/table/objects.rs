//! JSON objects as rows: one a line, or the items of an array.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};
use std::io::{self, BufRead, Read};
use std::sync::Arc;

use super::choices::Choices;
use super::columns::Columns;
use super::nested;
use super::row::{NOT_UTF8, Row, Syntax, Visit};
use crate::Field;
use crate::base::{
    Json, MAX_RESULT_BYTES, Object, Scanner, Unreadable, mend_surrogates, push_field, too_large,
};
use crate::field::is_same;

/// How many sets of keys are remembered.
const MOST_LAYOUTS: usize = 256;

/// Whether the first objects, even if damaged or cut short, have the keys of results.
pub(super) fn look_like_results(head: &[u8], choices: &Choices) -> bool {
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
    let columns = columns_of(keys.into_iter().collect(), choices);
    // The score may come after a long transcript.
    let may_follow = is_within && (columns.has_candidate() || columns.has(Field::Messages));
    columns.has(Field::Environment) && (columns.has_score() || may_follow)
}

/// The columns of objects with these keys, supposing that the user's paths lead somewhere.
pub(super) fn columns_of(mut keys: Vec<String>, choices: &Choices) -> Columns {
    let written = keys.len();
    for (_, path) in choices.paths() {
        if keys.iter().any(|key| nested::after(&nested::dotted(path), key).is_some()) {
            keys.push(path.into());
        }
    }
    Columns::new(keys, written, choices)
}

/// Makes rows of objects. Those with the same keys share their columns.
struct Layouts<'a> {
    choices: &'a Choices,
    known: HashMap<(Vec<String>, usize), Arc<Columns>>,
}

impl Layouts<'_> {
    fn row(&mut self, json: Vec<u8>) -> Result<Row, Unreadable> {
        let text = String::from_utf8(json).map_err(|_| NOT_UTF8)?;
        let object = Object::parse(text.as_bytes())?;
        let cell = |(key, value): (&str, Json<'_>)| (key.trim().to_owned(), nested::range_in(&text, value));
        let (mut keys, mut cells): (Vec<_>, Vec<_>) = object.iter().map(cell).unzip();
        let written = keys.len();
        self.each_inner(&object, &mut |path, value| {
            if !keys.iter().any(|key| is_same(key, &path)) {
                keys.push(path);
                cells.push(nested::range_in(&text, value));
            }
        });
        if self.known.len() > MOST_LAYOUTS {
            self.known.clear();
        }
        let columns = self.known.entry((keys, written));
        let columns =
            columns.or_insert_with_key(|(keys, _)| Columns::new(keys.clone(), written, self.choices).into());
        match &columns.ambiguity {
            Some(ambiguity) => Err(ambiguity.into()),
            None => Ok(Row { columns: columns.clone(), text, cells, syntax: Syntax::Json }),
        }
    }

    /// Visits the values inside cells that may be fields: those that the user named, and counts of tokens.
    fn each_inner<'j>(&self, object: &Object<'j>, visit: &mut impl FnMut(String, Json<'j>)) {
        let at =
            |path: &str| object.iter().find_map(|(key, value)| nested::at(value, nested::after(path, key)?));
        for (field, path) in self.choices.paths() {
            let dotted = nested::dotted(path);
            at(&dotted).into_iter().for_each(|value| visit(path.into(), value));
            if let Some((parent, _)) = dotted.rsplit_once('.').filter(|_| field.is_usage()) {
                nested::each_count(parent, at(parent).unwrap_or(object.get(parent)), visit);
            }
        }
        for (key, usage) in object.iter().filter(|(key, _)| nested::is_usage(key)) {
            if !self.choices.is_first_version {
                nested::each_count(key, usage, visit);
            }
        }
    }
}

pub(super) fn each_line(
    mut text: impl BufRead,
    choices: &Choices,
    visit: Visit<'_>,
) -> Result<(), Unreadable> {
    let mut layouts = Layouts { choices, known: HashMap::new() };
    for line in 1.. {
        let mut json = Vec::new();
        match text.by_ref().take(MAX_RESULT_BYTES as u64 + 1).read_until(b'\n', &mut json)? {
            0 => break,
            length if length > MAX_RESULT_BYTES => return visit(line, Err(too_large())),
            _ if json.trim_ascii().is_empty() => {}
            _ if json.trim_ascii() == b"{" => {
                let cause = "this is not a log of a known tool, and a table in JSON has an array of results or an object a line";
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

pub(super) fn each_item(
    text: impl BufRead,
    array: &Array,
    choices: &Choices,
    visit: Visit<'_>,
) -> Result<(), Unreadable> {
    let mut layouts = Layouts { choices, known: HashMap::new() };
    let line = Cell::new(1);
    let mut json = Scanner::new(Counting { text, line: &line });
    let read = within(&mut json, &array.keys, &mut |json| {
        json.items(|json| {
            json.peek()?;
            let first = line.get();
            let item = json.take_within_limit().inspect_err(|_| line.set(first))?;
            visit(first, item.ok_or_else(too_large).and_then(|item| layouts.row(array.completed(item))))
        })
    });
    read.and_then(|()| json.finish()).or_else(|cause| visit(line.get(), Err(cause)))
}

/// Where the rows of a JSON file are.
#[derive(Default)]
pub(super) struct Array {
    /// The keys that lead to it.
    pub(super) keys: Vec<String>,
    /// The fields that the objects around it state for all rows.
    pub(super) shared: Vec<(String, Vec<u8>)>,
}

impl Array {
    fn completed(&self, mut item: Vec<u8>) -> Vec<u8> {
        if !self.shared.is_empty() && item.pop_if(|last| *last == b'}').is_some() {
            self.shared.iter().for_each(|(key, value)| push_field(&mut item, key, value));
            item.push(b'}');
        }
        item
    }
}

/// Goes through a value, and has `read` take the part that `keys` lead to.
fn within<R: BufRead>(
    json: &mut Scanner<R>,
    keys: &[String],
    read: &mut impl FnMut(&mut Scanner<R>) -> Result<(), Unreadable>,
) -> Result<(), Unreadable> {
    let [first, rest @ ..] = keys else { return read(json) };
    json.fields(|json, key| if key == first { within(json, rest, read) } else { json.skip() })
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
