//! Finding the entries that meet a filter's conditions: at once, or a stretch at a time.

use std::ops::ControlFlow;

use super::census::KeyCheck;
use super::sieve::{Sieve, Sifted};
use super::sweep::{Progress, Stretch, Sweep};
use super::values::Unanswered;
use super::{Describer, Filter, SelectError, Selection};
use crate::Scorebook;
use crate::read::Chosen;

impl Selection {
    /// Refuses a name, an id or a key that the board lacks, since no entries would look like an answer. It also
    /// refuses where withheld evidence leaves open whether an entry belongs.
    pub fn new(book: &Scorebook, filter: &Filter) -> Result<Self, SelectError> {
        let whole = Sifting::start(book, filter, &mut Stretch::endless())?;
        Ok(whole.break_value().expect("an endless stretch has no pause"))
    }
}

/// A [`Selection`] in the making. While it waits for its next stretch, it keeps one Scorecard at most.
#[derive(Debug)]
pub struct Sifting {
    /// The entries that the filter's names admit.
    named: Selection,
    describer: Describer,
    sweep: Sweep,
    chosen: Chosen,
    /// For each key, whether some entry has a value under it.
    is_seen: Vec<bool>,
    unanswered: Unanswered,
    check: Option<KeyCheck>,
}

impl Sifting {
    /// Does the first stretch of what [`Selection::new`] does.
    pub fn start(
        book: &Scorebook,
        filter: &Filter,
        stretch: &mut Stretch,
    ) -> Result<ControlFlow<Selection, Self>, SelectError> {
        let named = Selection::named(book, filter)?;
        let keys = Sieve::new(filter).keys().len();
        if keys == 0 {
            return Ok(ControlFlow::Break(named));
        }
        let this = Self {
            describer: Describer::new(book)?,
            sweep: Sweep::new(&named),
            named,
            chosen: vec![Vec::new(); book.tile_count()],
            is_seen: vec![false; keys],
            unanswered: Unanswered::default(),
            check: None,
        };
        this.advance(stretch)
    }

    /// Does the next one.
    pub fn advance(mut self, stretch: &mut Stretch) -> Result<ControlFlow<Selection, Self>, SelectError> {
        if self.sift(stretch)? {
            return Ok(ControlFlow::Break(self.named.only(self.chosen)));
        }
        self.named.let_go();
        Ok(ControlFlow::Continue(self))
    }

    /// How far it has got.
    pub fn progress(&self) -> Progress {
        self.check.as_ref().map_or_else(|| self.sweep.progress(), KeyCheck::progress)
    }

    /// Says whether it has finished.
    fn sift(&mut self, stretch: &mut Stretch) -> Result<bool, SelectError> {
        let Self { named, describer, sweep, chosen, is_seen, unanswered, check } = self;
        let sieve = Sieve::new(named.filter());
        let add = |sifted: Sifted| {
            chosen[sifted.tile].extend(sifted.places);
            is_seen.iter_mut().zip(sifted.is_seen).for_each(|(all, here)| *all |= here);
            unanswered.merge(sifted.unanswered);
            Ok(())
        };
        sweep.advance_for((named, sieve.keys()), stretch, |batch| sieve.sift(&batch, describer), add)?;
        if !sweep.is_done() {
            return Ok(false);
        }
        unanswered.check()?;
        let unseen = sieve.keys().zip(&*is_seen).filter(|(_, is_seen)| !**is_seen).map(|(key, _)| key);
        check.get_or_insert_with(|| KeyCheck::new(describer, unseen)).advance(describer, stretch)
    }
}
