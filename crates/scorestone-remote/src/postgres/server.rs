//! A server's settings, and its idle connections.

use scorestone::{Error, Result, StorageFault};

use super::connect;
use super::connection::Connection;
use super::settings::Settings;
use crate::OpenError;
use crate::process::{Owned, Pool};

pub(super) struct Server {
    pub(super) settings: Settings,
    pub(super) idle: Pool<Connection>,
}

impl Server {
    pub(super) fn connect(&self) -> Result<Owned<Connection>> {
        let tag = |failure: OpenError| failure.error().unwrap_or(Error::Storage(StorageFault::Connection));
        connect::connect(&self.settings).map(Owned::new).map_err(tag)
    }
}
