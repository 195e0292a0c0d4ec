//! One board's Attempts under other logs.

use crate::read::Entrant;
use crate::record::Logged;
use crate::review::{Board, Move, moves};
use crate::summary::Summary;
use crate::write::{Offer, ReviewedBoard};
use crate::{Error, Result, Scorebook};

/// Scores that differ by no more than this differ only by the order of addition.
const TIE: f64 = 1e-12;

/// Goes from log to log, and tells what moved each time.
pub(super) struct Replay<'a> {
    book: &'a Scorebook,
    book_log: &'a [Logged],
    certified: Vec<Entrant>,
    /// Empty until a board has to be worked out.
    offers: Vec<Offer>,
    /// The leaderboard that it has come to, unless that log leaves nothing to rank.
    summary: Option<Summary>,
    log: Vec<Logged>,
}

impl<'a> Replay<'a> {
    /// Starts on the Attempts of `book`, under the log of `old`.
    pub(super) fn new(
        [old, book]: [&'a Scorebook; 2],
        old_log: Vec<Logged>,
        book_log: &'a [Logged],
    ) -> Result<Self> {
        let certified = book.entrants(old_log.iter().chain(book_log))?;
        let mut this = Self { book, book_log, certified, offers: Vec::new(), summary: None, log: Vec::new() };
        this.summary = if old.certified_id() == book.certified_id() {
            Some(old.summary().clone())
        } else {
            this.work_out(&old_log)?
        };
        Ok(Self { log: old_log, ..this })
    }

    /// Goes on to `part` of the book's log. If that leaves nothing to rank, it stays and returns `None`.
    pub(super) fn advance(&mut self, part: Vec<Logged>) -> Result<Option<Vec<Move>>> {
        let is_whole = part.len() == self.book_log.len();
        let summary = if is_whole { Some(self.book.summary().clone()) } else { self.work_out(&part)? };
        let Some(summary) = summary else { return Ok(None) };
        let after = Board { summary: &summary, log: &part };
        let mut moved = match &self.summary {
            Some(summary) => moves(&self.certified, &Board { summary, log: &self.log }, &after),
            None => Vec::new(),
        };
        moved.sort_by(|left, right| size(right).total_cmp(&size(left)));
        self.summary = Some(summary);
        self.log = part;
        Ok(Some(moved))
    }

    fn work_out(&mut self, log: &[Logged]) -> Result<Option<Summary>> {
        self.book.room().check_interrupt()?;
        if self.offers.is_empty() {
            self.book.each_certified(|card, rows| {
                self.offers.extend(Offer::of_entries(rows, card)?);
                Ok(())
            })?;
        }
        match ReviewedBoard::new(self.offers.clone(), log) {
            Err(Error::EmptyBoard | Error::MixedDirections) => Ok(None),
            board => board?.layout.ranking(self.book.id()).map(Some),
        }
    }
}

/// How far a score moved, in steps of [`TIE`]. To come, to go or to be renamed is further than any score moves.
fn size(Move { before, after }: &Move) -> f64 {
    match (before, after) {
        (Some(old), Some(new)) if old.candidate == new.candidate => {
            ((new.score - old.score).abs() / TIE).round()
        }
        _ => f64::INFINITY,
    }
}
