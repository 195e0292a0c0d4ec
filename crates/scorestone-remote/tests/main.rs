//! Tests that need a server are ignored unless asked for. `.ci/steps/remote.sh` starts the servers and runs them.
#![allow(clippy::unwrap_used, reason = "helpers of tests")]

mod bucket;
mod commands;
mod locations;
mod logins;
mod outages;
mod ownership;
mod schema;
mod sharing;
mod support;
mod tls;
mod work;

use scorestone::conformance::Fixture;
use scorestone_remote::{Bucket, Postgres};

fn database() -> Fixture {
    Fixture::new(Postgres::connect(&support::fresh_ledger()).unwrap())
}

scorestone::conformance_suite!(#[ignore = "needs servers"] postgres => database());
scorestone::conformance_suite!(#[ignore = "needs servers"] postgres_and_s3 =>
    database().with_artifacts(Bucket::connect(&support::fresh_folder()).unwrap()));
