//! Reading all versions of an experiment, and each Scorecard once.

use foldhash::HashMap;

use super::reader::Access;
use super::tile::Kept;
use super::{LabelledVersion, Scorebook};
use crate::{Damage, Error, Name, Result, Room, ScorebookLimits};

impl Room {
    /// Visits each version, the oldest first, with a Scorebook that reads nothing more to give its cells, and
    /// the one before it. A Scorecard is kept until the last version that has it.
    /// Without `limits` the readers are the ordinary ones.
    pub(crate) fn each_version<E: From<Error>>(
        &self,
        name: &Name,
        limits: Option<&ScorebookLimits>,
        mut visit: impl FnMut(LabelledVersion, &Scorebook, Option<&Scorebook>) -> Result<(), E>,
    ) -> Result<(), E> {
        let access = limits.map_or(Access::Ordinary, |limits| Access::Bounded(limits.0));
        let mut log = self.log(name)?;
        log.reverse();
        let mut last_use = HashMap::default();
        let mut last_stacking = HashMap::default();
        let mut cards = Kept::default();
        for (place, entry) in log.iter().enumerate() {
            self.check_interrupt()?;
            let book =
                self.with_scorecards(&access, |reader| reader.open_as_shown(self, entry.version.id))?;
            let tiles = book.ok_or(Error::from(Damage::RecordMissing))?.list.tiles;
            for tile in tiles.iter().filter(|tile| last_use.insert(tile.layers.clone(), place).is_none()) {
                cards
                    .restacked
                    .extend(tile.scorecards().filter(|&id| last_stacking.insert(id, place).is_some()));
            }
        }

        let mut previous = None;
        for (place, entry) in log.into_iter().enumerate() {
            self.check_interrupt()?;
            let book = Scorebook::read_keeping(self, &entry.version.id.into(), access, Some(cards))?;
            let mut book = book.ok_or(Error::from(Damage::RecordMissing))?;
            visit(entry, &book, previous.as_ref())?;
            cards = book.cards.take().unwrap_or_default();
            cards.tiles.retain(|layers, _| last_use.get(layers).is_some_and(|last| *last > place));
            cards.layers.retain(|id, _| last_stacking.get(id).is_some_and(|last| *last > place));
            previous = Some(book);
        }
        Ok(())
    }
}
