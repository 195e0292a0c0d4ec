//! Searching a selection on all cores, and handing over the hits in the board's order.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use regex_automata::util::pool::Pool;

use super::coverage::{Coverage, Finding};
use super::error::SearchError;
use super::evidence::{AttemptSearch, Snapshots, opens_long_attachment};
use super::hit::{Hit, Line, Passage, Place, Wanted};
use super::lines::Progress;
use super::matcher::Matcher;
use super::pattern::Pattern;
use super::query::{MAX_CONTEXT, Query};
use crate::read::Batch;
use crate::record::{Attempt, Scored};
use crate::selection::{self, Stretch, Sweep};
use crate::{Error, Scorebook, Selection};

const ATTEMPTS_AT_ONCE: usize = 64;

/// The memory for a batch's hits while they wait for their turn. An Attempt whose hits do not fit is searched
/// again when that comes.
const WAITING_BYTES: usize = 4 << 20;

const USUAL_ROLES: [&str; 4] = ["system", "user", "assistant", "tool"];

/// A query that is ready to run.
#[derive(Clone, Debug)]
pub struct Search {
    query: Query,
    pattern: Arc<Pattern>,
}

impl Search {
    /// Refuses a pattern that is invalid or plainly too costly. One that proves slow on the text is refused then.
    pub fn new(query: &Query) -> Result<Self, SearchError> {
        if query.before.max(query.after) > MAX_CONTEXT {
            return Err(SearchError::Context);
        }
        Ok(Self { query: query.clone(), pattern: Pattern::new(query)?.into() })
    }

    /// Visits the hits in the board's order, and within an Attempt in its transcript's, until `visit` wants no
    /// more. Each was verified. The coverage is that of the whole selection.
    pub fn run<E: From<Error> + From<SearchError>>(
        &self,
        selection: &Selection,
        visit: impl FnMut(Hit<'_>) -> Result<Wanted, E>,
    ) -> Result<Coverage, E> {
        self.start(selection).finish(visit)
    }

    /// The coverage alone.
    pub fn count(&self, selection: &Selection) -> Result<Coverage, SearchError> {
        Searching { wants_hits: false.into(), ..self.start(selection) }.finish(|_| Ok(Wanted::Counts))
    }

    /// The same search as [`run`](Self::run), to be done a stretch at a time. It reads nothing yet.
    pub fn start(&self, selection: &Selection) -> Searching {
        Searching {
            search: self.clone(),
            selection: selection.clone(),
            sweep: Sweep::new(selection),
            roles_seen: self.query.roles.iter().map(|_| false.into()).collect(),
            wants_hits: (self.query.limit != Some(0)).into(),
            hits: 0,
            coverage: Coverage::default(),
        }
    }
}

/// A search that is not finished. While it waits for its next stretch, it keeps one Scorecard at most.
#[derive(Debug)]
pub struct Searching {
    search: Search,
    selection: Selection,
    sweep: Sweep,
    roles_seen: Vec<AtomicBool>,
    wants_hits: AtomicBool,
    /// How many have been visited.
    hits: u64,
    coverage: Coverage,
}

impl Searching {
    /// Searches the next stretch, and visits its hits. After the last, it gives the coverage of the whole.
    pub fn advance<E: From<Error> + From<SearchError>>(
        mut self,
        stretch: &mut Stretch,
        mut visit: impl FnMut(Hit<'_>) -> Result<Wanted, E>,
    ) -> Result<ControlFlow<Coverage, Self>, E> {
        let Self { search, selection, sweep, roles_seen, wants_hits, hits, coverage } = &mut self;
        let pattern = search.pattern.clone();
        let running = Running {
            query: &search.query,
            book: selection.book(),
            matchers: Pool::new(Box::new(move || Matcher::new(pattern.clone()))),
            roles_seen,
            wants_hits,
        };
        let work = |batch: Batch| running.batch(&batch).map(|searched| (batch, searched));
        sweep.advance(
            (selection, ATTEMPTS_AT_ONCE),
            stretch,
            work,
            |(batch, searched)| -> Result<(), E> {
                running.book.room().check_interrupt()?;
                let cells = batch.cells().filter_map(|cell| Some((cell, cell.attempt?)));
                for ((cell, scored), searched) in cells.zip(searched) {
                    coverage.add(searched.finding, scored.outcome);
                    let mut failure = None;
                    running.hand_over(scored, searched.hits, &mut |place, passage| {
                        let visited =
                            visit(Hit { attempt: scored.id, cell, place: &place, passage: &passage });
                        *hits += 1;
                        let wants_more =
                            matches!(visited, Ok(Wanted::Hits)) && running.query.limit != Some(*hits);
                        running.wants_hits.store(wants_more, Ordering::Relaxed);
                        failure = visited.err();
                        running.wanted()
                    })?;
                    failure.map_or(Ok(()), Err)?;
                }
                Ok(())
            },
        )?;
        if sweep.is_done() {
            running.check_roles(coverage)?;
            return Ok(ControlFlow::Break(self.coverage));
        }
        self.selection.let_go();
        Ok(ControlFlow::Continue(self))
    }

    /// How far it has got.
    pub fn progress(&self) -> selection::Progress {
        self.sweep.progress()
    }

    /// The coverage of only the Attempts that it has read so far.
    pub fn so_far(&self) -> &Coverage {
        &self.coverage
    }

    fn finish<E: From<Error> + From<SearchError>>(
        self,
        visit: impl FnMut(Hit<'_>) -> Result<Wanted, E>,
    ) -> Result<Coverage, E> {
        let whole = self.advance(&mut Stretch::endless(), visit)?;
        Ok(whole.break_value().expect("an endless stretch has no pause"))
    }
}

struct Running<'a> {
    query: &'a Query,
    book: &'a Scorebook,
    matchers: Pool<Matcher, Box<dyn Fn() -> Matcher + Send + Sync>>,
    roles_seen: &'a [AtomicBool],
    wants_hits: &'a AtomicBool,
}

/// What a worker found in one Attempt.
struct Searched {
    finding: Finding,
    /// `None` if they did not fit.
    hits: Option<Vec<(Place, Passage)>>,
}

impl Running<'_> {
    fn wanted(&self) -> Wanted {
        if self.wants_hits.load(Ordering::Relaxed) { Wanted::Hits } else { Wanted::Counts }
    }

