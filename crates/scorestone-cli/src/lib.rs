//! The `scorestone` command: arguments in, results out.

mod absent;
mod commands;
mod confirm;
mod context;
mod failure;
mod files;
mod filter;
mod import;
mod limits;
mod output;
mod print;
mod progress;
mod raw;
mod rows;
mod signing;
mod staged;
mod terms;

use std::ffi::OsString;

use clap::Parser;

use crate::commands::Cli;
use crate::failure::Exit;

/// Runs the command line `arguments`, which start with the program's name, and returns its exit code.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments: Vec<OsString> = arguments.into_iter().collect();
    match Cli::try_parse_from(&arguments) {
        Ok(Cli { mut context, command }) => {
            context.arguments = arguments;
            command.run(&context).map_or_else(|failure| failure.report(context.json), |()| 0)
        }
        Err(usage) => {
            let _ = usage.print();
            if usage.use_stderr() { Exit::Usage as u8 } else { 0 }
        }
    }
}
