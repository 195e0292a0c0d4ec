//! Keeps two copies of a run on one machine from paying for the same cells.
//!
//! A run marks one byte of a folder, which leaves no file behind and ends with its process. The byte stands
//! for the experiment and the shard; a run may go on while no rival's byte is marked.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use scorestone::{Digest, Room};

use crate::error::at;
use crate::{Result, Shard, sys, worlds};

/// The bytes for each count of shards.
const ROW: i64 = 1 << 16;

/// Waits for its turn at the `work` of this name, calling `waiting` meanwhile. The folder is the ledger's, or the root if it is no file.
pub(crate) fn take(room: &Room, work: &str, shard: Shard, waiting: impl Fn()) -> Result<File> {
    let ledger = room.ledger_file().map(worlds::resolved);
    let folder =
        ledger.as_deref().and_then(Path::parent).filter(|folder| folder.is_dir()).unwrap_or(Path::new("/"));
    let file = ledger.as_deref().and_then(Path::file_name).unwrap_or_default().as_encoded_bytes();
    let key = Digest::of([file, room.name().as_str().as_bytes(), work.as_bytes()]);
    let table = i64::from(key.0.as_fields().0 >> 2) * ROW * ROW;
    let row = table + i64::from(shard.count) * ROW;
    let own = row + i64::from(shard.index)..row + i64::from(shard.index) + 1;
    // Shards of the same count share no cell. Any others may.
    let rivals = [table..row, own.clone(), row + ROW..table + ROW * ROW + 1];
    loop {
        let handle = File::open(folder).map_err(at(folder))?;
        sys::mark(&handle, own.clone()).map_err(at(folder))?;
        let mut has_rival = false;
        for bytes in &rivals {
            has_rival |= sys::is_marked(&handle, bytes.clone()).map_err(at(folder))?;
        }
        if !has_rival {
            return Ok(handle);
        }
        drop(handle);
        waiting();
        room.check_interrupt()?;
        // Two that arrive together both step back, so they must not come again together.
        std::thread::sleep(Duration::from_millis(fastrand::u64(20..120)));
    }
}
