//! From a candidate's work to its verdict.

mod blame;
mod breakdown;
mod junit;
mod lack;
mod submit;
mod verifier;
mod work;

use std::time::Instant;

use self::verifier::Verifier;
pub(crate) use self::work::Work;
use crate::shell::Shell;
use crate::suite::Action;
use crate::trace::Trace;
use crate::{Cell, Faulted, Verdict};

/// Runs the verifier on `work`.
pub(crate) fn grade<'r>(
    shell: &mut Shell<'r>,
    work: &Work<'r, '_>,
    trace: &mut Trace,
) -> Result<Verdict, Faulted> {
    let Work { suite, task, output, .. } = *work;
    let stage = work.stage(shell.host, &mut |note| trace.note(note))?;
    let cell =
        Cell { world: stage.path(), deadline: Instant::now().checked_add(suite.timeout), ..*work.cell };
    match &suite.verifier.action {
        Action::Command(command) => {
            let verifier = Verifier { command, suite, task };
            let graded = verifier.run(shell, &cell, output)?;
            blame::settle(graded, verifier, shell.host, work, trace)
        }
        Action::Function(function) => {
            let verdict = trace.call("verifier", &cell, |_| function(&cell, output))?;
            let is_late = cell.deadline.is_some_and(|deadline| Instant::now() > deadline);
            Ok(if is_late { Verdict::passed(false) } else { verdict })
        }
    }
}
