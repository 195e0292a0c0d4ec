//! What each keyword of `record` means.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use scorestone::record::{
    Candidate, Ending, Environment, Facts, Fault, Grader, Outcome, PYTHON_GRADER, Scale, Spend, Timing, Usage,
};
use strum::VariantArray;

use super::row::{Evidence, Row};
use super::values::{self, Any, expected};
use crate::failure::{Failure, Result};
use crate::json;

#[derive(Default)]
struct Keywords {
    candidate: Option<String>,
    environment: Option<String>,
    benchmark: Option<String>,
    repetition: Option<u64>,
    /// Whether any keyword of the outcome was there, even as None.
    states_outcome: bool,
    reward: Option<f64>,
    passed: Option<bool>,
    scale: Scale,
    fault: Option<Fault>,
    ending: Option<Ending>,
    has_error: bool,
    checks: Vec<(String, bool)>,
    scores: Vec<(String, f64)>,
    model: Option<String>,
    usage: Usage,
    by_model: Vec<(String, Usage)>,
    timing: Timing,
    evidence: Evidence,
}

pub(super) fn read(fields: &Bound<'_, PyDict>) -> Result<Row> {
    let mut keywords = Keywords::default();
    values::each(fields, |name, value| keywords.take(name, value))?;
    keywords.finish()
}

impl Keywords {
    fn take(&mut self, name: &str, value: Option<&Any<'_>>) -> Result {
        self.states_outcome |= matches!(name, "reward" | "passed" | "fault" | "error");
        match name {
            "candidate" => self.candidate = value.map(values::name).transpose()?,
            "environment" => self.environment = value.map(values::name).transpose()?,
            "benchmark" => self.benchmark = value.map(values::name).transpose()?,
            "model" => self.model = value.map(values::name).transpose()?,
            "repetition" => self.repetition = value.map(values::count).transpose()?,
            "reward" => self.reward = value.map(values::number).transpose()?,
            "passed" => self.passed = value.map(values::truth).transpose()?,
            "pass_at" => self.scale.pass_at = value.map(values::number).transpose()?,
            "lower_is_better" => {
                self.scale.lower_is_better = value.map(values::truth).transpose()? == Some(true)
            }
            "fault" => self.fault = value.map(fault).transpose()?,
            "ending" => self.ending = value.map(ending).transpose()?,
            "checks" => self.checks = values::entries(value, values::truth)?,
            "scores" => self.scores = values::entries(value, values::number)?,
            "usage" => self.by_model = values::entries(value, usage)?,
            "started" => self.timing.started_us = value.map(values::moment).transpose()?,
            "duration" => self.timing.duration_us = value.map(values::duration).transpose()?,
            "messages" => self.evidence.messages = value.map(messages).transpose()?,
            "config" => self.evidence.config = value.map(json::from_python).transpose()?,
            "metadata" => self.evidence.metadata = value.map(json::from_python).transpose()?,
            "error" => value.map_or(Ok(()), |error| self.take_error(error))?,
            "attachments" => value.map_or(Ok(()), |attachments| {
                values::each(&values::dict(attachments)?, |name, value| self.attach(name, value))
            })?,
            _ if measure(&mut self.usage, name, value)? => {}
            _ => return Err(Failure::usage("there is no such field; put values of your own in metadata")),
        }
        Ok(())
    }

    fn take_error(&mut self, error: &Any<'_>) -> Result {
        let text = values::error_text(error)?;
        self.has_error = !text.is_empty();
        if self.has_error {
            self.evidence.contents.push(("error.txt".into(), text.into_bytes()));
        }
        Ok(())
    }

    fn attach(&mut self, name: &str, value: Option<&Any<'_>>) -> Result {
        let Some(value) = value else { return Ok(()) };
        let Evidence { contents, files, .. } = &mut self.evidence;
        if let Ok(text) = value.cast::<PyString>() {
            contents.push((name.into(), text.to_string_lossy().into_owned().into_bytes()));
        } else if let Some(bytes) = values::bytes(value)? {
            contents.push((name.into(), bytes));
        } else {
            files.push((name.into(), value.extract().map_err(|_| expected("bytes, text or a Path", value))?));
        }
        Ok(())
    }

