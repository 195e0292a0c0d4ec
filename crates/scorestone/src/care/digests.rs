//! The full digests of a version, which a signature covers. An id keeps only 122 bits of its hash.

use std::io::{BufWriter, Read, Seek, Write};

use tempfile::SpooledTempFile;

use crate::Result;

/// All 256 bits of a BLAKE3 hash.
pub type FullHash = blake3::Hash;

/// What stands for the hash of a piece of evidence that is withheld.
pub(super) const WITHHELD: FullHash = FullHash::from_bytes([0; 32]);

/// A longer list of hashes goes to a file without a name.
const LIST_IN_MEMORY: usize = 4 << 20;

/// The hashes of one Attempt, or of one reason.
#[derive(Debug, Default)]
pub(super) struct Hashes {
    pub(super) record: Option<FullHash>,
    pub(super) evidence: Vec<FullHash>,
}

/// Takes hashes in the order of the walk.
pub(super) struct Digesting {
    records: blake3::Hasher,
    evidence: blake3::Hasher,
    list: BufWriter<SpooledTempFile>,
    withheld: u64,
}

impl Digesting {
    pub(super) fn new() -> Self {
        let list = BufWriter::new(SpooledTempFile::new(LIST_IN_MEMORY));
        Self { records: blake3::Hasher::new(), evidence: blake3::Hasher::new(), list, withheld: 0 }
    }

    pub(super) fn add_record(&mut self, hash: FullHash) {
        self.records.update(hash.as_bytes());
    }

    pub(super) fn add(&mut self, hashes: &Hashes) -> Result<()> {
        if let Some(hash) = hashes.record {
            self.add_record(hash);
        }
        for hash in &hashes.evidence {
            self.evidence.update(hash.as_bytes());
            self.list.write_all(hash.as_bytes())?;
            self.withheld += u64::from(*hash == WITHHELD);
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<Digests> {
        Ok(Digests {
            records: self.records.finalize(),
            evidence: self.evidence.finalize(),
            pieces: self.evidence.count() / blake3::OUT_LEN as u64,
            withheld: self.withheld,
            list: self.list.into_inner().map_err(std::io::IntoInnerError::into_error)?,
        })
    }
}

/// The digests of a version that was found sound.
#[derive(Debug)]
pub struct Digests {
    /// Of the version's own record and all beneath it, but for Annexes.
    pub records: FullHash,
    /// Of the hashes of their Messages, Attachments and reasons.
    pub evidence: FullHash,
    /// How many of those there are.
    pub pieces: u64,
    /// How many of them are withheld.
    pub withheld: u64,
    list: SpooledTempFile,
}

impl Digests {
    /// The hash of each piece of evidence, in order.
    pub(super) fn hashes(&mut self) -> Result<impl Iterator<Item = Result<FullHash>>> {
        self.list.rewind()?;
        let mut list = std::io::BufReader::new(&mut self.list);
        Ok((0..self.pieces).map(move |_| {
            let mut bytes = [0; blake3::OUT_LEN];
            list.read_exact(&mut bytes)?;
            Ok(FullHash::from_bytes(bytes))
        }))
    }
}
