//! The tests that `junit` expects of each environment.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::schema::ExpectedTests;
use crate::error::refuse;
use crate::scripts::Scripts;
use crate::{Result, Task, task};

const REPORT: &str = "SCORESTONE_JUNIT";

/// Gives each task its tests. A `verifier` that could not know where to write its report is refused.
pub(super) fn assign(
    source: &ExpectedTests,
    tasks: &mut [Task],
    verifier: &str,
    project: &Path,
) -> Result<()> {
    let names_report = |folder: Option<&Path>| Scripts::of(verifier, project, folder).mention(REPORT);
    if !names_report(None) && !tasks.iter().all(|task| names_report(task.folder.as_deref())) {
        refuse!(
            "with `junit`, the verifier's command must name ${REPORT}, as in pytest --junitxml=\"${REPORT}\""
        );
    }
    let mut common: Option<Arc<[String]>> = None;
    for task in tasks {
        let tests = match source {
            ExpectedTests::Listed(names) => common.get_or_insert_with(|| tidy(names.clone())).clone(),
            ExpectedTests::Named(name) => tidy(read(name, task)?),
        };
        if tests.is_empty() {
            refuse!("`junit` lists no test for the environment `{}`", task.name);
        }
        task.expected_tests = Some(tests);
    }
    Ok(())
}

fn tidy(names: Vec<String>) -> Arc<[String]> {
    let mut names: Vec<String> = names.iter().map(|name| name.trim().into()).collect();
    names.retain(|name| !name.is_empty() && !name.starts_with('#'));
    names.sort();
    names.dedup();
    names.into()
}

/// The list in the file or the column `name`: a JSON array of names, or a name on each line.
fn read(name: &str, task: &Task) -> Result<Vec<String>> {
    let text = match &task.folder {
        Some(folder) if folder.join(name).is_file() => task::read_text(&folder.join(name))?,
        Some(folder) => refuse!("`junit` names {}, which does not exist", folder.join(name).display()),
        None => {
            let row: Value =
                serde_json::from_str(task.row.as_deref().unwrap_or_default()).unwrap_or_default();
            match &row[name] {
                Value::String(text) => text.clone(),
                Value::Array(names) if names.iter().all(Value::is_string) => row[name].to_string(),
                _ => {
                    refuse!("`junit` names the column `{name}`, where the row `{}` lists no tests", task.name)
                }
            }
        }
    };
    Ok(serde_json::from_str(&text).unwrap_or_else(|_| text.lines().map(String::from).collect()))
}
