//! All that can be known of an entry, read only as it is asked for.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;

use super::SelectError;
use super::annotations::Annotations;
use super::key::{Attribute, Family, Key, Meaning};
use super::metadata::{Fields, Place};
use crate::read::{Batch, Members};
use crate::record::{Attempt, Grader, OVERFLOW_CHECKS, OVERFLOW_SCORES, Outcome, Spend, TABLE_GRADER, Usage};
use crate::{Cell, Error, Scorebook, Transcript, Verified};

/// Describes the entries of one board.
#[derive(Debug)]
pub struct Describer {
    book: Scorebook,
    annotations: Annotations,
    /// The models that each candidate's Attempts name.
    models: Vec<Vec<Arc<str>>>,
}

impl Describer {
    /// Reads the tags and scores of the board's Review.
    pub fn new(book: &Scorebook) -> Result<Self, Error> {
        let mut models = vec![Vec::new(); book.candidates().len()];
        for row in &book.summary().candidates {
            models[row.index] = stated(row.spend.by_model.iter().map(|(model, _)| model));
        }
        let annotations = Annotations::read(book)?;
        let mut book = book.clone();
        book.let_go();
        Ok(Self { book, annotations, models })
    }

    /// The board, which keeps no Scorecard.
    pub(super) fn book(&self) -> &Scorebook {
        &self.book
    }

    /// Visits the entries of a batch of that board, on one snapshot and with one Attempt decoded at a time.
    pub fn each<'b, E: From<Error>>(
        &self,
        batch: &'b Batch,
        mut visit: impl FnMut(&mut Described<'_, 'b>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.book.with_members(&batch.attempts(), |members| {
            batch.cells().try_for_each(|cell| {
                visit(&mut Described { cell, describer: self, members, attempt: None, metadata: None })
            })
        })
    }

    pub(super) fn has_tag(&self, name: &str) -> bool {
        self.annotations.keys.contains(name)
    }
}

fn stated<'a>(models: impl Iterator<Item = &'a Arc<str>>) -> Vec<Arc<str>> {
    models.filter(|model| ***model != *Spend::UNSTATED).cloned().collect()
}

/// One entry. Its Attempt and its evidence are read and verified when first needed.
pub struct Described<'a, 'b> {
    /// The entry.
    pub cell: Cell<'b>,
    describer: &'a Describer,
    members: &'a Members<'a>,
    attempt: Option<Verified<Attempt>>,
    metadata: Option<Fields>,
}

impl Described<'_, '_> {
    /// Its Attempt as it was certified; `None` if the entry is missing.
    pub fn attempt(&mut self) -> Result<Option<&Verified<Attempt>>, Error> {
        if let (None, Some(scored)) = (&self.attempt, self.cell.attempt) {
            self.attempt = Some(self.members.attempt(scored)?);
        }
        Ok(self.attempt.as_ref())
    }

    /// Its Attempt's Messages, as [`Room::transcript`](crate::Room::transcript) gives them; `None` if the entry is
    /// missing. Go through them after the visits, since a long transcript takes snapshots of its own.
    pub fn transcript(&mut self) -> Result<Option<Transcript>, Error> {
        let members = self.members;
        self.attempt()?.map(|attempt| members.transcript(attempt)).transpose()
    }