    fn outcome(&self) -> Result<Outcome> {
        if !self.states_outcome {
            return Err(Failure::usage("give a reward, passed, a fault or an error"));
        }
        if self.scale.lower_is_better && self.passed.is_some() && self.reward.is_none() {
            return Err(Failure::usage("where lower is better, give a reward beside passed"));
        }
        Ok(match (self.scale.outcome(self.passed, self.reward), self.fault) {
            (outcome, Some(_)) if outcome.reward().is_some() => {
                return Err(Failure::usage("a fault has no reward or passed"));
            }
            (_, Some(fault)) => Outcome::Fault(fault),
            (Outcome::Fault(_), None) if self.has_error => Outcome::Fault(Fault::Error),
            (outcome, None) => outcome,
        })
    }

    fn spend(&self) -> Result<Spend> {
        match (self.by_model.is_empty(), self.usage == Usage::default()) {
            (true, false) => Ok(Spend::of(self.model.as_deref(), self.usage)),
            (_, true) => Ok(self.by_model.iter().map(|(model, usage)| (model.as_str(), *usage)).collect()),
            (false, false) => Err(Failure::usage("give cost and tokens in usage or beside it, and not both")),
        }
    }

    fn finish(self) -> Result<Row> {
        let (Some(candidate), Some(environment)) = (&self.candidate, &self.environment) else {
            return Err(Failure::usage("give a candidate and an environment"));
        };
        let benchmark = self.benchmark.as_deref().map(Into::into);
        let environment = Environment { benchmark, ..Environment::named(environment) };
        let spend = self.spend()?;
        let facts = Facts::new(Candidate::named(candidate), environment, self.outcome()?);
        let facts = Facts {
            checks: self.checks.into_iter().collect(),
            scores: self.scores.into_iter().collect(),
            spend,
            ending: self.ending,
            timing: self.timing,
            grader: Grader::Tool { name: PYTHON_GRADER.into(), version: None, scorer: None },
            ..facts
        };
        Ok(Row { facts, evidence: self.evidence, repetition: self.repetition })
    }
}

/// Sets the measure called `name`, and returns whether there is one.
fn measure(usage: &mut Usage, name: &str, value: Option<&Any<'_>>) -> Result<bool> {
    let (slot, read): (_, fn(&Any<'_>) -> Result<u64>) = match name {
        "cost_usd" => (&mut usage.nanodollars, values::nanodollars),
        "input_tokens" => (&mut usage.input, values::count),
        "output_tokens" => (&mut usage.output, values::count),
        "cache_read_tokens" => (&mut usage.cache_read, values::count),
        "cache_write_tokens" => (&mut usage.cache_write, values::count),
        "reasoning_tokens" => (&mut usage.reasoning, values::count),
        _ => return Ok(false),
    };
    *slot = value.map(read).transpose()?;
    Ok(true)
}

fn usage(value: &Any<'_>) -> Result<Usage> {
    let mut usage = Usage::default();
    values::each(&values::dict(value)?, |name, value| {
        if !measure(&mut usage, name, value)? {
            return Err(Failure::usage("usage takes cost_usd and record's keywords that end in _tokens"));
        }
        Ok(())
    })?;
    Ok(usage)
}

fn fault(value: &Any<'_>) -> Result<Fault> {
    values::name(value)?.parse().map_err(|_| {
        let faults: Vec<&str> = Fault::VARIANTS.iter().map(Into::into).collect();
        Failure::invalid(format!("the faults are {}; free text goes in error", faults.join(", ")))
    })
}

fn ending(value: &Any<'_>) -> Result<Ending> {
    values::name(value)?
        .parse()
        .map_err(|_| Failure::invalid("the endings are finished, timeout, limit and crashed"))
}

fn messages(value: &Any<'_>) -> Result<Vec<u8>> {
    let json = json::from_python(value)?;
    if json.starts_with(b"[") { Ok(json) } else { Err(expected("a list", value)) }
}
