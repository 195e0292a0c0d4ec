//! Follows an agent's output while it runs, so that none of it is lost to a timeout or to the cap on output.

use std::path::Path;

use scorestone::record::{Message, Spend, Work};
use serde::Deserialize;

use super::claude_code::ClaudeCode;
use super::codex::Codex;
use super::events::{Piece, Splitter};
use super::gemini::Gemini;
use super::session::{Dialect, Judgement, Session};
use crate::process::{Ending, Finished, Listener, Stream};

/// An agent whose JSON output is understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Agent {
    ClaudeCode,
    Codex,
    Gemini,
}

impl Agent {
    pub(crate) fn program(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }
}

pub(crate) struct Reader {
    dialect: Box<dyn Dialect>,
    session: Session,
    stdout: Splitter,
    stderr: Splitter,
}

/// All that an agent's output tells.
pub(crate) struct Account {
    /// What followed the prompt, unless the output is not an agent's events.
    pub(crate) messages: Option<Vec<Message>>,
    pub(crate) spend: Spend,
    pub(crate) judgement: Judgement,
    pub(crate) notes: Vec<String>,
    /// Whether its model has answered.
    pub(crate) has_begun: bool,
}

impl Account {
    /// That of a command which is no agent.
    pub(crate) fn of_process(ending: Ending) -> Self {
        Self {
            messages: None,
            spend: Spend::default(),
            judgement: Judgement::of_process(ending),
            notes: Vec::new(),
            has_begun: false,
        }
    }
}

impl Reader {
    /// If the command `goes_on` after the agent, it is left to end by itself.
    pub(crate) fn new(agent: Agent, goes_on: bool) -> Self {
        let dialect: Box<dyn Dialect> = match agent {
            Agent::ClaudeCode => Box::<ClaudeCode>::default(),
            Agent::Codex => Box::<Codex>::default(),
            Agent::Gemini => Box::<Gemini>::default(),
        };
        Self {
            dialect,
            session: Session::new(goes_on),
            stdout: Splitter::default(),
            stderr: Splitter::default(),
        }
    }

    /// `home` is the agent's private HOME.
    pub(crate) fn finish(mut self, finished: &Finished, home: &Path) -> Account {
        self.split(Stream::Stdout, Splitter::finish);
        self.split(Stream::Stderr, Splitter::finish);
        let Self { mut dialect, mut session, .. } = self;
        dialect.settle(home, &mut session);
        let spend = session.spend();
        let judgement = session.judge(finished);
        let has_events = session.work != Work::Unknown;
        let messages = Some(session.conversation.into_messages()).filter(|it| has_events || !it.is_empty());
        Account { messages, spend, judgement, notes: session.notes, has_begun: session.work == Work::Begun }
    }

    fn split(&mut self, stream: Stream, step: impl FnOnce(&mut Splitter, &mut dyn FnMut(Piece))) {
        let Self { dialect, session, stdout, stderr } = self;
        let splitter = if stream == Stream::Stdout { stdout } else { stderr };
        step(splitter, &mut |piece| match (stream, piece) {
            (Stream::Stdout, Piece::Event(event)) => dialect.event(event, session),
            (Stream::Stdout, Piece::Text(_)) => {}
            (Stream::Stderr, Piece::Event(event)) => dialect.stderr_event(event, session),
            (Stream::Stderr, Piece::Text(line)) => dialect.stderr_line(line, session),
        });
    }
}

impl Listener for Reader {
    fn hear(&mut self, stream: Stream, bytes: &[u8]) {
        self.split(stream, |splitter, take| splitter.push(bytes, take));
    }

    fn has_heard_the_end(&self) -> bool {
        self.session.is_over()
    }
}
