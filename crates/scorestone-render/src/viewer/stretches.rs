//! The pages that may read every Attempt: a search, and those that are filtered or grouped. Each request reads one
//! stretch. The work waits on the server for the next, with the version of the board that it began on, so that no
//! count and no place is taken from an address.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

use maud::html;
use scorestone::Selection;
use scorestone::search::Searching;
use scorestone::selection::{Grouping, Groups, Progress, Sifting, Stretch};

use super::address::{Address, Key, Screen};
use super::layout::{self, Page};
use super::problem::{Problem, Result};
use super::screens::{self, Reply};
use super::search::{self, Hits};
use super::shelf::Shelf;
use super::visit::Visit;
use super::{groups, slicing, unfinished};

/// What is left of 200 ms is for the batches in hand, and for writing the page.
const STRETCH_TIME: Duration = Duration::from_millis(180);
const STRETCH_ENTRIES: usize = 20_000;

/// Where the work on a page stands between two requests.
pub(super) enum Work {
    Sifting(Box<Sifting>),
    /// What the page does with its entries may take a pass over the board, which gets a request of its own.
    Sifted(Box<Selection>),
    Grouping(Box<Grouping>),
    Searching(Box<Searching>, Hits),
}

/// One request for such a page.
struct Turn<'a> {
    visit: &'a Visit<'a>,
    shelf: &'a Shelf<Work>,
    ticket: u64,
    stretch: Stretch,
}

/// What is at the visit's address. A `ticket` that has no work waiting starts the page again.
pub(super) fn show(visit: &Visit<'_>, shelf: &Shelf<Work>, ticket: Option<u64>) -> Result<Reply> {
    if !may_read_all(visit.address) {
        return screens::show(visit);
    }
    let waiting = ticket.and_then(|ticket| Some((ticket, shelf.take(ticket, visit.address)?)));
    let (ticket, work) = waiting.unzip();
    let ticket = ticket.unwrap_or_else(|| shelf.new_ticket());
    let mut turn = Turn { visit, shelf, ticket, stretch: Stretch::new(STRETCH_TIME, STRETCH_ENTRIES) };
    let reply = match work {
        Some(work) => turn.resume(work),
        None => turn.start(),
    };
    match reply {
        // The form stays, with the pattern to mend.
        Err(problem) if visit.address.screen == Screen::Search => {
            Ok(turn.reply(&search::page(visit, problem.notice())))
        }
        reply => reply,
    }
}

fn may_read_all(address: &Address) -> bool {
    match address.screen {
        Screen::Search => address.has(Key::Pattern),
        Screen::Groups => address.has(Key::By),
        Screen::Board | Screen::Environments => address.has(Key::Where),
        Screen::Attempts => address.has(Key::Where) && !address.has(Key::Within),
        Screen::Disagreements | Screen::Step => address.has(Key::Where) && !address.has(Key::Old),
        _ => false,
    }
}

impl Turn<'_> {
    fn start(&mut self) -> Result<Reply> {
        if self.is_search() {
            search::compile(self.visit)?;
        }
        let filter = slicing::filter(self.visit.address)?;
        match Sifting::start(&*self.visit.book()?, &filter, &mut self.stretch)? {
            Break(selection) => self.selected(&selection),
            Continue(sifting) => Ok(self.wait(&sifting.progress(), Work::Sifting(sifting.into()))),
        }
    }

    fn resume(&mut self, work: Work) -> Result<Reply> {
        match work {
            Work::Sifting(sifting) => {
                let before = sifting.progress();
                Ok(match sifting.advance(&mut self.stretch)? {
                    Break(selection) => self.wait(&before, Work::Sifted(selection.into())),
                    Continue(sifting) => self.wait(&sifting.progress(), Work::Sifting(sifting.into())),
                })
            }
            Work::Sifted(selection) if self.is_search() => self.selected(&selection),
            Work::Sifted(selection) => self.selected(&selection.kept()?),
            Work::Grouping(grouping) => {
                let grouped = grouping.advance(&mut self.stretch)?;
                self.grouped(grouped)
            }
            Work::Searching(searching, hits) => self.search(*searching, hits),
        }
    }

    fn selected(&mut self, selection: &Selection) -> Result<Reply> {
        let visit = self.visit;
        match visit.address.screen {
            Screen::Search => self.search(search::compile(visit)?.start(selection), Hits::new(visit)?),
            Screen::Groups => {
                let grouped = Grouping::start(&selection.slice()?, &groups::key(visit)?, &mut self.stretch)?;
                self.grouped(grouped)
            }
            _ => screens::show(&Visit { selection: Some(selection), ..*visit }),
        }
    }

    fn grouped(&self, grouped: ControlFlow<Groups, Grouping>) -> Result<Reply> {
        Ok(match grouped {
            Break(groups) => self.reply(&groups::page_of(self.visit, &groups)?),
            Continue(grouping) => self.wait(&grouping.progress(), Work::Grouping(grouping.into())),
        })
    }

    fn search(&mut self, searching: Searching, mut hits: Hits) -> Result<Reply> {
        let visit = self.visit;
        let body =
            match searching.advance(&mut self.stretch, |hit| Ok::<_, Problem>(hits.add(visit, &hit)))? {
                Break(coverage) => search::whole(visit, &coverage, &hits),
                Continue(searching) => {
                    let body = search::so_far(visit, &searching, &hits, &self.onward());
                    self.shelf.put(self.ticket, visit.address, Work::Searching(searching.into(), hits));
                    body
                }
            };
        Ok(self.reply(&search::page(visit, body)))
    }

    /// A leaderboard of some stretches would be a wrong one, so the page has only its progress.
    fn wait(&self, progress: &Progress, work: Work) -> Reply {
        let visit = self.visit;
        self.shelf.put(self.ticket, visit.address, work);
        let what = "This page has to look into each Attempt before it shows anything.";
        let body = html! { section { (unfinished::notice(progress, what, &self.onward())) } };
        self.reply(&if self.is_search() {
            search::page(visit, body)
        } else {
            Page { title: "Reading the Attempts".into(), kind: "Board", intro: slicing::bar(visit), body }
        })
    }

    fn is_search(&self) -> bool {
        self.visit.address.screen == Screen::Search
    }

    fn onward(&self) -> Address {
        self.visit.address.with(Key::Ticket, self.ticket)
    }

    fn reply(&self, page: &Page) -> Reply {
        Reply::Page(layout::document(self.visit, page))
    }
}
