//! Links through which the verifier, which may read the answers, would take a hidden file for the candidate's work.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, FileType};

use crate::tree::Walk;

/// Removes each link in `world` whose end `is_hidden` or cannot be told, and tells `note`.
pub(super) fn cut(
    world: &Path,
    is_hidden: impl Fn(&Path) -> bool,
    mut note: impl FnMut(String),
) -> io::Result<()> {
    let mut walk = Walk::of_world(world)?;
    while let Some(entry) = walk.entry()? {
        if entry.kind == FileType::Directory {
            // What we cannot enter, the verifier cannot either.
            let _ = walk.enter(&entry);
        } else if entry.kind == FileType::Symlink {
            let path = walk.path(&entry);
            if path.as_ref().and_then(|path| destination(world, path)).is_none_or(|end| is_hidden(&end)) {
                walk.unlink(&entry.name, AtFlags::empty())?;
                let link = path.unwrap_or_else(|| Path::new("...").join(&entry.name));
                note(format!(
                    "the link {} was removed before grading: it may lead to a hidden file",
                    link.display()
                ));
            }
        }
    }
    Ok(())
}

/// Where the `link` in `world` leads, whether or not anything is there. `None` if that cannot be told, as on
/// the way through `/proc`, which differs for each process.
fn destination(world: &Path, link: &Path) -> Option<PathBuf> {
    const MOST_LINKS: u32 = 40;
    let steps = |path: &Path| {
        path.iter().rev().filter(|step| *step != ".").map(ToOwned::to_owned).collect::<Vec<_>>()
    };
    let mut at = world.join(link.parent()?);
    let mut rest = vec![link.file_name()?.to_owned()];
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
