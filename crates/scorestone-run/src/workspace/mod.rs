//! The files that an environment's worlds begin with.

mod git;
mod repository;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use self::repository::Repository;
use crate::tree;

#[derive(Debug)]
pub(crate) struct Workspace {
    pub(crate) folder: PathBuf,
    repositories: Vec<Repository>,
}

impl Workspace {
    /// The workspace in an environment's folder, if it has one.
    pub(crate) fn of(environment: &Path) -> Option<Self> {
        let folder = environment.join("workspace");
        folder.is_dir().then(|| Self { repositories: Repository::all_in(&folder), folder })
    }

    /// Whether cutting its repositories takes any commit away.
    pub(crate) fn has_history(&self) -> bool {
        self.repositories.iter().any(|repository| repository.has_history)
    }

    /// Where its repositories keep their commits, which may be outside of it.
    pub(crate) fn histories(&self) -> impl Iterator<Item = &PathBuf> {
        self.repositories.iter().flat_map(|repository| &repository.stores)
    }

    /// Copies it to `world`. Without `git_history`, each repository has only its last commit there.
    /// Returns the paths that were left out because their real ones are `withheld`.
    pub(crate) fn copy_to(
        &self,
        world: &Path,
        git_history: bool,
        withheld: &dyn Fn(&Path) -> bool,
    ) -> io::Result<Vec<PathBuf>> {
        fs::create_dir_all(world)?;
        let to_cut = if git_history { &[] } else { &*self.repositories };
        // One behind a link that stays a link is never met, and must not be written to.
        let mut met = Vec::new();
        let mut left_out = Vec::new();
        tree::copy_except(&self.folder, world, &mut |path, real| {
            if withheld(real) {
                left_out.push(path.into());
                return true;
            }
            let found = to_cut.iter().find(|repository| repository.path.as_os_str() == path.as_os_str());
            met.extend(found);
            found.is_some()
        })?;
        met.into_iter().try_for_each(|repository| repository.write_last_commit(&self.folder, world))?;
        Ok(left_out)
    }
}
