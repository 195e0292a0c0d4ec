//! `--raw`

use scorestone::Room;

#[derive(clap::Args)]
pub(crate) struct RawFlag {
    /// Show the board as it was certified, without what its Review changed
    #[arg(long)]
    raw: bool,
}

impl RawFlag {
    pub(crate) fn apply(&self, room: Room) -> Room {
        if self.raw { room.raw() } else { room }
    }
}
