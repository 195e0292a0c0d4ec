//! The options that every command takes.

use std::ffi::OsString;
use std::sync::Arc;

use clap::builder::{PathBufValueParser, TypedValueParser};
use scorestone::{Ledger, Name, Room};
use scorestone_remote::{Location, OpenError};
use scorestone_render::text::first_few;

use crate::failure::{Exit, Failure, Result};
use crate::output;
use crate::progress::Waiting;

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub(crate) struct Context {
    /// The ledger: a file, or postgres://USER@HOST/DATABASE
    #[arg(long, global = true, value_name = "PATH|URL", default_value = "scorestone.db")]
    #[arg(env = "SCORESTONE_LEDGER", hide_env_values = true, value_parser = location())]
    pub(crate) ledger: Location,
    /// Where the ledger keeps its payloads, if not in its database: a folder, or s3://BUCKET/FOLDER
    #[arg(long, global = true, value_name = "PATH|URL")]
    #[arg(env = "SCORESTONE_ARTIFACTS", hide_env_values = true)]
    artifacts: Option<OsString>,
    /// The Room within the ledger
    #[arg(long, global = true, value_name = "NAME", default_value = "default")]
    pub(crate) room: Name,
    /// Print JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// The whole command line, for a hint that repeats it.
    #[arg(skip)]
    pub(crate) arguments: Vec<OsString>,
}

impl Context {
    fn existing_ledger(&self) -> Result<Ledger> {
        let ledger = open(&self.ledger, self.artifacts.as_ref())?;
        ledger.existing().map_err(|error| Failure::from(error).about(&self.ledger))
    }

    /// The Room, in a ledger that must exist.
    pub(crate) fn existing_room(&self) -> Result<Room> {
        room_in(&self.existing_ledger()?, &self.room)
    }

    /// The Room, which must have been written to: a mistyped name is not to pass for a sound, empty Room.
    pub(crate) fn written_room(&self) -> Result<Room> {
        let ledger = self.existing_ledger()?;
        let rooms = ledger.rooms()?;
        if rooms.contains(&self.room) {
            return room_in(&ledger, &self.room);
        }
        let failure = Failure::new(Exit::NotFound, format!("the ledger has no Room \"{}\"", self.room));
        Err(self.other_rooms(rooms).into_iter().fold(failure, Failure::hint))
    }

    pub(crate) fn note_other_rooms(&self) -> Result {
        if let Some(others) = self.other_rooms(self.existing_ledger()?.rooms()?) {
            output::note(others);
        }
        Ok(())
    }

    fn other_rooms(&self, rooms: Vec<Name>) -> Option<String> {
        const MOST_NAMED: usize = 10;
        let named =
            first_few(rooms.iter().filter(|room| **room != self.room).map(Name::to_string), MOST_NAMED);
        (!named.is_empty()).then(|| format!("other Rooms, which --room selects: {named}"))
    }

    /// The Room, in a ledger that the first write creates if need be.
    pub(crate) fn writable_room(&self) -> Result<Room> {
        room_in(&open(&self.ledger, self.artifacts.as_ref())?, &self.room)
    }
}

pub(crate) fn location() -> impl TypedValueParser<Value = Location> {
    PathBufValueParser::new().map(Location::from)
}

/// The ledger there, with its payloads in `artifacts` unless that is absent or empty. Opening creates nothing:
/// the first write does.
pub(crate) fn open(ledger: &Location, artifacts: Option<&OsString>) -> Result<Ledger> {
    let artifacts = artifacts.filter(|artifacts| !artifacts.is_empty()).map(Into::into);
    let failure = |error| match error {
        OpenError::Store { error, detail: None } => error.into(),
        OpenError::Store { error, detail: Some(detail) } => Failure::bare(&error).hint(detail),
        invalid => Failure::bare(&invalid),
    };
    scorestone_remote::open(ledger, artifacts.as_ref()).map_err(|error| failure(error).about(ledger))
}

/// A Room that tells the user when it waits for another writer.
pub(crate) fn room_in(ledger: &Ledger, name: &Name) -> Result<Room> {
    Ok(ledger.room(name.as_str())?.watched(Arc::new(Waiting::default())))
}
