//! What an Attempt cost.

use std::sync::Arc;

use super::validity::{Validity, is_count, is_name, require};
use crate::Field;

/// What one model used. `None` is unknown, which is never the same as 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The cost, in billionths of a US dollar.
    pub nanodollars: Option<u64>,
    /// Input tokens, cached ones included.
    pub input: Option<u64>,
    /// Output tokens, reasoning included.
    pub output: Option<u64>,
    /// Input tokens read from a cache.
    pub cache_read: Option<u64>,
    /// Input tokens written to a cache.
    pub cache_write: Option<u64>,
    /// Output tokens spent on reasoning.
    pub reasoning: Option<u64>,
}

impl Usage {
    /// `dollars` as nanodollars. `None` if it is negative, not a number or too large to store.
    pub fn nanodollars_from(dollars: f64) -> Option<u64> {
        (0.0..9e9).contains(&dollars).then(|| (dollars * 1e9).round() as u64)
    }

    /// The cost in US dollars.
    pub fn dollars(self) -> Option<f64> {
        self.nanodollars.map(|nanodollars| nanodollars as f64 / 1e9)
    }

    fn plus(self, other: Self) -> Self {
        let [left, right] = [self, other].map(Self::measures);
        Self::from_measures(std::array::from_fn(|index| add(left[index], right[index])))
    }

    pub(crate) fn measures(self) -> [Option<u64>; 6] {
        [self.nanodollars, self.input, self.output, self.cache_read, self.cache_write, self.reasoning]
    }

    pub(crate) fn from_measures(
        [nanodollars, input, output, cache_read, cache_write, reasoning]: [Option<u64>; 6],
    ) -> Self {
        Self { nanodollars, input, output, cache_read, cache_write, reasoning }
    }
}

/// Usage by model. With no model at all, everything is unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spend(Models);

/// Most Attempts use one model, and a board in memory is a sixth smaller if that takes no allocation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
enum Models {
    #[default]
    None,
    One([(Arc<str>, Usage); 1]),
    Several(Vec<(Arc<str>, Usage)>),
}

impl Spend {
    /// The key for usage whose model was not stated.
    pub const UNSTATED: &str = "(unstated)";

    /// The usage of one model.
    pub fn of(model: Option<&str>, usage: Usage) -> Self {
        Self::from_iter([(model.unwrap_or_default(), usage)])
    }

    /// The usage of models whose names are distinct, in any order.
    #[inline]
    pub(crate) fn of_distinct(mut others: Vec<(Arc<str>, Usage)>, one: (Arc<str>, Usage)) -> Self {
        if others.is_empty() {
            return Self(Models::One([one]));
        }
        others.push(one);
        others.sort_unstable_by(|left, right| left.0.cmp(&right.0));
        Self(Models::Several(others))
    }

    /// Each model with its usage, by name.
    pub fn by_model(&self) -> &[(Arc<str>, Usage)] {
        match &self.0 {
            Models::None => &[],
            Models::One(one) => one,
            Models::Several(several) => several,
        }
    }

    /// Each model with its usage, to change.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&str, &mut Usage)> {
        let models: &mut [_] = match &mut self.0 {
            Models::None => &mut [],
            Models::One(one) => one,
            Models::Several(several) => several,
        };
        models.iter_mut().map(|(model, usage)| (&**model, usage))
    }

    /// All models together. A measure is known if every model's is.
    pub fn total(&self) -> Usage {
        self.by_model().iter().map(|(_, usage)| *usage).reduce(Usage::plus).unwrap_or_default()
    }

    /// The whole cost, if every model's is known.
    pub fn nanodollars(&self) -> Option<u64> {
        self.by_model().iter().map(|(_, usage)| usage.nanodollars).reduce(add).flatten()
    }

    pub(super) fn validate(&self) -> Validity {
        let storable = |usage: &Usage| usage.measures().into_iter().flatten().all(is_count);
        require(self.by_model().iter().all(|(model, usage)| is_name(model) && storable(usage)), Field::Spend)
    }
}

fn add(left: Option<u64>, right: Option<u64>) -> Option<u64> {
    Some(left?.saturating_add(right?))
}

/// Usage under one name is added up; a measure that one part lacks is unknown. An empty name is unstated.
impl<S: AsRef<str>> FromIterator<(S, Usage)> for Spend {
    fn from_iter<I: IntoIterator<Item = (S, Usage)>>(parts: I) -> Self {
        let key = |model: &str| Arc::from(if model.is_empty() { Self::UNSTATED } else { model });
        let mut models: Vec<(Arc<str>, Usage)> =
            parts.into_iter().map(|(model, usage)| (key(model.as_ref()), usage)).collect();
        models.sort_by(|left, right| left.0.cmp(&right.0));
        models.dedup_by(|(model, usage), (kept, sum)| {
            let same = model == kept;
            if same {
                *sum = sum.plus(*usage);
            }
            same
        });
        models.pop().map_or_else(Self::default, |last| Self::of_distinct(models, last))
    }
}

/// The earlier tries of an Attempt that retried a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Retries {
    /// How many there were; at least 1.
    pub count: u32,
    /// What they cost together, if that is known.
    pub nanodollars: Option<u64>,
}

impl Retries {
    /// The earlier tries of an Attempt that retries one with this spend and these retries of its own.
    pub fn after(spend: &Spend, earlier: Option<Self>) -> Self {
        let earlier = earlier.unwrap_or(Self { count: 0, nanodollars: Some(0) });
        Self {
            count: earlier.count.saturating_add(1),
            nanodollars: add(earlier.nanodollars, spend.nanodollars()),
        }
    }

    pub(super) fn validate(self) -> Validity {
        require(self.count > 0 && self.nanodollars.is_none_or(is_count), Field::Retries)
    }
}
