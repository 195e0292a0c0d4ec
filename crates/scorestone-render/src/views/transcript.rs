//! An Attempt's Messages, for a terminal.

use std::io::{self, Write};

use scorestone::record::Message;

use crate::numbers::count;
use crate::screen::Screen;
use crate::style::{self, Style};
use crate::text;

/// Writes Messages one at a time, so that a transcript of any length takes little memory.
pub struct TranscriptWriter<W> {
    out: W,
    screen: Screen,
}

impl<W: Write> TranscriptWriter<W> {
    /// Starts a transcript on `out`, saying so if its first Messages are `skipped`.
    pub fn new(out: W, screen: Screen, skipped: usize) -> io::Result<Self> {
        let mut writer = Self { out, screen };
        if skipped > 0 {
            writer.block("", style::FAINT, &format!("… {}", count(skipped as u64, "earlier Message")))?;
        }
        Ok(writer)
    }

    /// Writes the Message at `index`. Users' text is behind a gutter, so it cannot pass for a heading or a call.
    pub fn message(&mut self, index: usize, message: &Message) -> io::Result<()> {
        if index > 0 {
            self.block("", style::PLAIN, "\n")?;
        }
        let role = match message.role.as_str() {
            "assistant" => style::ACCENT,
            "user" => style::GOOD,
            _ => style::PLAIN,
        };
        self.heading(role.bold(), &format!("[{}] {}", index + 1, message.role))?;
        if !message.reasoning.is_empty() {
            self.heading(style::FAINT, "reasoning")?;
            self.block("┆ ", style::FAINT, &message.reasoning)?;
        }
        self.block("│ ", style::PLAIN, &message.text)?;
        for call in &message.tool_calls {
            self.heading(style::CAUTION, &format!("→ {}{}", call.name, in_brackets(&call.id)))?;
            self.block("│ ", style::PLAIN, &call.readable_arguments("  "))?;
        }
        for result in &message.tool_results {
            let (style, word) =
                if result.failed { (style::BAD, "error") } else { (style::CAUTION, "result") };
            self.heading(style, &format!("← {word}{}", in_brackets(&result.call)))?;
            self.block("│ ", style::PLAIN, &result.text)?;
        }
        Ok(())
    }

    fn heading(&mut self, style: Style, words: &str) -> io::Result<()> {
        let words = text::visible(words);
        writeln!(self.out, "{}", self.screen.paint(style, text::elide(&words, self.screen.width)))
    }

    fn block(&mut self, gutter: &str, style: Style, content: &str) -> io::Result<()> {
        let width = self.screen.width - gutter.chars().count();
        let gutter = self.screen.paint(style::FAINT, gutter);
        for line in content.lines() {
            for piece in text::wrap(&text::visible(&line.replace('\t', "    ")), width) {
                writeln!(self.out, "{gutter}{}", self.screen.paint(style, piece))?;
            }
        }
        Ok(())
    }
}

fn in_brackets(id: &str) -> String {
    if id.is_empty() { String::new() } else { format!(" ({id})") }
}
