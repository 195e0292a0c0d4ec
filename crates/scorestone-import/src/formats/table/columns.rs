//! Which column holds what.

use std::sync::Arc;

use itertools::Itertools;
use strum::{EnumCount, VariantArray};

use super::choices::Choices;
use super::listed::Listed;
use crate::Field;
use crate::field::{is_same, letters};

/// The columns of a table, or the keys of some of its objects.
#[derive(Debug, Default)]
pub(super) struct Columns {
    pub(super) headers: Vec<String>,
    /// How many of them the table has itself. The rest are values inside those.
    pub(super) written: usize,
    /// The letters and digits of each header.
    keys: Vec<String>,
    fields: [Option<usize>; Field::COUNT],
    /// How many are among the columns of a table that is not of results.
    others: usize,
    /// The fields whose columns have only a fallback's name, and so may hold something else.
    guessed: Vec<Field>,
    /// Further columns of tokens, for rows that leave the first empty. Each provider has its own.
    pub(super) spares: Vec<(Field, usize)>,
    pub(super) total_tokens: Option<usize>,
    pub(super) variants: Vec<usize>,
    /// Columns that could also be the environment, and must then agree with the one that was taken.
    pub(super) rivals: Vec<usize>,
    /// The column that `--scorer` chose.
    pub(super) scorer: Option<String>,
    /// Whether the user says that repeated rows are repetitions, whatever tells them apart.
    pub(super) are_repetitions: bool,
    /// Set if the table lists a board's cells.
    pub(super) listed: Option<Listed>,
    /// The reward's header.
    pub(super) metric: Option<Arc<str>>,
    /// Why the columns have no one meaning.
    pub(super) ambiguity: Option<String>,
    pub(super) notes: Vec<String>,
}

impl Columns {
    pub(super) fn new(headers: Vec<String>, written: usize, choices: &Choices) -> Self {
        let keys = headers.iter().map(|header| letters(header).collect()).collect();
        let mut columns = Self { headers, written, keys, ..Self::default() };
        if !choices.other_columns.is_empty() {
            let is_known =
                |header: &&String| choices.other_columns.iter().any(|known| is_same(known, header));
            columns.others = columns.headers.iter().filter(is_known).count();
            return columns;
        }
        columns.take_named(choices);
        let mut named: Vec<usize> = columns.fields.iter().flatten().copied().collect();
        named.extend(&columns.variants);
        let prefixes = columns.usage_prefixes();
        for &field in Field::VARIANTS {
            let is_overruled = match field {
                // The chosen score decides what passes.
                Field::Passed => columns.scorer.is_some(),
                Field::Benchmark => choices.benchmark.is_some(),
                Field::InputTokens => columns.has(Field::UncachedInputTokens),
                _ => false,
            };
            if columns.has(field) || choices.columns.contains_key(&field) || is_overruled {
                continue;
            }
            // A model's name prices its tokens, also where that column was named as the candidate.
            let is_free = |index: &usize| field == Field::Model || !named.contains(index);
            let found: Vec<usize> = columns.called("", field.names()).filter(is_free).collect();
            columns.take(field, &found);
            if !choices.is_first_version {
                columns.take_fallback(
                    field,
                    if field.is_usage() { &prefixes } else { &prefixes[..1] },
                    &named,
                );
            }
        }
        if choices.is_claimed {
            columns.take_last_resort(Field::Environment, "item_id", choices);
            if !columns.has_candidate() && choices.candidate.is_none() {
                columns.take_last_resort(Field::Model, "model_id", choices);
            }
        }
        let totals = prefixes.iter().find_map(|prefix| columns.called(prefix, &["total_tokens"]).next());
        columns.total_tokens = totals;
        columns.listed = Listed::among(&columns.headers).filter(|_| !choices.is_first_version);
        columns.are_repetitions =
            choices.declines(Field::Repetition) || choices.is_first_version || columns.listed.is_some();
        columns.metric = columns.header(Field::Reward).map(Arc::from);
        if choices.candidate.is_some() && columns.has_candidate() && !choices.renames && !choices.pools() {
            columns.notes.push("--candidate is not used for rows that name their own".into());
        }
        if choices.columns.contains_key(&Field::Agent)
            && columns.has(Field::Agent)
            && let Some(candidate) = columns.header(Field::Candidate)
        {
            let cause = format!("--column agent has no effect, since {candidate:?} names the candidate");
            columns.ambiguity = Some(format!("{cause}; leave it out, or add --column candidate=none"));
        }
        columns
    }

    fn take_named(&mut self, choices: &Choices) {
        for (field, header) in choices.named().filter(|(field, _)| !choices.declines(*field)) {
            let found = self.named(header);
            self.take(field, &found);
            if field == Field::Variant {
                let parts = header.split(',').map(|part| self.named(part).first().copied());
                let parts: Option<Vec<usize>> = parts.collect();
                self.variants = if found.is_empty() { parts.unwrap_or_default() } else { found };
                self.fields[field as usize] = self.variants.first().copied();
            }
        }
        if self.has(Field::Reward) && !choices.columns.contains_key(&Field::Reward) {
            self.scorer = choices.scorer.clone();
        }
    }

