//! Scoring stored Attempts with a command or a function.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use scorestone::{Name, Room};
use scorestone_render::numbers::count;
use scorestone_run::{Judge, JudgeCommand, JudgeEvent, JudgeFailure, JudgeOptions, JudgePlan, JudgeReport};

use crate::failure::{Failure, Result};
use crate::import::warn;
use crate::{arguments, calls, filter, json, run};

/// The keywords of `Review.judge`.
#[derive(Default)]
struct Keywords {
    options: JudgeOptions<'static>,
    command: Option<JudgeCommand>,
    version: Option<String>,
    blind: bool,
    dry_run: bool,
}

impl Keywords {
    fn read(command: Option<JudgeCommand>, given: Option<&Bound<'_, PyDict>>) -> Result<Self> {
        let mut own = Self { command, ..Self::default() };
        for (key, value) in given.into_iter().flatten() {
            match (key.extract::<String>()?.as_str(), &mut own.command) {
                ("env", Some(command)) => command.env = value.extract()?,
                ("inputs", Some(command)) => command.inputs = value.extract()?,
                ("writable", Some(command)) => command.writable = value.extract()?,
                ("timeout", Some(command)) => {
                    let time = scorestone_run::parse_time(value.str()?.to_str()?);
                    command.timeout = time.map_err(|why| Failure::usage(why).about("timeout"))?;
                }
                ("version", None) => own.version = value.extract()?,
                (key @ ("env" | "inputs" | "writable" | "timeout"), None) => {
                    return Err(Failure::usage(format!(
                        "{key} is for a command; a function runs in this process"
                    )));
                }
                ("version", Some(_)) => {
                    return Err(Failure::usage("version is for a function; a command is known by its files"));
                }
                ("jobs", _) => {
                    let jobs = arguments::positive("jobs", Some(&value).filter(|value| !value.is_none()))?;
                    own.options.jobs = jobs.and_then(|jobs| NonZeroUsize::try_from(jobs).ok());
                }
                ("prices", _) => {
                    let path: Option<PathBuf> = value.extract()?;
                    own.options.prices = calls::short(value.py(), || arguments::prices(path.as_deref()))?;
                }
                ("budget", _) => own.options.budget = value.extract()?,
                ("redo", _) => own.options.redo = value.extract()?,
                ("all_faults", _) => own.options.all_faults = value.extract()?,
                ("worlds", _) => own.options.worlds = value.extract()?,
                ("unbounded", _) => own.options.unbounded = value.extract()?,
                ("blind", _) => own.blind = value.extract()?,
                ("dry_run", _) => own.dry_run = value.extract()?,
                (other, _) => filter::set(&mut own.options.filter, other, &value)?,
            }
        }
        Ok(own)
    }
}

pub(crate) fn judge<'py>(
    room: &Room,
    experiment: &Name,
    score: &str,
    judge: &Bound<'py, PyAny>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> Result<Bound<'py, PyAny>> {
    let py = judge.py();
    let text = judge.cast::<PyString>().ok().map(|text| text.to_str()).transpose()?;
    let Keywords { options, command, version, blind, dry_run } =
        Keywords::read(text.map(JudgeCommand::new), keywords)?;
    let judge = match command {
        Some(command) => calls::short(py, || Judge::command(score, command))?,
        None => of_function(score, judge, version)?,
    };
    let judge = judge.blind(blind);
    let log = run::logging(py)?;
    let observer = |event: JudgeEvent<'_>| match event {
        JudgeEvent::Note(note) => log(note),
        JudgeEvent::Planned(JudgePlan { without_transcript: attempts @ 1.., .. }) => {
            log(&format!(
                "the judge gets an empty transcript for {} without Messages",
                count(*attempts, "Attempt")
            ));
        }
        _ => {}
    };
    let options = JudgeOptions { observer: &observer, ..options };
    if dry_run {
        let plan = calls::long(py, room, |room| Ok(judge.plan(room, experiment.as_str(), &options)?))?;
        return Ok(json::to_python(py, &plan)?);
    }
    let report = calls::long(py, room, |room| Ok(judge.run(room, experiment.as_str(), &options)?))?;
    warn(py, warnings(&report))?;
    Ok(json::to_python(py, &report)?)
}

fn of_function(score: &str, function: &Bound<'_, PyAny>, version: Option<String>) -> Result<Judge> {
    if !function.is_callable() {
        return Err(Failure::usage("a judge is a shell command or a function"));
    }
    let support = function.py().import("scorestone._judge")?;
    let version = match version {
        Some(version) => version,
        None => support.call_method1("definition", (function,))?.extract()?,
    };
    let call = support.getattr("call")?.unbind();
    let function = function.clone().unbind();
    Ok(Judge::function(score, &version, move |case| {
        let returned = Python::try_attach(|py| {
            let returned = call.call1(py, (&function, case.world, case.usage));
            returned.and_then(|pair| pair.extract::<(bool, String)>(py)).map_err(|error| error.to_string())
        });
        let (has_answered, text) = returned.ok_or("Python is ending")??;
        if has_answered { Ok(text) } else { Err(text) }
    })?)
}

fn warnings(report: &JudgeReport) -> Vec<String> {
    let attempts = |number| count(number, "Attempt");
    let failure = |JudgeFailure { reason, count, words, .. }: &JudgeFailure| {
        format!("no score for {}: {reason}: {words:?}", attempts(*count))
    };
    let mut warnings: Vec<String> = report.failures.iter().map(failure).collect();
    let left = attempts(report.left());
    if report.plan.withheld > 0 {
        warnings.push(format!(
            "no score for {} whose evidence is omitted or purged",
            attempts(report.plan.withheld)
        ));
    }
    if report.outdated > 0 {
        let kept = attempts(report.outdated);
        warnings.push(format!("the score of an earlier judge or revision still stands for {kept}"));
    }
    if report.plan.adopted && report.progress.scored > 0 {
        warnings.push("where this score is adopted, the new ones are the rewards now".into());
    }
    if report.over_budget {
        warnings.push(format!("the budget is reached, with {left} left"));
    }
    if let Some(reason) = &report.stopped {
        warnings.push(format!("the judge is stopped with {left} left: {reason}"));
    } else if report.has_scored_nothing() && warnings.is_empty() {
        warnings.push("nothing was scored".into());
    }
    warnings
}
