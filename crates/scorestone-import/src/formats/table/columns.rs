//! Which column holds what.

use std::collections::BTreeSet;

use std::sync::Arc;

use itertools::Itertools;
use strum::{EnumCount, VariantArray};

use crate::base::{Out, Unreadable};
use crate::field::is_same;
use crate::{Field, Options};

/// The columns of a table, or the keys of some of its objects.
#[derive(Debug, Default)]
pub(super) struct Columns {
    pub(super) headers: Vec<String>,
    fields: [Option<usize>; Field::COUNT],
    /// Columns that could also be the environment, and must then agree with the one that was taken.
    pub(super) rivals: Vec<usize>,
    /// The column that `--scorer` chose.
    pub(super) scorer: Option<String>,
    /// Why the columns have no one meaning.
    pub(super) ambiguity: Option<String>,
    notes: Vec<String>,
}

impl Columns {
    pub(super) fn new(headers: Vec<String>, options: &Options) -> Self {
        let mut columns = Self { headers, ..Self::default() };
        let scorer = options.scorer.as_ref().filter(|_| !options.columns.contains_key(&Field::Reward));
        for (&field, header) in options.columns.iter().chain(scorer.map(|name| (&Field::Reward, name))) {
            let mut found: Vec<usize> = columns.matching(|other| other == header.trim()).collect();
            if found.is_empty() {
                found = columns.matching(|other| is_same(other, header)).collect();
            }
            columns.take(field, &found);
        }
        columns.scorer = scorer.filter(|_| columns.has(Field::Reward)).cloned();
        let named = columns.fields;
        for &field in Field::VARIANTS {
            // A model's name prices its tokens, also where that column was named as the candidate.
            let is_free = |index: &usize| field == Field::Model || !named.contains(&Some(*index));
            // The chosen score decides what passes.
            let is_overruled = field == Field::Passed && columns.scorer.is_some();
            if !columns.has(field) && !options.columns.contains_key(&field) && !is_overruled {
                let by_name = |name| columns.matching(move |header| is_same(header, name)).filter(is_free);
                let found: Vec<usize> = field.names().iter().copied().flat_map(by_name).collect();
                columns.take(field, &found);
            }
        }
        if options.candidate.is_some() && columns.has_candidate() {
            columns.notes.push("--candidate is not used for rows that name their own".into());
        }
        columns
    }

    fn matching(&self, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = usize> {
        (0..self.headers.len()).filter(move |&index| is_wanted(&self.headers[index]))
    }

    /// Takes the first of the columns that could hold `field`.
    fn take(&mut self, field: Field, found: &[usize]) {
        self.fields[field as usize] = found.first().copied();
        let [first, second, ..] = *found else { return };
        let [first, second] = [first, second].map(|index| &self.headers[index]);
        if is_same(first, second) {
            self.ambiguity = Some(format!("two columns are called {first:?}; rename one"));
        } else if field == Field::Environment {
            self.rivals = found[1..].to_vec();
        } else if is_same(first, field.names()[0]) {
            self.notes
                .push(format!("{first:?} is read as the {field}, and {second:?} is only kept as evidence"));
        } else {
            let choice = format!("choose with --column {field}=HEADER");
            self.ambiguity =
                Some(format!("both {first:?} and {second:?} could be the {field} column; {choice}"));
        }
    }

    pub(super) fn index(&self, field: Field) -> Option<usize> {
        self.fields[field as usize]
    }

    pub(super) fn has(&self, field: Field) -> bool {
        self.index(field).is_some()
    }

    pub(super) fn has_score(&self) -> bool {
        self.has(Field::Reward) || self.has(Field::Passed)
    }

    pub(super) fn has_candidate(&self) -> bool {
        [Field::Candidate, Field::Agent, Field::Model].into_iter().any(|field| self.has(field))
    }

    /// How many fields were found.
    pub(super) fn count(&self) -> usize {
        self.fields.iter().flatten().count()
    }

    /// Says that no column holds `field`.
    pub(super) fn absent(&self, field: Field) -> Unreadable {
        let (usual, other_way) = match field {
            Field::Candidate => (vec!["candidate", "agent", "model"], " or give --candidate NAME"),
            Field::Reward => ([field.names(), Field::Passed.names()].concat(), ""),
            _ => (field.names().to_vec(), ""),
        };
        let usual = usual.join(", ");
        let listed = self.listed();
        format!("no column holds the {field} ({usual}); {listed}; name one with --column {field}=HEADER{other_way}").into()
    }

    /// The headers, for a message.
    fn listed(&self) -> String {
        let shown = self.headers.iter().take(20).map(|header| super::cell::quoted(header)).join(", ");
        format!("the columns are {shown}{}", if self.headers.len() > 20 { " and more" } else { "" })
    }
}

/// The columns that a table has had so far. In JSON each row has its own.
#[derive(Default)]
pub(super) struct SeenColumns {
    last: Option<Arc<Columns>>,
    fields: BTreeSet<Field>,
    notes: BTreeSet<String>,
    has_scorer: bool,
}

impl SeenColumns {
    pub(super) fn add(&mut self, columns: &Arc<Columns>, out: &mut Out<'_>) {
        if self.last.as_ref().is_some_and(|last| Arc::ptr_eq(last, columns)) {
            return;
        }
        self.fields.extend(Field::VARIANTS.iter().filter(|&&field| columns.has(field)));
        self.has_scorer |= columns.scorer.is_some();
        for note in &columns.notes {
            if self.notes.insert(note.clone()) {
                out.warn(note);
            }
        }
        self.last = Some(columns.clone());
    }

    /// Refuses a table that never had a score, or a column that the user named.
    pub(super) fn check(&self, out: &mut Out<'_>) -> Result<(), Unreadable> {
        let Some(columns) = &self.last else {
            out.warn("no rows were found");
            return Ok(());
        };
        lacks(columns, out.options, |field| self.fields.contains(&field))?;
        if let Some(scorer) = out.options.scorer.as_ref().filter(|_| !self.has_scorer) {
            out.warn(format!("--scorer {scorer} chose no column of this table"));
        }
        Ok(())
    }
}

/// Refuses a table that lacks a score, or a column that the user named.
pub(super) fn lacks(
    columns: &Columns,
    options: &Options,
    has: impl Fn(Field) -> bool,
) -> Result<(), Unreadable> {
    match options.columns.iter().find(|(field, _)| !has(**field)) {
        Some((field, header)) => {
            let listed = columns.listed();
            Err(format!("no column is called {header:?}, which --column names as the {field}; {listed}")
                .into())
        }
        None if !has(Field::Reward) && !has(Field::Passed) => Err(columns.absent(Field::Reward)),
        None => Ok(()),
    }
}
