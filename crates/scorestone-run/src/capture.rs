//! Files of a world that become Attachments. Nothing here follows a link out of it or blocks on a pipe.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use rustix::fs::FileType;
use scorestone::secrets::Redactor;
use scorestone::{AttachmentData, NewAttachment, Unsearchable};

use crate::patterns::Patterns;
use crate::tree::{Walk, open_file};
use crate::untrusted::Untrusted;

/// The runner's own Attachments have names under this folder, and so may no captured file.
pub(crate) const OWN: &str = "scorestone/";
const ARCHIVE: &str = "scorestone/more-files.tar";
const OVERFLOW: [&str; 4] =
    ["overflow/checks.json", "overflow/scores.json", "overflow/value.edn", "overflow/transcript.jsonl"];

/// With the runner's own and those of `Draft::fit`, these stay within an Attempt's ceilings.
const MAX_FILES: usize = 4070;
const MAX_NAME_BYTES: usize = 300 << 10;

/// Files up to this size are held in memory, up to a total; a few more get temporary files of their own.
const SMALL_BYTES: u64 = 4 << 20;
const MEMORY_BYTES: u64 = 64 << 20;
const MAX_SPOOLED: usize = 32;

/// Copies of a world's files, without secrets.
pub(crate) struct Capture<'a> {
    redactor: &'a Redactor,
    /// Where temporary files go.
    spool: &'a Path,
    pub(crate) bytes_left: u64,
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
        &mut self,
        world: &Untrusted,
        patterns: &Patterns,
        mut missed: impl FnMut(String),
    ) -> io::Result<()> {
        if patterns.texts.is_empty() {
            return Ok(());
        }
        let mut miss =
            |path: &Path, why: &dyn Display| missed(format!("{} was not captured: {why}", path.display()));
        let mut walk = Walk::of_world(world.path)?;
        while let Ok(Some(entry)) = walk.entry().inspect_err(|error| miss(Path::new("the rest"), error)) {
            let Some(path) = walk.path(&entry) else {
                miss(&Path::new("...").join(&entry.name), &"its path is too long");
                continue;
            };
            let opened = match entry.kind {
                FileType::Directory if !patterns.may_match_within(&path) || walk.enter(&entry).is_ok() => {
                    continue;
                }
                FileType::Directory => Err(io::Error::other("it cannot be listed")),
                _ if !patterns.matches(&path) => continue,
                FileType::RegularFile => open_file(&walk, &entry.name),
                _ => world.file(&world.path.join(&path)),
            };
            match opened {
                Ok((file, size)) if size <= self.bytes_left => match self.add(&path, file, size) {
                    Err(error) if Unsearchable::of(&error).is_some() => {
                        miss(&path, &format!("{error}, so it cannot be searched for secrets"))
                    }
                    added => added?,
                },
                Ok(_) => miss(&path, &"it is over `max_capture`"),
                Err(error) => miss(&path, &error),
            }
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> io::Result<Vec<NewAttachment>> {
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
        self.redactor.copy(file.take(size), target)
    }

    fn archive(&mut self, name: &str, data: AttachmentData) -> io::Result<()> {
        let archive = match &mut self.archive {
            Some(archive) => archive,
            none => none.insert(tar::Builder::new(tempfile::tempfile_in(self.spool)?)),
        };
        let (size, content): (u64, Box<dyn Read>) = match data {
            AttachmentData::Bytes(bytes) | AttachmentData::Json(bytes) => {
                (bytes.len() as u64, Box::new(io::Cursor::new(bytes)))
            }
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
