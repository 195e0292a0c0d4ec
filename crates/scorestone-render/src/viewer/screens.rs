//! From an address to what is there.

use scorestone::Content;

use super::address::Screen;
use super::problem::Result;
use super::visit::Visit;
use super::{
    attachment, attempt, attempts, beside, board, change, disagreements, environments, experiments, groups,
    history, layout, log, search, transcript, whole,
};
use crate::report;

/// What is at an address.
#[derive(Debug)]
pub enum Reply {
    /// A page of HTML, or a part of one.
    Page(String),
    /// The style sheet or the script.
    Asset {
        /// Its `Content-Type`.
        media_type: &'static str,
        /// All of it.
        text: String,
    },
    /// An Attachment. Its bytes may be anything, so a browser must save them and not show them.
    Download {
        /// A name for the file.
        name: String,
        /// Its verified bytes.
        content: Content,
    },
}

pub(super) fn show(visit: &Visit<'_>) -> Result<Reply> {
    let page = match visit.address.screen {
        Screen::Style => {
            let text = [report::STYLE, include_str!("viewer.css")].concat();
            return Ok(Reply::Asset { media_type: "text/css; charset=utf-8", text });
        }
        Screen::Script => {
            let text = include_str!("viewer.js").into();
            return Ok(Reply::Asset { media_type: "text/javascript; charset=utf-8", text });
        }
        Screen::Download => {
            let (name, content) = attachment::download(visit)?;
            return Ok(Reply::Download { name, content });
        }
        Screen::Leaders => return Ok(Reply::Page(visit.part(history::leaders(visit))?.into_string())),
        Screen::News => return Ok(Reply::Page(experiments::news(visit)?.into_string())),
        Screen::Experiments => experiments::page(visit),
        Screen::History => history::page(visit),
        Screen::Change => change::page(visit),
        Screen::Board => board::page(visit),
        Screen::Search => Ok(search::blank(visit)),
        Screen::Whole => whole::page(visit),
        Screen::Groups => groups::page(visit),
        Screen::Environments => environments::page(visit),
        Screen::Attempts => attempts::page(visit),
        Screen::Attempt => attempt::page(visit),
        Screen::Message => transcript::message_page(visit),
        Screen::Attachment => attachment::page(visit),
        Screen::Beside => beside::page(visit),
        Screen::Disagreements => disagreements::list(visit),
        Screen::Step => disagreements::step(visit),
        Screen::Log => log::page(visit),
        Screen::Moves => log::moves(visit),
    };
    Ok(Reply::Page(layout::document(visit, &page?)))
}
