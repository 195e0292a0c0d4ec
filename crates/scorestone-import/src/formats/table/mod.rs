//! Tables with one row for each Attempt: CSV, TSV, JSON Lines, JSON and Parquet.

mod assessment_row;
mod assessments;
mod attempt;
mod cell;
mod choices;
mod columns;
mod delimited;
mod first_version;
mod headers;
mod identity;
mod keyed;
mod lacking;
mod listed;
mod names;
mod nested;
mod objects;
mod parquet;
mod questions;
mod quoting;
mod reading;
mod repeats;
mod row;
mod run;
mod scorers;
mod shape;
mod spend;
mod trials;
mod wrapped;

pub use assessments::AssessmentTable;
pub(crate) use attempt::NAME;
pub(crate) use first_version::each_first_attempt;
pub(crate) use identity::plain_origin;
pub(crate) use scorers::{is_usual_score, reward_marker};

use self::choices::Choices;
use crate::base::{Claim, Format, Probe};

pub(super) const FORMAT: Format = Format {
    name: NAME,
    numbers_are_positions: false,
    is_table_too: false,
    claims_folder: |_| false,
    claims_file,
    read: reading::read,
};

fn claims_file(file: &Probe<'_>) -> Claim {
    let is_table = file.named || shape::is_table(file.path, &Choices::stated(file.options)).unwrap_or(false);
    Claim::source_if(is_table)
}
