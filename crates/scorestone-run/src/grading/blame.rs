//! Whose doing it is when a verifier breaks down.
//!
//! A fault is left out of the pass rate and runs again, so a candidate must not be able to cause one. The
//! verifier is therefore tried on a control that has none of the candidate's code. Only if it breaks down there
//! too, or its own scripts need what is not installed, is the cell a fault.

use std::cmp::Ordering;
use std::fs;

use scorestone::record::Outcome;

use super::breakdown::Breakdown;
use super::verifier::{Graded, Verifier};
use super::work::Work;
use crate::shell::{Host, Shell};
use crate::trace::Trace;
use crate::verdict::Unusable;
use crate::{Cell, Faulted, Verdict, reference};

/// How often work is graded again after a breakdown that may have been chance. The worst verdict counts, so
/// that work which passes only now and then cannot swap a failure for a fresh try.
const REGRADINGS: usize = 5;

const BLAMED: &str = "the verifier broke down on a candidate's work and not on a control, so that cell is a \
    failure; its Attempt says more in scorestone/notes";

/// The verdict that follows from the verifier's `first` run on `work`.
pub(super) fn settle<'r>(
    first: Graded,
    verifier: Verifier<'r>,
    host: &'r Host<'r>,
    work: &Work<'r, '_>,
    trace: &mut Trace,
) -> Result<Verdict, Faulted> {
    let Some(breakdown) = first.breakdown.clone() else { return Ok(first.record(trace)) };
    let regraded = match is_verifiers_own(&breakdown, verifier, host, work) {
        // It was the candidate's code that lacked something, and the verifier has graded that.
        Ok(false) if matches!(breakdown, Breakdown::Lacked(_)) => return Ok(first.record(trace)),
        Ok(false) => regrade(verifier, host, work),
        Ok(true) => Err(Faulted::new(breakdown.fault(), breakdown.to_string())),
        Err(fault) => Err(fault),
    };
    let worst = match regraded {
        Ok(worst) => worst,
        Err(fault) => {
            first.record(trace);
            return Err(fault);
        }
    };
    if worst.breakdown.is_some() {
        (host.note)(BLAMED);
        trace.notes.insert(0, format!("{breakdown}, and only the candidate's work makes it do so"));
    } else {
        trace.notes.insert(0, format!("{breakdown}, so the same work was graded again"));
    }
    Ok(worst.record(trace))
}

fn is_verifiers_own<'r>(
    breakdown: &Breakdown,
    verifier: Verifier<'r>,
    host: &'r Host<'r>,
    work: &Work<'r, '_>,
) -> Result<bool, Faulted> {
    if matches!(breakdown, Breakdown::Malformed(Unusable::Undecided(_))) {
        return Ok(true);
    }
    // A judge may ask for another try only once it has real work before it.
    if *breakdown == Breakdown::TryAgain && verifier.needs().scripts.may_ask_for_retry() {
        return Ok(true);
    }
    // Each shell has folders of its own, so nothing that the candidate has left in them takes part.
    let solved = solved_control(verifier, host, work)?;
    // A control that fails may never get as far as what is missing.
    let has_passed = |control: &Graded| {
        control.verdict.outcome(work.suite.scale).is_ok_and(|it| it.has_passed() != Some(false))
    };
    if !solved.as_ref().is_some_and(has_passed)
        && let Some(lack) = breakdown.lack()
        && verifier.needs().cannot_be_met(&lack, verifier.command, &host.variables)
    {
        return Ok(true);
    }
    let control = match solved {
        Some(control) => control,
        // The task may be to mend a workspace that crashes.
        None if matches!(breakdown, Breakdown::Crashed(_)) && work.task.workspace.is_some() => {
            return Ok(false);
        }
        None => {
            let stage = work.hollow(host)?;
            verifier.run(&mut Shell::new(host), &Cell { world: stage.path(), ..*work.cell }, b"")?
        }
    };
    Ok(control.breakdown.is_some_and(|other| other.is_like(breakdown)))
}

/// The verifier's run on the reference solution, if there is one that works.
fn solved_control<'r>(
    verifier: Verifier<'r>,
    host: &'r Host<'r>,
    work: &Work<'r, '_>,
) -> Result<Option<Graded>, Faulted> {
    let Some(command) = &work.suite.reference else { return Ok(None) };
    let stage = work.untouched(host)?;
    let name = scorestone::RunId::random().to_string();
    let cell = Cell { name: &name, world: stage.path(), ..*work.cell };
    let mut shell = Shell::new(host);
    fs::create_dir_all(&shell.scratch.root)?;
    let prepared = shell.prepare(command, &cell)?;
    let solved = reference::solve(&mut shell, &prepared, &cell, work.suite.keep_processes);
    let control = solved.ok().flatten().map(|output| verifier.run(&mut shell, &cell, &output));
    shell.clean_up(prepared, &mut Trace::default())?;
    control.transpose()
}

/// Grades the same work again until it fails, and returns the worst run.
fn regrade<'r>(verifier: Verifier<'r>, host: &'r Host<'r>, work: &Work<'r, '_>) -> Result<Graded, Faulted> {
    let once = || {
        let stage = work.stage(host, &mut drop)?;
        verifier.run(&mut Shell::new(host), &Cell { world: stage.path(), ..*work.cell }, work.output)
    };
    let outcome = |graded: &Graded| graded.verdict.outcome(work.suite.scale).ok();
    let has_failed = |graded: &Graded| outcome(graded).is_none_or(|it| it.has_passed() == Some(false));
    let merit = |graded: &Graded| {
        let reward = outcome(graded).and_then(Outcome::reward);
        reward.map(|reward| if work.suite.scale.lower_is_better { -reward } else { reward })
    };
    let mut worst = once()?;
    for _ in 1..REGRADINGS {
        if has_failed(&worst) {
            break;
        }
        let next = once()?;
        if has_failed(&next) || merit(&next).partial_cmp(&merit(&worst)) == Some(Ordering::Less) {
            worst = next;
        }
    }
    Ok(worst)
}
