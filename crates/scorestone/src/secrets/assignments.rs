//! Values that follow a credential's name in free text: `NAME=value`, `"name": "value"`, `--name value` and the
//! like, however often the text was escaped for JSON.

use std::ops::Range;

use super::labels::{self, Label, Place};
use super::lists::List;
use super::pattern::CONTEXT;
use super::syntax::{self, Line, Link, Quote};
use super::text::{is_among, is_word, leading, reads_as_words, starts_word, words};
use super::values::{self, Evidence};
use super::{code, cookies};

/// How far a name is followed, to either side of its cue.
const LONGEST_NAME: usize = 64;

/// What comes before the credentials in an `Authorization` header.
const SCHEMES: &[&str] =
    &["api-key", "apikey", "basic", "bearer", "bot", "key", "negotiate", "oauth", "token"];

/// A credential's name, and how it is linked to a value.
struct Assignment<'a> {
    bytes: &'a [u8],
    name: &'a [u8],
    name_end: usize,
    before: &'a [u8],
    label: Label,
    /// What the name says of the items of a list, if it only announces those: `passwords`, but also `num_passwords`.
    of_items: Option<Label>,
    /// Whether the name announces a single value.
    names_one: bool,
    place: Place,
    link: Link,
}

/// How far a search has read. Without it, a long text would take quadratic time.
#[derive(Default)]
pub(super) struct Done {
    names: usize,
    /// A list may be in a string or a comment of another, so each depth has its own.
    lists: [usize; 3],
    maps: [usize; 3],
}

/// Adds the secrets that follow the name around `cue` to `found`.
pub(super) fn find(bytes: &[u8], cue: usize, done: &mut Done, found: &mut Vec<Range<usize>>) {
    if cue < done.names {
        return;
    }
    done.names = cue + bytes[cue..].iter().take(LONGEST_NAME).take_while(|byte| is_word(byte)).count();
    if let Some(assignment) = Assignment::of(bytes, cue, done.names) {
        assignment.secrets(done, found);
    }
}

impl<'a> Assignment<'a> {
    fn of(bytes: &'a [u8], cue: usize, end: usize) -> Option<Self> {
        let is_count = matches!(&bytes[cue..end], b"tokens" | b"Tokens")
            && labels::counts_tokens(&bytes[..cue], &bytes[end..]);
        if is_count || end == bytes.len() {
            return None;
        }
        let start = word_start(bytes, cue);
        let name = &bytes[start..end];
        let before = &bytes[start.saturating_sub(CONTEXT / 2)..start];
        let place = if name.starts_with(b"-") {
            Place::Flag
        } else if syntax::starts_parameter(before) && b"=%\\".contains(&bytes[end]) {
            Place::Query
        } else if bytes[end] == b'=' && !name.iter().any(u8::is_ascii_lowercase) {
            Place::Variable
        } else {
            Place::Elsewhere
        };
        let section = Link::of_section(before, bytes, end);
        let may_have_entry = section.is_none() && labels::is_plural(name);
        let entry_end = if may_have_entry { syntax::entry_end(bytes, end) } else { None };
        if section.is_none() && !syntax::may_link(&bytes[entry_end.unwrap_or(end)..], place) {
            return None;
        }
        // "API key" and `api.key` are names too.
        let is_second_word = start == cue && matches!(before, [.., b'a'..=b'z' | b'A'..=b'Z', b' ' | b'.']);
        let whole = if is_second_word { &bytes[word_start(bytes, start - 1)..end] } else { name };
        let (of_one, of_items) = match (entry_end, Label::of_items(whole, place)) {
            (None, of_items) => (Label::of(whole, place), of_items),
            (Some(last), _) if labels::is_about_credential(&bytes[end..last]) => return None,
            (Some(_), of_items) => (of_items.map(|_| Label::Faint), None),
        };
        let label = of_one.or(of_items)?;
        // What precedes `db.password` is what precedes `db`.
        let is_of_path = |byte: &&u8| is_word(byte) || **byte == b'.';
        let path = if is_second_word && before.ends_with(b".") {
            before.iter().rev().take_while(is_of_path).count()
        } else {
            0
        };
        let before = &before[..before.len() - path];
        let link = section.or_else(|| Link::at(bytes, entry_end.unwrap_or(end), place))?;
        let names_one = of_one.is_some() && section.is_none();
        Some(Self { bytes, name, name_end: end, before, label, of_items, names_one, place, link })
    }

