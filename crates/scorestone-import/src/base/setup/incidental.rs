//! The values that change with each run or task, and so say nothing about a candidate.
//!
//! Two set-ups that are wrongly kept apart show as two rows, and two that are wrongly pooled do not show at all.
//! So a value stays unless its key or its shape says what it is.

use itertools::Itertools;

use super::words::Words;

/// Keys with these words choose weights or earlier work. There even a run's id or a temporary path counts.
const CHOOSING: &[&str] = &[
    "adapter",
    "checkpoint",
    "ckpt",
    "delta",
    "from",
    "load",
    "lora",
    "model",
    "peft",
    "pretrained",
    "resume",
    "sft",
    "source",
    "train",
    "training",
    "weights",
];

const RUNS: &[&str] = &["run", "job", "trial", "session", "execution"];
const TRACES: &[&str] = &["trace", "request", "correlation"];
const OUTPUTS: &[&str] = &["log", "logs", "logging", "out", "output", "results", "trace", "jobs", "trials"];
const SCRATCH: &[&str] = &["tmp", "temp", "scratch"];
const FOLDERS: &[&str] = &["dir", "directory", "folder"];
const WORKING: &[&str] = &["cwd", "work", "workdir", "working", "workspace", "socket"];
const TASKS: &[&str] = &["task", "instance", "problem", "challenge", "sample"];

/// Systems hand out ports from here on to programs that ask for any free one.
const FIRST_DRAWN_PORT: u16 = 32_768;
const LOOPBACK: &[&str] = &["localhost:", "127.0.0.1:", "0.0.0.0:", "[::1]:", "host.docker.internal:"];

/// What is left of a setting's JSON without the parts that any run draws anew; `None` if nothing is.
pub(super) fn lasting(key: &str, json: &str) -> Option<String> {
    let words = Words::of(key);
    if words.has(CHOOSING) {
        return Some(without_drawn_ports(json));
    }
    let is_label = words.ends_in_pair(RUNS, &["id", "uuid", "name"]) || words.ends_in_pair(TRACES, &["id"]);
    let is_output = words.ends_in_pair(OUTPUTS, FOLDERS)
        || words.ends_in_pair(SCRATCH, FOLDERS)
        || words.ends_in_pair(&["log"], &["file", "path"]);
    let is_scratch = (words.has(WORKING) || words.has(SCRATCH))
        && below_temporary_folder(json.trim_matches('"')).is_some();
    let is_drawn_port = words.ends_in(&["port"]) && is_drawn_port(json.trim_matches('"'));
    if is_label || is_output || is_scratch || is_drawn_port {
        return None;
    }
    let is_end = |letter: char| letter.is_whitespace() || "\"'=,;:".contains(letter);
    let pieces = json.split_inclusive(is_end).map(|piece| {
        let path = piece.trim_end_matches(is_end);
        without_drawn_names(path).map_or_else(|| piece.to_owned(), |masked| masked + &piece[path.len()..])
    });
    let masked: String = pieces.collect();
    // A folder that was made for the run is only room to work in. That a file was given at all may matter.
    let is_fresh_folder = words.ends_in(FOLDERS) && masked.ends_with("<tmp>/*\"");
    (!is_fresh_folder).then(|| without_drawn_ports(&masked))
}

/// A setting's JSON without an id that its run was given.
pub(super) fn without_run(key: &str, json: &str, id: &str) -> Option<String> {
    if id.len() < 6 || Words::of(key).has(CHOOSING) {
        return Some(json.into());
    }
    without(json, id, "<run>")
}

/// A setting's JSON without the name of its task. A task can be called `python` or `1`, and so can any value.
pub(super) fn without_task(key: &str, json: &str, name: &str) -> Option<String> {
    let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
    let is_distinctive = !is_number && name.len() >= 6 && !name.chars().all(char::is_alphabetic);
    let is_folder = !is_number && ['/', '"'].iter().any(|end| json.contains(&format!("/{name}{end}")));
    let words = Words::of(key);
    let is_about_tasks = words.ends_in(TASKS) || words.ends_in_pair(TASKS, &["id", "name"]);
    // A list that names this task among others is the same for all of them.
    let is_list = json.contains(',');
    if name.is_empty() || is_list || !(is_distinctive || is_folder || is_about_tasks) {
        return Some(json.into());
    }
    without(json, name, "<task>")
}

