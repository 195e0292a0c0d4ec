//! JSON objects as rows: one a line, or the members of an array or an object.

use std::collections::{BTreeSet, HashMap};
use std::io::BufRead;
use std::sync::Arc;

use super::choices::Choices;
use super::columns::Columns;
use super::listed::are_of_messages;
use super::row::{NOT_UTF8, Row, Syntax, Visit};
use super::{keyed, nested};
use crate::Field;
use crate::base::{self, Json, Object, RowText, Scanner, Unreadable, each_member, push_field};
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
    let may_follow = is_within
        && !are_of_messages(&columns.headers)
        && (columns.has_candidate() || columns.has(Field::Messages));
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
pub(super) struct Layouts<'a> {
    choices: &'a Choices,
    known: HashMap<(Vec<String>, usize), Arc<Columns>>,
}

impl<'a> Layouts<'a> {
    pub(super) fn new(choices: &'a Choices) -> Self {
        Self { choices, known: HashMap::new() }
    }

    pub(super) fn row(&mut self, json: Vec<u8>) -> Result<Row, Unreadable> {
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

pub(super) fn each_line(text: impl BufRead, choices: &Choices, visit: Visit<'_>) -> Result<(), Unreadable> {
    let mut layouts = Layouts::new(choices);
    base::each_line(text, |line, json| visit(line, json.and_then(|json| layouts.row(json))))
}

pub(super) fn each_item(
    text: impl BufRead,
    array: &Array,
    choices: &Choices,
    visit: Visit<'_>,
) -> Result<(), Unreadable> {
    let mut layouts = Layouts::new(choices);
    each_member(text, &array.keys, |line, key, member| {
        let mut row = |row: RowText| visit(line, row.and_then(|row| layouts.row(array.completed(row))));
        match (key.zip(array.key_header), member) {
            (Some((key, header)), Ok(value)) => {
                keyed::rows((header, key), &value).into_iter().try_for_each(row)
            }
            (_, item) => row(item),
        }
    })
}

/// Where the rows of a JSON file are.
#[derive(Default)]
pub(super) struct Array {
    /// The keys that lead to it.
    pub(super) keys: Vec<String>,
    /// If it is an object, the column that its keys become.
    pub(super) key_header: Option<&'static str>,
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
