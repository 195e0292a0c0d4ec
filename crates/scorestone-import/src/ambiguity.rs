//! Input that can be read in several ways, and the flags that choose among them.

use std::fmt;

/// A flag of the command. Python's keyword and the field of `Options` have its name, with underscores.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flag {
    /// Its name, without the first dashes.
    pub name: &'static str,
    /// Its value, if it takes one. A word in capitals stands for the user's own.
    pub value: Option<String>,
}

impl Flag {
    pub(crate) fn new(name: &'static str, value: impl Into<String>) -> Self {
        Self { name, value: Some(value.into()) }
    }

    pub(crate) fn switch(name: &'static str) -> Self {
        Self { name, value: None }
    }
}

impl fmt::Display for Flag {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "--{}", self.name)?;
        // After a command's name, `FIELD=HEADER` needs no quotes.
        let is_plain =
            |value: &str| value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"=_.,".contains(&byte));
        let quoted =
            |value| if is_plain(value) { value.into() } else { shlex::try_quote(value).unwrap_or_default() };
        self.value.as_deref().map_or(Ok(()), |value| write!(formatter, " {}", quoted(value)))
    }
}

/// A question that the input does not answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ambiguity {
    /// What was found.
    pub found: String,
    /// Each way to read it, the likeliest first, with the flags that state it.
    pub readings: Vec<(String, Vec<Flag>)>,
}

impl Ambiguity {
    pub(crate) fn new(found: impl Into<String>) -> Self {
        Self { found: found.into(), readings: Vec::new() }
    }

    /// Adds a reading, in words that start with "if".
    pub(crate) fn or(mut self, reading: impl Into<String>, flags: impl IntoIterator<Item = Flag>) -> Self {
        self.readings.push((reading.into(), flags.into_iter().collect()));
        self
    }

    /// What was found and each reading on a line of its own, with the flags as `spell` writes them.
    pub fn text(&self, spell: impl Fn(&Flag) -> String) -> String {
        let mut text = self.found.clone();
        for (reading, flags) in &self.readings {
            let flags: Vec<String> = flags.iter().map(&spell).collect();
            text += &format!("\n- {reading}{}{}", if flags.is_empty() { "" } else { ": " }, flags.join(" "));
        }
        text
    }
}
