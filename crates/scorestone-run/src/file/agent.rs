//! What is known of a candidate's agent before it runs.

use std::fs;
use std::path::PathBuf;

use super::project::Project;
use super::schema::CandidateTable;
use crate::Result;
use crate::agents::{Launch, Version};
use crate::error::refuse;

const MAX_SCRIPT_BYTES: u64 = 100_000;

/// Where the agent is started: in the command, or in one of the project's `files` that the candidate names.
pub(super) fn launch(table: &CandidateTable, files: &[PathBuf]) -> Option<Launch> {
    let program = table.usage?.program();
    let in_file = |path: &PathBuf| {
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_SCRIPT_BYTES)?;
        let mut launch = Launch::find(&fs::read_to_string(path).ok()?, program)?;
        launch.goes_on |= Launch::goes_on_after(&table.command.0, &path.file_name()?.to_string_lossy());
        Some(launch)
    };
    Launch::find(&table.command.0, program).or_else(|| files.iter().find_map(in_file))
}

pub(super) fn version(
    project: &mut Project,
    table: &CandidateTable,
    launch: Option<&Launch>,
) -> Result<Option<Version>> {
    let Project { versions, notes, .. } = project;
    let name = &table.name;
    if let Some(command) = &table.version {
        let version = versions.by_command(&command.0, &table.env);
        return version
            .map(Some)
            .or_else(|why| refuse!("the `version` of the candidate `{name}` failed: {why}"));
    }
    let Some(program) = table.usage.map(|agent| agent.program()) else { return Ok(None) };
    let why = match launch.map(|launch| versions.of_agent(launch, &table.env)) {
        Some(Ok(version)) => return Ok(Some(version)),
        Some(Err(why)) => format!("`{program} --version` failed: {why}"),
        None => format!("its command does not name `{program}`"),
    };
    notes.push(format!(
        "the version of the candidate `{name}` is unknown, so an upgrade would go unnoticed ({why}); \
         set `version` to a command that prints it"
    ));
    Ok(None)
}
