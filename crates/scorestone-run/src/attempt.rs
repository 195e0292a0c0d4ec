//! What happens in a world: it is made, someone takes a turn in it, and their work is recorded and graded.

use std::fs;
use std::io;
use std::path::Path;
use std::time::Instant;

use scorestone::NewAttachment;
use scorestone::record::Fault;

use crate::capture::{Capture, OWN};
use crate::changes::{self, Change, Snapshot};
use crate::function::CandidateFunction;
use crate::grading::{self, Work};
use crate::shell::{Host, Shell};
use crate::suite::CandidateCommand;
use crate::trace::Trace;
use crate::untrusted::Untrusted;
use crate::{Cell, Faulted, Suite, Task, Verdict, candidate, reference, tree};

/// Who takes the turn.
#[derive(Clone, Copy)]
pub(crate) enum Player<'r> {
    Command(&'r CandidateCommand),
    Function(&'r CandidateFunction),
    Reference(&'r CandidateCommand),
    Idle,
}

/// Makes the `cell`'s world, lets the `player` work in it and grades that. There is no verdict if the reference
/// has no solution.
pub(crate) fn run<'r>(
    shell: &mut Shell<'r>,
    suite: &'r Suite,
    task: &'r Task,
    player: Player<'r>,
    cell: Cell,
    trace: &mut Trace,
) -> Result<Option<Verdict>, Faulted> {
    let host = shell.host;
    let world = cell.world;
    let setup = |error| Faulted::new(Fault::Setup, format!("the world could not be made: {error}"));
    let reader = match player {
        Player::Command(player) | Player::Reference(player) => Some(&player.command),
        Player::Function(_) | Player::Idle => suite.verifier.command(),
    };
    for path in task.make_world(world, suite.git_history, reader).map_err(setup)? {
        let note = format!(
            "the workspace's {} was left out: it is a credential, and `readable` does not hand it over",
            path.display()
        );
        (host.note)(&note);
        trace.note(note);
    }
    let before = task.workspace.as_ref().map(|_| Snapshot::take(world)).transpose().map_err(setup)?;
    let cell = Cell { deadline: Instant::now().checked_add(suite.timeout), ..cell };
    let with_answers = Cell { folder: task.folder.as_deref(), row: task.row.as_deref(), ..cell };

    let mut running = None;
    let output = match player {
        Player::Command(command) => {
            let prepared = running.insert(shell.prepare(command, &cell).map_err(setup)?);
            shell.candidate(prepared, &cell, suite.keep_processes, trace).map(Some)
        }
        Player::Function(function) => candidate::call(function, &cell, host.redactor, trace).map(Some),
        Player::Reference(command) => {
            let prepared = running.insert(shell.prepare(command, &cell).map_err(setup)?);
            reference::solve(shell, prepared, &with_answers, suite.keep_processes)
        }
        Player::Idle => Ok(Some(Vec::new())),
    };
    if let Some(prepared) = running.take_if(|_| !suite.keep_processes) {
        shell.clean_up(prepared, trace)?;
    }

    let evidence = gather(host, suite, task, world, &before.unwrap_or_default(), trace);
    let verdict = output.and_then(|output| {
        let Some(output) = output else { return Ok(None) };
        let Evidence { changes, may_have_links } = evidence?;
        if let Player::Command(CandidateCommand { command, .. }) = player
            && may_have_links
            && suite.submit.is_none()
        {
            host.sandbox.cut_links(command, world, &shell.scratch.root, |note| trace.note(note));
        }
        let work = Work { suite, task, cell: &with_answers, changes: &changes, output: &output };
        grading::grade(shell, &work, trace).map(Some)
    });
    if let Some(prepared) = running
        && let Err(error) = shell.clean_up(prepared, trace)
    {
        trace.notes.push(format!("the cleanup failed: {error}"));
    }
    verdict
}

struct Evidence {
    changes: Vec<Change>,
    may_have_links: bool,
}

/// Captures files, and records what has changed since the snapshot `before`.
fn gather(
    Host { folder, redactor, note, .. }: &Host,
    suite: &Suite,
    task: &Task,
    world: &Path,
    before: &Snapshot,
    trace: &mut Trace,
) -> io::Result<Evidence> {
    // A candidate that has removed its world is graded on an empty one.
    if !world.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        tree::remove(world).and_then(|()| fs::create_dir_all(world))?;
    }
    // Only a process that was left running can make this fail, and that must not earn it a fault.
    let after =
        Snapshot::take(world).inspect_err(|error| trace.note(format!("the changes are unknown: {error}")));
    let opened = Untrusted::open(world)?;
    let mut capture = Capture::new(redactor, folder, suite.max_capture);
    capture.take(&opened, &suite.capture, |why| {
        trace.miss(why);
        note("some files could not be captured; their Attempts say why in scorestone/notes");
    })?;
    let room = capture.bytes_left;
    trace.captured = capture.finish()?;

    let Ok(after) = after else { return Ok(Evidence { changes: Vec::new(), may_have_links: true }) };
    let workspace = task.workspace.as_ref().map_or(Path::new(""), |workspace| &workspace.folder);
    let changes = after.changes_since(before, &opened, workspace);
    let recorded = changes::record(&changes, &opened, workspace, redactor, room)?;
    if recorded.unlisted > 0 {
        trace.notes.push(format!("{OWN}changes.jsonl had no room for {} files", recorded.unlisted));
    }
    for (name, bytes) in [("changes.jsonl", recorded.list), ("changes.diff", recorded.diff)] {
        if !bytes.is_empty() {
            trace.captured.push(NewAttachment::bytes(format!("{OWN}{name}"), bytes));
        }
    }
    trace.changed = Some(changes.len());
    Ok(Evidence { changes, may_have_links: after.may_have_links })
}
