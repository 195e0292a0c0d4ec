//! The items of a list that follows a credential's name: `a,b`, `[a, "b"]` or YAML's lines.

use std::ops::Range;

use super::labels::{Label, Place};
use super::pattern::{CONTEXT, LONGEST, Pattern};
use super::syntax::{self, Line, Link, Quote};
use super::text::leading;
use super::values::{self, Evidence};

/// Spaces, ends of lines and comments.
static BLANK: Pattern = Pattern::new(r#"(?:\s|\\+[nrt]|(?:#|// )[^\r\n\\"]*)*"#);

/// What stands for an item that is not shown.
static STAND_IN: Pattern = Pattern::new(r"\$\{\w+\}|<[\w -]+>|\*+|\.\.\.");

/// What opens a list, in the languages that agents write most.
const OPENINGS: [&str; 6] = ["[]string{", "vec![", "&[", "[", "(", "{"];

/// What follows a name, if that is a list.
pub(super) struct List<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) name_end: usize,
    pub(super) link: Link,
    pub(super) place: Place,
    /// What the name says of each item.
    pub(super) label: Label,
    pub(super) is_plural: bool,
    /// Whether the name leaves no doubt that its items are credentials. `secret_keys` often lists the names of fields.
    pub(super) is_telling: bool,
    /// Whether the name is spelled as in a sentence or a heading.
    pub(super) is_caption: bool,
    /// The secret in a string that is the name's value.
    pub(super) quoted: &'a dyn Fn(Range<usize>, Quote) -> Option<Range<usize>>,
}

pub(super) struct Item {
    pub(super) value: Range<usize>,
    pub(super) quote: Option<Quote>,
    /// Where it ends, with its quote.
    pub(super) end: usize,
}

