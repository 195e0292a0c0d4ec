//! The `scorestone` command: arguments, tables and the report.

mod commands;
mod context;
mod failure;

use std::ffi::OsString;

use clap::Parser;

use crate::commands::Command;
use crate::context::Context;

/// A ledger for evaluations of AI agents: certified results, verified on every read.
#[derive(Parser)]
#[command(name = "scorestone", version)]
struct Cli {
    #[command(flatten)]
    context: Context,
    #[command(subcommand)]
    command: Command,
}

/// Runs the command line `arguments`, which start with the program's name, and returns its exit code.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    match Cli::try_parse_from(arguments) {
        Ok(cli) => cli.command.run(&cli.context).map_or_else(|failure| failure.report(), |()| 0),
        Err(usage) => {
            let _ = usage.print();
            if usage.use_stderr() { 2 } else { 0 }
        }
    }
}
