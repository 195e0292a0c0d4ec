//! Version 2 of an Attempt and of a Scorecard. It is version 1 with one more outcome,
//! `[:measured reward passed direction]`, and it is as frozen.

use scorestone_edn::{Reader, Writer};

use super::parts::write_float;
use crate::Result;
use crate::record::Outcome;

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
