//! The values of a map that follows a name such as `api_keys`: in braces, on indented lines, or in a section of TOML.

use std::ops::Range;

use super::labels::{self, Label};
use super::lists::{Item, List};
use super::pattern::Pattern;
use super::syntax::{self, Line};
use super::text::{is_word, leading};
use super::values::{self, Evidence};

/// The name of an entry, with the sign after it.
static NAME: Pattern =
    Pattern::new(r#"(?:\\*["'][\w .@/()-]+\\*["']|:?[\w.@/-]+(?: \w+)?)[ \t]*(?:=>|=|:)(?:[ \t]|\\+t)*"#);

/// The rest of a line, with its end.
static LINE: Pattern = Pattern::new(r"(?s:.*?)(?:\n|\\+n)");

/// What a listing or a diff puts before a line.
static MARGIN: Pattern = Pattern::new(r" *\d+(?:\t|\\+t|\xE2\x86\x92|\\+u2192|:)|\+");

/// What opens a map, or a list of them, in the languages that agents write most.
static OPENING: Pattern = Pattern::new(r"dict\(|(?:map\[string\]string|\[(?:\s|\\+[nrt])*)?\{");

/// More words in a row than this are code or prose.
const MOST_WORDS: usize = 2;

impl List<'_> {
    /// Adds the secrets among a map's values to `found`, and returns how far the map goes. `before` precedes its name.
    pub(super) fn find_in_map(&self, before: &[u8], found: &mut Vec<Range<usize>>) -> usize {
        let start = self.link.end;
        let is_below = self.link.line != Line::Same || matches!(self.bytes[start..], [b'#' | b'&', ..]);
        if self.link.is_section {
            self.on_lines(None, found)
        } else if self.link.is_colon && is_below {
            indent_of_name(before).map_or(start, |indent| self.on_lines(Some(indent), found))
        } else if self.link.is_list {
            // PHP's maps are in square brackets.
            let bracket = self.bytes[..start].iter().rposition(|byte| *byte == b'[');
            let bracket = bracket.filter(|at| self.value_start(self.past_blank(at + 1)).is_some());
            bracket.map_or(start, |at| self.in_brackets_at(at, &[], found))
        } else if !self.link.is_loose
            && matches!(self.bytes[start..], [b'{' | b'[' | b'd' | b'm', ..])
            && OPENING.end(self.near(start), 0).is_some()
        {
            let called = leading(self.near(start), |byte| !b"{(".contains(byte));
            self.in_brackets_at(start + if called.starts_with(b"[") { 0 } else { called.len() }, &[], found)
        } else {
            start
        }
    }

    /// Entries at any depth, from the bracket at `at` to the one that closes it.
    fn in_brackets_at<'a>(
        &'a self,
        mut at: usize,
        mut name: &'a [u8],
        found: &mut Vec<Range<usize>>,
    ) -> usize {
        let mut depth = 0;
        let mut words = 0;
        while let Some(byte) = self.bytes.get(at).filter(|_| self.is_in_reach(at) && words <= MOST_WORDS) {
            if b"{[(,)]}|?".contains(byte) {
                depth += i32::from(b"{[(".contains(byte)) - i32::from(b")]}".contains(byte));
                (words, at) = (0, at + 1);
            } else if let Some(end) = self.value_start(at) {
                (name, words, at) = (&self.bytes[at..end], 0, end);
            } else if let Some(item) = self.item(at, None) {
                if item.quote.is_some() || words == 0 {
                    self.remove_value(name, &item, found);
                }
                (words, at) = (words + 1, item.end);
            } else {
                break;
            }
            if depth == 0 {
                break;
            }
            at = self.past_blank(at);
        }
        at
    }

    /// Entries on the lines below a name that has this indent, or below a section's heading.
    fn on_lines(&self, indent_of_name: Option<usize>, found: &mut Vec<Range<usize>>) -> usize {
        let mut done = self.name_end;
        let mut name: &[u8] = &[];
        while let Some(line) =
            LINE.end(self.near(done), 0).map(|end| done + end).filter(|&at| self.is_in_reach(at))
        {
            let text = line + margin(self.near(line));
            let indent = leading(self.near(text), |byte| b" \t".contains(byte)).len();
            let start = text + indent;
            let has_dash = self.bytes[start..].starts_with(b"- ");
            let at = start + if has_dash { 2 } else { 0 };
            let named = self.value_start(at);
            let is_entry = named.is_some() || has_dash;
            let is_within = indent_of_name.map_or(is_entry, |least| indent + usize::from(has_dash) > least);
            if !is_within && !is_blank(self.near(start)) {
                break;
            } else if !is_entry {
                done = at;
                continue;
            }
            name = named.map_or(name, |end| &self.bytes[at..end]);
            done = self.value_of_line(name, named.unwrap_or(at), found);
        }
        done
    }

    /// Returns where it ends.
    fn value_of_line(&self, name: &[u8], start: usize, found: &mut Vec<Range<usize>>) -> usize {
        if matches!(self.bytes.get(start), Some(b'[' | b'{')) {
            return self.in_brackets_at(start, name, found);
        }
        let Some(item) = self.item(start, None) else { return start };
        let after = self.near(item.end);
        if syntax::ends_line(after) || is_blank(after.trim_ascii_start()) {
            self.remove_value(name, &item, found);
        }
        item.end
    }

    /// Where the value starts, if an entry's name is at `start`. `https://` is none.
    fn value_start(&self, start: usize) -> Option<usize> {
        let end = start + NAME.end(self.near(start), 0)?;
        (!matches!(self.bytes.get(end), Some(b'/' | b':' | b'='))).then_some(end)
    }

    /// Such a map has settings too, so a value must look like a secret.
    fn remove_value(&self, name: &[u8], item: &Item, found: &mut Vec<Range<usize>>) {
        let value = &self.bytes[item.value.clone()];
        let is_number = value.iter().all(|byte| byte.is_ascii_digit() || b"+-.:eETZ".contains(byte));
        if is_number || !self.stands_alone(item) || labels::is_about_credential(name) {
            return;
        }
        let is_made_up =
            !name.is_empty() && value.iter().any(|byte| byte.is_ascii_digit() || b"!@#$%^&*".contains(byte));
        let is_password = self.label == Label::Password
            && is_made_up
            && values::is_secret(value, self.label, Evidence::Bare);
        if is_password || self.may_be_key(value) && values::is_short_key(value, self.label) {
            found.push(item.value.clone());
        }
    }
}

