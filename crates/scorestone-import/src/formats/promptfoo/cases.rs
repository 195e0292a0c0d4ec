//! Environments. promptfoo numbers each run of a test and not the test, so equal tests are its repetitions.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use scorestone::Digest;
use scorestone::secrets::{Redactor, is_credential_name, key_digest};

use crate::base::{Object, canonical_object, excerpt, leading_bits};

/// The most characters of variables that a name shows.
const LONGEST_VARIABLES: usize = 60;

/// One run of one test: a row of promptfoo's table.
pub(super) struct TestRun {
    /// Names the run within its evaluation.
    pub(super) key: Digest,
    pub(super) ordinal: i64,
    pub(super) name: Arc<str>,
    /// The digest of the test.
    pub(super) digest: Digest,
    variables: Digest,
    /// Whether every column was to run it.
    pub(super) is_for_all: bool,
    /// The `promptIdx` of the row that this was read from.
    read_from: u64,
}

/// The runs of the rows so far.
#[derive(Default)]
pub(super) struct TestRuns {
    runs: Vec<TestRun>,
    by_key: HashMap<Digest, usize>,
    /// For version 2, whose rows have no numbers: how often each column has run each test.
    seen: HashMap<(usize, Digest), i64>,
}

impl TestRuns {
    pub(super) fn of_row(&mut self, row: &Object<'_>, column: usize) -> usize {
        let mut run = TestRun::of(row, &Redactor::default());
        if let Some(index) = row.get("testIdx").count() {
            run.ordinal = index.cast_signed();
            run.key = Digest::of([index.to_le_bytes()]);
        } else {
            // Its origin must not change when more secrets are found.
            let test = TestRun::of(row, &Redactor::of_first_rules()).digest;
            run.ordinal = *self.seen.entry((column, test)).and_modify(|count| *count += 1).or_default();
            run.key = Digest::of([test.as_ref(), &run.ordinal.to_le_bytes()]);
        }
        let index = *self.by_key.entry(run.key).or_insert(self.runs.len());
        match self.runs.get_mut(index) {
            // Rows come in any order, and a provider can add variables to its own.
            Some(known) if run.read_from < known.read_from => *known = run,
            Some(_) => {}
            None => self.runs.push(run),
        }
        index
    }

    /// The runs, where different tests that still share a name are told apart by a digest.
    pub(super) fn finish(mut self) -> Vec<TestRun> {
        let by: [fn(&TestRun) -> Digest; 2] = [|run| run.variables, |run| run.digest];
        for telling in by {
            let mut namesakes: HashMap<Arc<str>, HashSet<Digest>> = HashMap::default();
            for run in &self.runs {
                namesakes.entry(run.name.clone()).or_default().insert(telling(run));
            }
            for run in self.runs.iter_mut().filter(|run| namesakes[&run.name].len() > 1) {
                run.name = with_digest(&run.name, telling(run)).into();
            }
        }
        self.runs
    }
}

impl TestRun {
    fn of(row: &Object<'_>, redactor: &Redactor) -> Self {
        let test = row.get("testCase").object();
        let clean = |json: &str| redactor.configuration(json.as_bytes()).into_owned();
        let variables = test.get("vars").or(row.get("vars")).object();
        let own = || variables.iter().filter(|(name, _)| !name.starts_with('_') && *name != "sessionId");
        // A test may be about a key. One in a credential's variable only lets it run.
        let telling = own().filter(|(name, _)| !is_credential_name(name));
        let keys = key_digest(&canonical_object(telling.chain([("", test.get("description"))])));
        let variables = clean(&canonical_object(own()));
        let by_variables = Digest::of([&variables]);
        let rest = ["description", "assert", "threshold"].map(|key| clean(&test.get(key).canonical()));

        let description = Some(excerpt(&test.get("description").text(), 100)).filter(|text| !text.is_empty());
        // Many tests can share a description, and a filtered run does not show it.
        let described =
            |text: String| if variables == b"{}" { text } else { with_digest(&text, by_variables) };
        let name = description.map(described).unwrap_or_else(|| {
            let variables = Object::parse(&variables).unwrap_or_default();
            let listed = variables.iter().map(|(name, value)| format!("{name}={}", value.text())).join(", ");
            let is_short = !listed.is_empty() && listed.chars().nth(LONGEST_VARIABLES).is_none();
            if is_short { excerpt(&listed, LONGEST_VARIABLES) } else { with_digest("test", by_variables) }
        });
        let name = keys.map_or(name.clone(), |keys| format!("{name} #{keys}"));
        let digest = Digest::of([by_variables, Digest::of(rest)]);
        Self {
            key: digest,
            ordinal: 0,
            name: name.into(),
            digest,
            variables: by_variables,
            is_for_all: test.get("providers").is_null() && test.get("prompts").is_null(),
            read_from: row.get("promptIdx").count().unwrap_or(0),
        }
    }
}

fn with_digest(name: &str, digest: Digest) -> String {
    format!("{name} #{:012x}", leading_bits(digest, 48))
}
