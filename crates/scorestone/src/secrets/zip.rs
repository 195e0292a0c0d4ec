//! The entries of a zip archive, such as a wheel, a jar or a spreadsheet.

use std::collections::BTreeSet;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};

use flate2::read::DeflateDecoder;
use zip::read::ZipFile;
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::Redactor;
use super::packing::{Allowance, COST_OF_START, as_damage};
use super::stream::spool;
use crate::Unsearchable;

/// Gives `visit` each entry's contents, and counts the secrets in everything else.
pub(super) fn search(
    redactor: &Redactor,
    file: impl Read + Seek,
    left: &Allowance,
    visit: impl Fn(&mut dyn Read) -> io::Result<()>,
) -> io::Result<()> {
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damage)?;
    if archive.has_duplicate_names() {
        return Err(Unsearchable::HiddenEntry.into());
    }
    let mut places = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damage)?;
        let start = entry.data_start().ok_or(Unsearchable::Damaged)?;
        places.push((start, start.saturating_add(entry.compressed_size())));
        // Entries can share their data, so reading it costs too.
        left.spend(COST_OF_START.saturating_add(entry.compressed_size()))?;
        if can_unpack(&entry) {
            visit(&mut left.meter(contents(entry)?))?;
        }
    }
    // Names, comments and whatever else lies between the entries.
    let mut file = archive.into_inner();
    let length = file.seek(SeekFrom::End(0))?;
    places.push((length, length));
    places.sort_unstable();
    let mut done = 0;
    for (start, end) in places {
        file.seek(SeekFrom::Start(done))?;
        redactor.copy_plain(&mut file.by_ref().take(start.saturating_sub(done)), &mut io::sink())?;
        done = done.max(end).min(length);
    }
    Ok(())
}

/// Writes the entries without their secrets, and nothing that lay between them.
pub(super) fn rewrite(redactor: &Redactor, file: impl Read + Seek, target: &mut dyn Write) -> io::Result<()> {
    let mut archive = ZipArchive::new(file).map_err(damage)?;
    let mut clean = ZipWriter::new(spool());
    let mut names = BTreeSet::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damage)?;
        let mut name = redactor.text(&entry.name().map_err(damage)?).into_owned();
        while !names.insert(name.clone()) {
            name = format!("{name} {index}");
        }
        if !can_unpack(&entry) {
            clean.raw_copy_file_rename(entry, name).map_err(damage)?;
            continue;
        }
        let is_stored = entry.compression() == CompressionMethod::STORE;
        let method = if is_stored { CompressionMethod::STORE } else { CompressionMethod::DEFLATE };
        clean.start_file(name, entry.options().compression_method(method)).map_err(damage)?;
        redactor.copy_into(&mut Allowance::unlimited().meter(contents(entry)?), &mut clean)?;
    }
    let mut clean = clean.finish().map_err(damage)?;
    clean.rewind()?;
    io::copy(&mut clean, target).map(drop)
}

fn can_unpack(entry: &ZipFile<'_, impl Read>) -> bool {
    let known = [CompressionMethod::STORE, CompressionMethod::DEFLATE, CompressionMethod::ZSTD];
    !entry.encrypted() && known.contains(&entry.compression())
}

fn contents<'a>(entry: ZipFile<'a, impl Read>) -> io::Result<Box<dyn Read + 'a>> {
    Ok(match entry.compression() {
        CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(entry)),
        CompressionMethod::ZSTD => Box::new(zstd::Decoder::new(entry)?),
        _ => Box::new(entry),
    })
}

fn damage(error: ZipError) -> io::Error {
    match error {
        ZipError::Io(error) => as_damage(error),
        _ => Unsearchable::Damaged.into(),
    }
}
