//! The parts of the benchmark that call the library from Rust. Each prints one JSON value.

mod reads;
mod worst;

use std::process::{Command, Stdio};
use std::time::Instant;

use nix::sys::resource::{UsageWho, getrusage};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: board|attempt LEDGER NAME, ingest|fill LEDGER COUNT, process COMMAND..., worst";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let figures = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["board", ledger, name] => reads::board(ledger, name)?,
        ["attempt", ledger, name] => reads::attempt(ledger, name)?,
        ["ingest", ledger, count] => reads::ingest(ledger, count.parse()?)?,
        ["fill", ledger, count] => reads::fill(ledger, count.parse()?)?,
        ["process", program, ref rest @ ..] => process(program, rest)?,
        ["worst"] => worst::all()?,
        ["read-worst", ledger, id] => worst::read(ledger, id)?,
        _ => return Err(USAGE.into()),
    };
    println!("{figures}");
    Ok(())
}

/// The median milliseconds of `work`, repeated for a second and at least five times.
fn median_ms(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let (began, mut times) = (Instant::now(), Vec::new());
    while times.len() < 5 || began.elapsed().as_secs() < 1 {
        let start = Instant::now();
        work()?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64() * 1e3)
}

/// Times one command. A child's peak memory starts at its parent's, so the parent has to be this small.
fn process(program: &str, arguments: &[&str]) -> Result<serde_json::Value> {
    let start = Instant::now();
    let status = Command::new(program).args(arguments).stdout(Stdio::null()).status()?;
    let ms = start.elapsed().as_secs_f64() * 1e3;
    let mib = getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() as f64 / 1024.0;
    if status.success() {
        Ok(serde_json::json!({"ms": ms, "mib": mib}))
    } else {
        Err(status.to_string().into())
    }
}
