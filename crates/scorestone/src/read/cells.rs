//! A Scorebook's entries, one Scorecard in memory at a time.

use serde::{Serialize, Serializer};

use super::Scorebook;
use crate::record::{Definition, OutcomeFields, Scored, Tile};
use crate::{AttemptId, Damage, Error, Result};

/// One entry of a Scorebook, with its names.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Cell<'a> {
    /// The candidate's label.
    pub candidate: &'a str,
    /// An index into [`Scorebook::candidates`].
    pub candidate_index: usize,
    /// The environment's name.
    pub environment: &'a str,
    /// Its place among the Scorebook's environments, which are sorted by name.
    pub environment_index: usize,
    /// Whether that name starts with its benchmark's and a slash.
    pub qualified: bool,
    /// The definition that the environment had for this entry.
    pub definition: &'a Definition,
    /// Counts the pair's entries from 0.
    pub repetition: u32,
    /// The Attempt; `None` if the entry is missing.
    pub attempt: Option<&'a Scored>,
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'a> {
            candidate: &'a str,
            environment: &'a str,
            repetition: u32,
            attempt: Option<AttemptId>,
            #[serde(flatten)]
            outcome: OutcomeFields,
        }
        let Self { candidate, environment, repetition, attempt, .. } = *self;
        let outcome = attempt.map(|scored| scored.outcome.into()).unwrap_or_default();
        Fields { candidate, environment, repetition, attempt: attempt.map(|scored| scored.id), outcome }
            .serialize(serializer)
    }
}

impl Scorebook {
    /// Visits every entry. The Scorecards are read and verified again, under the same limits and on one
    /// snapshot. A pair's repetitions come together and in order; with this library's tiling, so do a
    /// candidate's environments.
    pub fn for_each_cell<E: From<Error>>(
        &self,
        visit: impl FnMut(Cell<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.cells_of(|_| true, visit)
    }

    /// The same, for the Scorecards that hold a `wanted` candidate.
    pub(crate) fn cells_of<E: From<Error>>(
        &self,
        wanted: impl Fn(usize) -> bool,
        mut visit: impl FnMut(Cell<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut tiles: Vec<&Tile> =
            self.list.tiles.iter().filter(|tile| tile.candidates.clone().any(&wanted)).collect();
        tiles.sort_by_key(|tile| (tile.candidates.start, tile.environments.start));
        let visited = self.room.with_scorecards(&self.access, |reader| {
            for tile in tiles {
                let card = match self.cards.as_ref().and_then(|cards| cards.get(&tile.scorecard)) {
                    Some(kept) => kept.clone(),
                    None => reader.board_tile(tile, u64::MAX)?.into(),
                };
                for entry in &card.entries {
                    let candidate_index = tile.candidates.start + entry.candidate as usize;
                    let column = &card.environments[entry.environment as usize];
                    let visited = visit(Cell {
                        candidate: &self.labels()[candidate_index],
                        candidate_index,
                        environment: &column.name,
                        qualified: card.qualified,
                        definition: &column.definitions[entry.definition as usize],
                        environment_index: tile.environments.start + entry.environment as usize,
                        repetition: entry.repetition,
                        attempt: entry.scored(),
                    });
                    if visited.is_err() {
                        return Ok(Some(visited));
                    }
                }
            }
            Ok(Some(Ok(())))
        })?;
        visited.ok_or(Error::from(Damage::RecordMissing))?
    }
}
