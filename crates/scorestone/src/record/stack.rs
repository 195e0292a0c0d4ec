//! Joining the Scorecards of a tile whose pairs have more repetitions than one of them holds.

use super::validity::require;
use super::{Column, Entry, Scorecard, Tally};
use crate::Field;

impl Scorecard {
    /// One matrix of valid `layers`, which must have the same candidates and environments. Each pair has the
    /// entries of the first, then those of the second, and so on.
    pub(crate) fn stacked(layers: &[&Self]) -> Result<Self, Field> {
        let first = layers.first().ok_or(Field::Tiles)?;
        require(layers.iter().all(|layer| layer.has_sides_of(first)), Field::Tiles)?;
        let environments: Vec<Column> =
            (0..first.environments.len()).map(|place| joined_column(layers, place)).collect();

        let mut pairs: Vec<(&Self, &[Entry])> = Vec::new();
        for &layer in layers {
            let of_layer = layer.entries.chunk_by(|left, right| left.pair() == right.pair());
            pairs.extend(of_layer.map(|pair| (layer, pair)));
        }
        pairs.sort_by_key(|(_, pair)| pair[0].pair());

        let mut entries: Vec<Entry> =
            Vec::with_capacity(layers.iter().map(|layer| layer.entries.len()).sum());
        for (layer, pair) in pairs {
            let earlier = entries.last().filter(|last| last.pair() == pair[0].pair());
            let first_repetition = earlier.map_or(0, |last| last.repetition + 1);
            let place = pair[0].environment as usize;
            for entry in pair {
                let own = &layer.environments[place].definitions[entry.definition as usize];
                let definition = environments[place].definitions.partition_point(|other| other < own) as u32;
                let repetition = first_repetition + entry.repetition;
                entries.push(Entry { repetition, definition, ..entry.clone() });
            }
        }
        let joined = Self {
            tallies: Tally::all(first.candidates.len(), &entries),
            candidates: first.candidates.clone(),
            environments,
            qualified: first.qualified,
            entries,
        };
        joined.validate().map(|()| joined)
    }

    fn has_sides_of(&self, other: &Self) -> bool {
        let names = self.environments.iter().map(|column| &column.name);
        self.candidates == other.candidates
            && self.qualified == other.qualified
            && names.eq(other.environments.iter().map(|column| &column.name))
    }
}

fn joined_column(layers: &[&Scorecard], place: usize) -> Column {
    let mut definitions =
        Vec::from_iter(layers.iter().flat_map(|layer| &layer.environments[place].definitions));
    definitions.sort_unstable();
    definitions.dedup();
    Column {
        name: layers[0].environments[place].name.clone(),
        definitions: definitions.into_iter().cloned().collect(),
    }
}
