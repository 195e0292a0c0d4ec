//! Putting a row's structures, lists and maps together again from its columns.

use std::ops::Range;

use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::Type;

use super::column::Column;
use crate::base::{Json, MAX_RESULT_BYTES, Unreadable, quoted, too_large};

/// A list takes two levels of a schema, and JSON may nest 200 deep.
const MOST_DEPTH: usize = 400;

/// A field, with the columns that hold it.
pub(super) struct Node {
    columns: Range<usize>,
    kind: Kind,
}

enum Kind {
    Value,
    /// Each field with its quoted name.
    Object(Vec<(String, Node)>),
    Optional {
        definition: i16,
        inner: Box<Node>,
    },
    List {
        levels: Levels,
        item: Box<Node>,
    },
    Map {
        levels: Levels,
        key: Box<Node>,
        value: Box<Node>,
    },
}

/// How many of the fields around one may be absent, how many of them repeat, and how many there are.
#[derive(Clone, Copy, Default)]
struct Levels {
    definition: i16,
    repetition: i16,
    depth: usize,
}

impl Levels {
    fn inside(self, field: &Type) -> Result<Self, Unreadable> {
        if self.depth >= MOST_DEPTH {
            return Err("its columns nest deeper than the limit of 200 levels".into());
        }
        Ok(Self {
            definition: self.definition + i16::from(repetition(field) != Repetition::REQUIRED),
            repetition: self.repetition + i16::from(repetition(field) == Repetition::REPEATED),
            depth: self.depth + 1,
        })
    }
}

fn repetition(field: &Type) -> Repetition {
    let info = field.get_basic_info();
    if info.has_repetition() { info.repetition() } else { Repetition::REQUIRED }
}

fn fields(field: &Type) -> Vec<&Type> {
    if field.is_group() { field.get_fields().iter().map(|field| &**field).collect() } else { Vec::new() }
}

impl Node {
    pub(super) fn of_schema(schema: &Type) -> Result<Self, Unreadable> {
        Self::content(schema, Levels::default(), 0)
    }

    /// A field that is inside `outer`, and whose first column is `first`.
    fn field(field: &Type, outer: Levels, first: usize) -> Result<Self, Unreadable> {
        let levels = outer.inside(field)?;
        let inner = Box::new(Self::content(field, levels, first)?);
        let columns = inner.columns.clone();
        let kind = match repetition(field) {
            Repetition::REQUIRED => return Ok(*inner),
            Repetition::OPTIONAL => Kind::Optional { definition: levels.definition, inner },
            Repetition::REPEATED => Kind::List { levels, item: inner },
        };
        Ok(Self { columns, kind })
    }

    /// The same, once it is known to be there.
    fn content(field: &Type, levels: Levels, first: usize) -> Result<Self, Unreadable> {
        if field.is_primitive() {
            return Ok(Self { columns: first..first + 1, kind: Kind::Value });
        }
        let children = fields(field);
        if let [repeated] = children[..]
            && repetition(repeated) == Repetition::REPEATED
        {
            // Early writers repeat the item itself, under these names.
            let is_item = repeated.name() == "array" || repeated.name().ends_with("_tuple");
            let inner = levels.inside(repeated)?;
            match (field.get_basic_info().converted_type(), &fields(repeated)[..]) {
                (ConvertedType::LIST, [item]) if !is_item => {
                    let item = Box::new(Self::field(item, inner, first)?);
                    return Ok(Self {
                        columns: item.columns.clone(),
                        kind: Kind::List { levels: inner, item },
                    });
                }
                (ConvertedType::LIST, _) => return Self::field(repeated, levels, first),
                (ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE, [key, value]) => {
                    let key = Box::new(Self::field(key, inner, first)?);
                    let value = Box::new(Self::field(value, inner, key.columns.end)?);
                    return Ok(Self {
                        columns: first..value.columns.end,
                        kind: Kind::Map { levels: inner, key, value },
                    });
                }
                _ => {}
            }
        }
        let mut end = first;
        let mut nodes = Vec::new();
        for child in children {
            let node = Self::field(child, levels, end)?;
            end = node.columns.end;
            nodes.push((quoted(child.name()), node));
        }
        Ok(Self { columns: first..end, kind: Kind::Object(nodes) })
    }

    /// Adds the field's next value to `json`.
    pub(super) fn write(&self, columns: &mut [Column], json: &mut Vec<u8>) -> Result<(), Unreadable> {
        match &self.kind {
            Kind::Value => {
                let value = columns.get_mut(self.columns.start).and_then(Column::take);
                json.extend_from_slice(
                    value.ok_or("it cannot be read as Parquet: a value is missing")?.as_bytes(),
                );
            }
            Kind::Object(fields) => {
                json.push(b'{');
                for (name, field) in fields {
                    json.extend_from_slice(name.as_bytes());
                    json.push(b':');
                    field.write(columns, json)?;
                    json.push(b',');
                }
                close(json, b'}');
            }
            Kind::Optional { definition, inner } if self.is_there(*definition, columns) => {
                inner.write(columns, json)?
            }
            Kind::Optional { .. } => json.extend_from_slice(b"null"),
            Kind::List { levels, item } => {
                self.each(*levels, *b"[]", columns, json, |columns, json| item.write(columns, json))?
            }
            Kind::Map { levels, key, value } => {
                self.each(*levels, *b"{}", columns, json, |columns, json| {
                    let mut name = Vec::new();
                    key.write(columns, &mut name)?;
                    json.extend_from_slice(quoted(&Json::parse(&name)?.text()).as_bytes());
                    json.push(b':');
                    value.write(columns, json)
                })?
            }
        }
        if json.len() > MAX_RESULT_BYTES { Err(too_large()) } else { Ok(()) }
    }

    /// What is absent has one entry in each of its columns, which this passes.
    fn is_there(&self, definition: i16, columns: &mut [Column]) -> bool {
        let own = columns.get_mut(self.columns.clone()).unwrap_or_default();
        let is_there = own.first().is_some_and(|first| first.has(definition));
        if !is_there {
            own.iter_mut().for_each(Column::skip);
        }
        is_there
    }

    fn each(
        &self,
        levels: Levels,
        [open, end]: [u8; 2],
        columns: &mut [Column],
        json: &mut Vec<u8>,
        write: impl Fn(&mut [Column], &mut Vec<u8>) -> Result<(), Unreadable>,
    ) -> Result<(), Unreadable> {
        json.push(open);
        let mut has_more = self.is_there(levels.definition, columns);
        while has_more {
            write(columns, json)?;
            json.push(b',');
            has_more = columns[self.columns.start].goes_on(levels.repetition);
        }
        close(json, end);
        Ok(())
    }
}

fn close(json: &mut Vec<u8>, bracket: u8) {
    json.pop_if(|last| *last == b',');
    json.push(bracket);
}
