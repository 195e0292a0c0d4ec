//! Payloads of 4 MiB in the shapes that cost a reader most, each read by a process of its own.

use std::fmt::Write;
use std::process::Command;
use std::time::Instant;

use scorestone::edn::Value as Edn;
use scorestone::record::{Candidate, Environment, Facts, Message, Outcome, Spend, ToolCall, Usage};
use scorestone::{AttemptId, ContentId, Draft, Error, Ledger, Room};
use serde_json::{Value, json};

use crate::Result;

/// What is left of 4 MiB for the part of a payload that is filled.
const ROOM: usize = (4 << 20) - 2048;
const MOST_MIB: f64 = 96.0;

fn draft(change: impl FnOnce(&mut Draft)) -> Draft {
    let mut draft =
        Draft::new(Facts::new(Candidate::named("a"), Environment::named("t"), Outcome::passed(true)));
    change(&mut draft);
    draft
}

/// Distinct names of three bytes.
fn names(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|index| [index / 8281, index / 91 % 91, index % 91].map(letter).iter().collect())
}

fn letter(index: usize) -> char {
    let code = b'#' + index as u8;
    char::from(if code < b'\\' { code } else { code + 1 })
}

fn inline(text: &str) -> Result<Draft> {
    let value = Some(Edn::read(text.as_bytes())?.canonical()?);
    Ok(draft(|draft| draft.facts.value = value))
}

fn filled(open: &str, item: &str, close: &str) -> String {
    format!("{open}{}{close}", vec![item; ROOM / (item.len() + 1)].join(" "))
}

fn valid_shapes() -> Result<Vec<(&'static str, Draft)>> {
    let zero = Some(0);
    let usage = Usage {
        nanodollars: zero,
        input: zero,
        output: zero,
        cache_read: zero,
        cache_write: zero,
        reasoning: zero,
    };
    let nested = format!("{}{}", "#{".repeat(60), "}".repeat(60));
    let calls = Message { tool_calls: vec![ToolCall::default(); ROOM / 11], ..Message::default() };
    Ok(vec![
        ("small numbers", inline(&filled("[", "0", "]"))?),
        ("floats", inline(&filled("[", "0.5", "]"))?),
        ("deep sets", inline(&filled("[", &nested, "]"))?),
        ("scores", draft(|draft| draft.facts.scores = names(ROOM / 10).map(|name| (name, 0.0)).collect())),
        (
            "models",
            draft(|draft| draft.facts.spend = Spend::from_iter(names(ROOM / 20).map(|name| (name, usage)))),
        ),
        ("escapes", draft(|draft| draft.messages = vec![Message::new("user", "\"".repeat(ROOM / 2))])),
        ("tool calls", draft(|draft| draft.messages = vec![calls])),
    ])
}

fn forged_shapes() -> Vec<(&'static str, String)> {
    let card = "[:scorestone/scorecard 1 {:candidates [] :entries [";
    let id = "#uuid \"00000000-0000-0000-0000-000000000000\"";
    let unsorted = names(ROOM / 20).fold(String::new(), |mut models, name| {
        let _ = write!(models, "\"{}\"[0 0 0 0 0 0]", name.chars().rev().collect::<String>());
        models
    });
    vec![
        ("definitions", filled(&format!("{card}] :environments [[\"t\" ["), "[\"\"nil]", "]]]}]")),
        ("unsorted models", format!("{card}[0 0 0 0 {id} {id} [:pass 1.0] {{{unsorted}}} nil]]}}]")),
        (
            "one model again and again",
            filled(&format!("{card}[0 0 0 0 {id} {id} [:pass 1.0] {{"), "\"\"[0 0 0 0 0 0]", "} nil]]}]"),
        ),
        ("one long number", format!("{card}[0 0 0 0 {id} {id} [:pass 0.{}]", "1".repeat(ROOM))),
        ("brackets", "[".repeat(ROOM)),
    ]
}

/// Puts `text` in the place of the Scorecard, rehashed as a forger would.
fn forge(ledger: &str, old: ContentId, text: &str) -> Result<()> {
    let (new, database) = (ContentId::of(text.as_bytes()), rusqlite::Connection::open(ledger)?);
    let (old, new, bytes) = (old.0.as_bytes(), new.0.as_bytes(), zstd::bulk::compress(text.as_bytes(), 1)?);
    database
        .execute("UPDATE payloads SET id = ?2, bytes = ?3, packing = 2 WHERE id = ?1", (old, new, bytes))?;
    database.execute("UPDATE matrices SET id = ?2 WHERE id = ?1", (old, new))?;
    Ok(())
}

fn measure(prepare: impl FnOnce(&str, &Room) -> Result<Vec<String>>) -> Result<Value> {
    let folder = tempfile::tempdir()?;
    let ledger = folder.path().join("ledger.db").display().to_string();
    let mut reads = Vec::new();
    for id in prepare(&ledger, &Ledger::open(&ledger)?.room("default")?)? {
        let output = Command::new(std::env::current_exe()?).args(["read-worst", &ledger, &id]).output()?;
        reads.push(serde_json::from_slice::<Value>(&output.stdout)?);
    }
    Ok(reads.into())
}

/// Fails if any read takes more than 96 MiB.
pub(crate) fn all() -> Result<Value> {
    let mut shapes = serde_json::Map::new();
    for (shape, draft) in valid_shapes()? {
        let reads = measure(|_, room| {
            let id = room.certify(draft)?;
            Ok(vec![id.to_string(), room.store_scorecard(&[id])?.to_string()])
        });
        shapes.insert(shape.into(), reads?);
    }
    for (shape, text) in forged_shapes() {
        let reads = measure(|ledger, room| {
            forge(ledger, room.store_scorecard(&[room.certify(draft(|_| {}))?])?, &text)?;
            Ok(vec![ContentId::of(text.as_bytes()).to_string()])
        });
        shapes.insert(shape.into(), reads?);
    }
    let reads = || shapes.values().filter_map(Value::as_array).flatten();
    let most = |figure: &str| reads().filter_map(|read| read[figure].as_f64()).fold(0.0, f64::max);
    let figures = json!({"ms": most("ms"), "mib": most("mib"), "shapes": shapes});
    if most("mib") <= MOST_MIB { Ok(figures) } else { Err(format!("over {MOST_MIB} MiB: {figures}").into()) }
}

/// Reads the Scorecard or the Attempt of this id, and reports this process's peak memory.
pub(crate) fn read(ledger: &str, id: &str) -> Result<Value> {
    let (room, id) = (Ledger::open(ledger)?.room("default")?, id.parse()?);
    let start = Instant::now();
    let result = read_either(&room, id);
    let ms = start.elapsed().as_secs_f64() * 1e3;
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    Ok(json!({"ms": ms, "mib": peak.ok_or("no peak memory")? / 1024.0, "result": format!("{result:?}")}))
}

/// How many rows the summary has, or how many Messages the transcript.
fn read_either(room: &Room, id: ContentId) -> scorestone::Result<usize> {
    if let Some(card) = room.scorecard_bounded(id, &Default::default())? {
        return Ok(card.summary().candidates.len());
    }
    let attempt = room.attempt_bounded(AttemptId(id.0), &Default::default())?.ok_or(Error::NotFound)?;
    Ok(room.transcript(&attempt)?.collect::<scorestone::Result<Vec<_>>>()?.len())
}
