//! One judgment, from an empty folder to an answer.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Instant;

use scorestone::record::Attempt;
use scorestone::{Error, NewAssessment, Verified};

use super::Case;
use super::dockets::{self, AFTERLIFE, Docket, EXIT, Failed, Judgment, USAGE, VERDICT};
use super::plan::{Brief, Turn, is_the_attempts_own};
use super::world::{self, Unmade};
use crate::file::LoadedJudge;
use crate::process::{Ending, Job};
use crate::shell::Shell;
use crate::suite::Action;
use crate::trace::panicked;
use crate::{Cell, Task, tree};

const WORLD: &str = "world";

pub(super) struct Judged {
    pub(super) docket: Docket,
    pub(super) judgment: Judgment,
    /// There is none if the judge never got the Attempt.
    pub(super) assessment: Option<NewAssessment>,
}

/// Judges Attempts one after another, in a folder of its own.
pub(super) struct Worker<'r> {
    pub(super) brief: Brief<'r>,
    pub(super) shell: Shell<'r>,
}

impl<'r> Worker<'r> {
    pub(super) fn judge(&mut self, turn: Turn) -> scorestone::Result<Judged> {
        let Brief { judge, options, .. } = self.brief;
        let docket = Docket::new(&self.shell.scratch.root, turn.attempt, turn.earlier, judge.digest());
        let world = docket.folder.join(WORLD);
        let attempt = match self.prepare(&docket, &world) {
            Ok(attempt) => attempt,
            Err(why) => return unjudged(docket, why),
        };
        let ended = match &judge.action {
            Action::Command(loaded) => self
                .command(loaded, &docket, &world, &attempt, turn)
                .unwrap_or_else(|error| Err(format!("the judge could not be run: {error}"))),
            Action::Function(function) => {
                let case = Case { attempt: turn.attempt, world: &world, usage: &docket.folder.join(USAGE) };
                let returned = catch_unwind(AssertUnwindSafe(|| function(&case)));
                let returned = returned.unwrap_or_else(|panic| Err(panicked(&*panic)));
                let ended = if returned.is_ok() { Ok(0) } else { Err("the judge failed".into()) };
                let left = dockets::leave(&docket.folder, returned);
                left.map_or_else(
                    |error| Err(format!("the judge's answer could not be kept: {error}")),
                    |()| ended,
                )
            }
        };
        let judgment = docket.judgment(ended, &attempt, self.shell.host.redactor, options.prices.as_ref());
        // The next judge must not find this Attempt. What stays is removed with the docket.
        let _ = tree::remove(&world);
        let assessment = Some(judgment.assessment(&judge.score, docket.judge, &attempt));
        Ok(Judged { docket, judgment, assessment })
    }

    fn prepare(&self, docket: &Docket, world: &Path) -> Result<Verified<Attempt>, Unmade> {
        let Brief { judge, room, .. } = self.brief;
        let attempt = self.brief.attempt(docket.attempt)?;
        fs::create_dir_all(&docket.folder)?;
        world::make(room, &attempt, judge.is_blind, world)?;
        if let Some(LoadedJudge { project, linked, .. }) = judge.loaded() {
            linked.iter().try_for_each(|entry| symlink(project.join(entry), world.join(entry)))?;
        }
        Ok(attempt)
    }

    /// Returns the command's exit code, or else what stopped it.
    fn command(
        &mut self,
        loaded: &'r LoadedJudge,
        docket: &Docket,
        world: &Path,
        attempt: &Attempt,
        turn: Turn,
    ) -> io::Result<Result<i32, String>> {
        let host = self.shell.host;
        let watcher = self.brief.room.watcher();
        let name = turn.attempt.to_string();
        let task = Task::new(&*attempt.facts.environment.name.replace('\0', ""), "");
        let cell = Cell::new(&name, world, &task, turn.repetition, watcher);
        let own = [
            ("TMPDIR", &*docket.folder),
            ("SCORESTONE_VERDICT", &docket.folder.join(VERDICT)),
            ("SCORESTONE_USAGE", &docket.folder.join(USAGE)),
        ];
        let setting = self.shell.setting(&loaded.command, &cell, &own, &[&docket.folder])?;
        let [stdout, stderr] = docket.create_streams()?;
        let streams = [File::open(world.join(world::TEXT))?, stdout, stderr];
        // The shell keeps the exit code, since this process may be gone by then.
        let text =
            format!("( {}\n); code=$?; echo $code >\"$TMPDIR/{EXIT}\"; exit $code", loaded.command.text);
        let interrupted_since = OnceCell::new();
        let must_stop = || {
            watcher.interrupted() && {
                let waited = interrupted_since.get_or_init(Instant::now).elapsed();
                if waited.as_millis() >= 500 {
                    let time = humantime::format_duration(AFTERLIFE);
                    (host.note)(&format!("waiting up to {time} for the answers that are under way"));
                }
                waited >= AFTERLIFE
            }
        };
        let job = Job::new(&text, &setting, loaded.timeout);
        Ok(match self.shell.supervised(|it| it.run_on_files(job, &streams, AFTERLIFE, &must_stop))? {
            Ending::Exit(code) => Ok(code),
            Ending::Signal(signal) => Err(format!("the judge was killed by signal {signal}")),
            Ending::Timeout => {
                Err(format!("the judge took more than {}", humantime::format_duration(loaded.timeout)))
            }
            Ending::Interrupted | Ending::Dismissed => Err("the judge was interrupted".into()),
        })
    }
}

fn unjudged(docket: Docket, why: Unmade) -> scorestone::Result<Judged> {
    let failed = match why {
        Unmade::Io(error) => Failed::new("the judge's world could not be made", error),
        Unmade::Ledger(error @ Error::Withheld(_)) => {
            Failed::new("the evidence was withheld meanwhile", error)
        }
        Unmade::Ledger(error) if is_the_attempts_own(&error) => {
            Failed::new("the Attempt cannot be read", error)
        }
        Unmade::Ledger(error) => return Err(error),
    };
    let judgment = Judgment { answer: Err(failed), spend: Default::default(), bad_usage: None };
    Ok(Judged { docket, judgment, assessment: None })
}
