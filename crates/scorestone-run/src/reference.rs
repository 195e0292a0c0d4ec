//! The reference solution: a command that stands in for a candidate, and may read the environment.

use std::fs;

use scorestone::record::Fault;

use crate::process::{Ending, Job, Setting};
use crate::shell::{Prepared, Shell};
use crate::{Cell, Faulted, variables};

/// The exit code with which it says that it has no solution for this environment.
const NO_SOLUTION: i32 = 77;

/// Runs it in a `cell` that has the environment's folder or row. Returns its output, if it has a solution.
pub(crate) fn solve(
    shell: &mut Shell,
    Prepared { candidate, setting, .. }: &Prepared,
    cell: &Cell,
    leave_processes: bool,
) -> Result<Option<Vec<u8>>, Faulted> {
    let row = shell.scratch.root.join("tmp/environment.json");
    fs::write(&row, cell.row.unwrap_or("null"))?;
    let rulesets = setting.rulesets.iter().map(|ruleset| ruleset.try_clone()).collect::<Result<_, _>>()?;
    let mut setting =
        Setting { folder: setting.folder.clone(), variables: setting.variables.clone(), rulesets };
    variables::set(&mut setting.variables, "SCORESTONE_ENVIRONMENT", cell.folder.unwrap_or(&row));
    let job = Job::new(&candidate.command.text, &setting, shell.host.timeout);
    let job = Job { input: cell.prompt.as_bytes(), leave_processes, ..job };
    let finished = shell.supervised(|supervisor| supervisor.run(job, &|| cell.watcher.interrupted()))?;
    let how = match finished.ending {
        Ending::Exit(0) => return Ok(Some(finished.stdout.raw)),
        Ending::Exit(NO_SOLUTION) => return Ok(None),
        Ending::Interrupted => return Err(Faulted::cancelled()),
        Ending::Exit(code) => format!("exited with {code}"),
        _ => "was stopped".into(),
    };
    let errors = String::from_utf8_lossy(&finished.stderr.clean);
    let last_words = errors.trim_end().lines().last().map(|line| format!(": {line}")).unwrap_or_default();
    Err(Faulted::new(Fault::Setup, format!("the reference {how}{last_words}")))
}
