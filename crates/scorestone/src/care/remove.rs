//! Taking names and holds away. Only a collection frees what they kept.

use crate::read::RecordReader;
use crate::record::{Candidate, called};
use crate::rulings::Rulings;
use crate::store::{Hold, Snapshot, Uuid};
use crate::write::Guests;
use crate::write::fates::Fates;
use crate::{ContentId, Damage, Error, Experiment, MergeOptions, Offer, OnConflict, Result, Room};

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
            let mut holds = rows.holds()?.into_iter().filter(|(hold, _)| *hold != Hold::Paused);
            holds.try_for_each(|(hold, _)| rows.release(&hold, None))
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
            let kept = self.entries_without(&batch.reader(), current, label)?;
            let options = MergeOptions { fresh: true, on_conflict: OnConflict::Refuse };
            batch.merge(&self.name, kept, options).map(|merged| merged.id)
        })
    }

    /// The certified entries but for those in the row of this label. Where the reviewed board has no such row,
    /// it is one that is excluded under that name, or was certified under that label.
    fn entries_without(
        &self,
        reader: &RecordReader<'_, impl Snapshot + ?Sized>,
        version: ContentId,
        label: &str,
    ) -> Result<Vec<Offer>> {
        let only = |candidates: &[Candidate]| {
            let found = called(candidates, label);
            if found.len() > 1 { Err(Error::AmbiguousCandidate) } else { Ok(found.min()) }
        };
        let certified = reader.open_book(version)?.ok_or(Damage::RecordMissing)?.list.candidates;
        let rows = reader.open_board(version)?.ok_or(Damage::RecordMissing)?.list.candidates;
        let row = only(&rows)?;
        let submitted = if row.is_none() { only(&certified)?.map(|place| &certified[place]) } else { None };

        let mut entries = reader.offers(version)?;
        let log = reader.current_log(&self.name)?;
        Guests::of(&entries, &log).leave(&mut entries);
        entries.retain(Offer::is_entry);
        let fates = Fates::new(&Rulings::new(&log), &entries);
        let is_meant = |entry: &Offer| {
            let [fate, _] = fates.of(entry);
            if row.is_some() {
                return fate.row_among(&entry.candidate, &rows) == row;
            }
            let is_submitted = submitted == Some(&entry.candidate) && fates.moved(entry).is_none();
            is_submitted || (fate.is_renamed && *fate.name == *label)
        };
        let count = entries.len();
        entries.retain(|entry| !is_meant(entry));
        if entries.len() < count { Ok(entries) } else { Err(Error::NotFound) }
    }
}
