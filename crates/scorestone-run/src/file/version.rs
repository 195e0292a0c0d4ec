//! Which version a candidate of an experiment file has.

use std::fs;
use std::path::PathBuf;

use super::project::Project;
use super::schema::CandidateTable;
use crate::Result;
use crate::agents::Version;
use crate::error::refuse;

const MAX_SCRIPT_BYTES: u64 = 100_000;

/// Asks for it. The agent may be started by the command, or by one of the project's `files` that it names.
pub(super) fn of(
    project: &mut Project,
    table: &CandidateTable,
    files: &[PathBuf],
) -> Result<Option<Version>> {
    let Project { versions, notes, .. } = project;
    let name = &table.name;
    if let Some(command) = &table.version {
        let version = versions.by_command(&command.0, &table.env);
        return version
            .map(Some)
            .or_else(|why| refuse!("the `version` of the candidate `{name}` failed: {why}"));
    }
    let Some(agent) = table.usage else { return Ok(None) };
    let is_small =
        |path: &&PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_SCRIPT_BYTES);
    let scripts = files.iter().filter(is_small).flat_map(fs::read_to_string);
    let version = versions.of_agent(agent, [table.command.0.clone()].into_iter().chain(scripts), &table.env);
    if let Err(why) = &version {
        notes.push(format!(
            "the version of the candidate `{name}` is unknown, so an upgrade would go unnoticed ({why}); \
             set `version` to a command that prints it"
        ));
    }
    Ok(version.ok())
}
