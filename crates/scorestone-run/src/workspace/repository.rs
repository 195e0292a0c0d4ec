//! A workspace's git repositories. A world gets new ones that hold only the last commit, so that no branch,
//! tag, stash, reflog or loose object has to be thought of and removed.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::git::Git;

/// The settings that a commit or a clean `git status` depends on. Remotes are not among them.
const SETTINGS: &str = r"^(user\.(name|email)|core\.(autocrlf|eol|filemode|ignorecase|symlinks))$";

#[derive(Debug)]
pub(super) struct Repository {
    /// From the workspace: a `.git` folder, a `.git` file that points at one, or a bare repository.
    pub(super) path: PathBuf,
    pub(super) has_history: bool,
    /// The folders that hold its objects, free of links.
    pub(super) stores: Vec<PathBuf>,
}

impl Repository {
    pub(super) fn all_in(workspace: &Path) -> Vec<Self> {
        let mut found = Vec::new();
        let mut walk = WalkDir::new(workspace).min_depth(1).follow_links(true).into_iter();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            let is_folder = entry.file_type().is_dir();
            let path = entry.path();
            if entry.file_name() == ".git" || is_folder && is_store(path) && !is_tracked(path, workspace) {
                found.push(Self::inspect(path, workspace));
                if is_folder {
                    walk.skip_current_dir();
                }
            }
        }
        found
    }

    fn inspect(source: &Path, workspace: &Path) -> Self {
        let git = Git(source);
        let commits = git.run(&["rev-list", "--all", "--reflog", "--max-count=2"]);
        let common = git.run(&["rev-parse", "--git-common-dir"]).map_or(source.into(), PathBuf::from);
        let common = source.with_file_name(".").join(common);
        let objects = common.join("objects");
        let borrowed = fs::read_to_string(objects.join("info/alternates")).unwrap_or_default();
        let stores = borrowed.lines().filter(|line| !line.is_empty()).map(|line| objects.join(line));
        Self {
            path: source.strip_prefix(workspace).unwrap_or(source).into(),
            has_history: commits.map_or(source.is_dir(), |commits| commits.lines().count() > 1),
            stores: stores.chain([common]).flat_map(fs::canonicalize).collect(),
        }
    }

    pub(super) fn write_last_commit(&self, workspace: &Path, world: &Path) -> io::Result<()> {
        let source = workspace.join(&self.path);
        cut(&source, &world.join(&self.path)).map_err(|error| {
            let source = source.display();
            io::Error::other(format!(
                "{source} could not be cut to its last commit (`git_history = true` copies it whole): {error}"
            ))
        })
    }
}

fn is_store(folder: &Path) -> bool {
    folder.join("HEAD").is_file() && folder.join("objects").is_dir() && folder.join("refs").is_dir()
}

/// Whether a bare repository is part of the commit of one around it, as a test's fixture is.
fn is_tracked(bare: &Path, workspace: &Path) -> bool {
    bare.ancestors().skip(1).take_while(|folder| folder.starts_with(workspace)).any(|folder| {
        let head = format!("HEAD:{}/HEAD", bare.strip_prefix(folder).unwrap_or(bare).display());
        let repository = folder.join(".git");
        repository.exists() && Git(&repository).run(&["cat-file", "-e", &head]).is_ok()
    })
}

fn cut(source: &Path, target: &Path) -> io::Result<()> {
    let old = Git(source);
    let new = Git(target);
    let format = match old.run(&["rev-parse", "--show-object-format"]) {
        // Such as the `.git` file of a submodule that was copied without its parent.
        Err(error) if error.kind() != ErrorKind::NotFound && !source.join("objects").exists() => {
            return Ok(());
        }
        format => format!("--object-format={}", format?),
    };
    let is_bare = !target.ends_with(".git");
    new.run(&["init", "--quiet", "--template=", &format])?;
    new.run(&["config", "core.bare", &is_bare.to_string()])?;
    new.run(&["config", "core.logAllRefUpdates", &(!is_bare).to_string()])?;
    let settings = old.run(&["config", "--local", "--null", "--get-regexp", SETTINGS]).unwrap_or_default();
    for (key, value) in settings.split('\0').filter_map(|setting| setting.split_once('\n')) {
        new.run(&["config", "--", key, value])?;
    }
    if let Ok(ignored) = fs::read(source.join("info/exclude")) {
        fs::create_dir_all(target.join("info"))?;
        fs::write(target.join("info/exclude"), ignored)?;
    }
    let branch = old.run(&["symbolic-ref", "--quiet", "HEAD"]).ok();
    if let Some(branch) = &branch {
        new.run(&["symbolic-ref", "HEAD", branch])?;
    }
    // A repository may have no commit yet.
    let Ok(commit) = old.run(&["rev-parse", "--quiet", "--verify", "HEAD"]) else { return Ok(()) };
    old.send_commit(&commit, new)?;
    let headers = old.run(&["cat-file", "commit", &commit])?;
    if headers.lines().take_while(|line| !line.is_empty()).any(|line| line.starts_with("parent ")) {
        fs::write(target.join("shallow"), format!("{commit}\n"))?;
    }
    new.run(&["update-ref", "--no-deref", branch.as_deref().unwrap_or("HEAD"), &commit])?;
    if !is_bare {
        new.run(&["read-tree", "HEAD"])?;
    }
    Ok(())
}
