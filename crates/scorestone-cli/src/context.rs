//! The options that every command takes.

use std::sync::Arc;

use scorestone::{Ledger, Name, Room};

use crate::failure::Result;
use crate::location::Location;
use crate::progress::Waiting;

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub(crate) struct Context {
    /// The ledger
    #[arg(long, global = true, value_name = "PATH|URL", default_value = "scorestone.db")]
    #[arg(env = "SCORESTONE_LEDGER", hide_env_values = true)]
    pub(crate) ledger: Location,
    /// The Room within the ledger
    #[arg(long, global = true, value_name = "NAME", default_value = "default")]
    pub(crate) room: Name,
    /// Print JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

impl Context {
    /// The Room, in a ledger that must exist.
    pub(crate) fn existing_room(&self) -> Result<Room> {
        room_in(&self.ledger.existing()?, &self.room)
    }

    /// The Room, in a ledger that the first write creates if need be.
    pub(crate) fn writable_room(&self) -> Result<Room> {
        room_in(&self.ledger.open()?, &self.room)
    }
}

/// A Room that tells the user when it waits for another writer.
pub(crate) fn room_in(ledger: &Ledger, name: &Name) -> Result<Room> {
    Ok(ledger.room(name.as_str())?.watched(Arc::new(Waiting::default())))
}
