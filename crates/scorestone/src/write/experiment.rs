//! Experiments: names with a log of Scorebooks.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::merge::Merge;
use super::offer::Kind;
use super::{Batch, Draft, Merged, Offer, OnConflict, Sealed, Sealer, uuids};
use crate::prices::Prices;
use crate::record::{Candidate, Scored};
use crate::secrets::Redactor;
use crate::store::{Hold, Snapshot, Version};
use crate::{
    AttemptId, ContentId, Damage, Digest, ImportedTable, LabelledVersion, Name, Reference, Result, Room,
    RunLabel,
};

/// A name in a Room, with its log of Scorebooks and its pending Attempts. The first write creates it.
#[derive(Clone, Debug)]
pub struct Experiment {
    pub(crate) room: Room,
    pub(crate) name: Name,
    pub(super) label: Option<RunLabel>,
    sealer: Arc<Sealer>,
}

/// The latest Attempt that an experiment has had for an origin.
#[derive(Clone, Debug, PartialEq)]
pub struct Recalled {
    /// The Attempt.
    pub scored: Scored,
    /// Its revision. An Attempt that is to replace it needs a higher one.
    pub revision: i64,
    is_current: bool,
}

impl Room {
    /// The experiment called `name`.
    pub fn experiment(&self, name: &str) -> Result<Experiment> {
        Ok(Experiment { room: self.clone(), name: name.parse()?, label: None, sealer: Arc::default() })
    }
}

impl Experiment {
    /// Its name.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// A reference to whichever version is current when it is read.
    pub fn current(&self) -> Reference {
        self.name.clone().into()
    }

    /// Its log, newest first.
    pub fn versions(&self) -> Result<Vec<Version>> {
        self.room.with_snapshot(|rows| {
            Ok(rows.versions(Some(&self.name))?.into_iter().map(|(_, version)| version).collect())
        })
    }

    /// Its log with the labels, newest first.
    pub fn log(&self) -> Result<Vec<LabelledVersion>> {
        self.room.log(&self.name)
    }

    /// Its current Scorebook, with the tables that it holds.
    #[doc(hidden)]
    pub fn tables(&self) -> Result<(Option<ContentId>, Vec<ImportedTable>)> {
        self.room.with_snapshot(|rows| {
            let current = rows.version(&self.name, 0)?.map(|version| version.id);
            Ok((current, self.room.ordinary(rows).tables(&self.name, current)?))
        })
    }

