//! What surrounds every page.

use maud::{DOCTYPE, Markup, html};

use super::address::{Address, Key, Screen};
use super::problem::Problem;
use super::visit::Visit;
use crate::report::parts;

/// The Content-Security-Policy of every page. Plots are placed by `style` attributes, and the icon is empty data.
pub const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; \
                          img-src data:; connect-src 'self'; base-uri 'none'; form-action 'self'";

const KEYS: [(&[&str], &str); 3] = [
    (&["j", "k"], "next and previous row or Message"),
    (&["←", "→"], "page or step"),
    (&["/"], "search or filter"),
];

pub(super) struct Page {
    /// Text that is [`visible`](crate::text::visible) already.
    pub(super) title: String,
    /// What kind of thing the title names.
    pub(super) kind: &'static str,
    /// What goes below the title.
    pub(super) intro: Markup,
    pub(super) body: Markup,
}

pub(super) fn document(visit: &Visit<'_>, page: &Page) -> String {
    let asset = |screen| visit.href(&Address::new(screen));
    let board = visit.board_name().filter(|name| *name != page.title);
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                @if visit.site().is_some() { meta http-equiv="Content-Security-Policy" content=(POLICY); }
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                link rel="icon" href="data:,";
                link rel="stylesheet" href=[asset(Screen::Style)];
                script defer src=[asset(Screen::Script)] {}
                title { (page.title) @if let Some(board) = board { " · " (board) } " · Scorestone" }
            }
            body.wide[matches!(visit.address.screen, Screen::Beside | Screen::Step)] {
                a.skip href="#content" { "Skip to the content" }
                (navigation(visit))
                @if !matches!(visit.address.screen, Screen::Experiments) { (news(visit)) }
                main #content {
                    header { p.brand { (page.kind) } h1 { bdi { (page.title) } } (page.intro) }
                    (page.body)
                }
                footer { @for (keys, meaning) in KEYS { span { @for key in keys { kbd { (key) } } " " (meaning) } } }
            }
        }
    };
    document.into_string()
}

fn navigation(visit: &Visit<'_>) -> Markup {
    let here = visit.address;
    let mut tabs = vec![
        ("Board", here.sliced(Screen::Board)),
        ("Environments", here.sliced(Screen::Environments)),
        ("Attempts", here.sliced(Screen::Attempts)),
        ("Search", here.sliced(Screen::Search)),
        ("Review", here.to(Screen::Log).without(Key::Raw)),
    ];
    if let Some((name, _)) = visit.version() {
        tabs.push(("History", here.to(Screen::History).with(Key::Of, name)));
    }
    html! {
        nav.top aria-label="Viewer" {
            span.home { (visit.link(&Address::new(Screen::Experiments), html! { "Scorestone" })) }
            @if let Some(name) = visit.board_name() {
                span.where { bdi { (parts::label(&name, 40)) } @if here.has(Key::Raw) { " " span.badge { "raw" } } }
                ul {
                    @for (title, tab) in tabs {
                        @if let Some(href) = visit.href(&tab) {
                            @let key = (tab.screen == Screen::Search).then_some("/");
                            li { a href=(href) data-key=[key] aria-current=[(tab.screen == tab_of(here)).then_some("page")] { (title) } }
                        }
                    }
                }
            }
        }
    }
}

/// The tab that a page belongs under.
fn tab_of(address: &Address) -> Screen {
    match address.screen {
        Screen::Disagreements | Screen::Step if address.has(Key::Old) => Screen::History,
        Screen::Change => Screen::History,
        Screen::Groups | Screen::Disagreements | Screen::Step => Screen::Board,
        Screen::Attempt | Screen::Message | Screen::Whole | Screen::Attachment | Screen::Beside => {
            Screen::Attempts
        }
        Screen::Moves => Screen::Log,
        screen => screen,
    }
}

/// Where the script says that Attempts are arriving, or that there is a newer version.
fn news(visit: &Visit<'_>) -> Markup {
    let current = visit.version().filter(|(_, back)| *back == 0);
    html! {
        @if let Some((name, _)) = current {
            div aria-live="polite" data-news=(Address::new(Screen::News).with(Key::Of, name)) {}
        }
    }
}

pub(super) fn problem_page(visit: &Visit<'_>, problem: &Problem) -> String {
    let body = html! {
        (problem.untitled_notice())
        p.actions {
            button.scripted type="button" data-back { "Go back" }
            a.button href=(Address::new(Screen::Experiments)) { "All experiments" }
        }
    };
    document(visit, &Page { title: problem.title().into(), kind: "Scorestone", intro: html! {}, body })
}

/// A page that only leads on to `url`.
pub fn forwarding_page(url: &str) -> String {
    let page = html! {
        (DOCTYPE)
        meta charset="utf-8";
        meta http-equiv="refresh" content={ "0;url=" (url) };
        title { "Scorestone" }
        a href=(url) { "Open the viewer" }
    };
    page.into_string()
}

/// What a list shows when it has nothing.
pub(super) fn empty(words: &str) -> Markup {
    html! { div.empty { (parts::notes([words])) } }
}

/// A few figures, each under its name.
pub(super) fn tiles(tiles: impl IntoIterator<Item = (&'static str, Markup)>) -> Markup {
    html! { dl.tiles { @for (name, value) in tiles { div { dt { (name) } dd { (value) } } } } }
}
