//! One writing machine for a ledger on a network file system. SQLite's connections meet in shared memory, so those
//! of two machines would overwrite each other's commits.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::files::Files;

const NETWORK_FILE_SYSTEMS: [u32; 11] = [
    0x0000_6969, // NFS
    0x0000_517B, // SMB
    0xFF53_4D42, // CIFS
    0xFE53_4D42, // SMB2
    0x00C3_6400, // Ceph
    0x5346_414F, // AFS
    0x6B41_4653, // kAFS
    0x0BD0_0BD0, // Lustre
    0x4750_4653, // GPFS
    0x1983_0326, // BeeGFS
    0x0116_1970, // GFS2
];

/// Whether no other machine could be writing the ledger. With `claim`, one that no machine has becomes this one's.
pub(super) fn is_ours(files: &Files, claim: bool) -> io::Result<bool> {
    let folder = Path::new(".").join(files.folder());
    let kind = rustix::fs::statfs(&folder).map(|found| found.f_type as u32);
    if !kind.is_ok_and(|kind| NETWORK_FILE_SYSTEMS.contains(&kind)) {
        return Ok(true);
    }
    let this_machine = [rustix::system::uname().nodename().to_bytes(), b"\n"].concat();
    let marker = files.writer_host();
    if claim && !marker.exists() {
        let mut ours = tempfile::NamedTempFile::new_in(folder)?;
        ours.write_all(&this_machine)?;
        ours.as_file().set_permissions(fs::Permissions::from_mode(0o644))?;
        ours.as_file().sync_all()?;
        match ours.persist_noclobber(&marker) {
            Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => return Err(failed.error),
            _ => {}
        }
    }
    Ok(fs::read(marker).is_ok_and(|named| named == this_machine))
}
