//! The servers that `.ci/servers.sh` starts, and made-up data for them.

mod drafts;
mod proxy;

use std::process::Command;

pub(crate) use drafts::{draft, matrix};
pub(crate) use proxy::Proxy;
use scorestone::store::Uuid;
use scorestone::{ContentId, Draft, Error, Ledger, OnConflict, Room, ScorebookLimits, StorageFault};
use scorestone_remote::OpenError;

pub(crate) fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run .ci/steps/remote.sh"))
}

pub(crate) fn fresh_name() -> String {
    format!("test_{}", Uuid::new_v4().simple())
}

/// The URL of a ledger that no write has created yet.
pub(crate) fn fresh_ledger() -> String {
    format!("{}?schema={}", variable("SCORESTONE_TEST_POSTGRES"), fresh_name())
}

pub(crate) fn schema_of(ledger: &str) -> &str {
    ledger.split(['=', '&']).nth(1).unwrap()
}

/// The URL of an empty folder in the bucket.
pub(crate) fn fresh_folder() -> String {
    format!("{}/{}", variable("SCORESTONE_TEST_S3"), fresh_name())
}

pub(crate) fn open(ledger: &str, artifacts: Option<&str>) -> Result<Ledger, OpenError> {
    scorestone_remote::open(&ledger.into(), artifacts.map(Into::into).as_ref())
}

pub(crate) fn room(ledger: &str, artifacts: Option<&str>) -> Room {
    open(ledger, artifacts).unwrap().room("default").unwrap()
}

pub(crate) fn fault<T>(fault: StorageFault) -> Result<T, Error> {
    Err(Error::Storage(fault))
}

/// Adds Attempts to the experiment "board".
pub(crate) fn publish(room: &Room, drafts: Vec<Draft>) -> Result<ContentId, Error> {
    let experiment = room.experiment("board")?;
    experiment.record(drafts)?;
    experiment.publish(OnConflict::Refuse)?;
    current(room)
}

/// The id of "board", by a bounded read of it.
pub(crate) fn current(room: &Room) -> Result<ContentId, Error> {
    let book = room.scorebook_bounded(room.experiment("board")?.current(), &ScorebookLimits::default())?;
    Ok(book.ok_or(Error::NotFound)?.id())
}

/// The id that SQLite gives the same Attempts.
pub(crate) fn expected(drafts: Vec<Draft>) -> ContentId {
    publish(&Ledger::in_memory().unwrap().room("default").unwrap(), drafts).unwrap()
}

pub(crate) fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().into()
}

/// Runs SQL as the superuser, in a ledger's schema.
pub(crate) fn sql(ledger: &str, sql: &str) -> String {
    let (server, path) =
        (ledger.split('?').next().unwrap(), format!("SET search_path = {}", schema_of(ledger)));
    stdout(Command::new("psql").args(["-XqAt", "-v", "ON_ERROR_STOP=1", server, "-c", &path, "-c", sql]))
}

/// Makes a role without any right, and returns the ledger's URL for it.
pub(crate) fn as_role(ledger: &str, role: &str) -> String {
    sql(ledger, &format!("DROP ROLE IF EXISTS {role}; CREATE ROLE {role} LOGIN PASSWORD 'made-up/@ too'"));
    format!("{ledger}&user={role}&password=made-up%2F%40%20too")
}

/// A PostgreSQL server for one test alone, which may stop it.
pub(crate) struct OwnServer {
    folder: tempfile::TempDir,
    pub(crate) ledger: String,
}

impl OwnServer {
    pub(crate) fn start() -> Self {
        let mut server = Self { folder: tempfile::tempdir().unwrap(), ledger: String::new() };
        server.ledger =
            server.shell("start_postgres && echo \"$SCORESTONE_TEST_POSTGRES?schema=scorestone\"");
        server
    }

    /// Runs commands with the functions of `.ci/servers.sh`.
    pub(crate) fn shell(&self, commands: &str) -> String {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../.ci/servers.sh");
        let mut bash = Command::new("bash");
        stdout(
            bash.args(["-c", &format!(". \"$0\" && {commands}"), script])
                .env("SCORESTONE_TEST_SERVERS", self.folder.path()),
        )
    }

    pub(crate) fn file(&self, name: &str) -> String {
        format!("{}/postgres/{name}", self.folder.path().display())
    }
}

impl Drop for OwnServer {
    fn drop(&mut self) {
        self.shell("stop_servers");
    }
}
