//! `transcript`

use std::io::{self, Write};

use anstyle::Style;
use scorestone::IdPrefix;
use scorestone::record::Message;
use serde_json::{Map, Value};

use crate::context::Context;
use crate::failure::Result;
use crate::limits::AttemptFlags;
use crate::output::text::{self, count};
use crate::output::{self, JsonArray, Screen, style};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The Attempt's id, or at least four of its first digits
    id: IdPrefix,
    /// Only the last N Messages
    #[arg(long, value_name = "N")]
    tail: Option<usize>,
    #[command(flatten)]
    limits: AttemptFlags,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = context.existing_room()?;
    let attempt = args.limits.read(&room, args.id)?;
    let total = attempt.evidence.message_count() as usize;
    let skipped = args.tail.map_or(0, |tail| total.saturating_sub(tail));
    let messages = room.transcript(&attempt)?.enumerate();
    // An error among the skipped ones must not pass for the end.
    let mut messages = messages.filter(|(index, message)| *index >= skipped || message.is_err());
    if total == 0 {
        output::note("this Attempt has no Messages; `scorestone attempt ID` lists its Attachments");
    }
    output::stream(|out| {
        if context.json {
            let mut array = JsonArray::new(out);
            messages.try_for_each(|(_, message)| array.push(&message?))?;
            return array.finish();
        }
        let mut page = Page { out, screen: Screen::stdout() };
        if skipped > 0 {
            page.block("", style::FAINT, &format!("… {}", count(skipped as u64, "earlier Message")))?;
        }
        for (index, message) in messages {
            page.block("", style::PLAIN, if index > 0 { "\n" } else { "" })?;
            page.message(index + 1, &message?)?;
        }
        Ok(())
    })
}

struct Page<W> {
    out: W,
    screen: Screen,
}

impl<W: Write> Page<W> {
    /// Users' text is always behind a gutter, so it cannot pass for a heading or a tool call.
    fn message(&mut self, number: usize, message: &Message) -> io::Result<()> {
        let role = match message.role.as_str() {
            "assistant" => style::ACCENT,
            "user" => style::GOOD,
            _ => style::PLAIN,
        };
        self.heading(role.bold(), &format!("[{number}] {}", message.role))?;
        if !message.reasoning.is_empty() {
            self.heading(style::FAINT, "reasoning")?;
            self.block("┆ ", style::FAINT, &message.reasoning)?;
        }
        self.block("│ ", style::PLAIN, &message.text)?;
        for call in &message.tool_calls {
            self.heading(style::CAUTION, &format!("→ {}{}", call.name, in_brackets(&call.id)))?;
            self.block("│ ", style::PLAIN, &readable(&call.arguments))?;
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
        writeln!(
            self.out,
            "{}",
            self.screen.paint(style, text::elide(&text::visible(words), self.screen.width))
        )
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

/// A JSON object as one entry a line, with its strings unescaped: they often hold whole programs.
fn readable(arguments: &str) -> String {
    let entry = |(key, value): (String, Value)| match value {
        Value::String(lines) if lines.contains('\n') => {
            format!("{key}:\n{}", textwrap::indent(&lines, "  ").trim_end())
        }
        Value::String(line) => format!("{key}: {line}"),
        other => format!("{key}: {other}"),
    };
    match serde_json::from_str::<Map<String, Value>>(arguments) {
        Ok(object) => object.into_iter().map(entry).collect::<Vec<_>>().join("\n"),
        Err(_) => arguments.into(),
    }
}
