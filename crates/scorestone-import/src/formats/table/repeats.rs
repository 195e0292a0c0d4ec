//! Are repeated rows repetitions? Not if a column tells them apart as a task, a benchmark or a variant would.

use std::collections::BTreeMap;

use foldhash::HashMap;
use itertools::Itertools;
use scorestone::Digest;
use unicode_normalization::UnicodeNormalization;

use super::cell::{before_float, is_blank};
use super::choices::Choices;
use super::columns::Columns;
use super::headers::{Topic, is_like_verdict, topic};
use super::identity::Identities;
use super::row::Row;
use crate::Field;

/// How many groups of repeated rows are looked at for each candidate, and how many rows in all.
const MOST_GROUPS: usize = 256;
const MOST_ROWS: usize = 1 << 17;

/// From this many on, a pattern in one candidate's groups is no chance, and rows are too many for repetitions.
const MANY: usize = 16;

/// The columns that could tell repeated rows apart.
pub(super) fn suspects(columns: &Columns, choices: &Choices) -> impl Iterator<Item = (usize, Topic)> {
    let is_pooled = columns.has(Field::Candidate) && !choices.columns.contains_key(&Field::Candidate);
    let is_free = move |index: &usize| match columns.field_at(*index) {
        Some(Field::Agent | Field::Model) => is_pooled,
        Some(_) => false,
        None if choices.pools() && columns.key(*index) == "candidate" => false,
        None => !columns.variants.contains(index),
    };
    let free = (0..columns.written).filter(is_free);
    free.map(|index| (index, topic(&columns.headers[index]))).filter(|(_, topic)| *topic != Topic::Run)
}

/// A column that tells repeated rows apart.
pub(super) struct Telling {
    pub(super) header: String,
    pub(super) topic: Topic,
    /// Whether each group of repeated rows has each of its values equally often.
    pub(super) is_crossed: bool,
}

/// What a column has in one group of repeated rows: each value, with its count.
type Values = BTreeMap<Digest, usize>;

struct Group {
    candidate: Digest,
    size: usize,
}

/// The values of the suspect columns in a sample of the repeated rows.
#[derive(Default)]
pub(super) struct Survey {
    groups: Vec<Group>,
    places: HashMap<Digest, usize>,
    per_candidate: HashMap<Digest, usize>,
    rows: usize,
    columns: BTreeMap<String, (Topic, BTreeMap<usize, Values>)>,
    /// For each column that is named like a verdict, the score that goes with each value, while there is only one.
    scores: BTreeMap<String, Option<HashMap<Digest, Digest>>>,
}

impl Survey {
    pub(super) fn add(&mut self, row: &Row, suspects: &[(usize, Topic)], identities: &mut Identities<'_>) {
        let Some((key, size @ 2.., candidate)) = identities.group_of(row) else { return };
        if !self.places.contains_key(&key) {
            let count = self.per_candidate.entry(candidate).or_default();
            if *count == MOST_GROUPS || (self.rows > MOST_ROWS && *count >= 2) {
                return;
            }
            *count += 1;
            self.rows += size;
            self.places.insert(key, self.groups.len());
            self.groups.push(Group { candidate, size });
        }
        for &(index, topic) in suspects {
            let text = row.text_at(index).unwrap_or_default();
            let number = before_float(&text).ok().flatten();
            let header = &row.columns.headers[index];
            let scores = self
                .scores
                .entry(header.clone())
                .or_insert_with(|| is_like_verdict(header).then(HashMap::default));
            scores.take_if(|scores| {
                let score =
                    [Field::Reward, Field::Passed].map(|field| row.any_text(field).unwrap_or_default());
                let score = Digest::of(score.iter().map(|text| &**text));
                *scores.entry(Digest::of([&*text])).or_insert(score) != score
            });
            let (known, groups) =
                self.columns.entry(row.columns.headers[index].clone()).or_insert((topic, BTreeMap::new()));
            // A run's id or seed inside it would make any two differ.
            if text.starts_with(['{', '[']) {
                *known = Topic::Unknown;
            }
            if !is_blank(&text) || text.eq_ignore_ascii_case("none") {
                let value = Digest::of([number.unwrap_or_else(|| text.nfc().collect())]);
                *groups.entry(self.places[&key]).or_default().entry(value).or_default() += 1;
            }
        }
    }

    /// The likeliest first.
    pub(super) fn telling(&self, environments: usize) -> Vec<Telling> {
        let mut found = Vec::new();
        for (header, (topic, groups)) in &self.columns {
            let spread = Spread::of(groups, &self.groups);
            let is_telling = match topic {
                Topic::Task | Topic::Benchmark | Topic::Variant => {
                    spread.has_two_values || spread.is_designed()
                }
                // Few ids on each of many tasks count repetitions. Many on each of few are the tasks.
                Topic::Id if spread.widest > environments.max(MANY) => {
                    spread.is_designed() || self.per_candidate.len() == 1
                }
                Topic::Id => environments == 1 && spread.is_designed(),
                Topic::Unknown => spread.is_designed(),
                Topic::Run => false,
            };
            let restates_score =
                self.scores[header].as_ref().is_some_and(|scores| !scores.values().all_equal());
            if is_telling && !restates_score {
                found.push(Telling { header: header.clone(), topic: *topic, is_crossed: spread.is_crossed });
            }
        }
        found.sort_by_key(|telling| telling.topic);
        found
    }
}

/// How a column's values lie over the groups.
struct Spread {
    /// Whether any group has two that are not empty.
    has_two_values: bool,
    /// The most values in one group.
    widest: usize,
    /// For each candidate, whether each of its groups has several values, each equally often, as another has too.
    is_even: HashMap<Digest, Vec<bool>>,
    is_crossed: bool,
}

impl Spread {
    fn of(column: &BTreeMap<usize, Values>, groups: &[Group]) -> Self {
        let even_values = |(place, group): (usize, &Group)| {
            let values = column.get(&place)?;
            let empty = group.size.saturating_sub(values.values().sum());
            let counts: Vec<usize> =
                values.values().copied().chain(Some(empty).filter(|&count| count > 0)).collect();
            (counts.len() > 1 && counts.iter().all_equal()).then(|| (Digest::of(values.keys()), empty > 0))
        };
        let sets: Vec<_> = groups.iter().enumerate().map(even_values).collect();
        let uses = sets.iter().flatten().counts();
        let mut is_even = HashMap::<_, Vec<_>>::default();
        for (group, set) in groups.iter().zip(&sets) {
            is_even.entry(group.candidate).or_default().push(set.is_some_and(|set| uses[&set] > 1));
        }
        let widest = column.values().map(Values::len).max().unwrap_or(0);
        let is_crossed = sets.len() > 1 && uses.values().eq([&sets.len()]);
        Self { has_two_values: widest > 1, widest, is_even, is_crossed }
    }

    /// Outcomes vary by chance, and so are seldom even in nearly all groups.
    fn is_designed(&self) -> bool {
        let is_usual =
            |groups: &[bool]| groups.iter().filter(|&&is_even| is_even).count() * 10 >= groups.len() * 9;
        let all: Vec<bool> = self.is_even.values().flatten().copied().collect();
        is_usual(&all) || self.is_even.values().any(|groups| groups.len() >= MANY && is_usual(groups))
    }
}
