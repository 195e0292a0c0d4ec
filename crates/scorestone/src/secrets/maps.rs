//! The values of a map that follows a name such as `api_keys`: in braces, on indented lines, or in a section of TOML.

use std::ops::Range;

use super::labels::{self, Label};
use super::lists::{Item, List};
use super::pattern::Pattern;
use super::syntax::{self, Line};
use super::text::leading;
use super::values::{self, Evidence};

/// The name of an entry, with the sign after it.
static NAME: Pattern = Pattern::new(r#"(?:\\*["'])?:?[\w.@/-]+(?:\\*["'])?[ \t]*(?:=>|=|:)(?:[ \t]|\\+t)*"#);

/// What opens a map, in the languages that agents write most.
const OPENINGS: [&str; 5] = ["{", "dict(", "map[string]string{", "Map.of(", "mapOf("];

impl List<'_> {
    /// Adds the secrets among a map's values to `found`, and returns how far the map goes. `indent` is that of its
    /// name, if that starts a line.
    pub(super) fn find_in_map(&self, indent: Option<usize>, found: &mut Vec<Range<usize>>) -> usize {
        let start = self.link.end;
        let rest = &self.bytes[start..];
        let is_below = self.link.line == Line::NextIndented || rest.starts_with(b"#");
        if self.link.is_section {
            self.on_lines(0, found)
        } else if let Some(indent) = indent.filter(|_| is_below && self.link.is_colon) {
            self.on_lines(indent + 1, found)
        } else if let Some(opening) = OPENINGS.iter().find(|it| rest.starts_with(it.as_bytes()))
            && !self.link.is_loose
        {
            self.in_braces(start + opening.len(), found)
        } else {
            start
        }
    }

    /// Entries up to the closing brace, at any depth. Two values in a row are code or prose.
    fn in_braces(&self, mut at: usize, found: &mut Vec<Range<usize>>) -> usize {
        let mut depth = 1;
        let mut name: &[u8] = &[];
        let mut follows_value = false;
        while depth > 0 && self.is_in_reach(at) {
            at = self.past_blank(at);
            let Some(&byte) = self.bytes.get(at) else { break };
            if b"{[(,)]}".contains(&byte) {
                depth += i32::from(b"{[(".contains(&byte)) - i32::from(b")]}".contains(&byte));
                follows_value = false;
                at += 1;
            } else if let Some(end) = self.name_end(at) {
                (name, follows_value, at) = (&self.bytes[at..end], false, end);
            } else if let Some(item) = self.item(at, None).filter(|_| !follows_value) {
                self.remove_value(name, &item, found);
                (follows_value, at) = (true, item.end);
            } else {
                break;
            }
        }
        at
    }

    /// Entries on lines that have at least this indent, with the lists and maps within them.
    fn on_lines(&self, least_indent: usize, found: &mut Vec<Range<usize>>) -> usize {
        let mut done = self.link.end;
        let mut name: &[u8] = &[];
        while self.is_in_reach(done) {
            let mut at = self.past_blank(done);
            let before = self.bytes[..at].iter().rev().skip_while(|byte| b"\"'\\".contains(byte));
            if before.take_while(|byte| b" \t".contains(byte)).count() < least_indent {
                break;
            }
            let has_dash = !name.is_empty() && self.bytes[at..].starts_with(b"- ");
            at += if has_dash { 2 } else { 0 };
            match self.name_end(at) {
                Some(end) => (name, at) = (&self.bytes[at..end], end),
                None if has_dash => {}
                None => break,
            }
            done = match self.item(at, None) {
                _ if matches!(self.bytes.get(at), Some(b'[' | b'{')) => self.in_braces(at + 1, found),
                Some(item) => {
                    let after = self.near(item.end).trim_ascii_start();
                    if after.starts_with(b"#") || syntax::ends_line(self.near(item.end)) {
                        self.remove_value(name, &item, found);
                    }
                    item.end
                }
                None => at,
            };
            done += leading(self.near(done), |byte| !b"\r\n\\\"".contains(byte)).len();
        }
        done
    }

    /// Where the value starts, if an entry's name is at `start`. `https://` is none.
    fn name_end(&self, start: usize) -> Option<usize> {
        let end = start + NAME.end(self.near(start), 0)?;
        (!matches!(self.bytes.get(end), Some(b'/' | b':' | b'='))).then_some(end)
    }

    /// Such a map has settings too, so a value must look like a secret.
    fn remove_value(&self, name: &[u8], item: &Item, found: &mut Vec<Range<usize>>) {
        let value = &self.bytes[item.value.clone()];
        // A number stays a number in JSON.
        let is_number = self.label != Label::Password && value.iter().all(u8::is_ascii_digit);
        let is_text = item.quote.is_some() || !(self.link.is_code || is_number);
        let may_go = is_text && !labels::is_about_credential(name);
        let is_password =
            || self.label == Label::Password && values::is_secret(value, self.label, Evidence::Bare);
        if may_go && (is_password() || values::is_short_key(value, self.label)) {
            found.push(item.value.clone());
        }
    }
}