fn margin(line: &[u8]) -> usize {
    MARGIN.end(line, 0).unwrap_or(0)
}

/// Whether nothing but a comment is left of a line.
fn is_blank(rest: &[u8]) -> bool {
    let escapes = leading(rest, |byte| *byte == b'\\').len();
    matches!(rest, [] | [b'#' | b';' | b'\r' | b'\n', ..])
        || escapes > 0 && matches!(rest.get(escapes), Some(b'r' | b'n'))
}

/// The indent of a name of YAML, if nothing but a dash, a quote or its path comes before it on its line.
fn indent_of_name(before: &[u8]) -> Option<usize> {
    let ends_line = |&at: &usize| before[..at].ends_with(b"\n") || before[..at].ends_with(b"\\n");
    let opens_string = |&at: &usize| before[at - 1] == b'"' && at < before.len();
    let start = (1..=before.len()).rfind(ends_line).or_else(|| (1..=before.len()).rfind(opens_string));
    let line = &before[start.unwrap_or(0)..];
    let line = &line[margin(line)..];
    let indent = leading(line, |byte| b" \t-".contains(byte)).len();
    let is_start_of_name = line[indent..].iter().all(|byte| is_word(byte) || br#".\"'"#.contains(byte));
    if is_start_of_name { Some(indent) } else { syntax::starts_line(before).then_some(0) }
}
