//! Landlock rulesets. A confined process gets one that limits its writing, and a second that limits its
//! reading if anything is hidden from it.

use std::collections::BTreeSet;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};

use landlock::{
    ABI, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, Scope,
};
use rustix::fs::{Mode, OFlags};

/// Whether there is a Landlock that lets files be moved between folders.
pub(super) fn is_available() -> bool {
    supports(ABI::V2)
}

pub(super) fn stops_truncation() -> bool {
    supports(ABI::V3)
}

fn supports(abi: ABI) -> bool {
    let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    strict.handle_access(AccessFs::from_write(abi)).and_then(Ruleset::create).is_ok()
}

/// A ruleset that allows writing only beneath `places`, and signals only to the process's own descendants.
pub(super) fn write_ruleset<'a>(places: impl IntoIterator<Item = &'a OwnedFd>) -> io::Result<OwnedFd> {
    let access = AccessFs::from_write(ABI::V3);
    let ruleset = Ruleset::default().handle_access(access).and_then(|ruleset| ruleset.scope(Scope::Signal));
    let mut ruleset = ruleset.and_then(Ruleset::create).map_err(io::Error::other)?;
    for place in places {
        grant(&mut ruleset, place, access)?;
    }
    finish(ruleset)
}

/// A ruleset that allows reading beneath `granted` paths, and every other file that is not beneath a `hidden` path.
/// Landlock only grants, so this names the siblings along each hidden path, which must be free of links.
pub(super) fn read_ruleset(granted: &[&Path], hidden: &BTreeSet<PathBuf>) -> io::Result<OwnedFd> {
    let ruleset = Ruleset::default().handle_access(AccessFs::ReadFile | AccessFs::Refer);
    let mut ruleset = ruleset.and_then(Ruleset::create).map_err(io::Error::other)?;
    // Any ruleset forbids moves between folders unless it grants them; the other one decides.
    grant(&mut ruleset, place(Path::new("/"))?, AccessFs::Refer.into())?;
    for path in granted {
        grant(&mut ruleset, place(path)?, AccessFs::ReadFile.into())?;
    }
    let on_the_way: BTreeSet<&Path> = hidden.iter().flat_map(|path| path.ancestors().skip(1)).collect();
    for folder in on_the_way.iter().filter(|folder| !folder.ancestors().any(|path| hidden.contains(path))) {
        for sibling in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            // A link is granted as itself, which grants nothing: its target decides.
            if !hidden.contains(&sibling)
                && !on_the_way.contains(sibling.as_path())
                && let Ok(file) = open(&sibling, OFlags::NOFOLLOW)
            {
                // Some kinds of file take no rule, and stay unreadable.
                let _ = grant(&mut ruleset, file, AccessFs::ReadFile.into());
            }
        }
    }
    finish(ruleset)
}

/// A handle that a rule can name.
pub(super) fn place(path: &Path) -> io::Result<OwnedFd> {
    open(path, OFlags::empty())
}

fn open(path: &Path, flags: OFlags) -> io::Result<OwnedFd> {
    Ok(rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC | flags, Mode::empty())?)
}

fn grant(ruleset: &mut RulesetCreated, file: impl AsFd, access: BitFlags<AccessFs>) -> io::Result<()> {
    ruleset.add_rule(PathBeneath::new(file, access)).map(drop).map_err(io::Error::other)
}

fn finish(ruleset: RulesetCreated) -> io::Result<OwnedFd> {
    Option::from(ruleset).ok_or(io::ErrorKind::Unsupported.into())
}
