//! What is searched for, and where.

/// The most lines of context on either side of a match.
pub const MAX_CONTEXT: usize = 1000;

/// A kind of text in a Message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// The model's visible reasoning.
    Reasoning,
    /// What was said.
    Text,
    /// A tool's name, and below it the call's [readable arguments](crate::record::ToolCall::readable_arguments).
    ToolCall,
    /// What a tool answered.
    ToolResult,
}

/// What is searched for, and where.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Query {
    /// A regular expression in the syntax of ripgrep. It is tried on each line alone.
    pub pattern: String,
    /// Whether the pattern is plain text.
    pub fixed: bool,
    /// Whether upper and lower case are alike.
    pub ignore_case: bool,
    /// How many lines before a match come with it.
    pub before: usize,
    /// How many after it.
    pub after: usize,
    /// Only Messages of these roles; all, if there is none.
    pub roles: Vec<String>,
    /// Only these parts of them; all, if there is none.
    pub parts: Vec<Part>,
    /// Whether Attachments are searched too.
    pub attachments: bool,
    /// The most hits to visit. The search still counts to the end.
    pub limit: Option<u64>,
}

impl Query {
    /// A regular expression, anywhere in a transcript.
    pub fn new(pattern: impl Into<String>) -> Self {
        Self { pattern: pattern.into(), ..Self::default() }
    }

    pub(super) fn covers(&self, part: Part) -> bool {
        self.parts.is_empty() || self.parts.contains(&part)
    }
}