    fn secrets(&self, done: &mut Done, found: &mut Vec<Range<usize>>) {
        let start = self.link.end;
        if self.link.is_element && !self.before.ends_with(b"<") {
            return;
        } else if self.label == Label::Cookie
            && !self.link.is_section
            && self.link.line == Line::Same
            && let Some(end) = cookies::find(self.bytes, start, found)
        {
            done.names = end;
            return;
        }
        let single = match self.link.quote {
            _ if !self.names_one => None,
            Some(quote) => quote.value(self.bytes, start).and_then(|value| self.quoted(value, quote)),
            None => self.bare(start),
        };
        if let Some(secret) = single {
            done.names = secret.end;
            found.push(secret);
        }
        self.items(done, found);
    }

    /// Adds the secrets of a list or a map to `found`, if one follows.
    fn items(&self, done: &mut Done, found: &mut Vec<Range<usize>>) {
        let label = self.of_items.unwrap_or(self.label);
        let item = Self { label, link: Link { is_loose: false, ..self.link }, ..*self };
        let is_capitalised = matches!(self.name, [b'A'..=b'Z', b'a'..=b'z', ..]);
        let list = List {
            bytes: self.bytes,
            name_end: self.name_end,
            link: self.link,
            place: self.place,
            label,
            is_plural: label != Label::Cookie && labels::is_plural(self.name),
            is_telling: label == Label::Password || self.names_one && label == self.label,
            is_caption: self.place == Place::Elsewhere && (is_capitalised || reads_as_prose(self.before)),
            quoted: &|value, quote| item.quoted(value, quote),
        };
        if let Some(end) = done.lists.iter_mut().find(|end| **end <= self.link.end) {
            *end = list.find(found);
        }
        // A package may be called `js-tokens`.
        if list.is_plural
            && !self.before.ends_with(b"/")
            && let Some(end) = done.maps.iter_mut().find(|end| **end <= self.link.end)
        {
            *end = list.find_in_map(self.before, found);
        }
    }

    fn quoted(&self, value: Range<usize>, quote: Quote) -> Option<Range<usize>> {
        let is_choice = self.before.ends_with(b"?\"") || self.before.ends_with(b"? \"");
        if is_choice || quote.closes_name(&self.bytes[value.end..]) {
            return None;
        }
        let (start, label) = self.past_scheme(value.start).unwrap_or((value.start, self.label));
        let evidence = if self.link.is_loose && !self.is_in_sql() {
            Evidence::Near
        } else if self.may_name_folder() {
            Evidence::Bare
        } else {
            Evidence::Literal
        };
        values::is_secret(self.bytes.get(start..value.end)?, label, evidence).then_some(start..value.end)
    }

    /// `WITH PASSWORD 'value'`
    fn is_in_sql(&self) -> bool {
        let is_keyword = |word| is_among(word, &["encrypted", "login", "with"]);
        let follows_keyword =
            self.before.ends_with(b" ") && words(self.before).next_back().is_some_and(is_keyword);
        self.bytes[..self.link.end].last_chunk::<10>().is_some_and(|last| {
            last == b"PASSWORD '" || follows_keyword && last.eq_ignore_ascii_case(b"password '")
        })
    }

    /// A field `"pwd"` is as often the working directory, unless a user comes with it.
    fn may_name_folder(&self) -> bool {
        let siblings = self.before.rsplit(|byte| *byte == b'{').next().unwrap_or_default();
        let is_user = |word| is_among(word, &["email", "login", "uid", "user", "username"]);
        self.name == b"pwd" && self.link.is_code && !words(siblings).any(is_user)
    }

    fn bare(&self, start: usize) -> Option<Range<usize>> {
        if self.link.is_code {
            return None;
        }
        let (start, label) = self.past_scheme(start).unwrap_or((start, self.label));
        let mut value = syntax::word(self.bytes, start)?;
        if self.is_code(value.clone(), label) {
            return None;
        }
        let is_in_code =
            matches!(self.before, [.., b'.' | b',' | b'(' | b')' | b'{']) && self.bytes[start - 1] != b' ';
        if label == Label::Password && self.place != Place::Query && !is_in_code {
            value.end = value.end.max(syntax::password_end(self.bytes, start));
        }
        let text = &self.bytes[value.clone()];
        let is_asked_about = text.ends_with(b"?") && reads_as_prose(self.before);
        let after = &self.bytes[value.end..];
        let evidence = if self.link.line == Line::Same {
            self.evidence(text, after)
        } else {
            self.evidence_below(text, after)?
        };
        let link = &self.bytes[..self.link.end];
        let is_worked_out =
            code::is_member(text) || link.ends_with(b" = ") && code::is_operation(text, after);
        let stays = is_asked_about
            || evidence == Evidence::Bare && is_worked_out
            || link.ends_with(b":") && code::is_line_of_file(self.before, self.name, text);
        (!stays && values::is_secret(text, label, evidence)).then_some(value)
    }

