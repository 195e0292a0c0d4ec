//! A Scorebook's list. Version 2 is the same, but a tile may end with further Scorecards.

use std::ops::Range;

use scorestone_edn::{Collection, Reader, Writer};

use crate::codec::parts::*;
use crate::limits::Caps;
use crate::record::{Candidate, Tile, Tiling};
use crate::{ContentId, Field, Limit, Result};

impl Tile {
    fn write_v1(writer: &mut Writer, tile: &Self) {
        writer.within(Collection::Vector, |writer| {
            writer.uuid(tile.layers[0].0);
            for side in [&tile.candidates, &tile.environments] {
                write_count(writer, side.start as u64);
                write_count(writer, side.len() as u64);
            }
            tile.layers[1..].iter().for_each(|layer| writer.uuid(layer.0));
        });
    }

    /// `scorecards` counts those of the whole list.
    fn read_v1(reader: &mut Reader<'_>, caps: &Caps, scorecards: &mut u64) -> Result<Self> {
        let mut layer = |reader: &mut Reader<'_>| -> Result<ContentId> {
            *scorecards += 1;
            caps.check(Limit::Scorecards, *scorecards)?;
            Ok(ContentId(reader.uuid()?))
        };
        let side = |reader: &mut Reader<'_>, limit| -> Result<Range<usize>> {
            let start: u32 = read_count(reader, Field::Tiles)?;
            let length: u32 = read_count(reader, Field::Tiles)?;
            caps.check(limit, length)?;
            Ok(start as usize..(start as usize).saturating_add(length as usize))
        };
        reader.within(Collection::Vector, |reader| {
            let mut layers = vec![layer(reader)?];
            let candidates = side(reader, Limit::Candidates)?;
            let environments = side(reader, Limit::Environments)?;
            while reader.is_at_tag() {
                layers.push(layer(reader)?);
            }
            Ok(Self { layers: layers.into(), candidates, environments })
        })
    }
}

impl Tiling {
    pub(in crate::codec) fn write_v1(&self, writer: &mut Writer) {
        writer.within(Collection::Map, |writer| {
            writer
                .word(":candidates")
                .items(&self.candidates, |writer, candidate| candidate.write_v1(writer));
            write_count(writer.word(":environments"), self.environments as u64);
            writer.word(":tiles").items(&self.tiles, Tile::write_v1);
        });
    }

    pub(in crate::codec) fn read_v1(reader: &mut Reader<'_>, caps: &Caps) -> Result<Self> {
        let mut scorecards = 0;
        reader.within(Collection::Map, |reader| {
            Ok(Self {
                candidates: read_capped(
                    reader.key(":candidates")?,
                    caps,
                    Limit::BookCandidates,
                    Candidate::read_v1,
                )?,
                environments: read_count(reader.key(":environments")?, Field::Environment)?,
                tiles: read_list(reader.key(":tiles")?, |reader| {
                    Tile::read_v1(reader, caps, &mut scorecards)
                })?,
            })
        })
    }
}
