//! What is hidden in a run, and where its commands may write.

use std::collections::BTreeSet;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use scorestone::Room;

use super::{confine, links};
use crate::error::refuse;
use crate::suite::{CandidateSpec, Command};
use crate::worlds::{self, resolved};
use crate::{Error, Options, Result, Suite};

const DEVICES: [&str; 9] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
    "/dev/shm",
];

pub(crate) struct Sandbox {
    /// Whether rulesets are applied. Where they cannot stop truncation, that does not count as confined.
    is_available: bool,
    /// For each candidate, whether both it and the verifier are fully confined.
    pub(crate) confined: Vec<bool>,
    /// What no candidate may read, whatever it is handed.
    pub(super) hidden: BTreeSet<PathBuf>,
    devices: Vec<OwnedFd>,
}

impl Sandbox {
    /// One for `commands`, in which the ledger and all worlds are `hidden` too.
    pub(crate) fn hiding<'a>(
        mut hidden: BTreeSet<PathBuf>,
        commands: impl Iterator<Item = &'a Command>,
        room: &Room,
        worlds: Option<&Path>,
    ) -> Result<Self> {
        hidden.extend([worlds::root(worlds), worlds::root(None)]);
        hidden.extend(room.artifact_folder().map(resolved));
        if let Some(path) = room.ledger_file() {
            hidden.extend(["", "-wal", "-shm", "-journal"].map(|ending| {
                let mut path = resolved(path).into_os_string();
                path.push(ending);
                PathBuf::from(path)
            }));
        }
        let confined = commands.filter(|command| command.confine);
        for place in confined.flat_map(|command| &command.writable) {
            if let Some(path) = overlap(&hidden, place) {
                refuse!(
                    "`writable` names {}, which would expose {}; name a narrower path, or move that",
                    place.display(),
                    path.display()
                );
            }
        }
        let devices = DEVICES.iter().map(Path::new).filter(|path| overlap(&hidden, path).is_none());
        let devices = devices.flat_map(confine::place).collect();
        Ok(Self { is_available: confine::is_available(), confined: Vec::new(), hidden, devices })
    }

    /// Why no command can be fully confined, if none can.
    pub(crate) fn lack(&self) -> Option<&'static str> {
        if !self.is_available {
            Some("this system has no usable Landlock (Linux 6.2 or later has)")
        } else if !confine::stops_truncation() {
            Some("this kernel's Landlock cannot stop truncation (Linux 6.2 can)")
        } else {
            None
        }
    }

    pub(crate) fn new(suite: &Suite, room: &Room, options: &Options, note: &dyn Fn(&str)) -> Result<Self> {
        let mut hidden = suite.hidden.clone();
        let workspaces = suite.tasks.iter().filter_map(|task| task.workspace.as_ref());
        hidden.extend(workspaces.filter(|_| !suite.git_history).flat_map(|it| it.histories()).cloned());
        let sandbox = Self::hiding(hidden, suite.commands(), room, options.worlds.as_deref())?;
        let lack = sandbox.lack();
        let is_confined = |candidate: &CandidateSpec| {
            lack.is_none()
                && candidate.program.command().is_some_and(|candidate| candidate.command.confine)
                && suite.verifier.command().is_some_and(|verifier| verifier.confine)
        };
        let unconfined = suite.candidates.iter().find(|candidate| !is_confined(candidate));
        if let Some(candidate) = unconfined.filter(|_| options.require_confinement) {
            let by_choice = format!("`{}` or its verifier is set to run without it", candidate.name);
            return Err(Error::Unconfined(lack.map_or(by_choice, String::from)));
        }
        if let Some(lack) = lack.filter(|_| suite.commands().any(|command| command.confine)) {
            note(&format!("{lack}, so Attempts are recorded as not confined"));
        }
        let confined = suite.candidates.iter().map(is_confined).collect();
        Ok(Self { confined, ..sandbox })
    }

    pub(crate) fn applies_to(&self, command: &Command) -> bool {
        command.confine && self.is_available
    }

    /// The ruleset that lets `command` write in its `own` folders, and no further than it may.
    pub(crate) fn write_ruleset(&self, command: &Command, own: &[&Path]) -> io::Result<Option<OwnedFd>> {
        if !self.applies_to(command) {
            return Ok(None);
        }
        let paths = own.iter().copied().chain(command.writable.iter().map(PathBuf::as_path));
        let places: Vec<OwnedFd> = paths.map(confine::place).collect::<io::Result<_>>()?;
        confine::write_ruleset(places.iter().chain(&self.devices)).map(Some)
    }

    /// Removes the links that lead to what `command` may not read, and tells `note` of each. `own` is all that
    /// it could read of the run's folder.
    pub(crate) fn cut_links(
        &self,
        command: &Command,
        world: &Path,
        own: &Path,
        mut note: impl FnMut(String),
    ) {
        let is_hidden = |end: &Path| {
            !end.starts_with(own)
                && [&self.hidden, &command.credentials].iter().any(|set| overlap(set, end).is_some())
        };
        if self.applies_to(command)
            && let Err(error) = links::cut(world, is_hidden, &mut note)
        {
            note(format!("not all links could be looked at: {error}"));
        }
    }
}

/// A hidden path that is above, at or beneath `place`.
pub(super) fn overlap<'a>(hidden: &'a BTreeSet<PathBuf>, place: &Path) -> Option<&'a PathBuf> {
    let beneath = hidden.range(place.to_owned()..).next().filter(|path| path.starts_with(place));
    beneath.or_else(|| place.ancestors().find_map(|above| hidden.get(above)))
}
