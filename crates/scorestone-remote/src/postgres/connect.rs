//! Reaching the first server that will have us.

use scorestone::{Error, StorageFault};
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres::error::SqlState;

use super::connection::Connection;
use super::fault;
use super::settings::Settings;
use crate::OpenError;
use crate::error::root_cause;
use crate::process::{Driver, Owned, Pool};

/// Within a minute, the server frees the Room of a writer whose machine has vanished.
const KEEPALIVES: &str =
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3";

pub(super) struct Server {
    pub(super) settings: Settings,
    pub(super) idle: Pool<Connection>,
}

impl Server {
    pub(super) fn connect(&self) -> Result<Owned<Connection>, Error> {
        connect(&self.settings).map(Owned::new).map_err(|failure| failure.error().unwrap_or(fault::LOST))
    }
}

pub(super) fn connect(settings: &Settings) -> Result<Connection, OpenError> {
    let mut outcome = Err(fault::LOST.into());
    for host in &settings.hosts {
        outcome = outcome.or_else(|_| connect_to(host, settings));
    }
    outcome
}

fn connect_to(host: &Config, settings: &Settings) -> Result<Connection, OpenError> {
    let is_socket = matches!(host.get_hosts(), [Host::Unix(_)]) && host.get_hostaddrs().is_empty();
    let modes = if is_socket { &[SslMode::Disable] } else { settings.tls.modes };
    let driver = Driver::new()?;
    let mut refusals = Vec::new();
    for &mode in modes {
        let mut host = host.clone();
        let connecting = host.ssl_mode(mode).connect(settings.tls.connector.clone());
        let error = match driver.run_within(settings.connect_timeout, connecting)? {
            Ok((_, link)) if !matches!(link.parameter("server_encoding"), Some("UTF8" | "SQL_ASCII")) => {
                return Err(OpenError::invalid(
                    "the database cannot hold every name: its encoding must be UTF8",
                ));
            }
            Ok((client, link)) => {
                let connection = Connection::new(client, link, driver, settings.timeout);
                connection.defer_script(KEEPALIVES.into());
                return Ok(connection);
            }
            Err(error) => error,
        };
        let tag = fault::tag(&error);
        let detail = error.as_db_error().map_or_else(|| root_cause(&error), |said| said.message().into());
        refusals.push((tag, detail));
        // The server's rules may admit only encrypted connections, or only plain ones.
        if tag != Error::Storage(StorageFault::Tls)
            && error.code() != Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION)
        {
            break;
        }
    }
    refusals.dedup();
    let tag = refusals.last().map_or(fault::LOST, |(tag, _)| *tag);
    let details: Vec<String> = refusals.into_iter().map(|(_, detail)| detail).collect();
    Err(OpenError::explained(tag, details.join("; then ")))
}
