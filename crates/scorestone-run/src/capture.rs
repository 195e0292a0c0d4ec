//! Files of a world that become Attachments. Nothing here follows a link out of it or blocks on a pipe.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::OwnedFd;
use std::path::{Component, Path};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use rustix::fs::{Mode, OFlags, openat};
use scorestone::secrets::Redactor;
use scorestone::{AttachmentData, NewAttachment};
use walkdir::WalkDir;

use crate::error::refuse;
use crate::{Error, Result};

/// The runner's own Attachments have names under this folder, and so may no captured file.
pub(crate) const OWN: &str = "scorestone/";
const ARCHIVE: &str = "scorestone/more-files.tar";
const OVERFLOW: [&str; 4] =
    ["overflow/checks.json", "overflow/scores.json", "overflow/value.edn", "overflow/transcript.jsonl"];

/// With the runner's own and those of `Draft::fit`, these stay within an Attempt's ceilings.
const MAX_FILES: usize = 4080;
const MAX_NAME_BYTES: usize = 300 << 10;

/// Files up to this size are held in memory, up to a total; a few more get temporary files of their own.
const SMALL_BYTES: u64 = 4 << 20;
const MEMORY_BYTES: u64 = 64 << 20;
const MAX_SPOOLED: usize = 32;

/// The globs of `capture`. One that matches a folder takes all that is in it.
#[derive(Default)]
pub(crate) struct Patterns {
    files: GlobSet,
    /// The folders that could hold a match.
    folders: GlobSet,
}

impl Patterns {
    pub(crate) fn new(globs: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let invalid = |error: globset::Error| Error::Invalid(format!("`capture`: {error}"));
        let parse = |text: &str| GlobBuilder::new(text).literal_separator(true).build().map_err(invalid);
        let mut files = GlobSetBuilder::new();
        let mut folders = GlobSetBuilder::new();
        for text in globs {
            let text = text.as_ref();
            if text.starts_with(['/', '~', '$']) || text.split('/').any(|part| part == "..") {
                refuse!("`capture` takes paths within the world, and `{text}` is not one");
            }
            let parts: Vec<&str> =
                text.split('/').filter(|part| !["", "."].contains(part)).chain(["**"]).collect();
            files.add(parse(&parts[..parts.len() - 1].join("/"))?).add(parse(&parts.join("/"))?);
            for length in 1..=parts.len() {
                // A slash between braces leaves a start that is no glob.
                folders.add(parse(&parts[..length].join("/")).or_else(|_| parse("**"))?);
            }
        }
        Ok(Self { files: files.build().map_err(invalid)?, folders: folders.build().map_err(invalid)? })
    }
}

/// A folder that an untrusted process has written in, opened before it could.
pub(crate) struct Untrusted<'a> {
    path: &'a Path,
    handle: OwnedFd,
}

impl<'a> Untrusted<'a> {
    /// `path` must be free of links.
    pub(crate) fn open(path: &'a Path) -> io::Result<Self> {
        let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        Ok(Self { path, handle: rustix::fs::open(path, flags, Mode::empty())? })
    }

    /// Opens a regular file that lies within it, and tells its size.
    fn file(&self, path: &Path) -> io::Result<(File, u64)> {
        let path = path.canonicalize()?;
        let within =
            path.strip_prefix(self.path).map_err(|_| io::Error::other("it links to somewhere else"))?;
        let not_regular = || io::Error::other("it is not a regular file");
        if !path.symlink_metadata()?.is_file() {
            return Err(not_regular());
        }
        // Processes that were left running could change the path meanwhile, so no step of it follows a link.
        let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
        let step = |from: Option<OwnedFd>, name: Component| {
            openat(from.as_ref().unwrap_or(&self.handle), name.as_os_str(), flags, Mode::empty()).map(Some)
        };
        let file = File::from(within.components().try_fold(None, step)?.ok_or_else(not_regular)?);
        let found = file.metadata()?;
        if found.is_file() { Ok((file, found.len())) } else { Err(not_regular()) }
    }

    /// Reads a small file, if there is anything of that name.
    pub(crate) fn read(&self, path: &Path, most: u64) -> io::Result<Option<Vec<u8>>> {
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        let (file, size) = self.file(path)?;
        if size > most {
            return Err(io::Error::other(format!("it has more than {most} bytes")));
        }
        let mut bytes = Vec::new();
        file.take(size).read_to_end(&mut bytes).map(|_| Some(bytes))
    }
}

