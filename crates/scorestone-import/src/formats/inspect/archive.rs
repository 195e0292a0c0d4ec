//! The members of a `.eval` archive. They are read packed, so that any core can unpack them.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use zip::{CompressionMethod, ZipArchive};
use zstd::bulk::Decompressor;

use crate::base::{MAX_RESULT_BYTES, Unreadable, mend_surrogates, too_large};

const OTHER_METHOD: &str = "it is compressed with neither deflate nor Zstandard";

pub(super) struct Archive(ZipArchive<BufReader<File>>);

/// A member as it is stored.
#[derive(Clone)]
pub(super) struct Packed {
    bytes: Vec<u8>,
    method: CompressionMethod,
    checksum: u32,
    /// Its size when unpacked.
    pub(super) size: usize,
}

/// Whether a file starts with a zip member of a name that Inspect writes first.
pub(super) fn starts_like_a_log(head: &[u8]) -> bool {
    let name = head.get(30..).filter(|_| head.starts_with(b"PK")).unwrap_or_default();
    name.starts_with(b"_journal/") || name.starts_with(b"header.json")
}

impl Archive {
    pub(super) fn open(path: &Path) -> Result<Self, Unreadable> {
        let archive = ZipArchive::new(BufReader::new(File::open(path)?));
        Ok(Self(archive.map_err(|cause| format!("it is not a whole zip archive, as a log is ({cause})"))?))
    }

    /// Each name once, with its index. Of two members with one name the last counts.
    pub(super) fn names(&self) -> impl Iterator<Item = (usize, &str)> {
        let names = self.0.file_names_raw().enumerate();
        names.filter_map(|(index, name)| Some((index, str::from_utf8(name).ok()?)))
    }

    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.0.index_for_name(name)
    }

    /// The size that a member states for itself, packed or unpacked, whichever is larger.
    pub(super) fn size(&self, index: usize) -> Result<u64, Unreadable> {
        let member = self.0.by_index_data(index)?;
        Ok(member.size().max(member.compressed_size()))
    }

    pub(super) fn packed(&mut self, index: usize) -> Result<Packed, Unreadable> {
        if self.size(index)? > MAX_RESULT_BYTES as u64 {
            return Err(too_large());
        }
        let mut member = self.0.by_index_raw(index)?;
        let mut bytes = Vec::with_capacity(member.compressed_size() as usize);
        member.read_to_end(&mut bytes)?;
        Ok(Packed {
            bytes,
            method: member.compression(),
            checksum: member.crc32(),
            size: member.size() as usize,
        })
    }

    /// The members with `wanted` names in their order, also those that a later one of the same name hides. The
    /// zip crate cannot give those, so this walks the directory of the archive at `path` itself.
    pub(super) fn all_named(
        &self,
        path: &Path,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Packed>, Unreadable> {
        let mut directory = BufReader::new(File::open(path)?);
        directory.seek(SeekFrom::Start(self.0.central_directory_start()))?;
        let mut file = File::open(path)?;
        let mut members = Vec::new();
        let mut entry = [0; 46];
        while directory.read_exact(&mut entry).is_ok() && entry.starts_with(b"PK\x01\x02") {
            let [method, name_length, extra, comment] = [10, 28, 30, 32].map(|at| number(&entry[at..at + 2]));
            let [checksum, packed_size, size, start] = [16, 20, 24, 42].map(|at| number(&entry[at..at + 4]));
            let mut name = vec![0; name_length as usize];
            directory.read_exact(&mut name)?;
            directory.seek_relative((extra + comment).into())?;
            if !wanted(&String::from_utf8_lossy(&name)) {
                continue;
            }
            // The largest start stands for one that needs 64 bits.
            if size.max(packed_size) as usize > MAX_RESULT_BYTES || start == u32::MAX {
                return Err(too_large());
            }
            let mut header = [0; 30];
            file.seek(SeekFrom::Start(self.0.offset() + u64::from(start)))?;
            file.read_exact(&mut header)?;
            file.seek_relative((number(&header[26..28]) + number(&header[28..])).into())?;
            let mut bytes = Vec::new();
            file.by_ref().take(packed_size.into()).read_to_end(&mut bytes)?;
            let method = match method {
                0 => CompressionMethod::STORE,
                8 => CompressionMethod::DEFLATE,
                93 => CompressionMethod::ZSTD,
                _ => return Err(OTHER_METHOD.into()),
            };
            members.push(Packed { bytes, method, checksum, size: size as usize });
        }
        Ok(members)
    }
}

impl Packed {
    pub(super) fn unpack(self) -> Result<Vec<u8>, Unreadable> {
        let damaged = |cause: io::Error| format!("its compressed data is damaged ({cause})");
        let mut json = match self.method {
            CompressionMethod::STORE => self.bytes,
            CompressionMethod::DEFLATE => inflate(&self.bytes, self.size).map_err(damaged)?,
            CompressionMethod::ZSTD => unzstd(&self.bytes, self.size).map_err(damaged)?,
            _ => return Err(OTHER_METHOD.into()),
        };
        if json.len() != self.size || crc32fast::hash(&json) != self.checksum {
            return Err("its data does not match its checksum".into());
        }
        mend_surrogates(&mut json);
        Ok(json)
    }
}

/// A field of a zip header, which has its lowest byte first.
fn number(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |number, byte| number << 8 | u32::from(*byte))
}

fn inflate(packed: &[u8], size: usize) -> io::Result<Vec<u8>> {
    let mut json = Vec::with_capacity(size);
    flate2::bufread::DeflateDecoder::new(packed).take(size as u64).read_to_end(&mut json)?;
    Ok(json)
}

/// Unpacks every frame.
fn unzstd(packed: &[u8], size: usize) -> io::Result<Vec<u8>> {
    thread_local!(static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default());
    DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(packed, size))
}
