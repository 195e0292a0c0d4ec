//! Pieces that the report's sections share.

use maud::{Markup, html};
use scorestone::stats::Interval;

use crate::numbers::{count, grouped};
use crate::page::DEFAULT_ROWS;
use crate::text;

/// The candidates or pairs that the page has room for.
pub(crate) fn listed<T>(rows: &[T]) -> &[T] {
    &rows[..rows.len().min(DEFAULT_ROWS)]
}

pub(crate) fn section(id: &str, title: &str, lead: &str, body: Markup) -> Markup {
    html! { section id=(id) { h2 { (title) } p.lead { (lead) } (body) } }
}

/// Users' text in at most `width` columns, and in few bytes even if its characters take no room.
pub(crate) fn label(name: &str, width: usize) -> String {
    let visible = text::visible(name);
    let elided = text::elide(&visible, width);
    elided[..elided.floor_char_boundary(4 * width)].into()
}

pub(crate) fn name(name: &str) -> Markup {
    html! { bdi { (label(name, 120)) } }
}

/// `content`, as a link if there is somewhere to go.
pub(crate) fn link(href: Option<String>, content: Markup) -> Markup {
    html! { @if let Some(href) = href { a href=(href) { (content) } } @else { (content) } }
}

/// The head of a plot, with the values at its start, middle and end.
pub(crate) fn axis(ticks: [impl AsRef<str>; 3]) -> Markup {
    html! { div.axis { @for tick in &ticks { span { (tick.as_ref()) } } } }
}

/// A dot and its interval, as shares of the width.
pub(crate) fn whisker(centre: f64, interval: Option<Interval>) -> Markup {
    html! {
        @if let Some([low, high]) = interval {
            i.range style={ "left:" (place(low)) ";width:" (place(high - low)) } {}
        }
        i.dot style={ "left:" (place(centre)) } {}
    }
}

/// A share of a width or a height, for CSS and SVG.
pub(crate) fn place(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}

/// Users' text for [`notes`], where a doubled backtick is one that starts no code.
pub(crate) fn quoted(name: &str) -> String {
    text::quoted(&name.replace('`', "``"))
}

pub(crate) fn notes(notes: impl IntoIterator<Item = impl AsRef<str>>) -> Markup {
    html! {
        @for note in notes {
            p.note {
                @for (index, piece) in text::visible(note.as_ref()).split('`').enumerate() {
                    @if index % 2 == 0 { (piece) } @else if piece.is_empty() { "`" } @else { code { (piece) } }
                }
            }
        }
    }
}

/// Says so if only `most` of `all` are shown, and which command has the rest.
pub(crate) fn left_out(all: usize, most: usize, noun: &str, command: &str) -> Markup {
    notes((all > most).then(|| {
        let most = grouped(most as u64);
        let all = count(all as u64, noun);
        format!("Only the first {most} of {all} are shown; `scorestone {command}` has them all.")
    }))
}