    fn batch(&self, batch: &Batch) -> Result<Vec<Searched>, SearchError> {
        let mut matcher = self.matchers.get();
        let mut bytes_left = WAITING_BYTES;
        let mut collect = |attempt: &Attempt, snapshots: Snapshots<'_>| {
            let mut hits = Some(Vec::new());
            let finding = self.attempt(attempt, snapshots, &mut matcher, &mut |place, passage| {
                bytes_left = bytes_left.saturating_sub(weight(&place, &passage));
                match hits.as_mut().filter(|_| bytes_left > 0) {
                    Some(hits) => hits.push((place, passage)),
                    None => hits = None,
                }
                if hits.is_some() { Wanted::Hits } else { Wanted::Counts }
            })?;
            Ok::<_, SearchError>(Searched { finding, hits })
        };
        let mut all = Vec::with_capacity(batch.len());
        let mut entries = batch.cells().filter_map(|cell| cell.attempt).peekable();
        let ids = batch.attempts();
        // A thread never holds two snapshots, so the shared one is given up before a long Attachment is opened.
        while entries.peek().is_some() {
            let with_long_attachment = self.book.with_members(&ids, |members| {
                for scored in entries.by_ref() {
                    let attempt = members.attempt(scored)?;
                    if opens_long_attachment(self.query, &attempt) {
                        return Ok::<_, SearchError>(Some(attempt));
                    }
                    all.push(collect(&attempt, Snapshots::Shared(members))?);
                }
                Ok(None)
            })?;
            if let Some(attempt) = with_long_attachment {
                all.push(collect(&attempt, Snapshots::Own(self.book))?);
            }
        }
        Ok(all)
    }

    /// Emits an Attempt's hits, and finds them again if they were not kept.
    fn hand_over(
        &self,
        scored: &Scored,
        hits: Option<Vec<(Place, Passage)>>,
        emit: &mut dyn FnMut(Place, Passage) -> Wanted,
    ) -> Result<(), SearchError> {
        if self.wanted() == Wanted::Counts {
            return Ok(());
        }
        let Some(hits) = hits else {
            let attempt = self.book.with_members(&[], |members| members.attempt(scored))?;
            return self
                .attempt(&attempt, Snapshots::Own(self.book), &mut self.matchers.get(), emit)
                .map(drop);
        };
        for (place, passage) in hits {
            if emit(place, passage) == Wanted::Counts {
                break;
            }
        }
        Ok(())
    }

    fn attempt(
        &self,
        attempt: &Attempt,
        snapshots: Snapshots<'_>,
        matcher: &mut Matcher,
        emit: &mut dyn FnMut(Place, Passage) -> Wanted,
    ) -> Result<Finding, SearchError> {
        let search = AttemptSearch {
            snapshots,
            query: self.query,
            matcher,
            roles_seen: self.roles_seen,
            emit,
            progress: Progress { wanted: self.wanted(), has_match: false },
            finding: Finding::default(),
        };
        search.run(attempt)
    }

    /// A misspelt role would look like a search that found nothing.
    fn check_roles(&self, coverage: &Coverage) -> Result<(), SearchError> {
        for (role, is_seen) in self.query.roles.iter().zip(self.roles_seen) {
            if !is_seen.load(Ordering::Relaxed)
                && !USUAL_ROLES.contains(&role.as_str())
                && coverage.withheld == 0
            {
                return Err(SearchError::UnknownRole(role.clone()));
            }
        }
        Ok(())
    }
}

/// About how much memory a hit takes.
fn weight(place: &Place, passage: &Passage) -> usize {
    let (Place::Message { role: name, .. } | Place::Attachment(name)) = place;
    let lines = passage.before.iter().chain([&passage.line]).chain(&passage.after);
    let text: usize = lines.map(|line| size_of::<Line>() + line.text.len()).sum();
    size_of::<(Place, Passage)>() + name.len() + size_of_val(&passage.ranges[..]) + text
}
