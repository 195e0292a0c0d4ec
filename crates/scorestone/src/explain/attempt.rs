//! What each experiment made of one Attempt.

use std::collections::BTreeMap;

use serde::Serialize;

use super::decisions::Decision;
use crate::error::separate_damage;
use crate::read::RecordReader;
use crate::record::{Attempt, Logged, Outcome, Tile};
use crate::review::{Captions, LogEntry};
use crate::rulings::Rulings;
use crate::selection::owned_tags;
use crate::write::layout::column_name;
use crate::{ContentId, Damage, Name, Reference, Result, Room, Scorebook};

/// How many of the Assessments that bear on an Attempt are quoted, from the latest.
const MOST_QUOTED: usize = 50;

/// An Attempt in the current version of a reviewed experiment.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AttemptReview {
    /// The experiment.
    pub experiment: Name,
    /// Its current version.
    pub version: ContentId,
    /// What it made of the Attempt; `None` if that could not be read.
    #[serde(flatten)]
    pub treatment: Option<Treatment>,
    /// Why it could not be read. The experiment may or may not have the Attempt.
    pub error: Option<String>,
}

/// What a Review made of an Attempt.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Treatment {
    /// Its candidate's name there.
    pub candidate: String,
    /// Its environment's.
    pub environment: String,
    /// Its outcome there; `None` if it is excluded.
    pub outcome: Option<Outcome>,
    /// Whether it is off the board, on its own or with its candidate or environment.
    pub excluded: bool,
    /// `overrule` or `adopt`, if one of them gave it that outcome.
    pub decided_by: Option<&'static str>,
    /// Whether that, or its own exclusion, was said of an earlier revision of it, and wants another look.
    pub revised: bool,
    /// Whether it keeps its verdict because it lacks the score that was adopted.
    pub unscored: bool,
    /// Its latest score of each name. One that only passes or fails is 1 or 0.
    pub scores: BTreeMap<String, f64>,
    /// Its own tags.
    pub tags: BTreeMap<String, String>,
    /// The latest 50 Assessments that bear on it and are not retracted, in order.
    pub assessments: Vec<LogEntry>,
    /// How many earlier ones are left out.
    pub earlier_assessments: usize,
}

/// The log of a Review whose Scorebook has the Attempt.
struct Holder {
    log: Vec<Logged>,
    qualified: bool,
}

impl Room {
    /// What the current version of each reviewed experiment that has `attempt` made of it, by name. It reads
    /// a few Scorecards of each, within the ceilings unless the Room is unbounded.
    pub fn reviews_of(&self, attempt: &Attempt) -> Result<Vec<AttemptReview>> {
        let room = self.within_ceilings();
        let mut versions = room.with_snapshot(|rows| rows.versions(None))?;
        versions.dedup_by(|later, first| later.0 == first.0);
        let mut reviews = Vec::new();
        for (experiment, version) in versions {
            let holder = room.with_snapshot(|rows| holder(&room.ordinary(rows), version.id, attempt));
            let treatment =
                holder.and_then(|found| found.map(|found| found.treatment(&room, attempt)).transpose());
            // Another experiment's damage is no reason to refuse a sound Attempt.
            let (treatment, error) = match separate_damage(treatment)? {
                Ok(None) => continue,
                Ok(treatment) => (treatment, None),
                Err(error) => (None, Some(error.to_string())),
            };
            reviews.push(AttemptReview { experiment, version: version.id, treatment, error });
        }
        Ok(reviews)
    }

    /// What one version made of `attempt`. `None` unless that version is reviewed and has the Attempt.
    pub fn treatment(&self, version: &Reference, attempt: &Attempt) -> Result<Option<Treatment>> {
        let room = self.within_ceilings();
        let found = room.with_snapshot(|rows| {
            let reader = room.ordinary(rows);
            reader.resolve(version)?.map_or(Ok(None), |(id, _)| holder(&reader, id, attempt))
        })?;
        found.map(|found| found.treatment(&room, attempt)).transpose()
    }
}

/// What a reviewed board made of its Attempts, for a caller that asks about many of them.
pub struct Treatments<'a> {
    room: &'a Room,
    rulings: Rulings<'a>,
    qualified: bool,
}

impl<'a> Treatments<'a> {
    /// `log` has the [`assessments`](Scorebook::assessments) of `book`.
    pub fn new(book: &'a Scorebook, log: &'a [Logged]) -> Self {
        Self { room: book.room(), rulings: Rulings::new(log), qualified: book.is_qualified() }
    }

    /// What it made of an Attempt that it has, or has excluded.
    pub fn of(&self, Attempt { id, facts, .. }: &Attempt) -> Result<Treatment> {
        let Self { room, rulings, .. } = self;
        let log = rulings.log();
        let candidate = rulings.row(&facts.candidate, Some(facts.provenance.origin));
        let environment = rulings.environment(&facts.environment, self.qualified);
        let ruling = rulings.attempt(*id, facts.provenance.origin, [&candidate, &environment]);
        let is_excluded_by_name = candidate.is_excluded || environment.is_excluded;
        let excluded = ruling.is_excluded || is_excluded_by_name;

        let mut places = [ruling.places, &candidate.places, &environment.places].concat();
        places.extend(ruling.decided.map(|(_, place)| place));
        places.sort_unstable();
        places.dedup();
        let earlier_assessments = places.len().saturating_sub(MOST_QUOTED);
        let captions = Captions::of_names(self.qualified);
        let quote = |&place: &usize| LogEntry::read(room, &log[place], &captions, rulings);
        Ok(Treatment {
            candidate: candidate.name.to_string(),
            environment: environment.name.to_string(),
            outcome: (!excluded).then(|| ruling.decided.map_or(facts.outcome, |(outcome, _)| outcome)),
            excluded,
            decided_by: Decision::of(&ruling, log).filter(|_| !excluded).map(|one| one.action),
            revised: ruling.is_revised && !is_excluded_by_name,
            unscored: ruling.is_unscored && !excluded,
            scores: rulings.scores(ruling.places),
            tags: owned_tags(rulings, ruling.places.to_vec()),
            assessments: places[earlier_assessments..].iter().map(quote).collect::<Result<_>>()?,
            earlier_assessments,
        })
    }
}

fn holder(reader: &RecordReader<'_>, version: ContentId, attempt: &Attempt) -> Result<Option<Holder>> {
    let Some(review) = reader.review(version)? else { return Ok(None) };
    let list = reader.open_book(review.scorebook)?.ok_or(Damage::RecordMissing)?.list;
    let Ok(row) = list.candidates.binary_search(&attempt.facts.candidate) else { return Ok(None) };
    let tiles: Vec<&Tile> = list.tiles.iter().filter(|tile| tile.candidates.contains(&row)).collect();

    // A candidate's tiles are in the order of their environments' names.
    let environment = &attempt.facts.environment;
    let mut range = 0..tiles.len();
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        let card = reader.tile(tiles[middle])?;
        if card.members().any(|scored| scored.id == attempt.id) {
            return Ok(Some(Holder { log: reader.log(&review.pages)?, qualified: card.qualified }));
        }
        if column_name(environment, card.qualified) < card.environments[0].name {
            range.end = middle;
        } else {
            range.start = middle + 1;
        }
    }
    Ok(None)
}

impl Holder {
    fn treatment(&self, room: &Room, attempt: &Attempt) -> Result<Treatment> {
        Treatments { room, rulings: Rulings::new(&self.log), qualified: self.qualified }.of(attempt)
    }
}
