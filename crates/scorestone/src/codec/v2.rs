//! Version 2 of an Attempt and of a Scorecard. It is version 1 with one more outcome,
//! `[:measured reward passed direction]`, and with an ending where one is known.

use scorestone_edn::{Reader, Writer};

use super::parts::write_float;
use crate::record::{Ending, Outcome};
use crate::{Damage, Field, Result};

pub(super) fn is_needed_for(outcome: Outcome, ending: Option<Ending>) -> bool {
    outcome.is_measured() || ending.is_some()
}

pub(super) fn write_measured(writer: &mut Writer, reward: f64, passed: Option<bool>, lower_is_better: bool) {
    write_float(writer.word(":measured"), reward);
    writer.optional(passed, Writer::bool);
    writer.word(if lower_is_better { ":lower" } else { ":higher" });
}

pub(super) fn read_measured(reader: &mut Reader<'_>) -> Result<Option<Outcome>> {
    if !reader.word(":measured") {
        return Ok(None);
    }
    let reward = reader.float()?.get();
    let passed = reader.optional(Reader::bool)?;
    let lower_is_better = reader.word(":lower");
    if !lower_is_better {
        reader.key(":higher")?;
    }
    Ok(Some(Outcome::Measured { reward, passed, lower_is_better }))
}

pub(super) fn write_ending(writer: &mut Writer, ending: Ending) {
    writer.keyword(ending.into());
}

#[inline]
pub(super) fn read_ending(reader: &mut Reader<'_>) -> Result<Ending> {
    // Nearly every entry has this one, and comparing is quicker than parsing.
    if reader.word(":finished") {
        return Ok(Ending::Finished);
    }
    reader.keyword()?.parse().map_err(|_| Damage::Invalid(Field::Outcome).into())
}
