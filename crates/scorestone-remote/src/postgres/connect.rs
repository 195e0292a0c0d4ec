//! Reaching the first server that will have us.

use scorestone::{Error, StorageFault};
use tokio_postgres::Config;
use tokio_postgres::config::{SslMode, SslNegotiation};
use tokio_postgres::error::SqlState;

use super::connection::Connection;
use super::fault;
use super::login::Negotiated;
use super::settings::Settings;
use super::socket::{self, Address, Stream};
use super::target::Target;
use super::tls::Tls;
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
    let mut failure = OpenError::from(fault::LOST);
    for target in [settings.target].into_iter().chain(settings.target.fallback()) {
        for host in &settings.hosts {
            let found = Driver::new()?.run_within(settings.connect_timeout, socket::addresses(host));
            let addresses = found.unwrap_or_else(|timeout| Err(timeout.into())).unwrap_or_else(|unknown| {
                keep_telling(&mut failure, unknown);
                Vec::new()
            });
            for address in &addresses {
                match connect_to(address, host, settings).and_then(|connection| suiting(target, connection)) {
                    Ok(connection) => return Ok(connection),
                    Err(next) => keep_telling(&mut failure, next),
                }
            }
        }
    }
    Err(failure)
}

/// What a server said tells more than that another was not there.
fn keep_telling(failure: &mut OpenError, next: OpenError) {
    if failure.error() == Some(fault::LOST) || next.error() != Some(fault::LOST) {
        *failure = next;
    }
}

fn suiting(target: Target, connection: Connection) -> Result<Connection, OpenError> {
    match target.objection(&connection)? {
        Some(why) => Err(OpenError::explained(fault::LOST, format_args!("target_session_attrs: {why}"))),
        None => Ok(connection),
    }
}

/// Why one way of connecting failed.
struct Refusal {
    cause: OpenError,
    /// Whether the next way that `sslmode` allows could do better.
    is_worth_another_way: bool,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { cause: error.into(), is_worth_another_way: false }
    }
}

fn connect_to(address: &Address, host: &Config, settings: &Settings) -> Result<Connection, OpenError> {
    let modes = if let Address::Unix(_) = address { &[SslMode::Disable] } else { settings.tls.modes };
    let mut failure = OpenError::from(fault::LOST);
    for &mode in modes {
        let refusal = match log_in(address, host, mode, settings) {
            Ok(connection) => return Ok(connection),
            Err(refusal) => refusal,
        };
        failure = refusal.cause.after(&failure);
        if !refusal.is_worth_another_way {
            break;
        }
    }
    Err(failure)
}

fn log_in(
    address: &Address,
    host: &Config,
    mode: SslMode,
    settings: &Settings,
) -> Result<Connection, Refusal> {
    let Settings { tls, methods, .. } = settings;
    let driver = Driver::new()?;
    let logging_in = async {
        let stream = Stream::open(address, host, mode, &tls.connector).await.map_err(|cause| Refusal {
            is_worth_another_way: tls.falls_back && cause.error() == Some(Error::Storage(StorageFault::Tls)),
            cause,
        })?;
        let may_send_password = stream.is_encrypted() || tls.is_disabled();
        let mut login = host.clone();
        // With these the driver leaves the stream as it is.
        login.ssl_mode(SslMode::Require).ssl_negotiation(SslNegotiation::Direct);
        let answer = login.connect_raw(methods.guard(stream, may_send_password), Negotiated).await;
        answer.map_err(|error| refusal(&error, mode, tls))
    };
    let (client, link) = driver.run_within(settings.connect_timeout, logging_in)??;
    if !matches!(link.parameter("server_encoding"), Some("UTF8" | "SQL_ASCII")) {
        let cause = OpenError::invalid("the database cannot hold every name: its encoding must be UTF8");
        return Err(Refusal { cause, is_worth_another_way: false });
    }
    let connection = Connection::new(client, link, driver, settings.timeout);
    connection.defer_script(KEEPALIVES.into());
    Ok(connection)
}

fn refusal(error: &tokio_postgres::Error, mode: SslMode, tls: &Tls) -> Refusal {
    let tag = fault::tag(error);
    let detail = error.as_db_error().map_or_else(|| root_cause(error), |said| said.message().into());
    let is_worth_another_way = match tag {
        Error::Storage(StorageFault::Tls) => tls.falls_back,
        Error::Storage(StorageFault::UnsafeLogin) => mode == SslMode::Disable,
        // The server's rules may admit only encrypted connections, or only plain ones.
        _ => error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION),
    };
    Refusal { cause: OpenError::explained(tag, detail), is_worth_another_way }
}