/// Copies of a world's files, without secrets.
pub(crate) struct Capture<'a> {
    redactor: &'a Redactor,
    /// Where temporary files go.
    spool: &'a Path,
    bytes_left: u64,
    used: Used,
    attachments: Vec<NewAttachment>,
    archive: Option<tar::Builder<File>>,
}

/// What the Attachments so far take.
#[derive(Default)]
struct Used {
    memory: u64,
    spools: usize,
    name_bytes: usize,
}

impl<'a> Capture<'a> {
    pub(crate) fn new(redactor: &'a Redactor, spool: &'a Path, bytes_left: u64) -> Self {
        Self { redactor, spool, bytes_left, used: Used::default(), attachments: Vec::new(), archive: None }
    }

    /// Takes the files that match. `missed` is told of each that could not be taken.
    pub(crate) fn take(
        mut self,
        world: &Untrusted,
        patterns: &Patterns,
        mut missed: impl FnMut(String),
    ) -> io::Result<Vec<NewAttachment>> {
        if patterns.files.is_empty() {
            return Ok(Vec::new());
        }
        let within = |path: &Path| path.strip_prefix(world.path).unwrap_or(path).to_owned();
        let walk = WalkDir::new(world.path).follow_root_links(false).min_depth(1).sort_by_file_name();
        let entries = walk.into_iter().filter_entry(|entry| {
            let set = if entry.file_type().is_dir() { &patterns.folders } else { &patterns.files };
            set.is_match(within(entry.path()))
        });
        for entry in entries {
            let (name, opened) = match entry {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) => (within(entry.path()), world.file(entry.path())),
                Err(error) => {
                    (within(error.path().unwrap_or(world.path)), Err(io::Error::other("it cannot be listed")))
                }
            };
            match opened {
                Ok((file, size)) if size <= self.bytes_left => self.add(&name, file, size)?,
                Ok(_) => missed(format!("{} was not captured: it is over `max_capture`", name.display())),
                Err(error) => missed(format!("{} was not captured: {error}", name.display())),
            }
        }
        if let Some(archive) = self.archive {
            let data = AttachmentData::File(archive.into_inner()?);
            self.attachments.push(NewAttachment { name: ARCHIVE.into(), data });
        }
        Ok(self.attachments)
    }

    fn add(&mut self, path: &Path, file: File, size: u64) -> io::Result<()> {
        self.bytes_left -= size;
        let name = self.redactor.text(&path.to_string_lossy()).into_owned();
        let is_small = size <= SMALL_BYTES;
        let stands_alone = path.to_str() == Some(&name)
            && !name.starts_with(OWN)
            && !OVERFLOW.contains(&&*name)
            && self.attachments.len() < MAX_FILES
            && self.used.name_bytes + name.len() <= MAX_NAME_BYTES;
        let in_memory = is_small && self.used.memory + size <= MEMORY_BYTES;
        let stands_alone = stands_alone && (in_memory || self.used.spools < MAX_SPOOLED);
        let data = if in_memory || is_small && !stands_alone {
            AttachmentData::Bytes(self.clean(file, size, Vec::with_capacity(size as usize))?)
        } else {
            AttachmentData::File(self.clean(file, size, tempfile::tempfile_in(self.spool)?)?)
        };
        if !stands_alone {
            return self.archive(&name, data);
        }
        if in_memory {
            self.used.memory += size
        } else {
            self.used.spools += 1
        }
        self.used.name_bytes += name.len();
        self.attachments.push(NewAttachment { name, data });
        Ok(())
    }

    fn clean<W: io::Write>(&self, file: File, size: u64, target: W) -> io::Result<W> {
        let mut writer = self.redactor.writer(target);
        io::copy(&mut file.take(size), &mut writer)?;
        writer.finish()
    }

    fn archive(&mut self, name: &str, data: AttachmentData) -> io::Result<()> {
        let archive = match &mut self.archive {
            Some(archive) => archive,
            none => none.insert(tar::Builder::new(tempfile::tempfile_in(self.spool)?)),
        };
        let (size, content): (u64, Box<dyn Read>) = match data {
            AttachmentData::Bytes(bytes) => (bytes.len() as u64, Box::new(io::Cursor::new(bytes))),
            AttachmentData::File(mut file) => {
                (file.metadata()?.len(), Box::new(file.rewind().map(|()| file)?))
            }
        };
        let mut header = tar::Header::new_gnu();
        header.set_size(size);
        header.set_mode(0o644);
        archive.append_data(&mut header, name, content)
    }
}
