//! Environments: a folder of folders, or the rows of a file.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::value::RawValue;

use crate::command::Command;
use crate::error::{at, refuse};
use crate::sources::Sources;
use crate::workspace::Workspace;
use crate::{Error, Result};

const INSTRUCTION: &str = "instruction.md";

/// An environment, without the verifier that all of a suite's have in common.
#[derive(Debug)]
pub struct Task {
    pub(crate) name: String,
    pub(crate) prompt: String,
    pub(crate) folder: Option<PathBuf>,
    pub(crate) row: Option<String>,
    pub(crate) sources: Sources,
    pub(crate) workspace: Option<Workspace>,
    /// The tests that must pass in the verifier's JUnit report, if the experiment has one.
    pub(crate) expected_tests: Option<Arc<[String]>>,
}

impl Task {
    /// A task that is a prompt alone.
    pub fn new(name: impl Into<String>, prompt: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            prompt: prompt.into(),
            folder: None,
            row: None,
            sources: Sources::default(),
            workspace: None,
            expected_tests: None,
        }
    }

    /// The same task with JSON, such as its answer, that only the verifier gets.
    #[must_use]
    pub fn with_row(self, json: impl Into<String>) -> Self {
        Self { row: Some(json.into()), ..self }
    }

    /// The files in its folder that the candidate does not get.
    pub(crate) fn verifier_files(&self) -> impl Iterator<Item = &Path> {
        let given =
            self.folder.iter().flat_map(|folder| [folder.join(INSTRUCTION), folder.join("workspace")]);
        let given: Vec<PathBuf> = given.collect();
        self.sources.paths().filter(move |path| !given.iter().any(|it| path.starts_with(it)))
    }

    /// Makes a world as this task begins it. Returns the paths that are left out, as credentials that the `reader`
    /// may not read.
    pub(crate) fn make_world(
        &self,
        world: &Path,
        git_history: bool,
        reader: Option<&Command>,
    ) -> io::Result<Vec<PathBuf>> {
        let withheld = |path: &Path| reader.is_some_and(|command| command.is_denied(path));
        match &self.workspace {
            Some(workspace) => workspace.copy_to(world, git_history, &withheld),
            None => fs::create_dir_all(world).map(|()| Vec::new()),
        }
    }

    /// The tasks in a folder of folders, or in a `.jsonl` or `.csv` file with `id` and `prompt` columns.
    pub fn load_all(path: impl AsRef<Path>) -> Result<Vec<Self>> {
        load(path.as_ref(), None, None)
    }
}

/// A file's text, in UTF-8 or, after a byte order mark, UTF-16.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let file = File::open(path).map_err(at(path))?;
    let mut text = String::new();
    let mut reader = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    reader.read_to_string(&mut text).map_err(at(path))?;
    Ok(text)
}

/// `id` and `prompt` name a file's columns, where they have other names.
pub(crate) fn load(path: &Path, id: Option<&str>, prompt: Option<&str>) -> Result<Vec<Task>> {
    if path.metadata().map_err(at(path))?.is_dir() {
        if id.or(prompt).is_some() {
            refuse!("{} is a folder, and only a file has `id` and `prompt` columns", path.display());
        }
        return folders(path);
    }
    let columns = [id.unwrap_or("id"), prompt.unwrap_or("prompt")];
    let invalid =
        |(line, why): (u64, String)| Error::Invalid(format!("{}, line {line}: {why}", path.display()));
    let rows = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("jsonl" | "ndjson") => json_rows(&read_text(path)?),
        Some("csv") => table_rows(&read_text(path)?, b',').map_err(invalid)?,
        Some("tsv") => table_rows(&read_text(path)?, b'\t').map_err(invalid)?,
        _ => refuse!("{}: environments are a folder, or a .jsonl, .csv or .tsv file", path.display()),
    };
    let mut lines = BTreeMap::new();
    let task = |(line, row): (u64, String)| {
        let task = row_task(row, columns).map_err(|why| (line, why))?;
        match lines.insert(task.name.clone(), line) {
            Some(earlier) => Err((line, format!("line {earlier} has the id `{}` too", task.name))),
            None => Ok(task),
        }
    };
    rows.into_iter().map(task).collect::<Result<_, _>>().map_err(invalid)
}

fn folders(root: &Path) -> Result<Vec<Task>> {
    let entries = root.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(at(root))?;
    paths.sort();
    let mut tasks = Vec::new();
    for path in paths.iter().filter(|path| path.is_dir()) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') || ["__pycache__", "__MACOSX"].contains(&&*name) {
            continue;
        } else if !path.join(INSTRUCTION).is_file() {
            refuse!("{} has no {INSTRUCTION}, which every environment's folder needs", path.display());
        }
        let folder = path.canonicalize().map_err(at(path))?;
        let mut task = Task::new(name, read_text(&folder.join(INSTRUCTION))?);
        task.sources.add(Path::new(""), &folder, &|_| false)?;
        tasks.push(Task { workspace: Workspace::of(&folder), folder: Some(folder), ..task });
    }
    if tasks.is_empty() {
        refuse!("{} holds no environment: each is a folder with an {INSTRUCTION}", root.display());
    }
    Ok(tasks)
}

fn json_rows(text: &str) -> Vec<(u64, String)> {
    let lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    lines.map(|(number, line)| (number, line.into())).collect()
}

/// Each row as a JSON object of strings.
fn table_rows(text: &str, delimiter: u8) -> Result<Vec<(u64, String)>, (u64, String)> {
    let line = |position: Option<&csv::Position>| position.map_or(1, csv::Position::line);
    let failed = |error: csv::Error| (line(error.position()), error.to_string());
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).trim(csv::Trim::Headers).from_reader(text.as_bytes());
    let header = reader.headers().map_err(failed)?.clone();
    let is_repeated =
        |name: &&str| !name.is_empty() && header.iter().filter(|other| other == name).count() > 1;
    if let Some(name) = header.iter().find(is_repeated) {
        return Err((1, format!("two columns are called `{name}`")));
    }
    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record.map_err(failed)?;
        if record.iter().any(|field| !field.is_empty()) {
            let row: serde_json::Value =
                header.iter().zip(&record).filter(|(name, _)| !name.is_empty()).collect();
            rows.push((line(record.position()), row.to_string()));
        }
    }
    Ok(rows)
}

fn row_task(row: String, [id, prompt]: [&str; 2]) -> Result<Task, String> {
    let fields: BTreeMap<String, &RawValue> =
        serde_json::from_str(&row).map_err(|error| format!("each line must be one JSON object: {error}"))?;
    // Anything but a string, such as a list of messages, is taken as its JSON.
    let text = |column: &str| match fields.get(column).map(|value| value.get()) {
        None | Some("null") => {
            let found = fields.keys().take(20).map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
            Err(format!(
                "there is no value for `{column}`, among {found}; other columns are chosen with \
                 environments = {{ path = \"...\", id = \"...\", prompt = \"...\" }}"
            ))
        }
        Some(json) if json.starts_with('"') => serde_json::from_str(json).map_err(|error| error.to_string()),
        Some(json) => Ok(json.to_owned()),
    };
    let name: String = text(id)?;
    let prompt = text(prompt)?;
    if name.trim().is_empty() {
        return Err(format!("`{id}` is empty"));
    }
    Ok(Task::new(name.trim(), prompt).with_row(row))
}
