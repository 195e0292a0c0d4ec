//! What is stated or proved of a table before its rows are read.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::{Label, Out};
use crate::{Field, Options};

/// The header by which `--column` says that no column holds a field.
pub(super) const NONE: &str = "none";

#[derive(Clone, Debug, Default)]
pub(super) struct Choices {
    pub(super) columns: BTreeMap<Field, String>,
    pub(super) scorer: Option<String>,
    /// Whether a benchmark may have another.
    pub(super) has_scorers: bool,
    pub(super) candidate: Option<String>,
    /// Whether that name also stands for the one that the table has. It must have only one.
    pub(super) renames: bool,
    pub(super) benchmark: Label,
    /// The models whose input leaves cached tokens out.
    pub(super) cache_is_apart: BTreeSet<String>,
    /// Whether environments are called `benchmark/name`.
    pub(super) is_qualified: bool,
    /// Whether the file is known to be a table, so that less usual headers may name what it would otherwise lack.
    pub(super) is_claimed: bool,
    /// Whether to read as the first version of the rules did, in order to recognise what that stored.
    pub(super) is_first_version: bool,
    /// The headers of a table that is not of results. It has no fields, and its header is found by these.
    pub(super) other_columns: &'static [&'static str],
}

impl Choices {
    /// Those that decide whether a file is a table.
    pub(super) fn stated(options: &Options) -> Self {
        Self { columns: options.columns.clone(), scorer: options.scorer.clone(), ..Self::default() }
    }

    pub(super) fn of(out: &Out<'_>) -> Self {
        let benchmark: Label = out.options.benchmark.as_deref().map(|name| name.trim().into());
        let proved = out.proved();
        Self {
            columns: out.options.columns.clone().into_iter().chain(proved.columns.clone()).collect(),
            scorer: out.scorer(benchmark.as_deref()).map(str::to_owned),
            has_scorers: out.has_scorers() && benchmark.is_none(),
            candidate: out.candidate().map(str::to_owned),
            renames: out.options.candidate_per_folder,
            benchmark,
            cache_is_apart: proved.cache_is_apart.clone(),
            is_qualified: proved.is_qualified,
            is_claimed: true,
            is_first_version: false,
            other_columns: &[],
        }
    }

    /// Whether the user's name for the candidate is that of all rows, however many the table tells apart.
    pub(super) fn pools(&self) -> bool {
        self.candidate.is_some() && self.declines(Field::Candidate)
    }

    /// Each header that is named, with its field. A scorer is the header of the reward.
    pub(super) fn named(&self) -> impl Iterator<Item = (Field, &str)> {
        let scorer = self.scorer.as_deref().filter(|_| !self.columns.contains_key(&Field::Reward));
        let columns = self.columns.iter().map(|(&field, header)| (field, header.as_str()));
        columns.chain(scorer.map(|header| (Field::Reward, header)))
    }

    pub(super) fn declines(&self, field: Field) -> bool {
        self.columns.get(&field).is_some_and(|header| header.eq_ignore_ascii_case(NONE))
    }

    /// The headers that may be paths into JSON.
    pub(super) fn paths(&self) -> impl Iterator<Item = (Field, &str)> {
        let headers = self.named().flat_map(|(field, headers)| {
            headers
                .split(move |mark| mark == ',' && field == Field::Variant)
                .map(move |one| (field, one.trim()))
        });
        headers.filter(|(_, header)| header.contains(['.', '[']))
    }
}
