//! A Scorebook's list: the Scorecards that tile its matrix.

use std::ops::Range;

use scorestone_edn::{Collection, Reader, Writer};

use super::Candidate;
use super::codec::{Record, Validity, read_capped, read_count, require, write_count};
use crate::limits::Caps;
use crate::{ContentId, Field, Limit, Result};

/// One Scorecard's place in the matrix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Tile {
    pub(crate) scorecard: ContentId,
    pub(crate) candidates: Range<usize>,
    pub(crate) environments: Range<usize>,
}

impl Tile {
    /// Tiles are listed in this order, so that each candidate meets its environments in theirs.
    pub(crate) fn order(&self) -> (usize, usize) {
        (self.environments.start, self.candidates.start)
    }

    fn write(writer: &mut Writer, tile: &Self) {
        writer.within(Collection::Vector, |writer| {
            writer.uuid(tile.scorecard.0);
            for side in [&tile.candidates, &tile.environments] {
                write_count(writer, side.start as u64);
                write_count(writer, side.len() as u64);
            }
        });
    }

    fn read(reader: &mut Reader<'_>, caps: &Caps) -> Result<Self> {
        let side = |reader: &mut Reader<'_>, limit| -> Result<Range<usize>> {
            let (start, length): (u32, u32) =
                (read_count(reader, Field::Tiles)?, read_count(reader, Field::Tiles)?);
            caps.check(limit, length)?;
            Ok(start as usize..(start as usize).saturating_add(length as usize))
        };
        reader.within(Collection::Vector, |reader| {
            Ok(Self {
                scorecard: ContentId(reader.uuid()?),
                candidates: side(reader, Limit::Candidates)?,
                environments: side(reader, Limit::Environments)?,
            })
        })
    }
}

/// A Scorebook's payload. The environments' names are in the Scorecards alone, so the list stays small.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Tiling {
    pub(crate) candidates: Vec<Candidate>,
    pub(crate) environments: usize,
    pub(crate) tiles: Vec<Tile>,
}

impl Record for Tiling {
    const KIND: &str = ":scorestone/scorebook";

    fn write(&self, writer: &mut Writer) {
        writer.within(Collection::Map, |writer| {
            writer.word(":candidates").items(&self.candidates, |writer, candidate| candidate.write(writer));
            write_count(writer.word(":environments"), self.environments as u64);
            writer.word(":tiles").items(&self.tiles, Tile::write);
        });
    }

    fn read(reader: &mut Reader<'_>, caps: &Caps) -> Result<Self> {
        reader.within(Collection::Map, |reader| {
            Ok(Self {
                candidates: read_capped(
                    reader.key(":candidates")?,
                    caps,
                    Limit::BookCandidates,
                    Candidate::read,
                )?,
                environments: read_count(reader.key(":environments")?, Field::Environment)?,
                tiles: read_capped(reader.key(":tiles")?, caps, Limit::Scorecards, |r| Tile::read(r, caps))?,
            })
        })
    }

    fn validate(&self) -> Validity {
        self.candidates.iter().try_for_each(Candidate::validate)?;
        require(self.candidates.is_sorted_by(|a, b| a < b), Field::Candidate)?;
        require(!self.tiles.is_empty() && self.tiles.is_sorted_by_key(Tile::order), Field::Tiles)?;
        // Each tile must begin, for all its candidates, just where their last one ended.
        let mut covered = vec![0; self.candidates.len()];
        for tile in &self.tiles {
            let band = covered.get_mut(tile.candidates.clone()).ok_or(Field::Tiles)?;
            require(!band.is_empty() && !tile.environments.is_empty(), Field::Tiles)?;
            require(band.iter().all(|&end| end == tile.environments.start), Field::Tiles)?;
            band.fill(tile.environments.end);
        }
        require(covered.iter().all(|&end| end == self.environments), Field::Tiles)
    }
}

impl Tiling {
    /// The list of a book that has just this Scorecard.
    pub(crate) fn of_one(id: ContentId, card: &super::Scorecard) -> Self {
        let (candidates, environments) = (card.candidates.clone(), card.environments.len());
        let tile = Tile { scorecard: id, candidates: 0..candidates.len(), environments: 0..environments };
        Self { candidates, environments, tiles: vec![tile] }
    }
}
