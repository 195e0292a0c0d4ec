//! Names of files, and what is in folders.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The name of a folder, or that of a file without its extension.
pub(crate) fn stem(path: &Path) -> String {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let name = if path.is_dir() { whole.file_name() } else { whole.file_stem() };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

/// The folder that `path` is in, even if the path does not name it.
pub(crate) fn folder_of(path: &Path) -> PathBuf {
    match path.parent().filter(|parent| parent.file_name().is_some() && path.file_name().is_some()) {
        Some(parent) => parent.into(),
        None if path.is_dir() => path.join("..").canonicalize().unwrap_or_default(),
        None => path.with_file_name(".").canonicalize().unwrap_or_default(),
    }
}

/// A file's extension in lower case; empty if it has none.
pub(crate) fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// What is in a folder, by name.
pub(crate) fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let listed = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let entries = fs::read_dir(listed)?.map(|entry| Ok(folder.join(entry?.file_name())));
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort_unstable();
    Ok(entries)
}

pub(crate) fn file_digest(path: &Path) -> io::Result<[u8; 32]> {
    Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().into())
}

/// The start of a file, by which it is recognised.
pub(crate) fn read_head(path: &Path) -> io::Result<Vec<u8>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("only files and folders can be imported, and no pipe or device"));
    }
    let mut head = Vec::new();
    File::open(path)?.take(64 << 10).read_to_end(&mut head)?;
    Ok(head)
}

/// The start of a file; empty if it is no file or cannot be read.
pub(crate) fn head_of(path: &Path) -> Vec<u8> {
    read_head(path).unwrap_or_default()
}
