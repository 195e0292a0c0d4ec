//! A candidate's default name: short enough for a table, and with no one's paths, accounts or hosts.

use std::net::Ipv4Addr;

use itertools::Itertools;
use scorestone::Digest;
use scorestone::secrets::Redactor;

use super::words::{Words, last_part};
use crate::base::leading_bits;

/// The most characters of one key or value, of all settings, and of the whole name.
const LONGEST_WORD: usize = 48;
const LONGEST_SETTINGS: usize = 80;
const LONGEST_NAME: usize = 110;

/// The last words of keys whose values say where something is, or whose it is.
const PERSONAL: &[&str] = &[
    "account",
    "address",
    "author",
    "base",
    "email",
    "endpoint",
    "entity",
    "host",
    "hostname",
    "org",
    "organization",
    "owner",
    "project",
    "proxy",
    "server",
    "uri",
    "url",
    "user",
    "username",
];
const PLACES: &[&str] = &["dir", "directory", "file", "folder", "path"];
const DOMAINS: &[&str] =
    &["ai", "cloud", "cn", "co", "com", "corp", "dev", "edu", "internal", "io", "lan", "local", "net", "org"];

/// The name of `subject` with `settings`, which are keys and JSON, the most telling first.
pub(super) fn name(subject: &str, settings: &[(&str, &str)]) -> String {
    let shown = excerpt(&subject.split_whitespace().map(without_location).join(" "), 400);
    let within =
        |room| if settings.is_empty() { String::new() } else { format!(" ({})", brief(settings, room)) };
    let fits = |settings: &String| shown.chars().count() + settings.chars().count() <= LONGEST_NAME;
    if let Some(settings) = (0..=LONGEST_SETTINGS).rev().map(within).find(fits) {
        return shown + &settings;
    }
    let ending = format!("{}{}", mark([subject]), within(0));
    excerpt(&shown, LONGEST_NAME - ending.chars().count() - 1) + &ending
}

/// One short digest stands for the settings that are long, could be private or find no room.
fn brief(settings: &[(&str, &str)], mut room: usize) -> String {
    let mut parts = Vec::new();
    let mut rest = Vec::new();
    for &(key, json) in settings {
        let value = json.trim_matches('"');
        let is_plain = is_word(key) && is_word(value) && !is_private(key, value);
        match room.checked_sub(key.len() + value.len() + "=, ".len()).filter(|_| is_plain) {
            Some(left) => {
                room = left;
                parts.push(format!("{key}={value}"));
            }
            None => rest.push([key, json]),
        }
    }
    let mark = mark(rest.iter().flatten().copied());
    match rest[..] {
        [] => {}
        [[key, _]] if is_word(key) && !key.contains('/') => parts.push(format!("{}={mark}", last_part(key))),
        _ => parts.push(format!("{} more {mark}", rest.len())),
    }
    parts.join(", ")
}

fn mark<'a>(hidden: impl IntoIterator<Item = &'a str>) -> String {
    format!("#{:04x}", leading_bits(Digest::of(hidden), 16))
}

fn is_word(text: &str) -> bool {
    let plain = |letter: char| letter.is_alphanumeric() || "+-_.,:/[]".contains(letter);
    text.len() <= LONGEST_WORD && text.chars().all(plain) && !text.contains("://")
}

fn is_private(key: &str, value: &str) -> bool {
    let words = Words::of(key);
    let is_passed_on = key.split('.').any(|part| part == "env" || part.ends_with("headers"));
    let is_personal = words.ends_in(PERSONAL) || words.ends_in_pair(PERSONAL, &["id", "name"]);
    let is_switch = ["true", "false"].contains(&&*value.to_lowercase());
    let is_place = words.ends_in(PLACES) && value.contains('/');
    let has_location = value.split(',').any(|item| path_start(item).is_some() || is_host(item));
    (is_passed_on && value.parse::<f32>().is_err())
        || (is_personal && !is_switch)
        || is_place
        || has_location
        || key.contains('/')
}

/// Whether `text` starts with a machine's name or address.
fn is_host(text: &str) -> bool {
    let authority = text.split('/').next().unwrap_or(text);
    let is_port = |port: &str| port.len() >= 4 && port.parse::<u16>().is_ok();
    let (host, port) = authority.split_once(':').unwrap_or((authority, ""));
    let has_domain = host.rsplit_once('.').is_some_and(|(_, domain)| DOMAINS.contains(&domain));
    is_port(port) || has_domain || host.parse::<Ipv4Addr>().is_ok()
}

/// Where a path starts in `word`: at its start, or after a provider as in `hf//models/m` or `file:../m`.
fn path_start(word: &str) -> Option<usize> {
    let is_path = |text: &str| {
        let has_drive = text.starts_with(|letter: char| letter.is_ascii_alphabetic())
            && text.get(1..3).is_some_and(|rest| rest == ":\\" || rest == ":/");
        has_drive || ["/", "~/", "./", "../", "\\\\"].iter().any(|start| text.starts_with(start))
    };
    let starts = word.match_indices([':', '/', '=', '"', '\'']).map(|(at, _)| at + 1);
    std::iter::once(0).chain(starts).find(|start| is_path(&word[*start..]))
}

/// A word of a subject, with a digest for a URL's host and path, or for the folders of a path.
fn without_location(word: &str) -> String {
    let Some((before, location)) = path_start(word).map(|start| word.split_at(start)) else {
        return word.into();
    };
    if ["http:", "https:", "ws:", "wss:"].iter().any(|scheme| before.ends_with(scheme)) {
        return format!("{before}{}", mark([location]));
    }
    let parts: Vec<_> = location.split(['/', '\\']).filter(|part| !["", ".", "~"].contains(part)).collect();
    match parts[..] {
        [] | [_] => word.into(),
        [.., "home" | "Users", _] => format!("{before}{}", mark([location])),
        [.., last] => format!("{before}{last}{}", mark([location])),
    }
}

/// At most `most` characters of `text`, on one line. Keys go first, since half of one would not be recognised.
pub(crate) fn excerpt(text: &str, most: usize) -> String {
    let text = Redactor::default().text(text);
    let mut letters = text.split_whitespace().flat_map(|word| [" ", word]).skip(1).flat_map(str::chars);
    let mut line: String = letters.by_ref().take(most).collect();
    if letters.next().is_some() {
        line.push('…');
    }
    line
}
