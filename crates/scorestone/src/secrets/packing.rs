//! How a file is packed, and how much may come out of it.

use std::cell::Cell;
use std::io::{self, Read};

use super::{Rules, tar};
use crate::Unsearchable;

pub(super) const GZIP: &[u8] = b"\x1f\x8b\x08";
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";

/// Starting a member or an entry takes about as long as unpacking this many bytes.
pub(super) const COST_OF_START: u64 = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Packing {
    Plain,
    Gzip,
    Tar,
    Zip,
    Zstd,
    Utf16,
}

impl Packing {
    pub(super) fn of(start: &[u8], rules: Rules) -> Self {
        match start {
            _ if start.starts_with(GZIP) => Self::Gzip,
            _ if tar::header(start).is_some() => Self::Tar,
            _ if rules == Rules::First => Self::Plain,
            [b'P', b'K', 3, 4, ..] => Self::Zip,
            _ if start.starts_with(ZSTD) => Self::Zstd,
            // pzstd puts the length of each frame before it.
            [0x50, 0x2a, 0x4d, 0x18, 4, 0, 0, 0, _, _, _, _, frame @ ..] if frame.starts_with(ZSTD) => {
                Self::Zstd
            }
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Self::Utf16,
            _ => Self::Plain,
        }
    }

    /// That of `source`, and all of `source` again.
    pub(super) fn peek(mut source: impl Read, rules: Rules) -> io::Result<(Self, impl Read)> {
        let mut start = Vec::with_capacity(tar::BLOCK);
        source.by_ref().take(tar::BLOCK as u64).read_to_end(&mut start)?;
        Ok((Self::of(&start, rules), io::Cursor::new(start).chain(source)))
    }
}

/// How much more a file may unpack to, in all its layers.
pub(super) struct Allowance(Cell<u64>);

impl Allowance {
    /// For a file of `size` bytes. One layer of gzip cannot reach the first bound.
    pub(super) fn of(size: u64) -> Self {
        let small = size.saturating_mul(1100).saturating_add(1 << 20);
        Self(small.min(size.saturating_mul(100).saturating_add(256 << 20)).into())
    }

    /// For a file that has been unpacked within its bounds before.
    pub(super) fn unlimited() -> Self {
        Self(u64::MAX.into())
    }

    pub(super) fn spend(&self, bytes: u64) -> io::Result<()> {
        self.0.set(self.0.get().checked_sub(bytes).ok_or(Unsearchable::TooLarge)?);
        Ok(())
    }

    /// What comes out of `decoder`, at this allowance's expense. Data that was cut short ends early.
    pub(super) fn meter(&self, decoder: impl Read) -> impl Read {
        Metered { decoder, left: self }
    }
}

struct Metered<'a, R> {
    decoder: R,
    left: &'a Allowance,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.decoder.read(buffer) {
            Ok(length) => self.left.spend(length as u64).map(|()| length),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(0),
            Err(error) => Err(as_damage(error)),
        }
    }
}

/// A decoder's own errors mean damage. Those of the system and of outer layers pass through it.
pub(super) fn as_damage(error: io::Error) -> io::Error {
    let is_passed_on = error.raw_os_error().is_some() || Unsearchable::of(&error).is_some();
    if is_passed_on { error } else { Unsearchable::Damaged.into() }
}