/// `json` with `mark` wherever `own` is a word of it; `None` if it is all of it.
fn without(json: &str, own: &str, mark: &str) -> Option<String> {
    if json.trim_matches('"') == own {
        return None;
    }
    if !json.starts_with(['"', '[']) {
        return Some(json.into());
    }
    let mut masked = String::new();
    let mut copied = 0;
    for (start, _) in json.match_indices(own) {
        let end = start + own.len();
        if !json[..start].ends_with(char::is_alphanumeric) && !json[end..].starts_with(char::is_alphanumeric)
        {
            masked.extend([&json[copied..start], mark]);
            copied = end;
        }
    }
    Some(masked + &json[copied..])
}

fn is_drawn_port(digits: &str) -> bool {
    digits.parse().is_ok_and(|port: u16| port >= FIRST_DRAWN_PORT)
}

/// `text` with `*` for each port of this machine that the system chose. One that a person chose names a server.
fn without_drawn_ports(text: &str) -> String {
    LOOPBACK.iter().fold(text.to_owned(), |text, host| {
        let mut pieces = text.split(host);
        let start = pieces.next().map(str::to_owned);
        let masked = pieces.map(|piece| {
            let rest = piece.trim_start_matches(|letter: char| letter.is_ascii_digit());
            if is_drawn_port(&piece[..piece.len() - rest.len()]) { format!("*{rest}") } else { piece.into() }
        });
        start.into_iter().chain(masked).join(host)
    })
}

/// The parts of a path below the system's folder for temporary files, if it is in there.
fn below_temporary_folder(path: &str) -> Option<Vec<&str>> {
    let parts = path.strip_prefix(['/', '\\'])?.split(['/', '\\']).filter(|part| !part.is_empty());
    let parts: Vec<_> = parts.skip_while(|part| *part == "private").collect();
    match &parts[..] {
        ["tmp", below @ ..]
        | ["var", "tmp", below @ ..]
        | ["dev", "shm", below @ ..]
        | ["var", "folders", _, _, "T", below @ ..]
        | ["Windows", "Temp", below @ ..]
        | ["Users", _, "AppData", "Local", "Temp", below @ ..] => Some(below.to_vec()),
        _ => None,
    }
}

/// A temporary path with `*` for the names in it that were drawn, if any was. `/tmp/prompt-a.txt` has none.
fn without_drawn_names(path: &str) -> Option<String> {
    let parts = below_temporary_folder(path)?;
    let masked = parts.iter().enumerate().map(|(depth, part)| {
        if is_drawn_name(part) {
            return "*".to_owned();
        }
        let (stem, extension) = part.split_at(part.rfind('.').unwrap_or(part.len()));
        match drawn_ending(part) {
            _ if is_drawn_name(stem) => format!("*{extension}"),
            // Programs make their folders at the top. Further down, `gpt4omini` is more likely than a draw.
            Some(start) if depth == 0 => format!("{}*", &part[..start]),
            _ => (*part).to_owned(),
        }
    });
    let masked: Vec<_> = masked.collect();
    (masked != parts).then(|| format!("<tmp>/{}", masked.join("/")))
}

/// Whether this is a name as `mktemp`, Python or Rust make them, or a UUID.
fn is_drawn_name(name: &str) -> bool {
    let has = |prefix, length| {
        let is_drawn = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        name.strip_prefix(prefix).is_some_and(|rest| rest.len() == length && is_drawn(rest))
    };
    let is_uuid = name.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    has("tmp.", 10) || has("tmp.", 8) || has("tmp.", 6) || has("tmp", 8) || has(".tmp", 6) || is_uuid
}

/// Where the drawn letters, the time or the UUID start that follow a prefix such as `agent-`.
fn drawn_ending(name: &str) -> Option<usize> {
    let is_drawn = |ending: &str| {
        let changes = ending.bytes().tuple_windows().filter(|(one, next): &(u8, u8)| {
            one.is_ascii_digit() != next.is_ascii_digit()
                || one.is_ascii_lowercase() && next.is_ascii_uppercase()
        });
        // Python draws eight characters, and `_` is among them.
        let is_word =
            ending.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' && ending.len() == 8);
        let is_time = ending.bytes().filter(u8::is_ascii_digit).count() >= 10
            && ending.bytes().all(|byte| byte.is_ascii_digit() || b"-_T".contains(&byte));
        // A name such as `qwen7b` or `gpt4omini` changes twice.
        is_time || is_drawn_name(ending) || (is_word && ending.len() >= 6 && changes.count() >= 3)
    };
    let starts = name.match_indices(['-', '_', '.']).map(|(at, _)| at + 1);
    std::iter::once(0).chain(starts).find(|start| is_drawn(&name[*start..]))
}