    /// What shows that the line below a name is its value. Mostly it is another setting, a statement or a prompt.
    fn evidence_below(&self, value: &[u8], after: &[u8]) -> Option<Evidence> {
        if !syntax::ends_line(after) {
            None
        } else if self.link.line == Line::NextIndented && syntax::starts_indented_line(self.before) {
            Some(Evidence::Bare)
        } else {
            values::is_key(value).then_some(Evidence::Near)
        }
    }

    /// Whether the word at `value` starts an expression.
    fn is_code(&self, value: Range<usize>, label: Label) -> bool {
        let word = &self.bytes[value.clone()];
        if word.len() >= values::SURELY_SECRET || self.link.is_element {
            return false;
        }
        let is_called = self.bytes.get(value.end) == Some(&b'(') || word.windows(2).any(|pair| pair == b"::");
        if label != Label::Password && is_called {
            return true;
        }
        // `DB_PASSWORD=abc(9x` does not end as a call would.
        if label == Label::Password
            && self.place == Place::Variable
            && word.iter().all(u8::is_ascii_alphanumeric)
        {
            let end = syntax::password_end(self.bytes, value.start);
            if end > value.end && syntax::ends_line(&self.bytes[end..]) {
                return false;
            }
        }
        code::is_expression(self.name, &self.bytes[value.start..self.bytes.len().min(value.end + 1)])
    }

    /// What the text around a value without quotes shows.
    fn evidence(&self, value: &[u8], after: &[u8]) -> Evidence {
        let ends_line = syntax::ends_line(after);
        let is_argument = matches!(after, [b',' | b')', ..]);
        let is_literal = match self.place {
            _ if self.link.is_loose => return Evidence::Near,
            _ if self.link.is_element => after.starts_with(b"</"),
            Place::Flag => self.link.is_tight || ends_line || matches!(after, [b' ', b'-' | b'\\', ..]),
            Place::Query => true,
            Place::Variable => !is_argument && !value.contains(&b'.'),
            // A line of settings, or a connection string.
            Place::Elsewhere if self.link.is_tight => {
                let follows_setting = self.before.ends_with(b";") || reads_as_prose(self.before);
                !is_argument
                    && !value.contains(&b'.')
                    && (follows_setting || syntax::starts_line(self.before))
            }
            // A header, or a line of YAML.
            Place::Elsewhere => {
                let is_plain =
                    value.len() >= 8 && value.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'-'));
                let is_header = self.name.contains(&b'-') || self.label == Label::Authorization;
                let is_setting = is_plain && syntax::starts_indented_line(self.before);
                self.link.is_colon
                    && (is_header && value.len() >= 12 || ends_line && (is_header || is_setting))
            }
        };
        if is_literal { Evidence::Literal } else { Evidence::Bare }
    }

    /// Where the credentials start and what they are, if a scheme such as `Token` comes first.
    fn past_scheme(&self, start: usize) -> Option<(usize, Label)> {
        let rest = &self.bytes[start..self.bytes.len().min(start + LONGEST_NAME)];
        let word = leading(rest, is_word);
        if self.label == Label::Password || rest.get(word.len()) != Some(&b' ') {
            None
        } else if is_among(word, SCHEMES) {
            Some((start + word.len() + 1, Label::Key))
        } else {
            let may_be_scheme =
                self.label == Label::Authorization && !word.is_empty() && reads_as_words(word);
            may_be_scheme.then_some((start + word.len() + 1, Label::Vague))
        }
    }
}

/// The start of the word that `inside` is in or ends.
fn word_start(bytes: &[u8], inside: usize) -> usize {
    let length = bytes[..inside].iter().rev().take(LONGEST_NAME).take_while(|byte| is_word(byte)).count();
    let start = inside - length;
    // The end of an escape or a colour code is no part of it.
    if !matches!(bytes[..start].last(), Some(b'\\' | b'%' | b'[' | b';' | b'?')) {
        return start;
    }
    let is_start = |at: &usize| starts_word(&bytes[at.saturating_sub(LONGEST_NAME)..*at]);
    (start + 1..=inside.min(start + 5)).find(is_start).unwrap_or(start)
}

/// Whether a word and a space come just before.
fn reads_as_prose(before: &[u8]) -> bool {
    matches!(before, [.., last, b' '] if last.is_ascii_alphanumeric())
        && !syntax::starts_indented_line(before)
}