    /// For a field without which the table would be refused.
    fn take_last_resort(&mut self, field: Field, header: &str, choices: &Choices) {
        if !self.has(field) && !choices.columns.contains_key(&field) {
            let mut found = self.named(header);
            found.retain(|index| self.field_at(*index).is_none() && !self.variants.contains(index));
            self.take(field, &found);
        }
    }

    fn named(&self, header: &str) -> Vec<usize> {
        let exact: Vec<usize> = self.headers.iter().positions(|other| other == header.trim()).collect();
        let key: String = letters(header).collect();
        if exact.is_empty() { self.keys.iter().positions(|other| *other == key).collect() } else { exact }
    }

    /// The columns with one of these names after `prefix`, in the order of the names.
    fn called<'a>(&'a self, prefix: &'a str, names: &'a [&str]) -> impl Iterator<Item = usize> {
        names.iter().flat_map(move |name| {
            let wanted = prefix.bytes().chain(name.bytes().filter(u8::is_ascii_alphanumeric));
            self.keys.iter().positions(move |key| key.bytes().eq(wanted.clone()))
        })
    }

    /// What may stand before the names of tokens: nothing, the path of those that the user named, or `usage`.
    fn usage_prefixes(&self) -> Vec<String> {
        let named = [Field::InputTokens, Field::UncachedInputTokens].into_iter();
        let paths = named.filter_map(|field| Some(self.header(field)?.rsplit_once('.')?.0));
        [""].into_iter().chain(paths).chain(["usage"]).map(|path| letters(path).collect()).collect()
    }

    /// Takes the first of the columns that could hold `field`.
    fn take(&mut self, field: Field, found: &[usize]) {
        self.fields[field as usize] = found.first().copied();
        let [first, second, ..] = *found else { return };
        let is_namesake = self.keys[first] == self.keys[second];
        let is_own_name = self.keys[first].chars().eq(letters(&field.to_string()));
        let [first, second] = [first, second].map(|index| &self.headers[index]);
        if is_namesake {
            self.ambiguity = Some(format!("two columns are called {first:?}; rename one"));
        } else if field == Field::Environment {
            self.rivals = found[1..].to_vec();
        } else if !is_own_name {
            let choice = format!("choose with --column {field}=HEADER");
            self.ambiguity =
                Some(format!("both {first:?} and {second:?} could be the {field} column; {choice}"));
        } else if !field.is_usage() {
            self.notes
                .push(format!("{first:?} is read as the {field}, and {second:?} is only kept as evidence"));
        }
    }

    fn take_fallback(&mut self, field: Field, prefixes: &[String], named: &[usize]) {
        let names = [field.names(), field.fallbacks()].concat();
        // Letters and digits alone would take `Cost (€)` for dollars.
        let is_free = |index: &usize| !named.contains(index) && self.headers[*index].is_ascii();
        let found: Vec<usize> =
            prefixes.iter().flat_map(|prefix| self.called(prefix, &names)).filter(is_free).collect();
        let Some(&first) = found.first() else { return };
        if !self.has(field) {
            if field == Field::CostUsd && self.keys.iter().any(|key| key == "currency") {
                let header = &self.headers[first];
                self.notes.push(format!(
                    "{header:?} has a currency; if that is USD, add --column cost_usd={header}"
                ));
                return;
            }
            self.fields[field as usize] = Some(first);
            self.guessed.push(field);
        }
        if field.is_usage() && field != Field::CostUsd {
            let taken = self.index(field);
            self.spares
                .extend(found.into_iter().filter(|&index| Some(index) != taken).map(|index| (field, index)));
        }
    }

    pub(super) fn index(&self, field: Field) -> Option<usize> {
        self.fields[field as usize]
    }

    pub(super) fn header(&self, field: Field) -> Option<&str> {
        self.index(field).map(|index| self.headers[index].as_str())
    }

    /// The letters and digits of a column's header.
    pub(super) fn key(&self, index: usize) -> &str {
        &self.keys[index]
    }

    /// The field that a column holds.
    pub(super) fn field_at(&self, index: usize) -> Option<Field> {
        self.fields.iter().position(|&taken| taken == Some(index)).map(|field| Field::VARIANTS[field])
    }

    pub(super) fn has(&self, field: Field) -> bool {
        self.index(field).is_some()
    }

    pub(super) fn is_guessed(&self, field: Field) -> bool {
        self.guessed.contains(&field)
    }

    pub(super) fn has_score(&self) -> bool {
        self.has(Field::Reward) || self.has(Field::Passed)
    }

    pub(super) fn has_candidate(&self) -> bool {
        [Field::Candidate, Field::Agent, Field::Model].into_iter().any(|field| self.has(field))
    }

    /// How many fields were found.
    pub(super) fn count(&self) -> usize {
        self.fields.iter().flatten().count() + self.others
    }
}
