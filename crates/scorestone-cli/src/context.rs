//! The options that every command takes.

use scorestone::{Ledger, Name, Room};

use crate::failure::Result;

#[derive(clap::Args)]
pub(crate) struct Context {
    /// The ledger
    #[arg(
        long,
        global = true,
        env = "SCORESTONE_LEDGER",
        hide_env_values = true,
        default_value = "scorestone.db"
    )]
    pub(crate) ledger: String,
    /// The Room within the ledger
    #[arg(long, global = true, default_value = "default")]
    pub(crate) room: Name,
    /// Print JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

impl Context {
    /// The Room, in a ledger that must exist.
    pub(crate) fn existing_room(&self) -> Result<Room> {
        Ok(Ledger::open(&self.ledger)?.existing()?.room(self.room.as_str())?)
    }
}
