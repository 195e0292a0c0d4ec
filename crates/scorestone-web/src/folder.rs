//! A board's pages in a folder. A later site replaces an earlier one whole, and leaves all other files alone.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use scorestone::Scorebook;
use scorestone_render::viewer::{Problem, SiteOptions, site};

/// Lists the site's own files, one a line.
const MANIFEST: &str = ".scorestone-site";

/// How much a site has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Written {
    /// Its files.
    pub files: u64,
    /// Their bytes.
    pub bytes: u64,
}

/// Writes the pages of `book` to `folder`, starting at `index.html`. Nothing there changes until all are made.
pub fn write_site(book: &Scorebook, options: SiteOptions<'_>, folder: &Path) -> Result<Written, Problem> {
    fs::create_dir_all(folder)?;
    let earlier = listed_in(folder)?;
    let staging = tempfile::Builder::new().prefix(".scorestone-").tempdir_in(folder)?;
    let mut names = BTreeSet::new();
    let mut bytes = 0;
    site(book, options, &mut |name, content| {
        if !earlier.contains(name) && folder.join(name).symlink_metadata().is_ok() {
            let words = format!(
                "it holds a file \"{name}\" that is not from an earlier site, so nothing was written"
            );
            return Err(io::Error::new(ErrorKind::AlreadyExists, words));
        }
        bytes += io::copy(content, &mut File::create(staging.path().join(name))?)?;
        names.insert(name.to_owned());
        Ok(())
    })?;

    let write_manifest = |lines: String| {
        fs::write(staging.path().join(MANIFEST), lines)?;
        fs::rename(staging.path().join(MANIFEST), folder.join(MANIFEST))
    };
    // Until the end it lists both sites, so that after a crash the next one still clears away old evidence.
    write_manifest(earlier.union(&names).map(|name| format!("{name}\n")).collect())?;
    for name in &names {
        fs::rename(staging.path().join(name), folder.join(name))?;
    }
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_str().is_some_and(|name| earlier.contains(name) && !names.contains(name)) {
            fs::remove_file(entry.path())?;
        }
    }
    write_manifest(names.iter().map(|name| format!("{name}\n")).collect())?;
    Ok(Written { files: names.len() as u64, bytes })
}

fn listed_in(folder: &Path) -> io::Result<BTreeSet<String>> {
    match fs::read_to_string(folder.join(MANIFEST)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(BTreeSet::new()),
        lines => Ok(lines?.lines().map(String::from).collect()),
    }
}
