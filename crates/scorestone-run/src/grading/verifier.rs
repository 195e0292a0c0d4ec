//! One run of a verifier that is a command.

use super::breakdown::Breakdown;
use super::junit;
use super::lack::{self, Needs};
use crate::process::{Ending, Finished, Job};
use crate::shell::{MAX_JSON_BYTES, Shell};
use crate::suite::Command;
use crate::trace::Trace;
use crate::untrusted::Untrusted;
use crate::verdict::Unusable;
use crate::{Cell, Faulted, Suite, Task, Verdict};

const MAX_REPORT_BYTES: u64 = 64 << 20;

/// How many tests a note names.
const NAMED_TESTS: usize = 10;

/// A verifier, and how its word is read in one environment.
#[derive(Clone, Copy)]
pub(super) struct Verifier<'r> {
    pub(super) command: &'r Command,
    pub(super) suite: &'r Suite,
    pub(super) task: &'r Task,
}

/// What came of one run. Where the verifier broke down, the verdict is a failure.
pub(super) struct Graded {
    pub(super) verdict: Verdict,
    pub(super) breakdown: Option<Breakdown>,
    finished: Option<Finished>,
    files: Vec<(&'static str, Vec<u8>)>,
    notes: Vec<String>,
}

impl Graded {
    fn failed(finished: Option<Finished>, breakdown: Option<Breakdown>) -> Self {
        Self { verdict: Verdict::passed(false), breakdown, finished, files: Vec::new(), notes: Vec::new() }
    }

    /// Makes this the run that the Attempt shows.
    pub(super) fn record(self, trace: &mut Trace) -> Verdict {
        if let Some(finished) = &self.finished {
            trace.record("verifier", finished);
        }
        self.files.into_iter().for_each(|(name, bytes)| trace.attach(name, bytes));
        trace.notes.splice(..0, self.notes);
        self.verdict
    }
}

impl<'r> Verifier<'r> {
    /// Runs it with a folder that no candidate can have touched.
    pub(super) fn run(self, shell: &mut Shell<'r>, cell: &Cell, output: &[u8]) -> Result<Graded, Faulted> {
        let (folder, is_reused) = shell.verifier_folder();
        let [stdout, row, verdict, report] =
            ["output", "environment.json", "verdict.json", "junit.xml"].map(|name| folder.join(name));
        let files = [(&*stdout, output), (&row, cell.row.unwrap_or("null").as_bytes())];
        shell.scratch.provide(&folder, &files, is_reused)?;
        let private = Untrusted::open(&folder)?;
        let own = [
            ("TMPDIR", &*folder),
            ("SCORESTONE_ENVIRONMENT", cell.folder.unwrap_or(&row)),
            ("SCORESTONE_OUTPUT", &stdout),
            ("SCORESTONE_VERDICT", &verdict),
            ("SCORESTONE_JUNIT", &report),
        ];
        let setting = shell.setting(self.command, cell, &own, &[cell.world, &folder])?;
        let job = Job::new(&self.command.text, &setting, shell.host.timeout);
        let finished = match shell
            .supervised(|supervisor| supervisor.run(job, &|| cell.watcher.interrupted()))
        {
            Ok(finished) => finished,
            Err(error) => return Ok(Graded::failed(None, Some(Breakdown::Unsupervised(error.to_string())))),
        };
        let ending = finished.ending;
        let breakdown = Breakdown::of(&finished, cell.world, &self.command.credentials)
            .or_else(|| self.lacked(&finished, cell));
        let mut graded = Graded::failed(Some(finished), breakdown);
        match ending {
            Ending::Interrupted => return Err(Faulted::cancelled()),
            Ending::Timeout => return Ok(graded),
            _ => {}
        }

        let tests = self.task.expected_tests.as_deref().map(|expected| {
            let xml = private.read(&report, MAX_REPORT_BYTES).map_err(|error| error.to_string());
            read_report(xml, expected, &mut graded)
        });
        let tests = tests.unwrap_or_default();
        let has_failed = ending != Ending::Exit(0) || tests.checks.values().any(|passed| !passed);
        let json =
            private.read(&verdict, MAX_JSON_BYTES).map_err(|error| Unusable::Unreadable(error.to_string()));
        let written = json.clone().and_then(|json| json.as_deref().map(Verdict::parse).transpose());
        graded.files.extend(json.ok().flatten().map(|json| ("verdict.json", json)));
        graded.verdict = match written {
            Ok(written) if has_failed => written.unwrap_or_default().failed(self.suite.scale),
            Ok(written) => written.unwrap_or_default(),
            Err(why) => {
                if has_failed {
                    graded.notes.push(why.to_string());
                } else {
                    graded.breakdown = Some(Breakdown::Malformed(why));
                }
                Verdict::passed(false)
            }
        };
        graded.verdict.checks.extend(tests.checks);
        Ok(graded)
    }

    pub(super) fn needs(self) -> Needs<'r> {
        Needs::of(self.command, self.suite, self.task)
    }

    /// What it seems to have gone without, whatever it exited with.
    fn lacked(self, finished: &Finished, cell: &Cell) -> Option<Breakdown> {
        let complaints = lack::complaints(finished, cell.world);
        let needs = (!complaints.is_empty()).then(|| self.needs())?;
        complaints.into_iter().find(|lack| needs.include(lack)).map(Breakdown::Lacked)
    }
}

/// The checks of a JUnit report. Without one that can be read, no test has run.
fn read_report(xml: Result<Option<Vec<u8>>, String>, expected: &[String], graded: &mut Graded) -> Verdict {
    let cases = match &xml {
        Ok(Some(xml)) => junit::parse(xml),
        Ok(None) => Err("the verifier wrote none".into()),
        Err(why) => Err(why.clone()),
    };
    graded.files.extend(xml.ok().flatten().map(|xml| ("junit.xml", xml)));
    let cases = cases.unwrap_or_else(|why| {
        graded.notes.push(format!("there is no JUnit report to read: {why}"));
        Vec::new()
    });
    let (checks, not_run) = junit::checks(&cases, expected);
    if !not_run.is_empty() {
        let names = not_run[..not_run.len().min(NAMED_TESTS)].join(", ");
        graded.notes.push(format!(
            "{} of {} expected tests did not run: {names}",
            not_run.len(),
            expected.len()
        ));
    }
    Verdict { checks, ..Verdict::default() }
}
