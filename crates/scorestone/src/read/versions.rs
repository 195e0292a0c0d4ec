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
        for (place, entry) in log.iter().enumerate() {
            self.check_interrupt()?;
            let book =
                self.with_scorecards(&access, |reader| reader.open_as_shown(self, entry.version.id))?;
            let tiles = book.ok_or(Error::from(Damage::RecordMissing))?.list.tiles;
            last_use.extend(tiles.into_iter().map(|tile| (tile.layers, place)));
        }

        let mut cards = Kept::default();
        let mut previous = None;
        for (place, entry) in log.into_iter().enumerate() {
            self.check_interrupt()?;
            let book = Scorebook::read_keeping(self, &entry.version.id.into(), access, Some(cards))?;
            let mut book = book.ok_or(Error::from(Damage::RecordMissing))?;
            visit(entry, &book, previous.as_ref())?;
            cards = book.cards.take().unwrap_or_default();
            cards.retain(|id, _| last_use.get(id).is_some_and(|last| *last > place));
            previous = Some(book);
        }
        Ok(())
    }
}
