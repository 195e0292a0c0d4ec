//! Files of any length that take their place only once they are whole.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Read};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::failure::{Exit, Failure, Result};
use crate::files;

/// How a ledger starts.
const SQLITE: &[u8] = b"SQLite format 3";

/// A file that is being written. Unless it is committed, its path keeps what it had.
pub(crate) struct Staged {
    /// As the user gave it.
    path: PathBuf,
    out: BufWriter<File>,
    /// Where it is meanwhile, and where it goes. A device or a pipe is written directly.
    move_from_to: Option<(TempPath, PathBuf)>,
}

impl Staged {
    /// Links are followed, and a file that is there keeps its permissions.
    pub(crate) fn new(path: &Path) -> Result<Self> {
        files::survive_size_limit()?;
        Self::open(path, path).map_err(|failure| failure.about(path.display()))
    }

    fn open(path: &Path, target: &Path) -> Result<Self> {
        let (target, permissions) = match OpenOptions::new().write(true).open(target) {
            Err(error) if error.kind() == ErrorKind::NotFound => match fs::read_link(target) {
                Ok(linked) => return Self::open(path, &target.with_file_name(linked)),
                Err(_) => (target.to_owned(), None),
            },
            earlier => {
                let earlier = earlier?;
                let metadata = earlier.metadata()?;
                if !metadata.is_file() {
                    return Ok(Self { path: path.into(), out: BufWriter::new(earlier), move_from_to: None });
                }
                refuse_a_ledger(target)?;
                (fs::canonicalize(target)?, Some(metadata.permissions()))
            }
        };
        let (file, meanwhile) = files::beside(&target, permissions)?.into_parts();
        let out = BufWriter::with_capacity(64 << 10, file);
        Ok(Self { path: path.into(), out, move_from_to: Some((meanwhile, target)) })
    }

    pub(crate) fn out(&mut self) -> &mut BufWriter<File> {
        &mut self.out
    }

    /// Puts all of them in their places. None moves before all are on the disk.
    pub(crate) fn commit(files: impl IntoIterator<Item = Self>) -> Result {
        let mut moves = Vec::new();
        for Self { path, out, move_from_to } in files {
            let about = |error: io::Error| Failure::from(error).about(path.display());
            let file = out.into_inner().map_err(|error| about(error.into_error()))?;
            if let Some(places) = move_from_to {
                file.sync_all().map_err(about)?;
                moves.push((path, places));
            }
        }
        moves.into_iter().try_for_each(|(path, (from, to))| {
            from.persist(to).map_err(|failed| Failure::from(failed.error).about(path.display()))
        })
    }
}

/// A slip of the tab key must not cost a ledger.
fn refuse_a_ledger(path: &Path) -> Result {
    let mut start = Vec::new();
    File::open(path)?.take(SQLITE.len() as u64).read_to_end(&mut start)?;
    if start == SQLITE {
        return Err(Failure::new(Exit::Failed, "this file is a database, so it was not replaced"));
    }
    Ok(())
}