    /// The same experiment, which gives this label to the versions that it publishes.
    pub fn with_label(self, label: impl Into<Option<RunLabel>>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// The same experiment, which prices the tokens of what it records where they have no cost.
    pub fn with_prices(self, prices: Prices) -> Self {
        Self { sealer: Arc::new(Sealer::new(Redactor::default(), Some(prices))), ..self }
    }

    /// Certifies Attempts as pending: durable when this returns, and in the next version that is published.
    /// Secrets are removed, and what a bounded read would refuse moves into Attachments under `overflow/`.
    pub fn record(&self, drafts: impl IntoIterator<Item = Draft>) -> Result<Vec<AttemptId>> {
        let sealed = self.sealer.seal_all(drafts)?;
        let ids = sealed.iter().map(Sealed::id).collect();
        self.room.writing(|batch| batch.record_checked(&self.name, &sealed)).map(|()| ids)
    }

    /// Folds in what is pending and makes the result current. `None` if nothing was.
    pub fn publish(&self, on_conflict: OnConflict) -> Result<Option<Merged>> {
        self.room.writing(|batch| self.publish_in(batch, on_conflict))
    }

    /// The same for a writer that stops early, so that the next one finds its work left over. One that
    /// `has_recorded` may have published all of that already.
    #[doc(hidden)]
    pub fn publish_unfinished(&self, has_recorded: bool) -> Result<Option<Merged>> {
        self.room.writing(|batch| {
            let merged = self.publish_in(batch, OnConflict::Refuse)?;
            if merged.is_some() || (has_recorded && batch.rows().version(&self.name, 0)?.is_some()) {
                batch.note_unfinished(&self.name)?;
            }
            Ok(merged)
        })
    }

    fn publish_in(&self, batch: &Batch, on_conflict: OnConflict) -> Result<Option<Merged>> {
        let merged = batch.publish(&self.name, on_conflict)?;
        if let (Some(merged), Some(label)) = (&merged, &self.label) {
            batch.label(&self.name, merged, label)?;
        }
        Ok(merged)
    }

    /// For each planned cell, the latest Attempt of its origin: pending, current, or from an older version.
    #[doc(hidden)]
    pub fn recall(&self, plan: &[Offer]) -> Result<Vec<Option<Recalled>>> {
        let mut recalled = self.room.with_snapshot(|rows| self.recall_in(rows, plan))?;
        recalled.resize(plan.len(), None);
        Ok(recalled)
    }

    /// Declares that the next version holds exactly these planned cells, besides Attempts that are recorded
    /// from now on. Those that never arrive will be missing, even after a crash. Returns what
    /// [`recall`](Self::recall) does; all of that counts towards the plan.
    #[doc(hidden)]
    pub fn declare(&self, plan: &[Offer]) -> Result<Vec<Option<Recalled>>> {
        self.room.writing(|batch| {
            let mut merge = Merge::new(OnConflict::Refuse);
            plan.iter().try_for_each(|offer| merge.add(offer.clone(), None).map(drop))?;
            let id = batch.put_scorebook(&merge.finish()?)?;
            // Work that was done under another plan gets its own version first, so that the log keeps it.
            if batch.plan(&self.name)? != Some(id) && !batch.pending(&self.name)?.is_empty() {
                batch.publish(&self.name, OnConflict::Refuse)?;
            }
            let recalled = self.recall_in(batch.rows(), plan)?;
            let older = recalled.iter().flatten().filter(|found| !found.is_current);
            let older: Vec<AttemptId> = older.map(|found| found.scored.id).collect();
            batch.rows().hold(&Hold::Pending(self.name.clone()), &uuids(&older))?;
            batch.rows().release(&Hold::Plan(self.name.clone()), None)?;
            batch.rows().hold(&Hold::Plan(self.name.clone()), &[id.0])?;
            Ok(recalled)
        })
    }

    fn recall_in(&self, rows: &dyn Snapshot, plan: &[Offer]) -> Result<Vec<Option<Recalled>>> {
        let reader = self.room.ordinary(rows);
        let mut latest: HashMap<Digest, Option<Recalled>> =
            plan.iter().filter_map(|offer| Some((offer.origin()?, None))).collect();
        let consider = |latest: &mut HashMap<Digest, Option<Recalled>>, offer: Offer, is_current| {
            if let Kind::Attempt { scored, provenance, .. } = offer.kind
                && let Some(known) = latest.get_mut(&provenance.origin)
                && known.as_ref().is_none_or(|known| known.revision < provenance.revision)
            {
                *known = Some(Recalled { scored, revision: provenance.revision, is_current });
            }
        };
        let pending: Vec<AttemptId> =
            rows.held(&Hold::Pending(self.name.clone()))?.into_iter().map(AttemptId).collect();
        reader.each_attempt(&pending, |attempt| {
            consider(&mut latest, Offer::of(&attempt, attempt.content_id()), true)
        })?;
        let mut seen = HashSet::default();
        for (age, (_, version)) in rows.versions(Some(&self.name))?.into_iter().enumerate() {
            let is_open =
                |offer: &&Offer| age == 0 || offer.origin().is_some_and(|origin| latest[&origin].is_none());
            let wanted: HashSet<&Candidate> = plan.iter().filter(is_open).map(Offer::candidate).collect();
            if wanted.is_empty() {
                break;
            }
            self.room.check_interrupt()?;
            let list = reader.open_book(version.id)?.ok_or(Damage::RecordMissing)?.list;
            for tile in &list.tiles {
                let candidates = &list.candidates[tile.candidates.clone()];
                if candidates.iter().any(|candidate| wanted.contains(candidate))
                    && seen.insert(tile.layers.clone())
                {
                    let offers = reader.offers_of_tile(tile)?;
                    offers.into_iter().for_each(|offer| consider(&mut latest, offer, age == 0));
                }
            }
        }
        Ok(plan.iter().map(|offer| latest.get(&offer.origin()?)?.clone()).collect())
    }
}
