//! What a run's commands may read and write.

use std::collections::BTreeSet;
use std::env;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use scorestone::Room;

use crate::error::refuse;
use crate::process::{Confinement, confine};
use crate::shell::Command;
use crate::suite::Contender;
use crate::{Error, Options, Result, Suite, worlds};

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
    confinement: Confinement,
    hidden: BTreeSet<PathBuf>,
    devices: Vec<&'static Path>,
}

impl Sandbox {
    pub(crate) fn new(suite: &Suite, room: &Room, options: &Options, note: &dyn Fn(&str)) -> Result<Self> {
        let mut hidden = suite.hidden.clone();
        hidden.extend([worlds::root(options.worlds.as_deref()), worlds::root(None)]);
        hidden.extend(room.artifact_folder().map(resolved));
        if let Some(path) = room.ledger_file() {
            hidden.extend(["", "-wal", "-shm", "-journal"].map(|ending| {
                let mut path = resolved(path).into_os_string();
                path.push(ending);
                PathBuf::from(path)
            }));
        }
        let passwords = env::var_os("PGPASSFILE").map(PathBuf::from);
        let in_home = [".pgpass", ".pg_service.conf"].map(|name| Some(env::home_dir()?.join(name)));
        hidden.extend(in_home.into_iter().chain([passwords]).flatten().flat_map(|path| path.canonicalize()));

        let covered =
            |place: &Path| hidden.iter().find(|path| path.starts_with(place) || place.starts_with(path));
        for place in suite.commands().filter(|command| command.confine).flat_map(|command| &command.writable)
        {
            if let Some(path) = covered(place) {
                let (place, path) = (place.display(), path.display());
                refuse!(
                    "`writable` names {place}, which would expose {path}; name a narrower path, or move that"
                );
            }
        }
        let devices =
            DEVICES.map(Path::new).into_iter().filter(|path| path.exists() && covered(path).is_none());
        let sandbox = Self { confinement: confine::available(), devices: devices.collect(), hidden };

        let lack = match sandbox.confinement {
            Confinement::Full => None,
            Confinement::Partial => Some("this kernel's Landlock cannot stop truncation (Linux 6.2 can)"),
            Confinement::None => Some("this system has no usable Landlock (Linux 6.2 or later has)"),
        };
        let unconfined = suite.contenders.iter().find(|contender| !sandbox.confines(suite, contender));
        if let Some(contender) = unconfined.filter(|_| options.require_confinement) {
            let by_choice = format!("`{}` or its verifier is set to run without it", contender.name);
            return Err(Error::Unconfined(lack.map_or(by_choice, String::from)));
        }
        if let Some(lack) = lack.filter(|_| suite.commands().any(|command| command.confine)) {
            note(&format!("{lack}, so Attempts are recorded as not confined"));
        }
        Ok(sandbox)
    }

    /// Whether both the candidate and the verifier are fully confined.
    pub(crate) fn confines(&self, suite: &Suite, contender: &Contender) -> bool {
        self.confinement == Confinement::Full
            && contender.program.command().is_some_and(|candidate| candidate.command.confine)
            && suite.verifier.command().is_some_and(|verifier| verifier.confine)
    }

    pub(crate) fn applies_to(&self, command: &Command) -> bool {
        command.confine && self.confinement != Confinement::None
    }

    /// The ruleset that lets `command` write in its `own` folders, and no further than it may.
    pub(crate) fn writing(&self, command: &Command, own: &[&Path]) -> io::Result<Option<OwnedFd>> {
        let places =
            own.iter().chain(&self.devices).copied().chain(command.writable.iter().map(PathBuf::as_path));
        self.applies_to(command).then(|| confine::writing(places)).transpose()
    }

    /// The ruleset that lets a candidate read its `own` folder, and all that is not hidden.
    pub(crate) fn reading(&self, own: &Path) -> io::Result<OwnedFd> {
        confine::reading(own, &self.hidden)
    }
}

/// `path` as an absolute one without links, as far as it exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let through = |start: &Path| {
        Some(start.canonicalize().ok()?.iter().chain(path.strip_prefix(start).ok()?).collect())
    };
    path.ancestors().find_map(through).unwrap_or_else(|| path.clone())
}
