//! What comparisons ask of a Scorebook besides its cells.

use foldhash::HashSet;
use itertools::Itertools;

use super::reader::Access;
use super::{ATTEMPTS_AHEAD, LabelledVersion, Scorebook};
use crate::limits::Caps;
use crate::notes::TableLogs;
use crate::record::Facts;
use crate::{AttemptId, ContentId, Damage, Name, Result, parallel};

impl Scorebook {
    /// For each candidate, the Scorecards that hold its entries.
    pub(crate) fn scorecards_by_candidate(&self) -> Vec<Vec<ContentId>> {
        let mut all = vec![Vec::new(); self.candidates().len()];
        for (place, tile) in self.list.tiles.iter().enumerate() {
            all[self.rows_of(place)].iter_mut().for_each(|own| own.extend(tile.layers.iter()));
        }
        all
    }

    /// Those of one of its Attempts.
    pub(crate) fn facts(&self, id: AttemptId) -> Result<Facts> {
        Ok(self.map_facts(&[id], |facts| facts)?.remove(0))
    }

    /// Reads some of its Attempts on all cores, and keeps what `take` makes of the facts of each.
    pub(crate) fn map_facts<T: Send>(
        &self,
        ids: &[AttemptId],
        take: impl Fn(Facts) -> T + Sync,
    ) -> Result<Vec<T>> {
        let taken = parallel::map(ids.chunks(ATTEMPTS_AHEAD).collect(), |ids| {
            self.room.reading_attempts(&self.at_ceilings(), ids, |reader| {
                let read =
                    |&id| Ok(take(reader.attempt(id)?.ok_or(Damage::RecordMissing)?.into_record().facts));
                ids.iter().map(read).collect::<Result<Vec<_>>>()
            })
        })?;
        Ok(taken.into_iter().flatten().collect())
    }

    /// The same for a caller that may soon have seen enough. It reads one Attempt, and then ever more at a time.
    pub(crate) fn facts_in_turn<T: Send>(
        &self,
        mut ids: impl Iterator<Item = AttemptId>,
        take: impl Fn(Facts) -> T + Sync,
    ) -> impl Iterator<Item = Result<T>> {
        let sizes = [1, 16, ATTEMPTS_AHEAD].into_iter().chain(std::iter::repeat(8 * ATTEMPTS_AHEAD));
        let batches = sizes.map(move |size| Vec::from_iter(ids.by_ref().take(size)));
        batches.take_while(|ids| !ids.is_empty()).map(move |ids| self.map_facts(&ids, &take)).flatten_ok()
    }

    /// The series of some of its Attempts, by their headers. These are not verified, so they only say where to look.
    pub(crate) fn stated_series(&self, ids: &[AttemptId]) -> Result<Vec<i64>> {
        let series = parallel::map(ids.chunks(ATTEMPTS_AHEAD).collect(), |ids| {
            let headers = self
                .room
                .with_attempts(&self.at_ceilings(), |reader| reader.rows.attempt_headers(ids).map(Some))?;
            let stated = headers.into_iter().flatten().flatten();
            Ok(stated.map(|header| header.row.provenance.position.series).collect::<Vec<_>>())
        })?;
        Ok(series.concat())
    }

    /// The lowest and the highest of those in each of some of its Scorecards, where the store can tell.
    pub(crate) fn stated_ranges(&self, scorecards: Vec<ContentId>) -> Result<Vec<Option<[i64; 2]>>> {
        parallel::map_many(scorecards, |id| {
            self.room.with_scorecards(&self.access, |reader| {
                let header = reader.rows.matrix_header(id)?;
                header.map_or(Ok(None), |header| reader.rows.series_of_members(header.key))
            })
        })
    }

    /// The versions of its experiment up to itself, newest first. There are none if no experiment has it.
    pub(crate) fn log(&self) -> Result<Vec<LabelledVersion>> {
        let experiments = self.experiments()?;
        let Some(name) = experiments.iter().min() else { return Ok(Vec::new()) };
        let log = self.room.log(name)?.into_iter();
        Ok(log.skip_while(|entry| entry.version.id != self.version).collect())
    }

    /// Another version, through the same reader.
    pub(crate) fn other(&self, id: ContentId) -> Result<Self> {
        Ok(Self::read_keeping(&self.room, &id.into(), self.access, None)?.ok_or(Damage::RecordMissing)?)
    }

    pub(crate) fn table_logs(&self) -> Result<TableLogs> {
        let logs = self
            .room
            .with_scorecards(&self.at_ceilings(), |reader| reader.table_logs(self.version).map(Some));
        Ok(logs?.unwrap_or_default())
    }

    /// The experiment that it was asked for by, or else all that have it as a version.
    pub(crate) fn experiments(&self) -> Result<HashSet<Name>> {
        let versions = self.room.with_snapshot(|rows| rows.versions(self.summary().name.as_ref()))?;
        Ok(versions
            .into_iter()
            .filter(|(_, version)| version.id == self.version)
            .map(|(name, _)| name)
            .collect())
    }

    /// The bounded readers of other records, unless the caller chose the ordinary one for the book.
    pub(crate) fn at_ceilings(&self) -> Access {
        match self.access {
            Access::Bounded(_) => Access::Bounded(Caps::CEILINGS),
            Access::Ordinary => Access::Ordinary,
        }
    }
}
