//! What a candidate says that it used, and whether its provider failed it.

mod claude_code;
mod codex;
mod gemini;
pub(crate) mod own;
mod stated;

use serde::Deserialize;
use serde_json::Value;
pub(crate) use stated::Stated;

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
    pub(crate) fn read(self, stdout: &[u8], stderr: &[u8]) -> Stated {
        match self {
            Self::ClaudeCode => claude_code::read(events(stdout)),
            Self::Codex => codex::read(events(stdout)),
            // Gemini CLI prints the errors that end it to stderr.
            Self::Gemini => gemini::read(events(stderr).chain(events(stdout))),
        }
    }
}

/// The JSON objects that begin at the start of a line, alone or in an array, whatever text lies between.
fn events(mut rest: &[u8]) -> impl Iterator<Item = Value> {
    let values = std::iter::from_fn(move || {
        while !rest.is_empty() {
            let mut stream = serde_json::Deserializer::from_slice(rest).into_iter();
            let value = matches!(rest[0], b'{' | b'[').then(|| stream.next()?.ok()).flatten();
            rest = &rest[stream.byte_offset()..];
            rest = rest.iter().position(|byte| *byte == b'\n').map_or(&[], |end| &rest[end + 1..]);
            if value.is_some() {
                return value;
            }
        }
        None
    });
    values.flat_map(|value| if let Value::Array(values) = value { values } else { vec![value] })
}

#[cfg(test)]
mod tests;
