//! The outputs here are made up, in the shapes that each agent prints.

mod claude_code;
mod codex;
mod gemini;

use std::path::Path;

use scorestone::record::{Ending, Fault, Message, Spend, Usage};

use super::{Account, Agent, Reader};
use crate::process::Ending::{Exit, Signal, Timeout};
use crate::process::{self, Finished, Listener, Output, Stream};

fn used(nanodollars: Option<u64>, tokens: [Option<u64>; 5]) -> Usage {
    let [input, output, cache_read, cache_write, reasoning] = tokens;
    Usage { nanodollars, input, output, cache_read, cache_write, reasoning }
}

/// Reads stdout and then stderr, in pieces of any size.
fn read_at(home: &Path, agent: Agent, stdout: &str, stderr: &str, ending: process::Ending) -> Account {
    let mut random = fastrand::Rng::with_seed(stdout.len() as u64);
    let mut reader = Reader::new(agent, false);
    for (stream, text) in [(Stream::Stdout, stdout), (Stream::Stderr, stderr)] {
        format!("{text}\n")
            .as_bytes()
            .chunks(random.usize(1..200))
            .for_each(|chunk| reader.hear(stream, chunk));
    }
    let output = |text: &str| Output { clean: text.into(), ..Output::default() };
    reader.finish(&Finished { ending, stdout: output(stdout), stderr: output(stderr) }, home)
}

fn read(agent: Agent, stdout: &str, stderr: &str, ending: process::Ending) -> Account {
    read_at(tempfile::tempdir().unwrap().path(), agent, stdout, stderr, ending)
}

fn home_with(name: &str, log: &str) -> tempfile::TempDir {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, log).unwrap();
    home
}

impl Account {
    fn outcome(&self) -> (Ending, Option<Fault>) {
        (self.judgement.ending.unwrap(), self.judgement.fault.as_ref().map(|faulted| faulted.fault))
    }

    /// A line for each Message.
    fn transcript(&self) -> Vec<String> {
        let line = |message: &Message| {
            let mut parts = vec![format!("{}:", message.role)];
            if !message.reasoning.is_empty() {
                parts.push(format!("({})", message.reasoning));
            }
            parts.push(message.text.clone());
            parts
                .extend(message.tool_calls.iter().map(|it| format!("{}={}{}", it.id, it.name, it.arguments)));
            for result in &message.tool_results {
                parts.push(format!(
                    "{}{}{}",
                    result.call,
                    if result.failed { "!" } else { "=" },
                    result.text
                ));
            }
            parts.retain(|part| !part.is_empty());
            parts.join(" ")
        };
        self.messages.iter().flatten().map(line).collect()
    }
}

const AGENTS: [Agent; 3] = [Agent::ClaudeCode, Agent::Codex, Agent::Gemini];

#[test]
fn other_output_tells_nothing() {
    for agent in AGENTS {
        let account = read(agent, "plain text\n[1, 2]\n{\"a\": 1}", "{", Exit(0));
        assert_eq!(account.outcome(), (Ending::Finished, None));
        assert_eq!((account.messages, account.spend), (None, Spend::default()));
    }
}

#[test]
fn an_agent_that_gives_up_before_any_event_never_started() {
    let refusal = "Loading\n\x1b[31merror: unknown option '--fast'\x1b[0m\nUsage: agent";
    for agent in AGENTS {
        // The second is in a pipeline.
        for ending in [Exit(2), Exit(0)] {
            let faulted = read(agent, "", refusal, ending).judgement.fault.unwrap();
            assert_eq!(faulted.message, "the agent never started: error: unknown option '--fast'");
        }
        assert_eq!(read(agent, "", "", Exit(1)).outcome(), (Ending::Crashed, Some(Fault::Setup)));
        // One that prints only its result may have been at work when it was killed.
        assert_eq!(read(agent, "", "", Timeout).outcome(), (Ending::Timeout, None));
        for ending in [Signal(9), Exit(137)] {
            assert_eq!(read(agent, "", "Killed", ending).outcome(), (Ending::Crashed, None));
        }
    }
}

#[test]
fn damaged_output_is_read_without_a_panic_and_costs_no_later_event() {
    let mut random = fastrand::Rng::with_seed(15);
    for (agent, stream) in AGENTS.into_iter().zip([claude_code::WORK, codex::WORK, gemini::WORK]) {
        let whole = read(agent, stream, "", Timeout).transcript();
        for _ in 0..200 {
            let mut damaged: Vec<char> = stream.chars().take(random.usize(..stream.len())).collect();
            for _ in 0..3 {
                let at = random.usize(..=damaged.len());
                damaged
                    .splice(at..at, random.choice(["\n", "\\", "\\ud83d", "é", "}", "\""]).unwrap().chars());
            }
            let stdout = format!("{}\n{stream}", String::from_iter(damaged));
            assert_eq!(read(agent, &stdout, "", Timeout).transcript().last(), whole.last(), "{stdout}");
        }
    }
}