impl List<'_> {
    /// Adds the secrets among the items to `found`, and returns how far the list goes.
    pub(super) fn find(&self, found: &mut Vec<Range<usize>>) -> usize {
        let Link { end: start, quote, .. } = self.link;
        let rest = &self.bytes[start..];
        if self.link.is_section {
            start
        } else if quote.is_none()
            && self.link.is_colon
            && matches!(rest, [b'-' | b'#' | b'\r' | b'\n' | b'\\', ..])
        {
            self.after_dashes(found)
        } else if self.link.is_loose {
            start
        } else if self.link.is_list || self.link.is_tuple {
            self.in_brackets(start, self.link.is_list, found)
        } else if let Some(opening) = OPENINGS.iter().find(|it| rest.starts_with(it.as_bytes()))
            && quote.is_none()
        {
            self.in_brackets(self.past_blank(start + opening.len()), opening.contains('['), found)
        } else if quote.is_some() || !self.link.is_code {
            self.in_a_row(found)
        } else {
            start
        }
    }

    /// YAML's lines, or Markdown's.
    fn after_dashes(&self, found: &mut Vec<Range<usize>>) -> usize {
        let mut done = self.link.end;
        let mut least_indent = None;
        while self.is_in_reach(done) {
            let dash = self.past_blank(done);
            let indent = self.bytes[..dash].iter().rev().take_while(|byte| **byte == b' ').count();
            if !self.bytes[dash..].starts_with(b"- ") || indent < *least_indent.get_or_insert(indent) {
                break;
            }
            let start = dash + 1 + leading(self.near(dash + 1), |byte| b" `".contains(byte)).len();
            let Some(mut item) = self.item(start, None) else { break };
            if self.label == Label::Password && item.quote.is_none() {
                item.end = item.end.max(syntax::password_end(self.bytes, start));
                item.value.end = item.end;
            }
            let after = self.near(item.end);
            let after = &after[leading(after, |byte| b" `".contains(byte)).len()..];
            let is_whole_line = syntax::ends_line(after) || after.starts_with(b"#");
            let lists_passwords = self.is_plural && self.label == Label::Password;
            let evidence = if lists_passwords { Evidence::Literal } else { Evidence::Bare };
            if !self.remove(&item, is_whole_line.then_some(evidence), found) && !is_whole_line {
                break;
            }
            done = item.end;
            if !self.bytes[done..].starts_with(b" - ") {
                done += leading(self.near(done), |byte| !b"\r\n\\\"".contains(byte)).len();
            }
        }
        done
    }

    /// Items from `start` to the closing bracket. Round and curly ones hold much else, and so does code.
    fn in_brackets(&self, start: usize, is_square: bool, found: &mut Vec<Range<usize>>) -> usize {
        let is_data = is_square && self.is_plural && (self.link.is_colon || self.link.is_tight);
        let mut done = self.link.end;
        let mut next = self.item(start, self.link.quote);
        while let Some(item) = next.filter(|item| self.is_in_reach(item.value.start)) {
            let after = self.past_blank(item.end);
            let has_comma = self.bytes.get(after) == Some(&b',');
            let is_quoted = item.quote.is_some();
            let is_whole = has_comma || self.bytes.get(after) == Some(&b']');
            let is_sure = if is_quoted { is_square || self.is_plural } else { is_data && is_whole };
            // A number stays a number in JSON.
            let may_go = is_quoted || !self.link.is_code;
            let is_removed = may_go && self.remove(&item, is_sure.then_some(Evidence::Bare), found);
            if !self.stands_alone(&item) {
                break;
            }
            done = item.end;
            next = if has_comma {
                self.item(self.past_blank(after + 1), None)
            } else if after > item.end && (is_quoted || is_removed) {
                self.item(after, None)
            } else {
                None
            };
        }
        done
    }

    /// `a,b`, `a b` or `"a", "b"`. Nothing shows where these end, so that is at the first item that does not fit.
    fn in_a_row(&self, found: &mut Vec<Range<usize>>) -> usize {
        let start = self.link.end;
        let Some(first) = self.bare(start) else { return start };
        if !self.is_plural && self.bytes.get(first.end) != Some(&b',') {
            return start;
        }
        let is_joined = |left: &Item, right: &Item| {
            self.is_plural && &self.bytes[left.end..right.value.start] == b"," && self.stands_alone(right)
        };
        let evidence = if self.place == Place::Elsewhere { Evidence::Bare } else { Evidence::Literal };
        let mut next = self.after(&first);
        let is_sure = next.as_ref().is_some_and(|second| is_joined(&first, second));
        let mut follows_secret = self.remove(&first, is_sure.then_some(evidence), found)
            || found.last().is_some_and(|secret| secret.end == first.end);
        let (mut done, mut previous) = (start, first);
        while let Some(item) = next.filter(|item| self.is_in_reach(item.value.start)) {
            let is_sure = is_joined(&previous, &item);
            let is_listed = self.is_plural && self.bytes[previous.end] == b',';
            let may_go = follows_secret || is_listed || values::is_key(&self.bytes[item.value.clone()]);
            follows_secret = may_go && self.remove(&item, is_sure.then_some(evidence), found);
            if !follows_secret && !is_sure {
                break;
            }
            next = self.after(&item);
            done = item.end;
            previous = item;
        }
        done
    }

    /// The next item of a row.
    fn after(&self, item: &Item) -> Option<Item> {
        let start = match self.bytes.get(item.end)? {
            b',' | b';' => self.past_blank(item.end + 1),
            b'"' | b'\'' | b'\\' if self.is_plural && self.link.quote.is_some() => {
                return self.item(syntax::next_item(self.bytes, item.end)?, self.link.quote).map(|next| {
                    // The row goes on within the string.
                    Item { end: next.value.end, ..next }
                });
            }
            _ if self.link.line != Line::Same => self.past_blank(item.end),
            _ => item.end + leading(self.near(item.end), |byte| *byte == b' ').len(),
        };
        if start > item.end { self.bare(start) } else { None }
    }

    /// Adds the item to `found` if it is a secret. With `evidence` it is surely an item of the name's, and counts as
    /// a single value would. Otherwise it must look like a key.
    fn remove(&self, item: &Item, evidence: Option<Evidence>, found: &mut Vec<Range<usize>>) -> bool {
        let value = &self.bytes[item.value.clone()];
        let is_alone = self.stands_alone(item);
        let secret = match (evidence.filter(|_| self.is_telling), item.quote) {
            (Some(_), Some(quote)) => (self.quoted)(item.value.clone(), quote),
            (Some(evidence), None) if is_alone && !self.is_caption && !value.contains(&b'=') => {
                let evidence = if value.contains(&b'.') { Evidence::Bare } else { evidence };
                values::is_secret(value, self.label, evidence).then(|| item.value.clone())
            }
            _ => None,
        };
        let is_key = || {
            self.may_be_key(value)
                && (is_alone && values::is_short_key(value, self.label) || values::is_key(value))
        };
        let secret = secret.or_else(|| is_key().then(|| item.value.clone()));
        secret.map(|secret| found.push(secret)).is_some()
    }

    /// `keys` and `tokens` mostly list long words, or the paths of files.
    pub(super) fn may_be_key(&self, value: &[u8]) -> bool {
        let is_word = value.iter().all(|byte| byte.is_ascii_lowercase() || b"-_".contains(byte));
        let is_path = value.contains(&b'/') && value.contains(&b'.');
        let is_bare_plural = self.label == Label::Faint && self.is_plural && self.place != Place::Variable;
        !is_bare_plural || !(is_word || is_path)
    }

    /// Whether it is a value, and no call, setting or name of a field.
    pub(super) fn stands_alone(&self, item: &Item) -> bool {
        let is_setting = |pair: &[u8]| pair[0] == b'=' && pair[1] != b'=';
        match item.quote {
            Some(quote) => !quote.closes_name(&self.bytes[item.value.end..]),
            None => {
                !matches!(self.bytes.get(item.end), Some(b'(' | b'[' | b':'))
                    && !self.bytes[item.value.clone()].windows(2).any(is_setting)
            }
        }
    }

    /// The item at `start`. It is within `opened`, if a quote came before.
    pub(super) fn item(&self, start: usize, opened: Option<Quote>) -> Option<Item> {
        let Some((quote, start)) =
            opened.map(|quote| (quote, start)).or_else(|| Quote::at(self.bytes, start))
        else {
            return self.bare(start);
        };
        let value = quote.value(self.bytes, start)?;
        Some(Item { end: quote.end(self.bytes, value.end), value, quote: Some(quote) })
    }

    fn bare(&self, start: usize) -> Option<Item> {
        let may_stand_in = matches!(self.bytes[start..], [b'$', b'{', ..] | [b'<' | b'*' | b'.', ..]);
        let stand_in = may_stand_in.then(|| STAND_IN.end(self.bytes, start)).flatten();
        let end = syntax::word(self.bytes, start).map(|word| word.end).max(stand_in)?;
        Some(Item { value: start..end, quote: None, end })
    }

    pub(super) fn past_blank(&self, start: usize) -> usize {
        let near = self.near(start);
        let may_be_blank = matches!(near, [b' ' | b'\t' | b'\r' | b'\n' | b'\\' | b'#' | b'/', ..]);
        start + may_be_blank.then(|| BLANK.end(near, 0)).flatten().unwrap_or(0)
    }

    /// What may lie between an item that ends at `start` and the next.
    pub(super) fn near(&self, start: usize) -> &[u8] {
        &syntax::up_to_near(self.bytes, start)[start..]
    }

    pub(super) fn is_in_reach(&self, at: usize) -> bool {
        at < self.link.end + LONGEST - CONTEXT
    }
}
