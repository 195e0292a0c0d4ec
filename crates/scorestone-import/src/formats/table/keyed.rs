//! Rows that are the values of an object, as in `{"task-1": {"passed": true}, "task-2": ...}`.

use std::io::BufRead;

use itertools::Itertools;

use crate::base::{Json, Scanner, Unreadable, object_of, quoted, within};
use crate::field::is_same;

/// The column of a value that is a score alone.
const SCORE: &str = "score";

const FIGURES: [&str; 14] = [
    "acc",
    "accuracy",
    "average",
    "f1",
    "mean",
    "overall",
    "pass@1",
    "pass_rate",
    "passed",
    "reward",
    "score",
    "stderr",
    "summary",
    "total",
];

/// How many of an object's values show whether they are rows.
const SAMPLE_VALUES: usize = 64;

/// The rows that one value is: a result, a score alone, or a list of either, one for each repetition. Each has
/// its key in the column `header`.
pub(super) fn rows((header, key): (&str, &str), value: &[u8]) -> Vec<Result<Vec<u8>, Unreadable>> {
    let value = match Json::parse(value) {
        Ok(value) => value,
        Err(cause) => return vec![Err(cause)],
    };
    let key = quoted(key);
    let row = |result: Json<'_>| {
        let fields = result.object();
        let alone = (!result.is_object()).then_some((SCORE, result));
        let fields = fields.iter().chain(alone).map(|(key, value)| (key, value.bytes()));
        Ok(object_of([(header, key.as_bytes())].into_iter().chain(fields)))
    };
    if value.is_array() { value.items().map(row).collect() } else { vec![row(value)] }
}

/// What the first values of an object have in common.
#[derive(Default)]
pub(super) struct Sample {
    count: usize,
    objects: usize,
    scores: usize,
    others: usize,
    /// Whether a key is named like a figure of a whole run, and so like no task.
    has_figures: bool,
    headers: Vec<String>,
}

impl Sample {
    /// Of as much of the object at `keys` as can be read.
    pub(super) fn of(text: impl BufRead, keys: &[String]) -> Self {
        let mut sample = Self::default();
        let read = within(&mut Scanner::new(text), keys, &mut |json| {
            json.fields(|json, key| {
                sample.count += 1;
                sample.has_figures |= FIGURES.iter().any(|figure| is_same(figure, key));
                match json.peek()? {
                    // An error is the way to stop.
                    _ if sample.count > SAMPLE_VALUES => Err("".into()),
                    b'[' => json.items(|json| sample.add_result(json)),
                    _ => sample.add_result(json),
                }
            })
        });
        // Reading the rows will say what is wrong with them.
        drop(read);
        sample
    }

    fn add_result<R: BufRead>(&mut self, json: &mut Scanner<R>) -> Result<(), Unreadable> {
        match json.peek()? {
            b'{' if self.objects < SAMPLE_VALUES => {
                self.objects += 1;
                return json.fields(|json, key| {
                    self.headers.push(key.into());
                    json.skip()
                });
            }
            b'{' | b'n' => {}
            b'"' | b'[' => self.others += 1,
            _ => self.scores += 1,
        }
        json.skip()
    }

    /// The columns that the values would have as rows, if they are all of one kind.
    pub(super) fn headers(self) -> Option<Vec<String>> {
        match (self.objects, self.scores, self.others) {
            _ if self.has_figures || self.count < 2 => None,
            (1.., 0, 0) => Some(self.headers.into_iter().unique().collect()),
            (0, 1.., 0) => Some(vec![SCORE.into()]),
            _ => None,
        }
    }
}
