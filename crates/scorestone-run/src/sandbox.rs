//! What a run's commands may read and write.

use std::collections::BTreeSet;
use std::env;
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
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
    devices: Vec<OwnedFd>,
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

        let covered = |place: &Path| overlap(&hidden, place);
        for place in suite.commands().filter(|command| command.confine).flat_map(|command| &command.writable)
        {
            if let Some(path) = covered(place) {
                let (place, path) = (place.display(), path.display());
                refuse!(
                    "`writable` names {place}, which would expose {path}; name a narrower path, or move that"
                );
            }
        }
        let devices = DEVICES
            .map(Path::new)
            .into_iter()
            .filter(|path| covered(path).is_none())
            .flat_map(confine::place);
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
        if !self.applies_to(command) {
            return Ok(None);
        }
        let paths = own.iter().copied().chain(command.writable.iter().map(PathBuf::as_path));
        let places: Vec<OwnedFd> = paths.map(confine::place).collect::<io::Result<_>>()?;
        confine::writing(places.iter().chain(&self.devices)).map(Some)
    }

    /// The ruleset that lets a candidate read its `own` folder, and all that is not hidden.
    pub(crate) fn reading(&self, own: &Path) -> io::Result<OwnedFd> {
        confine::reading(own, &self.hidden)
    }

    /// Removes the links through which the verifier, which may read anything, would take a hidden file for the
    /// candidate's work. Returns them. `own` is all that the candidate could read of the run's folder.
    pub(crate) fn cut_links(&self, world: &Path, own: &Path) -> Vec<PathBuf> {
        let open_up = |folder: &Path| fs::set_permissions(folder, Permissions::from_mode(0o700));
        let is_bad = |link: &Path| {
            destination(link).is_none_or(|end| !end.starts_with(own) && overlap(&self.hidden, &end).is_some())
        };
        let (mut folders, mut cut) = (vec![world.to_owned()], Vec::new());
        while let Some(folder) = folders.pop() {
            let entries = folder.read_dir().or_else(|_| open_up(&folder).and_then(|()| folder.read_dir()));
            for entry in entries.into_iter().flatten().flatten() {
                match (entry.file_type(), entry.path()) {
                    (Ok(kind), path) if kind.is_dir() => folders.push(path),
                    (Ok(kind), path) if kind.is_symlink() && is_bad(&path) => {
                        let _ = fs::remove_file(&path)
                            .or_else(|_| open_up(&folder).and_then(|()| fs::remove_file(&path)));
                        cut.push(path);
                    }
                    _ => {}
                }
            }
        }
        cut
    }
}

/// A hidden path that is above, at or beneath `place`.
fn overlap<'a>(hidden: &'a BTreeSet<PathBuf>, place: &Path) -> Option<&'a PathBuf> {
    let beneath = hidden.range(place.to_owned()..).next().filter(|path| path.starts_with(place));
    beneath.or_else(|| place.ancestors().find_map(|above| hidden.get(above)))
}

/// Where a link leads, whether or not anything is there. `None` if that cannot be told, as on the way through
/// `/proc`, which differs for each process.
fn destination(link: &Path) -> Option<PathBuf> {
    const MOST_LINKS: u32 = 40;
    let steps = |path: &Path| {
        path.iter().rev().filter(|step| *step != ".").map(ToOwned::to_owned).collect::<Vec<_>>()
    };
    let (mut at, mut rest, mut links) = (PathBuf::new(), steps(link), 0);
    while let Some(step) = rest.pop() {
        if step == ".." {
            at.pop();
            continue;
        }
        at.push(step);
        match at.read_link() {
            _ if at.starts_with("/proc") || links > MOST_LINKS => return None,
            Ok(target) => {
                at.pop();
                rest.extend(steps(&target));
                links += 1;
            }
            Err(error) if [ErrorKind::InvalidInput, ErrorKind::NotFound].contains(&error.kind()) => {}
            Err(_) => return None,
        }
    }
    Some(at)
}

/// `path` as an absolute one without links, as far as it exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let through = |start: &Path| {
        Some(start.canonicalize().ok()?.iter().chain(path.strip_prefix(start).ok()?).collect())
    };
    path.ancestors().find_map(through).unwrap_or_else(|| path.clone())
}
