//! Writing files so that a failure leaves what was there.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::Path;
use std::sync::Arc;

use tempfile::NamedTempFile;

/// Makes a write past `ulimit -f` fail as on a full disk. By default it kills the process before it can clean up.
pub(crate) fn survive_size_limit() -> io::Result<()> {
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default()).map(drop)
}

/// Gives the file at `path` these bytes, or else leaves it as it was. Links are followed.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    survive_size_limit()?;
    let mut earlier = match OpenOptions::new().write(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return match fs::read_link(path) {
                Ok(target) => replace(&path.with_file_name(target), bytes),
                Err(_) => rename_over(path, bytes, None),
            };
        }
        earlier => earlier?,
    };
    let metadata = earlier.metadata()?;
    if !metadata.is_file() {
        return earlier.write_all(bytes);
    }
    match fs::canonicalize(path).and_then(|path| rename_over(&path, bytes, Some(metadata.permissions()))) {
        // Only the file may be written, or it is mounted on its own.
        Err(error) if is_fixed_in_place(&error) => overwrite(&earlier, bytes),
        result => result,
    }
}

fn is_fixed_in_place(error: &io::Error) -> bool {
    use ErrorKind::*;
    matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy | NotFound)
}

fn rename_over(path: &Path, bytes: &[u8], permissions: Option<fs::Permissions>) -> io::Result<()> {
    let mut new = beside(path, permissions)?;
    new.as_file_mut().write_all(bytes)?;
    new.as_file().sync_all()?;
    Ok(new.persist(path).map(drop)?)
}

/// An empty file that can be renamed to `path`, and is removed otherwise.
pub(crate) fn beside(path: &Path, permissions: Option<fs::Permissions>) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let mut builder = tempfile::Builder::new();
    builder.prefix(".scorestone-").permissions(fs::Permissions::from_mode(0o666));
    // The errors of `tempfile` name its own file, which the user has never heard of.
    let new = builder.tempfile_in(folder).map_err(|error| io::Error::from(error.kind()))?;
    if let Some(permissions) = permissions {
        new.as_file().set_permissions(permissions)?;
    }
    Ok(new)
}

/// Takes the further space first, so that a full disk is met before any earlier byte has changed.
fn overwrite(file: &File, bytes: &[u8]) -> io::Result<()> {
    let length = file.metadata()?.len();
    let (start, rest) = bytes.split_at(bytes.len().min(length as usize));
    if let Err(error) = file.write_all_at(rest, length) {
        return file.set_len(length).and(Err(error));
    }
    file.write_all_at(start, 0)?;
    file.set_len(bytes.len() as u64)
}
