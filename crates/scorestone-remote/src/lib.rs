//! Ledgers that a team or a cluster shares: rows in PostgreSQL, payloads there or in an S3 bucket.
//!
//! ```no_run
//! let artifacts = "s3://evidence/ledger".into();
//! let ledger = scorestone_remote::open(&"postgres://db.example.org/evals".into(), Some(&artifacts))?;
//! let room = ledger.room("default")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Every call blocks. From asynchronous code, make it on a thread that may, as `spawn_blocking` gives.

mod crypto;
mod error;
mod location;
mod postgres;
mod process;
mod s3;
mod url;

pub use error::OpenError;
pub use location::Location;
#[doc(hidden)]
pub use postgres::Postgres;
#[doc(hidden)]
pub use s3::Bucket;
use scorestone::Ledger;
use scorestone::store::Directory;
use scorestone::store::sql::SqlStore;

use self::location::Kind;

/// Opens the ledger at a path or a `postgres://` URL, with its payloads in `artifacts` if that is given: a
/// folder or an `s3://` URL. It creates nothing, and does no more for a path than [`Ledger::open`].
pub fn open(ledger: &Location, artifacts: Option<&Location>) -> Result<Ledger, OpenError> {
    let ledger = match ledger.kind() {
        Kind::Path(path) => Ledger::open(path)?,
        Kind::Postgres(url) => Ledger::new(SqlStore::new(Postgres::connect(url)?)),
        _ => return Err(OpenError::invalid("a ledger is the path of a file or a postgres:// URL")),
    };
    Ok(match artifacts.map(Location::kind) {
        None => ledger,
        Some(Kind::Path(folder)) => ledger.with_artifacts(Directory::new(folder)?),
        Some(Kind::S3(url)) => ledger.with_artifacts(Bucket::connect(url)?),
        Some(_) => return Err(OpenError::invalid("an artifact store is a folder or an s3:// URL")),
    })
}
