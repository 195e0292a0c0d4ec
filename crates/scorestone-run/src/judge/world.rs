//! The files that a judge finds in its world.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use scorestone::record::{Attachment, Attempt, Message};
use scorestone::{Room, Verified};
use serde::Serialize;
use serde_json::json;

pub(super) const TEXT: &str = "transcript.txt";
const JSON: &str = "transcript.json";
const ABOUT: &str = "attempt.json";
const ATTACHMENTS: &str = "attachments";
const RENAMED: &str = "renamed-attachments";
pub(super) const ENTRIES: [&str; 5] = [TEXT, JSON, ABOUT, ATTACHMENTS, RENAMED];

/// The Attachments in which `import` and `run` keep a grade or the candidate's name, by how their names start.
const TELLING: [&str; 12] = [
    "candidate.json",
    "columns.json",
    "error.txt",
    "overflow/checks.json",
    "overflow/scores.json",
    "overflow/value.edn",
    "scorestone/junit.xml",
    "scorestone/notes",
    "scorestone/verdict.json",
    "scorestone/verifier.",
    "source.json",
    "verifier/",
];

const MAX_PATH_BYTES: usize = 512;

/// Why a world is not complete.
pub(super) enum Unmade {
    Ledger(scorestone::Error),
    Io(io::Error),
}

impl From<scorestone::Error> for Unmade {
    fn from(error: scorestone::Error) -> Self {
        Self::Ledger(error)
    }
}

impl From<io::Error> for Unmade {
    fn from(error: io::Error) -> Self {
        // An Attachment is read as a stream.
        error.downcast().map_or_else(Self::Io, Self::Ledger)
    }
}

/// The Attachments that a judge gets.
pub(super) fn attachments(attempt: &Attempt, is_blind: bool) -> Vec<Attachment> {
    let tells = |name: &str| {
        let in_step = name.strip_prefix("steps/").is_some_and(|rest| rest.contains("/verifier/"));
        in_step || TELLING.iter().any(|start| name.starts_with(start))
    };
    attempt.evidence.attachments.iter().filter(|one| !(is_blind && tells(&one.name))).cloned().collect()
}

/// Makes `world`, which must not exist.
pub(super) fn make(
    room: &Room,
    attempt: &Verified<Attempt>,
    is_blind: bool,
    world: &Path,
) -> Result<(), Unmade> {
    fs::create_dir(world)?;
    write_transcript(room, attempt, world)?;
    fs::create_dir(world.join(ATTACHMENTS))?;
    let mut listed = Vec::new();
    for (index, attachment) in attachments(attempt, is_blind).iter().enumerate() {
        // Names may also clash: as a file and a folder, or on a file system that ignores case.
        let by_name = Some(format!("{ATTACHMENTS}/{}", attachment.name)).filter(|path| is_plain(path));
        let (mut file, path) = match by_name.map(|path| create(world, path)) {
            Some(Ok(created)) => created,
            _ => create(world, format!("{RENAMED}/{index}"))?,
        };
        io::copy(&mut room.attachment(attachment)?, &mut file)?;
        listed.push(json!({"name": attachment.name, "path": path, "size": attachment.size}));
    }
    let facts = &attempt.facts;
    let mut about = json!({
        "id": attempt.id,
        "benchmark": facts.environment.benchmark.as_deref(),
        "environment": &*facts.environment.name,
        "ending": facts.ending,
        "messages": attempt.evidence.message_count(),
        "attachments": listed,
    });
    if !is_blind {
        about["candidate"] = json!(&*facts.candidate.name);
        about["certified"] = json!(facts.outcome);
        about["certified"]["checks"] = json!(facts.checks);
        about["certified"]["scores"] = json!(facts.scores);
    }
    Ok(fs::write(world.join(ABOUT), format!("{about:#}\n"))?)
}

/// Whether a path stays where it starts, and can be listed on a line.
fn is_plain(path: &str) -> bool {
    path.len() <= MAX_PATH_BYTES
        && !path.contains(char::is_control)
        && path.split('/').all(|part| !["", ".", ".."].contains(&part))
}

/// There are no links on the way, since nothing but folders and files has been made yet.
fn create(world: &Path, path: String) -> io::Result<(File, String)> {
    let place = world.join(&path);
    let file = File::create_new(&place).or_else(|_| {
        fs::create_dir_all(place.parent().unwrap_or(world))?;
        File::create_new(&place)
    })?;
    Ok((file, path))
}

fn write_transcript(room: &Room, attempt: &Verified<Attempt>, world: &Path) -> Result<(), Unmade> {
    #[derive(Serialize)]
    struct Numbered<'a> {
        number: usize,
        #[serde(flatten)]
        message: &'a Message,
    }
    let mut text = BufWriter::new(File::create_new(world.join(TEXT))?);
    let mut json = BufWriter::new(File::create_new(world.join(JSON))?);
    json.write_all(b"[")?;
    for (number, message) in (1..).zip(room.transcript(attempt)?) {
        let message = &message?;
        json.write_all(if number == 1 { b"\n" } else { b",\n" })?;
        serde_json::to_writer(&mut json, &Numbered { number, message }).map_err(io::Error::from)?;
        write_text(&mut text, number, message)?;
    }
    json.write_all(b"\n]\n")?;
    Ok(json.flush().and(text.flush())?)
}

/// What was said is behind a gutter, so that a candidate cannot make up a turn or a tool's result.
fn write_text(out: &mut impl Write, number: usize, message: &Message) -> io::Result<()> {
    let is_break = |letter: char| "\n\r\x0b\x0c\x1c\x1d\x1e\u{85}\u{2028}\u{2029}".contains(letter);
    let mut part = |heading: &str, content: &str| {
        writeln!(out, "{}", heading.replace(is_break, " "))?;
        content.lines().flat_map(|line| line.split(is_break)).try_for_each(|line| writeln!(out, "| {line}"))
    };
    let heading = format!("[{number}] {}", message.role);
    if message.reasoning.is_empty() {
        part(&heading, &message.text)?;
    } else {
        part(&heading, "")?;
        part("reasoning", &message.reasoning)?;
        if !message.text.is_empty() {
            part("text", &message.text)?;
        }
    }
    for call in &message.tool_calls {
        part(&format!("call {}", call.name), &call.arguments)?;
    }
    for result in &message.tool_results {
        part(if result.failed { "error" } else { "result" }, &result.text)?;
    }
    writeln!(out)
}
