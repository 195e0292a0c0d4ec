//! Users' text as text.

use std::borrow::Cow;
use std::fmt::Display;

use unicode_truncate::UnicodeTruncateStr;
use unicode_width::UnicodeWidthStr;

/// How many things of one kind a message lists.
pub(crate) const MOST_LISTED: usize = 10;

/// Whether a terminal or a page would obey `character` and not show it: controls, line separators, and the
/// marks that reorder text.
pub fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with each hidden character spelled out, as in `\n` and `\u{1b}`.
pub fn visible(text: &str) -> Cow<'_, str> {
    spell_out(text, is_hidden)
}

/// As [`visible`], but lines and tabs stay.
pub fn visible_lines(text: &str) -> Cow<'_, str> {
    spell_out(text, |character| is_hidden(character) && !matches!(character, '\n' | '\t'))
}

fn spell_out(text: &str, which: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&which) {
        return text.into();
    }
    let mut spelled = String::new();
    for character in text.chars() {
        if which(character) { spelled.extend(character.escape_default()) } else { spelled.push(character) }
    }
    spelled.into()
}

/// `text` in at most `width` columns. The middle goes, since names tend to differ at their ends.
pub fn elide(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    let (head, used) = text.unicode_truncate(width.saturating_sub(1) / 2);
    format!("{head}…{}", text.unicode_truncate_start(width.saturating_sub(used + 1)).0).into()
}

/// Breaks at spaces where it can, so that ids and flags stay whole.
pub(crate) fn wrap(text: &str, width: usize) -> Vec<Cow<'_, str>> {
    textwrap::wrap(text, textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation))
}

/// `a, b and 3 more`, where `most` is 2.
pub fn first_few(names: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut names = names.into_iter();
    let shown = names.by_ref().take(most).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// The first ten of `items`, each [`visible`], with `and 3 more` as a last item.
pub fn listed(items: impl IntoIterator<Item: Display>, separator: &str) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> =
        items.by_ref().take(MOST_LISTED).map(|item| visible(&item.to_string()).into()).collect();
    if let more @ 1.. = items.count() {
        shown.push(format!("and {more} more"));
    }
    shown.join(separator)
}

/// `text` as one word of a command that the user may paste.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    shlex::try_quote(text).unwrap_or("NAME".into())
}

pub(crate) fn quoted(name: &str) -> String {
    format!("\"{name}\"")
}

/// Our own words, for Markdown.
pub(crate) fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in visible(text).chars() {
        if "\\`*_[]<>|&~$#!".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// Users' text, for Markdown outside a table. Only in a code span does it make no link, mention or emoji.
pub(crate) fn markdown_code(text: &str) -> String {
    let text = visible(text);
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// The start of an id, which any command takes for the whole as long as it is unique.
pub fn short_id(id: impl ToString) -> String {
    id.to_string().chars().take(8).collect()
}
