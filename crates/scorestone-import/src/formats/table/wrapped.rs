//! Rows that are inside an object, as in `{"model": "m", "results": [...]}`.

use std::io::BufRead;

use itertools::Itertools;

use super::cell::quoted;
use super::choices::Choices;
use super::columns::Columns;
use super::keyed::Sample;
use super::objects::{Array, columns_of};
use crate::Field;
use crate::base::{Scanner, Unreadable};
use crate::field::is_same;

/// How many objects may be around the rows.
const MOST_AROUND: usize = 3;

/// The keys under which an object of results by task is looked for.
const OF_RESULTS: [&str; 7] = ["results", "tasks", "instances", "samples", "scores", "rewards", "eval"];

/// How many items of an array show its columns.
const SAMPLE_ITEMS: usize = 64;

/// The arrays of objects in a value, and the single values beside them.
#[derive(Default)]
pub(super) struct Outline {
    own_keys: Vec<String>,
    /// Those of them whose values are objects.
    of_objects: Vec<String>,
    arrays: Vec<(Vec<String>, Columns)>,
    /// Each with the keys that lead to its object.
    values: Vec<(Vec<String>, String, Vec<u8>)>,
}

impl Outline {
    /// Of as much of the first value as can be read. It is empty if another follows, as in JSON Lines.
    pub(super) fn of(text: impl BufRead, choices: &Choices) -> Self {
        let mut outline = Self::default();
        let mut json = Scanner::new(text);
        let is_read = outline.visit(&mut json, &[], choices).is_ok();
        if is_read && json.finish().is_err() { Self::default() } else { outline }
    }

    fn visit<R: BufRead>(
        &mut self,
        json: &mut Scanner<R>,
        keys: &[String],
        choices: &Choices,
    ) -> Result<(), Unreadable> {
        json.fields(|json, key| {
            if keys.is_empty() {
                self.own_keys.push(key.into());
                if json.peek()? == b'{' {
                    self.of_objects.push(key.into());
                }
            }
            let inner = || [keys, &[key.to_owned()]].concat();
            match json.peek()? {
                b'[' => self.array(json, inner(), choices),
                b'{' if keys.len() + 1 < MOST_AROUND => self.visit(json, &inner(), choices),
                b'"' if key.len() < 64 => {
                    json.take().map(|value| self.values.push((keys.into(), key.into(), value)))
                }
                _ => json.skip(),
            }
        })
    }

    fn array<R: BufRead>(
        &mut self,
        json: &mut Scanner<R>,
        keys: Vec<String>,
        choices: &Choices,
    ) -> Result<(), Unreadable> {
        let mut headers = Vec::new();
        let mut count = 0;
        let read = json.items(|json| {
            count += 1;
            if count > SAMPLE_ITEMS || json.peek()? != b'{' {
                return json.skip();
            }
            json.fields(|json, key| {
                headers.push(key.to_owned());
                json.skip()
            })
        });
        if !headers.is_empty() {
            self.arrays.push((keys, columns_of(headers.into_iter().unique().collect(), choices)));
        }
        read
    }

    /// Whether the value itself has the keys of a result.
    pub(super) fn is_result(&self, choices: &Choices) -> bool {
        let columns = columns_of(self.own_keys.clone(), choices);
        columns.has(Field::Environment) && (columns.has_score() || columns.has(Field::Messages))
    }

    /// Whether one of the arrays has the columns of results.
    pub(super) fn has_results(&self) -> bool {
        self.arrays.iter().any(|(_, columns)| is_of_results(columns))
    }

    /// The array of results, or else the only one, of which the reader then says what it lacks.
    pub(super) fn rows(self, choices: &Choices) -> Result<Option<Array>, Unreadable> {
        let has_results = self.has_results();
        let arrays: Vec<_> =
            self.arrays.iter().filter(|(_, columns)| is_of_results(columns) || !has_results).collect();
        let [(keys, columns)] = arrays[..] else {
            let names = arrays.iter().take(4).map(|(keys, _)| quoted(&keys.join("."))).join(", ");
            let cause =
                format!("it has several arrays of results ({names}); save each as a table of its own");
            return if has_results { Err(cause.into()) } else { Ok(None) };
        };
        Ok(Some(Array { keys: keys.clone(), key_header: None, shared: self.shared(keys, columns, choices) }))
    }

    /// The object of results by task, where there is no array of results: the value itself, or one in it.
    pub(super) fn keyed<R: BufRead>(
        &self,
        text: impl Fn() -> Result<R, Unreadable>,
        choices: &Choices,
    ) -> Result<Option<Keyed>, Unreadable> {
        if self.has_results() || self.own_keys.is_empty() {
            return Ok(None);
        }
        let inner = self.of_objects.iter().filter(|key| OF_RESULTS.iter().any(|usual| is_same(usual, key)));
        for keys in inner.unique().take(OF_RESULTS.len()).map(|key| vec![key.clone()]).chain([Vec::new()]) {
            let Some(headers) = Sample::of(text()?, &keys).headers() else { continue };
            let columns = columns_of(headers, choices);
            if columns.has_score() {
                let shared = self.shared(&keys, &columns, choices);
                let has_candidate = columns.has_candidate()
                    || shared.iter().any(|(key, _)| columns_of(vec![key.clone()], choices).has_candidate());
                let is_graded = columns.has(Field::Passed)
                    || columns.header(Field::Reward).is_some_and(|header| !is_same(header, "score"));
                let key_header = Some(if columns.has(Field::Environment) { "key" } else { "environment" });
                return Ok(Some(Keyed {
                    array: Array { keys, key_header, shared },
                    is_plain: has_candidate && is_graded,
                }));
            }
        }
        Ok(None)
    }

    /// What the objects around the rows at `keys` state for all of them.
    fn shared(&self, keys: &[String], columns: &Columns, choices: &Choices) -> Vec<(String, Vec<u8>)> {
        let around = self.values.iter().filter(|(outer, ..)| keys.starts_with(outer));
        let around: Vec<_> = around
            .sorted_by_key(|(outer, ..)| keys.len() - outer.len())
            .unique_by(|(_, key, _)| key)
            .collect();
        let stated = columns_of(around.iter().map(|(_, key, _)| key.clone()).collect(), choices);
        let is_shared = |field: &Field| match field {
            Field::Benchmark => !columns.has(Field::Benchmark),
            _ => !columns.has(*field) && !columns.has(Field::Candidate),
        };
        let fields =
            [Field::Candidate, Field::Agent, Field::Model, Field::Benchmark].into_iter().filter(is_shared);
        let shared = fields.filter_map(|field| around.get(stated.index(field)?));
        shared.map(|(_, key, value)| (key.clone(), value.clone())).unique().collect()
    }
}

pub(super) struct Keyed {
    pub(super) array: Array,
    /// Whether it is plainly of results, and no summary by benchmark or by model. Others must be named.
    pub(super) is_plain: bool,
}

pub(super) fn is_of_results(columns: &Columns) -> bool {
    columns.has(Field::Environment) && columns.has_score()
}
