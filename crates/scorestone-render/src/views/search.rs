//! A search's hits and its coverage, for a terminal.

use std::io::{self, Write};
use std::ops::Range;

use scorestone::AttemptId;
use scorestone::search::{Coverage, Hit, Line, Outcomes, Part, Place};

use super::outcome::outcome;
use crate::numbers::{count, figure, grouped, percent};
use crate::screen::Screen;
use crate::style::{ACCENT, BAD, CAUTION, FAINT, GOOD, PLAIN, STRONG};
use crate::text::{elide, short_id, visible};

/// The most columns of a name that is repeated on every line.
const NAME_WIDTH: usize = 80;

/// Where the output says which Attempt and Message a line is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HitLayout {
    /// Above its lines, for people.
    Headings,
    /// At the start of each line, for other programs.
    Prefixes,
}

/// Writes hits one at a time. Users' text is behind a line number, so it cannot pass for a heading.
pub struct HitWriter {
    screen: Screen,
    layout: HitLayout,
    has_context: bool,
    last: Option<Written>,
}

/// The line that was written last.
struct Written {
    attempt: AttemptId,
    place: Place,
    line: u64,
}

impl HitWriter {
    /// With `has_context`, lines that do not follow each other have `--` between them.
    pub fn new(screen: Screen, layout: HitLayout, has_context: bool) -> Self {
        Self { screen, layout, has_context, last: None }
    }

    /// Whether it has written nothing.
    pub fn is_empty(&self) -> bool {
        self.last.is_none()
    }

    /// Writes a matching line and its context.
    pub fn hit(&mut self, out: &mut impl Write, hit: &Hit<'_>) -> io::Result<()> {
        let passage = hit.passage;
        self.separate(out, hit)?;
        let names = [hit.cell.candidate, hit.cell.environment, &place(hit.place)].map(name);
        let prefix = |mark: char| match self.layout {
            HitLayout::Headings => String::new(),
            HitLayout::Prefixes => {
                let [candidate, environment, place] = &names;
                let id = self.screen.paint(ACCENT, short_id(hit.attempt));
                format!("{id}{mark}{candidate}{mark}{environment}{mark}{place}{mark}")
            }
        };
        let mut write = |line: &Line, mark: char, text: &str| {
            writeln!(out, "{}{}{mark}{text}", prefix(mark), self.screen.paint(GOOD, line.number))
        };
        for line in &passage.before {
            write(line, '-', &self.highlighted(line, &[]))?;
        }
        if passage.is_binary {
            write(&passage.line, ':', &self.screen.paint(FAINT, "[binary Attachment matches]"))?;
        } else {
            write(&passage.line, ':', &self.highlighted(&passage.line, &passage.ranges))?;
        }
        for line in &passage.after {
            write(line, '-', &self.highlighted(line, &[]))?;
        }
        let line = passage.after.last().unwrap_or(&passage.line).number;
        self.last = Some(Written { attempt: hit.attempt, place: hit.place.clone(), line });
        Ok(())
    }

    /// Writes what goes between the last hit and this one.
    fn separate(&self, out: &mut impl Write, hit: &Hit<'_>) -> io::Result<()> {
        let in_attempt = self.last.as_ref().filter(|last| last.attempt == hit.attempt);
        let in_place = in_attempt.filter(|last| last.place == *hit.place);
        if self.layout == HitLayout::Headings && in_place.is_none() {
            if in_attempt.is_none() {
                let gap = if self.is_empty() { "" } else { "\n" };
                writeln!(out, "{gap}{}", self.heading(hit))?;
            }
            return writeln!(out, "{}", self.screen.paint(CAUTION, name(&place(hit.place))));
        }
        let first = hit.passage.before.first().unwrap_or(&hit.passage.line).number;
        let follows = in_place.is_some_and(|last| first <= last.line + 1);
        if self.has_context && !follows && !self.is_empty() {
            writeln!(out, "{}", self.screen.paint(FAINT, "--"))?;
        }
        Ok(())
    }

