//! The entries of a tar archive, one by one: a secret's removal changes an entry's size, and an entry may be packed
//! itself. Whatever is no entry is searched as plain bytes.

use std::io::{self, BufRead, Read, Seek, Write};

use tar::{EntryType, Header};

use super::Redactor;
use super::stream::spool;

pub(super) const BLOCK: usize = 512;

/// A long name or a list of attributes is held in memory up to this size.
const LONGEST_EXTENSION: u64 = 1 << 20;

/// The header at the start of `bytes`, if there is a sound one.
pub(super) fn header(bytes: &[u8]) -> Option<Header> {
    let block = bytes.get(..BLOCK).filter(|block| block[257..].starts_with(b"ustar"))?;
    let mut header = Header::from_byte_slice(block).clone();
    let stated = header.cksum().ok()?;
    header.set_cksum();
    let is_sound = header.cksum().ok()? == stated && header.entry_size().is_ok();
    is_sound.then(|| Header::from_byte_slice(block).clone())
}

/// Gives `visit` each entry's contents, and counts the secrets in everything else.
pub(super) fn search(
    redactor: &Redactor,
    source: &mut dyn BufRead,
    visit: impl Fn(&mut dyn Read) -> io::Result<()>,
) -> io::Result<()> {
    each_entry(redactor, source, &mut io::sink(), |header, contents, _| {
        redactor.bytes(header.as_bytes());
        visit(contents)
    })
}

pub(super) fn rewrite(
    redactor: &Redactor,
    source: &mut dyn BufRead,
    target: &mut dyn Write,
) -> io::Result<()> {
    use EntryType::{GNULongLink, GNULongName, XGlobalHeader, XHeader};
    each_entry(redactor, source, target, |mut header, contents, target| {
        let mut clean = spool();
        let is_extension = matches!(header.entry_type(), GNULongLink | GNULongName | XGlobalHeader | XHeader);
        if is_extension && header.entry_size()? <= LONGEST_EXTENSION {
            let mut bytes = Vec::new();
            contents.read_to_end(&mut bytes)?;
            mask(redactor, &mut bytes);
            clean.write_all(&bytes)?;
        } else {
            redactor.copy_into(contents, &mut clean)?;
        }
        let size = clean.stream_position()?;
        mask(redactor, header.as_mut_bytes());
        header.set_size(size);
        header.set_cksum();
        target.write_all(header.as_bytes())?;
        clean.rewind()?;
        io::copy(&mut clean, target)?;
        target.write_all(&[0; BLOCK][..padding(size) as usize])
    })
}

fn each_entry(
    redactor: &Redactor,
    source: &mut dyn BufRead,
    target: &mut dyn Write,
    mut visit: impl FnMut(Header, &mut dyn Read, &mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut block = Vec::with_capacity(BLOCK);
    loop {
        block.clear();
        source.take(BLOCK as u64).read_to_end(&mut block)?;
        if let Some(header) = header(&block) {
            let size = header.entry_size()?;
            visit(header, &mut source.take(size), target)?;
            redactor.copy_plain(&mut source.take(padding(size)), &mut io::sink())?;
        } else if block == [0; BLOCK] {
            // The end of an archive, which another may follow.
            target.write_all(&block)?;
        } else {
            return redactor.copy_plain(&mut block.chain(source), target);
        }
    }
}

fn padding(size: u64) -> u64 {
    size.wrapping_neg() % BLOCK as u64
}

/// Overwrites secrets where lengths must not change.
fn mask(redactor: &Redactor, bytes: &mut [u8]) {
    for secret in redactor.find(bytes) {
        bytes[secret].fill(b'*');
    }
}
