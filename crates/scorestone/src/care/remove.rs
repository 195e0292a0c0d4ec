//! Taking names and holds away. Only a collection frees what they kept.

use crate::read::RecordReader;
use crate::record::{Candidate, called};
use crate::rulings::Rulings;
use crate::store::{Hold, Snapshot, Uuid};
use crate::{ContentId, Damage, Error, Experiment, MergeOptions, OnConflict, Result, Room};

impl Room {
    /// Removes every old version that is this Scorebook, or else a record that was stored outside any
    /// experiment, or what an unfinished copy of it left. A current version is refused.
    pub fn remove(&self, id: Uuid) -> Result<()> {
        self.changing(|batch| {
            let rows = batch.rows();
            let mut found = false;
            let mut is_current = false;
            for (name, version) in rows.versions(None)?.into_iter().filter(|(_, version)| version.id.0 == id)
            {
                if rows.version(&name, 0)? == Some(version) {
                    is_current = true;
                } else {
                    rows.delete_version(&name, version.number)?;
                    found = true;
                }
            }
            let copying = Hold::Copying(ContentId(id));
            for (hold, only) in [(Hold::Attempts, Some(id)), (Hold::Matrices, Some(id)), (copying, None)] {
                found |= rows.held(&hold)?.into_iter().any(|held| only.is_none_or(|id| id == held));
                rows.release(&hold, only)?;
            }
            match (found, is_current) {
                (true, _) => Ok(()),
                (false, true) => Err(Error::CurrentVersion),
                (false, false) => Err(Error::NotFound),
            }
        })
    }

    /// Removes every experiment of the Room, and every record that was stored outside one.
    pub fn remove_all(&self) -> Result<()> {
        self.changing(|batch| {
            let rows = batch.rows();
            for (name, version) in rows.versions(None)? {
                rows.delete_version(&name, version.number)?;
            }
            rows.holds()?.iter().try_for_each(|(hold, _)| rows.release(hold, None))
        })
    }
}

impl Experiment {
    /// Removes the name, with all its versions and pending Attempts.
    pub fn remove(&self) -> Result<()> {
        self.room.changing(|batch| {
            let name = &self.name;
            let rows = batch.rows();
            let log = rows.versions(Some(name))?;
            if log.is_empty() && batch.pending(name)?.is_empty() && batch.plan(name)?.is_none() {
                return Err(Error::NotFound);
            }
            log.iter().try_for_each(|(_, version)| rows.delete_version(name, version.number))?;
            rows.release(&Hold::Assessing(name.clone()), None)?;
            batch.release_pending(name)
        })
    }

    /// Removes the version that is `back` before the current one.
    pub fn remove_version(&self, back: u32) -> Result<()> {
        self.room.changing(|batch| match batch.rows().version(&self.name, back)? {
            None => Err(Error::NotFound),
            Some(_) if back == 0 => Err(Error::CurrentVersion),
            Some(version) => batch.rows().delete_version(&self.name, version.number),
        })
    }

    /// Publishes a version without the candidate that has this label, and returns its id. A row that
    /// renamings made of several goes whole. An experiment cannot lose its only candidate: that is `Invalid(Entries)`.
    pub fn remove_candidate(&self, label: &str) -> Result<ContentId> {
        self.room.within_ceilings().changing(|batch| {
            batch.publish(&self.name, OnConflict::Refuse)?;
            let current = batch.rows().version(&self.name, 0)?.ok_or(Error::NotFound)?.id;
            let removed = self.certified_as(&batch.reader(), current, label)?;
            let mut kept = Vec::new();
            batch.reader().each_offer(current, |offer| {
                kept.extend((!removed.contains(&offer.candidate)).then_some(offer));
                Ok(())
            })?;
            let options = MergeOptions { fresh: true, on_conflict: OnConflict::Refuse };
            batch.merge(&self.name, kept, options).map(|merged| merged.id)
        })
    }

    /// The certified candidates that make up the row of this label. Where the reviewed board has no such row, it
    /// is the one that was certified under that label.
    fn certified_as(
        &self,
        reader: &RecordReader<'_, impl Snapshot + ?Sized>,
        version: ContentId,
        label: &str,
    ) -> Result<Vec<Candidate>> {
        let only = |candidates: &[Candidate]| match &candidates[called(candidates, label)] {
            [] => Ok(None),
            [only] => Ok(Some(only.clone())),
            _ => Err(Error::AmbiguousCandidate),
        };
        let mut certified = reader.open_book(version)?.ok_or(Damage::RecordMissing)?.list.candidates;
        let rows = reader.open_board(version)?.ok_or(Damage::RecordMissing)?.list.candidates;
        let Some(row) = only(&rows)? else { return Ok(vec![only(&certified)?.ok_or(Error::NotFound)?]) };
        let log = reader.current_log(&self.name)?;
        let rulings = Rulings::new(&log);
        let is_on_board = |row: &Candidate| rows.binary_search(row).is_ok();
        certified.retain(|one| rulings.candidate(one).rows(one).find(is_on_board).as_ref() == Some(&row));
        Ok(certified)
    }
}
