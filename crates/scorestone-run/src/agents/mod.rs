//! The agents whose output is understood: what they said and spent, and why they stopped.

mod claude_code;
mod codex;
mod conversation;
mod events;
mod gemini;
mod launch;
mod logs;
mod reader;
mod session;
mod version;

pub(crate) use self::launch::Launch;
pub(crate) use self::reader::{Account, Agent, Reader};
pub(crate) use self::version::{Version, Versions};

#[cfg(test)]
mod tests;