    fn heading(&self, hit: &Hit<'_>) -> String {
        let names = format!("{} on {}", name(hit.cell.candidate), name(hit.cell.environment));
        let mut parts =
            vec![self.screen.paint(ACCENT.bold(), short_id(hit.attempt)), self.screen.paint(STRONG, names)];
        if let Some(scored) = hit.cell.attempt {
            let outcome = outcome(scored.outcome);
            parts.push(self.screen.paint(outcome.style, outcome.text));
        }
        parts.join("  ")
    }

    fn highlighted(&self, line: &Line, ranges: &[Range<usize>]) -> String {
        let shown = |part: Range<usize>| visible(&line.text[part].replace('\t', "    ")).into_owned();
        let ellipsis = |is_cut| if is_cut { self.screen.paint(FAINT, "…") } else { String::new() };
        let mut text = ellipsis(line.is_cut_before);
        let mut at = 0;
        for range in ranges.iter().filter(|range| !range.is_empty()) {
            text += &shown(at..range.start);
            text += &self.screen.paint(BAD.bold(), shown(range.clone()));
            at = range.end;
        }
        text + &shown(at..line.text.len()) + &ellipsis(line.is_cut_after)
    }
}

fn name(text: &str) -> String {
    elide(&visible(text), NAME_WIDTH).into()
}

/// A Message by its number in `transcript`, or an Attachment by its name.
fn place(place: &Place) -> String {
    match place {
        Place::Attachment(name) => format!("[file] {name}"),
        Place::Message { index, overflow_line, role, part, .. } => {
            let part = match part {
                Part::Reasoning => " reasoning",
                Part::ToolCall => " call",
                Part::ToolResult => " result",
                _ => "",
            };
            let whole = overflow_line.map(|line| format!(" (overflow line {line})")).unwrap_or_default();
            format!("[{}] {role}{part}{whole}", index + 1)
        }
    }
}

/// How much was searched, what was not, and how the Attempts with and without a match fared.
pub fn coverage(coverage: &Coverage, screen: Screen) -> String {
    let Coverage { searched, matching, withheld, empty, uncertain, binary, .. } = *coverage;
    let counts = format!(
        "{} searched, {} matching, {} withheld",
        count(searched, "Attempt"),
        grouped(matching),
        grouped(withheld)
    );
    let mut text = screen.paragraph(STRONG, &counts);
    for (label, outcomes) in
        [("with a match:", &coverage.with_match), ("without one:", &coverage.without_match)]
    {
        if outcomes.attempts > 0 {
            text += &screen.paragraph(PLAIN, &format!("{label:13} {}", fared(outcomes)));
        }
    }
    let gaps = [
        (withheld, "with withheld evidence, which may hold more matches"),
        (empty, "with no transcript to search"),
        (uncertain, "with a line of over 4 MiB, in which a match of over 1 MiB would be missed"),
        (binary, "with a binary Attachment, which was searched without unpacking it"),
    ];
    for (attempts, gap) in gaps.into_iter().filter(|(attempts, _)| *attempts > 0) {
        text += &screen.paragraph(CAUTION, &format!("{} {gap}", count(attempts, "Attempt")));
    }
    text
}

fn fared(outcomes: &Outcomes) -> String {
    let Outcomes { attempts, verdicts, passed, .. } = *outcomes;
    let mut parts = Vec::new();
    match (outcomes.pass_rate, outcomes.reward_mean) {
        (Some(rate), _) => {
            parts.push(format!("{} passed ({}/{})", percent(rate), grouped(passed), grouped(verdicts)))
        }
        (None, Some(mean)) => {
            parts.push(format!("mean reward {} over {}", figure(mean), count(verdicts, "verdict")))
        }
        (None, None) => {}
    }
    if attempts > verdicts {
        parts.push(count(attempts - verdicts, "fault"));
    }
    parts.join(", and ")
}
