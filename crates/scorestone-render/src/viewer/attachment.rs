//! Attachments, as text or as downloads. None is ever shown as what it says it is, such as a page or an image.

use std::io::{self, Read};
use std::ops::Range;

use maud::{Markup, html};
use scorestone::record::{Attachment, Attempt};
use scorestone::{Content, Verified};
use serde_json::Value;

use super::address::{Address, Key, Screen};
use super::diff;
use super::layout::{Page, empty};
use super::links::attempt_link;
use super::paging::{Paging, ROWS};
use super::problem::{Problem, Result};
use super::transcript::TEXT_BYTES;
use super::typeset::{indented, verbatim};
use super::visit::Visit;
use crate::numbers::{self, grouped};
use crate::report::parts;

/// Where `run` lists the files that a candidate changed, and has their diff.
const CHANGED_FILES: &str = "scorestone/changes.jsonl";
const CHANGES: &str = "scorestone/changes.diff";

/// Where `import` and `run` say what went wrong, and how much of that an Attempt's page has.
const NOTES: [&str; 2] = ["error.txt", "scorestone/notes"];
const NOTE_BYTES: usize = 16 << 10;

/// An Attachment is hashed whole before any of it is shown, so a larger diff gets a page of its own.
const MOST_INLINE_BYTES: u64 = 16 << 20;

/// For the same reason, a site has only the first page of a larger Attachment.
const MOST_PUBLISHED_BYTES: u64 = 4 << 20;

pub(super) fn address(visit: &Visit<'_>, attempt: &Attempt, attachment: &Attachment) -> Address {
    visit.address.to(Screen::Attachment).with(Key::Id, attempt.id).with(Key::File, &attachment.name)
}

fn asked_for(visit: &Visit<'_>) -> Result<(Verified<Attempt>, Attachment)> {
    let attempt = visit.attempt(visit.address.required(Key::Id)?)?;
    let name: String = visit.address.required(Key::File)?;
    let found = attempt.evidence.attachment(&name).cloned();
    Ok((attempt, found.ok_or_else(|| Problem::absent(format!("the Attempt has no Attachment \"{name}\"")))?))
}

fn file_name(attachment: &Attachment) -> String {
    parts::label(attachment.name.rsplit('/').next().unwrap_or_default(), 100)
}

pub(super) fn download(visit: &Visit<'_>) -> Result<(String, Content)> {
    let (_, attachment) = asked_for(visit)?;
    Ok((file_name(&attachment), visit.room.attachment(&attachment)?))
}

pub(super) fn page(visit: &Visit<'_>) -> Result<Page> {
    let (attempt, attachment) = asked_for(visit)?;
    let has_start_only = visit.site().is_some() && attachment.size > MOST_PUBLISHED_BYTES;
    let paging = Paging::of(
        visit.address,
        if has_start_only { TEXT_BYTES } else { attachment.size as usize },
        TEXT_BYTES,
    )?;
    let shown = match text(visit, &attachment, paging.range())? {
        None => empty("This is not text. Download it to look at it."),
        Some(text) if text.is_empty() => empty("It is empty."),
        Some(text) => html! {
            @let pager = paging.pager(visit, "Bytes");
            @if has_start_only { p.notice { "This is only its start. The download has all of it." } }
            (pager)
            @if diff::is_diff(&attachment.name) {
                (diff::markup(&text, paging.range().start > 0))
            } @else {
                @let json = (attachment.size <= TEXT_BYTES as u64).then(|| indented(&text)).flatten();
                div.file { (verbatim(json.as_ref().unwrap_or(&text))) }
            }
            (pager)
        },
    };
    let download = visit.href(&address(visit, &attempt, &attachment).on(Screen::Download));
    let intro = html! {
        p.shape { (numbers::bytes(attachment.size)) ", of the Attempt " (attempt_link(visit, attempt.id)) }
        p.actions { a.button href=[download] download=(file_name(&attachment)) { "Download" } }
    };
    Ok(Page {
        title: parts::label(&attachment.name, 200),
        kind: "Attachment",
        intro,
        body: html! { section { (shown) } },
    })
}