    /// Its values of one family. Where they are in withheld evidence, that is an [`Error::Withheld`].
    pub fn fields(&mut self, family: Family) -> Result<Cow<'_, Fields>, SelectError> {
        Ok(match family {
            Family::Tag => Cow::Owned(self.tags()?),
            Family::Score => Cow::Owned(self.scores()?),
            Family::Check => Cow::Owned(self.checks()?),
            Family::Metadata => {
                let fields = match self.metadata.take() {
                    Some(fields) => fields,
                    None => self.read(|attempt| Place::of_metadata(attempt))?.unwrap_or_default(),
                };
                Cow::Borrowed(self.metadata.insert(fields))
            }
        })
    }

    /// Its value under a key; null if it has none.
    pub fn value(&mut self, key: &Key) -> Result<Value, SelectError> {
        let (families, name) = match &key.0 {
            Meaning::Attribute(attribute) => return self.attribute(*attribute),
            Meaning::Member(family, name) => (std::slice::from_ref(family), name),
            Meaning::Bare(name) => (&[Family::Tag, Family::Score, Family::Metadata][..], name),
        };
        // A key that the keeper uses for tags is known to be one, whatever withheld evidence may hold.
        let is_tag = families.len() > 1 && self.describer.has_tag(name);
        for &family in families {
            match self.fields(family).map(|fields| fields.get(name).cloned()) {
                Ok(Some(value)) => return Ok(value),
                Err(SelectError::Ledger(Error::Withheld(_))) if is_tag => {}
                Ok(None) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Value::Null)
    }

    fn attribute(&mut self, attribute: Attribute) -> Result<Value, SelectError> {
        let cell = self.cell;
        let outcome = cell.attempt.map(|scored| scored.outcome);
        let usage = || cell.attempt.map_or(Usage::default(), |scored| scored.spend.total());
        Ok(match attribute {
            Attribute::Candidate => cell.candidate.into(),
            Attribute::Environment => cell.environment.into(),
            Attribute::Benchmark => cell.definition.benchmark.as_deref().into(),
            Attribute::Model => self.models()?,
            Attribute::Repetition => cell.repetition.into(),
            Attribute::Outcome => outcome_word(outcome).into(),
            Attribute::Passed => outcome.and_then(Outcome::has_passed).into(),
            Attribute::Reward => outcome.and_then(Outcome::reward).into(),
            Attribute::Fault => outcome.and_then(Outcome::fault).map(<&str>::from).into(),
            Attribute::Ending => cell.attempt.and_then(|scored| scored.ending).map(<&str>::from).into(),
            Attribute::CostUsd => usage().dollars().into(),
            Attribute::InputTokens => usage().input.into(),
            Attribute::OutputTokens => usage().output.into(),
            Attribute::CacheReadTokens => usage().cache_read.into(),
            Attribute::CacheWriteTokens => usage().cache_write.into(),
            Attribute::ReasoningTokens => usage().reasoning.into(),
            Attribute::Duration => {
                let duration_us = self.attempt()?.and_then(|attempt| attempt.facts.timing.duration_us);
                duration_us.map(|duration_us| duration_us as f64 / 1e6).into()
            }
            Attribute::FailedCheck => self
                .checks()?
                .into_iter()
                .filter(|(_, passed)| *passed == false)
                .map(|(name, _)| name)
                .collect(),
            Attribute::Evidence => {
                let members = self.members;
                let withheld = self.attempt()?.map(|attempt| members.withheld(attempt)).transpose()?;
                withheld.flatten().map_or("present", <&str>::from).into()
            }
        })
    }

    /// An entry that names no model, such as a fault, must not drop out of its candidate's slice.
    fn models(&mut self) -> Result<Value, SelectError> {
        let Describer { book, models, .. } = self.describer;
        let spent = self.cell.attempt.into_iter().flat_map(|scored| scored.spend.by_model());
        let own = stated(spent.map(|(model, _)| model));
        let named = if own.is_empty() { &models[self.cell.candidate_index] } else { &own };
        if !named.is_empty() {
            return Ok(named.iter().map(|model| &**model).collect());
        }
        // A table without tokens keeps its column of models, unless that is in the candidate's name.
        let grader = self.attempt()?.map(|attempt| &attempt.facts.grader);
        if matches!(grader, Some(Grader::Tool { name, .. }) if name == TABLE_GRADER) {
            let fields = self.fields(Family::Metadata)?;
            if let Some((_, model)) = fields.iter().find(|(name, _)| name.eq_ignore_ascii_case("model")) {
                return Ok(model.clone());
            }
        }
        Ok(self.cell.attempt.map(|_| &*book.candidates()[self.cell.candidate_index].name).into())
    }

    fn tags(&mut self) -> Result<Fields, Error> {
        let Annotations { candidates, environments, attempts, .. } = &self.describer.annotations;
        let attempt = if attempts.is_empty() { None } else { self.attempt()? };
        let own = attempt.and_then(|attempt| attempts.get(&attempt.facts.provenance.origin));
        let all = [candidates.get(self.cell.candidate_index), environments.get(self.cell.environment), own];
        Ok(all
            .into_iter()
            .flatten()
            .flatten()
            .map(|(key, value)| (key.clone(), value.as_str().into()))
            .collect())
    }

    fn scores(&mut self) -> Result<Fields, SelectError> {
        let mut scores = self.read(|attempt| overflow(attempt, OVERFLOW_SCORES))?.unwrap_or_default();
        if let Some(Attempt { facts, .. }) = self.attempt.as_deref() {
            let assessed = self.describer.annotations.scores.get(&facts.provenance.origin);
            let all = facts.scores.iter().chain(assessed.into_iter().flatten());
            scores.extend(all.map(|(name, &score)| (name.clone(), score.into())));
        }
        Ok(scores)
    }

    fn checks(&mut self) -> Result<Fields, SelectError> {
        let mut checks = self.read(|attempt| overflow(attempt, OVERFLOW_CHECKS))?.unwrap_or_default();
        let own = self.attempt.iter().flat_map(|attempt| &attempt.facts.checks);
        checks.extend(own.map(|(name, &passed)| (name.clone(), passed.into())));
        Ok(checks)
    }

    fn read(&mut self, find: fn(&Attempt) -> Option<Place<'_>>) -> Result<Option<Fields>, SelectError> {
        let members = self.members;
        let Some(attempt) = self.attempt()? else { return Ok(None) };
        let Some(place) = find(attempt) else { return Ok(None) };
        let unreadable = |cause| SelectError::Unreadable {
            attempt: attempt.id,
            attachment: place.attachment.name.clone(),
            cause,
        };
        place.check_size().map_err(unreadable)?;
        Ok(Some(place.fields(&members.bytes(place.attachment)?).map_err(unreadable)?))
    }
}

fn overflow<'a>(attempt: &'a Attempt, name: &str) -> Option<Place<'a>> {
    attempt.evidence.attachment(name).map(Place::whole)
}

fn outcome_word(outcome: Option<Outcome>) -> &'static str {
    match outcome.map(|outcome| (outcome.has_passed(), outcome.fault())) {
        None => "missing",
        Some((Some(true), _)) => "passed",
        Some((Some(false), _)) => "failed",
        Some((None, Some(_))) => "fault",
        Some((None, None)) => "measured",
    }
}
