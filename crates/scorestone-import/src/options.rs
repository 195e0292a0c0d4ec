//! What the user asks of an import.

/// How to import.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The scorer, reward key or metric that gives the reward. The default is each source's first.
    pub scorer: Option<String>,
}
