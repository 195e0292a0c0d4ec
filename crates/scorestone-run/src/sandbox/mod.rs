//! What a run's commands may read and write.

#[cfg_attr(not(target_os = "linux"), path = "unconfined.rs")]
mod confine;

use std::collections::BTreeSet;
use std::env;
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use scorestone::Room;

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

        let confined = suite.commands().filter(|command| command.confine);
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
        let is_available = confine::is_available();
        let lack = if !is_available {
            Some("this system has no usable Landlock (Linux 6.2 or later has)")
        } else if !confine::stops_truncation() {
            Some("this kernel's Landlock cannot stop truncation (Linux 6.2 can)")
        } else {
            None
        };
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
        Ok(Self { is_available, confined, hidden, devices })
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

    /// The ruleset that lets a candidate read its `own` folder, and all that is not hidden.
    pub(crate) fn read_ruleset(&self, own: &Path) -> io::Result<OwnedFd> {
        confine::read_ruleset(own, &self.hidden)
    }

    /// Removes the links through which the verifier, which may read anything, would take a hidden file for the
    /// candidate's work. Returns them. `own` is all that the candidate could read of the run's folder.
    pub(crate) fn cut_links(&self, world: &Path, own: &Path) -> Vec<PathBuf> {
        let open_up = |folder: &Path| fs::set_permissions(folder, Permissions::from_mode(0o700));
        let is_bad = |link: &Path| {
            destination(link).is_none_or(|end| !end.starts_with(own) && overlap(&self.hidden, &end).is_some())
        };
        let mut folders = vec![world.to_owned()];
        let mut cut = Vec::new();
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
    let mut at = PathBuf::new();
    let mut rest = steps(link);
    let mut links = 0;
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
