//! The `scorestone` command: arguments, tables and the report.

mod absent;
mod commands;
mod confirm;
mod context;
mod failure;
mod limits;
mod location;
mod output;
mod progress;
mod report;
mod views;

use std::ffi::OsString;

use clap::Parser;

use crate::commands::Command;
use crate::context::Context;
use crate::failure::Exit;
pub use crate::report::report_html;
pub use crate::views::attempt::AttemptView;
pub use crate::views::change::change_text;
pub use crate::views::comparison::comparison_text;
pub use crate::views::details::details_text;
pub use crate::views::import::troubles as import_warnings;
pub use crate::views::summary::{summary_html, summary_text};

/// A ledger for evaluations of AI agents: certified results, verified on every read.
#[derive(Parser)]
#[command(name = "scorestone", bin_name = "scorestone", version, max_term_width = 110)]
struct Cli {
    #[command(flatten)]
    context: Context,
    #[command(subcommand)]
    command: Command,
}

/// Runs the command line `arguments`, which start with the program's name, and returns its exit code.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    match Cli::try_parse_from(arguments) {
        Ok(Cli { context, command }) => {
            command.run(&context).map_or_else(|failure| failure.report(context.json), |()| 0)
        }
        Err(usage) => {
            let _ = usage.print();
            if usage.use_stderr() { Exit::Usage as u8 } else { 0 }
        }
    }
}
