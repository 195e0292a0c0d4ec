//! Spend, added up without turning the unknown into 0.

use std::sync::Arc;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::record::{Retries, Spend};

/// The sum of one figure over Attempts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Measure {
    /// The sum of all that is known. It stops at `u64::MAX`.
    pub known: u64,
    /// How many Attempts lack the figure, in whole or in part.
    pub unknown: u64,
}

impl Measure {
    /// The sum, if every Attempt has the figure.
    pub fn total(self) -> Option<u64> {
        (self.unknown == 0 && self.known < u64::MAX).then_some(self.known)
    }

    fn add(&mut self, value: Option<u64>) {
        self.known = self.known.saturating_add(value.unwrap_or(0));
        self.unknown += u64::from(value.is_none());
    }

    fn serialize_in<S: Serializer, T: Serialize>(
        self,
        unit: fn(u64) -> T,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let mut measure = serializer.serialize_struct("Measure", 3)?;
        measure.serialize_field("total", &self.total().map(unit))?;
        measure.serialize_field("known", &unit(self.known))?;
        measure.serialize_field("unknown", &self.unknown)?;
        measure.end()
    }
}

impl Serialize for Measure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.serialize_in(|count| count, serializer)
    }
}

/// A [`Measure`] of nanodollars, shown in dollars.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dollars(pub Measure);

fn dollars(nanodollars: u64) -> f64 {
    nanodollars as f64 / 1e9
}

impl Dollars {
    /// The cost, if every Attempt is priced.
    pub fn total(self) -> Option<f64> {
        self.0.total().map(dollars)
    }

    /// The known part of the cost.
    pub fn known(self) -> f64 {
        dollars(self.0.known)
    }

    /// How many Attempts are unpriced, in whole or in part.
    pub fn unpriced(self) -> u64 {
        self.0.unknown
    }
}

impl Serialize for Dollars {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize_in(dollars, serializer)
    }
}

/// Cost and tokens, as [`Usage`](crate::record::Usage) defines them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[expect(missing_docs, reason = "each sums the field of `Usage` of that name")]
pub struct Totals {
    pub usd: Dollars,
    pub input: Measure,
    pub output: Measure,
    pub cache_read: Measure,
    pub cache_write: Measure,
    pub reasoning: Measure,
}

impl Totals {
    fn measures(&mut self) -> [&mut Measure; 6] {
        let Self { usd, input, output, cache_read, cache_write, reasoning } = self;
        [&mut usd.0, input, output, cache_read, cache_write, reasoning]
    }
}

/// The spend of some Attempts, in all and by model.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct SpendSummary {
    /// Over all models.
    #[serde(flatten)]
    pub totals: Totals,
    /// For each model, by name, over the Attempts that used it.
    #[serde(serialize_with = "as_map")]
    pub by_model: Vec<(Arc<str>, Totals)>,
}

fn as_map<S: Serializer>(models: &[(Arc<str>, Totals)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(models.iter().map(|(model, totals)| (model, totals)))
}

impl From<&Spend> for SpendSummary {
    fn from(spend: &Spend) -> Self {
        let mut sum = SpendSum::default();
        sum.add(spend);
        sum.finish()
    }
}

/// A [`SpendSummary`] in the making.
#[derive(Clone, Default)]
pub(super) struct SpendSum {
    sum: SpendSummary,
    places: foldhash::HashMap<Arc<str>, usize>,
}

impl SpendSum {
    pub(super) fn add(&mut self, spend: &Spend) {
        let mut lacking = [spend.by_model().is_empty(); 6];
        for (model, usage) in spend.by_model() {
            let place = self.place_of(model);
            let (own, all) = (self.sum.by_model[place].1.measures(), self.sum.totals.measures());
            for (index, value) in usage.measures().into_iter().enumerate() {
                own[index].add(value);
                all[index].add(value.or(Some(0)));
                lacking[index] |= value.is_none();
            }
        }
        for (measure, lacks) in self.sum.totals.measures().into_iter().zip(lacking) {
            measure.unknown += u64::from(lacks);
        }
    }

    /// The models, in the order in which they were first seen.
    pub(super) fn models(&self) -> &[(Arc<str>, Totals)] {
        &self.sum.by_model
    }

    fn place_of(&mut self, model: &Arc<str>) -> usize {
        let models = &mut self.sum.by_model;
        if models.first().is_some_and(|(first, _)| first == model) {
            return 0;
        }
        *self.places.entry(model.clone()).or_insert_with(|| {
            models.push((model.clone(), Totals::default()));
            models.len() - 1
        })
    }

    pub(super) fn finish(mut self) -> SpendSummary {
        self.sum.by_model.sort_unstable_by(|left, right| left.0.cmp(&right.0));
        self.sum
    }
}

/// The earlier tries of Attempts that retried a fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct RetrySummary {
    /// How many tries there were.
    pub count: u64,
    /// What they cost.
    pub usd: Dollars,
}

impl RetrySummary {
    pub(super) fn add(&mut self, retries: Retries) {
        self.count += u64::from(retries.count);
        self.usd.0.add(retries.nanodollars);
    }
}