/// The characters that start within these `bytes`; `None` if they are not text.
fn text(visit: &Visit<'_>, attachment: &Attachment, bytes: Range<usize>) -> Result<Option<String>> {
    /// How many bytes of a character may follow its first.
    const TAIL: usize = 3;
    let mut content = visit.room.attachment(attachment)?;
    io::copy(&mut content.by_ref().take(bytes.start as u64), &mut io::sink())?;
    let mut read = Vec::new();
    content.take((bytes.len() + TAIL) as u64).read_to_end(&mut read)?;
    let boundary = |from: usize| {
        from + read.iter().skip(from).take(TAIL).take_while(|&&byte| byte & 0xC0 == 0x80).count()
    };
    let start = if bytes.start == 0 { 0 } else { boundary(0) };
    let own = &read[start..boundary(bytes.len())];
    Ok((!own.contains(&0)).then(|| String::from_utf8_lossy(own).into()))
}

/// The Attempt's Attachments, a page at a time.
pub(super) fn list(visit: &Visit<'_>, attempt: &Attempt) -> Result<Markup> {
    let all = &attempt.evidence.attachments;
    let paging = Paging::of(visit.address, all.len(), ROWS)?;
    let listed = &all[paging.range()];
    Ok(html! {
        ul.rows {
            @for (attachment, withheld) in listed.iter().zip(visit.room.withheld(listed)?) {
                @let name = parts::name(&attachment.name);
                li {
                    @if let Some(how) = withheld {
                        (name) span.badge.caution { (how) }
                    } @else {
                        (visit.link(&address(visit, attempt, attachment), name)) small { (numbers::bytes(attachment.size)) }
                    }
                }
            }
        }
        (paging.pager(visit, "Attachments"))
    })
}

/// What went wrong, if the Attempt has an error or notes.
pub(super) fn trouble(visit: &Visit<'_>, attempt: &Attempt) -> Option<Result<Markup>> {
    let notes = NOTES.into_iter().find_map(|name| attempt.evidence.attachment(name))?;
    if !visit.shows_evidence() || notes.size > MOST_INLINE_BYTES {
        return None;
    }
    let shown = |start: Option<String>| {
        html! {
            div.file.trouble tabindex="0" { (verbatim(start.unwrap_or_default().trim_end())) }
            p.note {
                @if notes.size > NOTE_BYTES as u64 { "All of it is in " } @else { "From " }
                (visit.link(&address(visit, attempt, notes), parts::name(&notes.name))) "."
            }
        }
    };
    Some(text(visit, notes, 0..NOTE_BYTES.min(notes.size as usize)).map(shown))
}

/// What the candidate changed, if the Attempt has that as a diff or a list.
pub(super) fn changes(visit: &Visit<'_>, attempt: &Attempt) -> Option<Result<Markup>> {
    let mut diffs = attempt.evidence.attachments.iter().filter(|one| diff::is_diff(&one.name));
    let diff = attempt.evidence.attachment(CHANGES).or_else(|| diffs.next());
    let files = attempt.evidence.attachment(CHANGED_FILES);
    let start = |attachment: Option<&Attachment>, show: fn(&str) -> Markup| -> Result<Markup> {
        let Some(attachment) = attachment else { return Ok(html! {}) };
        let is_read = attachment.size <= MOST_INLINE_BYTES;
        let start = if is_read {
            text(visit, attachment, 0..TEXT_BYTES.min(attachment.size as usize))?
        } else {
            None
        };
        Ok(html! {
            @if let Some(start) = &start { (show(start)) }
            @if start.is_none() || attachment.size > TEXT_BYTES as u64 || attachment.name != CHANGED_FILES {
                p.note {
                    @if attachment.size > TEXT_BYTES as u64 { "All of it is in " } @else { "From " }
                    (visit.link(&address(visit, attempt, attachment), parts::name(&attachment.name))) "."
                }
            }
        })
    };
    let both =
        || Ok(html! { (start(files, changed_files)?) (start(diff, |text| diff::markup(text, false))?) });
    (visit.shows_evidence() && diff.or(files).is_some()).then(both)
}

fn changed_files(lines: &str) -> Markup {
    let files: Vec<Value> = lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    html! {
        ul.rows {
            @for file in files.iter().take(ROWS) {
                @let word = |key: &str| file[key].as_str().map(|word| parts::label(word, 200));
                li {
                    code { bdi { (word("path").unwrap_or_default()) } }
                    small { (word("change").unwrap_or_default()) @if let Some(why) = word("no_diff") { ", no diff: " (why) } }
                }
            }
        }
        @if files.len() > ROWS { p.note { "Only the first " (grouped(ROWS as u64)) " are listed; " code { (CHANGED_FILES) } " has them all." } }
    }
}
