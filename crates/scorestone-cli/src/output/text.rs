//! Users' text as text, and figures as people read them.

use std::borrow::Cow;

use indicatif::HumanCount;
use scorestone::stats::Interval;
use unicode_truncate::UnicodeTruncateStr;
use unicode_width::UnicodeWidthStr;

/// Whether a terminal or a page would obey `character` and not show it: controls, line separators, and the
/// marks that reorder text.
pub(crate) fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with each hidden character spelled out, as in `\n` and `\u{1b}`.
pub(crate) fn visible(text: &str) -> Cow<'_, str> {
    spell_out(text, is_hidden)
}

pub(crate) fn spell_out(text: &str, which: impl Fn(char) -> bool) -> Cow<'_, str> {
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
pub(crate) fn elide(text: &str, width: usize) -> Cow<'_, str> {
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

/// `text` as one word of a command that the user may paste.
pub(crate) fn shell_word(text: &str) -> Cow<'_, str> {
    shlex::try_quote(text).unwrap_or("NAME".into())
}

/// Our own words, for Markdown.
pub(crate) fn markdown(text: &str) -> String {
    let escaped =
        |character| "\\`*_[]<>|&~$#!".contains(character).then_some('\\').into_iter().chain([character]);
    visible(text).chars().flat_map(escaped).collect()
}

/// Users' text, for Markdown outside a table. Only in a code span does it make no link, mention or emoji.
pub(crate) fn markdown_code(text: &str) -> String {
    let text = visible(text);
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) =
        ("`".repeat(longest_run + 1), if longest_run > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// Any text, for an HTML element or a quoted attribute.
pub(crate) fn html(text: &str) -> String {
    html_escape::encode_quoted_attribute(&visible(text)).into_owned()
}

/// `1 Attempt`, `1,200 Attempts`.
pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(number), if number == 1 { "" } else { "s" })
}

/// `42.0%`. Only none and all show as 0.0% and 100.0%.
pub(crate) fn percent(share: f64) -> String {
    let percent = if share > 0.0 && share < 1.0 { (share * 100.0).clamp(0.1, 99.9) } else { share * 100.0 };
    format!("{percent:.1}%")
}

/// `31.9-52.6%`.
pub(crate) fn percent_interval([low, high]: Interval) -> String {
    format!("{:.1}-{:.1}%", low * 100.0, high * 100.0)
}

/// A reward or a score of any size, in few columns.
pub(crate) fn figure(value: f64) -> String {
    match value.abs() {
        1e7.. => format!("{value:.2e}"),
        1e3.. => format!("{value:.1}"),
        _ => format!("{:.3}", value + 0.0),
    }
}

/// `$4.10`, and two significant digits for less than ten cents.
pub(crate) fn dollars(usd: f64) -> String {
    format!("${usd:.*}", dollar_decimals(usd))
}

/// As [`dollars`], rounded down so that it stays true.
pub(crate) fn at_least_dollars(usd: f64) -> String {
    let scale = 10_f64.powi(dollar_decimals(usd) as i32);
    format!("at least {}", dollars((usd * scale + 1e-6).floor() / scale))
}

fn dollar_decimals(usd: f64) -> usize {
    if usd > 0.0 { (1.0 - usd.log10().floor()).clamp(2.0, 9.0) as usize } else { 2 }
}

/// A moment in the local time zone, to the second.
pub(crate) fn time(microseconds: i64) -> String {
    let local = |moment: jiff::Timestamp| moment.to_zoned_datetime(jiff::tz::TimeZone::system());
    jiff::Timestamp::from_microsecond(microseconds)
        .map_or_else(|_| "out of range".into(), |moment| local(moment).strftime("%F %T").to_string())
}

/// The start of an id, which any command takes for the whole as long as it is unique.
pub(crate) fn short_id(id: impl ToString) -> String {
    id.to_string().chars().take(8).collect()
}
