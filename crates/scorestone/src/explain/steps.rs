//! Which Assessments moved which scores and ranks.

use std::collections::BTreeSet;
use std::mem::discriminant;

use foldhash::HashSet;
use serde::Serialize;

use super::grouping::groups;
use super::replay::Replay;
use crate::record::{Action, Logged, Subject};
use crate::review::{Captions, Deed, LogEntry, Move};
use crate::rulings::Rulings;
use crate::{Result, Room, Scorebook};

/// The board is worked out once for each step, so a larger one has fewer: as many as take about this many
/// entries together, within [`FEWEST_STEPS`] and [`MOST_STEPS`].
const ENTRIES_REPLAYED: u64 = 1_000_000;
const FEWEST_STEPS: u64 = 8;
const MOST_STEPS: u64 = 64;

/// How many Assessments of a step are quoted, and how much of each reason.
const MOST_QUOTED: usize = 5;
const MOST_REASON_BYTES: usize = 2000;

/// Assessments of one verb, author and reason, and what they moved. Where that would make too many steps, one
/// has several reasons or authors.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// Such as `overrule`; `None` if they differ.
    pub action: Option<&'static str>,
    /// The kind of their subjects, as in [`Deed::kind`]; `None` if they differ.
    pub kind: Option<&'static str>,
    /// Whether only the earlier board has them, so that the step takes them away.
    pub undone: bool,
    /// How many there are.
    pub count: usize,
    /// How many authors they have.
    pub authors: usize,
    /// How many reasons they give.
    pub reasons: usize,
    /// The first five, with the start of each reason.
    pub assessments: Vec<LogEntry>,
    /// What those of them that are retractions take back.
    pub retracts: Vec<Deed>,
    /// The rows whose name, rank, score or pass rate changed: the largest change of score first.
    pub moved: Vec<Move>,
}

impl Scorebook {
    /// The steps from the board as it was certified to this one.
    pub fn review_steps(&self) -> Result<Vec<Step>> {
        if self.summary().review.is_none() {
            return Ok(Vec::new());
        }
        self.steps_since(&self.certified()?, &[], &self.assessments()?)
    }

    /// The steps from the log of `old` to this board's, all on this board's Attempts.
    pub(crate) fn steps_since(&self, old: &Self, old_log: &[Logged], log: &[Logged]) -> Result<Vec<Step>> {
        // They tell of the whole board's scores and ranks.
        if self.summary().slice.is_some() {
            return Ok(Vec::new());
        }
        let shared = old_log.iter().zip(log).take_while(|(old, new)| old.id() == new.id()).count();
        let entries = self.summary().attempts();
        let most = (ENTRIES_REPLAYED / (entries + log.len() as u64).max(1)).clamp(FEWEST_STEPS, MOST_STEPS);
        let groups = groups(log, shared, most as usize);

        // These come with the Attempts that they are about. No version had those Attempts without them.
        let has_arrivals = old.certified_id() != self.certified_id();
        let is_of_arrival = |place: &usize| match (&log[*place].subject, &log[*place].action) {
            (Subject::Attempt { .. }, Action::Rename { .. }) => has_arrivals,
            (_, action) => matches!(action, Action::Carry { .. }),
        };
        let arrivals: Vec<usize> = (shared..log.len()).filter(is_of_arrival).collect();
        let with_arrivals = |start: &[Logged]| -> Vec<Logged> {
            start.iter().chain(arrivals.iter().map(|&place| &log[place])).cloned().collect()
        };

        let mut replay = Replay::new([old, self], with_arrivals(old_log), log)?;
        let mut steps = Vec::new();
        if shared < old_log.len() {
            let undone = [Vec::from_iter(shared..old_log.len())];
            let moved = replay.advance(with_arrivals(&log[..shared]))?.unwrap_or_default();
            steps
                .push(Step { undone: true, ..Quoting::new(old, old_log, &undone)?.step(&undone[0], moved)? });
        }

        let quoting = Quoting::new(self, log, &groups)?;
        let mut applied: BTreeSet<usize> = (0..shared).chain(arrivals).collect();
        let mut places = Vec::new();
        for group in groups {
            applied.extend(&group);
            places.extend(group);
            let moved = if places.iter().all(|&place| matches!(log[place].action, Action::Tag { .. })) {
                Some(Vec::new())
            } else {
                replay.advance(applied.iter().map(|&place| log[place].clone()).collect())?
            };
            // A group that leaves no board makes one step with the next.
            if let Some(moved) = moved {
                steps.push(quoting.step(&std::mem::take(&mut places), moved)?);
            }
        }
        Ok(steps)
    }
}

/// What it takes to quote the start of each group of a log.
struct Quoting<'a> {
    room: Room,
    rulings: Rulings<'a>,
    captions: Captions,
}

impl<'a> Quoting<'a> {
    fn new(book: &Scorebook, log: &'a [Logged], groups: &[Vec<usize>]) -> Result<Self> {
        let quoted = groups.iter().flat_map(|group| group.iter().take(MOST_QUOTED)).map(|&place| &log[place]);
        let named = quoted.map(|logged| retracted_by(logged, log).unwrap_or(logged).clone());
        let room = book.room_within_limits();
        let captions = Captions::read(&room, book.id(), &named.collect::<Vec<_>>())?;
        Ok(Self { room, rulings: Rulings::new(log), captions })
    }

    fn step(&self, places: &[usize], moved: Vec<Move>) -> Result<Step> {
        let log = self.rulings.log();
        let members = || places.iter().map(|&place| &log[place]);
        let quote = |logged| {
            let mut entry = LogEntry::read(&self.room, logged, &self.captions, &self.rulings)?;
            if let Some(reason) = &mut entry.reason {
                reason.truncate(reason.floor_char_boundary(MOST_REASON_BYTES));
            }
            Ok(entry)
        };
        let assessments: Vec<LogEntry> = members().take(MOST_QUOTED).map(quote).collect::<Result<_>>()?;
        let retracts = members().take(MOST_QUOTED).filter_map(|logged| retracted_by(logged, log));
        let Deed { action, kind, .. } = assessments[0].deed;
        let first_kind = discriminant(&log[places[0]].subject);
        Ok(Step {
            action: members().all(|logged| logged.action.name() == action).then_some(action),
            kind: members().all(|logged| discriminant(&logged.subject) == first_kind).then_some(kind),
            undone: false,
            count: places.len(),
            authors: members().map(|logged| logged.author.name()).collect::<HashSet<_>>().len(),
            reasons: members().filter_map(|logged| Some(logged.reason?.id)).collect::<HashSet<_>>().len(),
            assessments,
            retracts: retracts.map(|logged| self.captions.deed(logged)).collect(),
            moved,
        })
    }
}

fn retracted_by<'a>(retraction: &Logged, log: &'a [Logged]) -> Option<&'a Logged> {
    let Subject::Assessment(id) = retraction.subject else { return None };
    log.iter().find(|earlier| earlier.id() == id)
}
