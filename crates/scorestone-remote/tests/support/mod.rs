//! The servers that `.ci/servers.sh` starts, and made-up data for them.

use scorestone::store::Uuid;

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

/// The URL of an empty folder in the bucket.
pub(crate) fn fresh_folder() -> String {
    format!("{}/{}", variable("SCORESTONE_TEST_S3"), fresh_name())
}
