//! What a snapshot reads and a transaction writes.
#![expect(missing_docs, reason = "only stores see these, and some methods do just what their names say")]

use std::ops::RangeInclusive;

use uuid::Uuid;

use super::rows::*;
use super::{Borrower, Identity, StreamRequest, Survey, Surveyed};
use crate::limits::Prefix;
use crate::record::{ImportRules, Outcome, Run, Tally};
use crate::{AttemptId, ContentId, Digest, Error, Name, Result, RunId, Unsupported};

/// What every read needs. A lookup of several ids answers in their order.
pub trait PayloadRows {
    fn room(&self) -> RoomKey;

    /// The id that the ledger's artifact store must carry, if it has one.
    fn artifact_store(&self) -> Result<Option<Uuid>>;

    /// Where one part of each payload is kept, without its bytes.
    fn payloads(&self, class: Class, part: u32, ids: &[ContentId]) -> Result<Vec<Option<Keyed<PayloadRow>>>>;

    fn lend(&self, payload: RowKey, request: StreamRequest, borrower: Borrower<'_>) -> Result<()>;

    /// Lends several in turn, in their order. A remote store can ask for them all at once.
    fn lend_each(&self, payloads: &[RowKey], request: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        payloads.iter().try_for_each(|&payload| self.lend(payload, request, borrower))
    }

    /// Up to two ids in `range`, which is enough to tell whether a prefix is unique.
    fn ids_within(&self, kind: IdKind, range: RangeInclusive<Uuid>) -> Result<Vec<Uuid>>;
}

/// The projection of Attempts.
pub trait AttemptRows: PayloadRows {
    /// The headers of those Attempts that the Room owns.
    fn attempt_headers(&self, ids: &[AttemptId]) -> Result<Vec<Option<Keyed<AttemptHeader>>>>;

    /// The start of one of an Attempt's relations, in order.
    fn links(&self, attempt: RowKey, relation: Relation, prefix: Prefix) -> Result<Vec<Link>>;

    /// Visits the start of each Attempt's links, by relation and in order. A store may leave out any Attempt whole,
    /// and is then asked for its [`links`](Self::links).
    fn first_links(
        &self,
        _attempts: &[RowKey],
        _prefix: Prefix,
        _visit: &mut dyn FnMut(RowKey, Relation, Link),
    ) -> Result<()> {
        Ok(())
    }

    /// Those Runs that the Room owns.
    fn runs(&self, ids: &[RunId]) -> Result<Vec<Option<Run>>>;
}

/// The projection of Scorecards and Scorebooks, and the names that lead to them.
pub trait ScorecardRows: PayloadRows {
    /// The header, if the Room owns that Scorecard or Scorebook.
    fn matrix_header(&self, id: ContentId) -> Result<Option<Keyed<MatrixHeader>>>;

    /// Whether each call is a round trip, so that a reader had better ask for many Scorecards at once.
    fn is_remote(&self) -> bool {
        false
    }

    fn matrix_headers(&self, ids: &[ContentId]) -> Result<Vec<Option<Keyed<MatrixHeader>>>> {
        ids.iter().map(|&id| self.matrix_header(id)).collect()
    }

    /// What the next three give for each of these Scorecards.
    fn first_relations(&self, scorecards: &[RowKey], prefix: Prefix) -> Result<Vec<ScorecardRelations>> {
        let relations = |&key: &RowKey| {
            Ok(ScorecardRelations {
                counted: self.count_members(key, prefix)?,
                tallies: self.tallies(key, prefix)?,
                members: self.members(key, prefix)?,
            })
        };
        scorecards.iter().map(relations).collect()
    }

    /// Counts a Scorecard's Attempts, no further than `prefix` and without looking at them.
    fn count_members(&self, scorecard: RowKey, prefix: Prefix) -> Result<u64>;

    /// The start of a Scorecard's tallies, in order.
    fn tallies(&self, scorecard: RowKey, prefix: Prefix) -> Result<Vec<Tally>>;

    /// The headers of the start of a Scorecard's Attempts, in order, leaving out any that are gone.
    fn members(&self, scorecard: RowKey, prefix: Prefix) -> Result<Vec<Member>>;

    /// The lowest and the highest series in the headers of a Scorecard's Attempts, if the store can tell.
    fn series_of_members(&self, _scorecard: RowKey) -> Result<Option<[i64; 2]>> {
        Ok(None)
    }

    /// The start of a Scorebook's Scorecards, in order.
    fn tiles(&self, scorebook: RowKey, prefix: Prefix) -> Result<Vec<ContentId>>;

    /// The version of an experiment that is `back` before its newest.
    fn version(&self, experiment: &Name, back: u32) -> Result<Option<Version>>;

    /// Counts an experiment's pending Attempts, no further than `prefix`.
    fn count_pending(&self, experiment: &Name, prefix: Prefix) -> Result<u64>;

    /// The start of a record's Annexes, by id.
    fn annexes_of(&self, _subject: Uuid, _prefix: Prefix) -> Result<Vec<ContentId>> {
        Ok(Vec::new())
    }
}

/// Everything that can be read, with listings.
pub trait Snapshot: AttemptRows + ScorecardRows {
    /// The next `limit` headers that match, by id.
    fn list_attempts(&self, filter: &HeaderFilter, limit: u32) -> Result<Vec<Keyed<AttemptHeader>>>;

    fn count_attempts(&self) -> Result<u64>;

    /// The keys of those Attempts that the Room owns.
    fn attempt_keys(&self, ids: &[AttemptId]) -> Result<Vec<Option<RowKey>>> {
        Ok(self.attempt_headers(ids)?.into_iter().map(|header| Some(header?.key)).collect())
    }

    /// The headers of a Scorecard's Attempts, in order. `None` if it is as quick to ask for them by id.
    fn headers_of_members(&self, _scorecard: ContentId) -> Result<Option<Vec<Keyed<AttemptHeader>>>> {
        Ok(None)
    }

    /// The next `limit` Attempts by id, however damaged their headers are.
    fn attempt_ids(&self, after: Option<AttemptId>, limit: u32) -> Result<Vec<Keyed<AttemptId>>>;

    /// The ids of all Scorecards and Scorebooks, in order.
    fn matrix_ids(&self) -> Result<Vec<ContentId>>;

    /// The Runs that `parent` started, by id.
    fn child_runs(&self, parent: RunId) -> Result<Vec<Run>>;

    /// The versions of one experiment or of all, by name and then newest first.
    fn versions(&self, experiment: Option<&Name>) -> Result<Vec<(Name, Version)>>;

    /// The ids under one hold, in order.
    fn held(&self, hold: &Hold) -> Result<Vec<Uuid>>;

    /// Every hold, with how many ids it has.
    fn holds(&self) -> Result<Vec<(Hold, u64)>>;

    fn each_payload(&self, visit: &mut dyn FnMut(PayloadKey, Keyed<PayloadRow>)) -> Result<()>;

    /// Visits all the links of some Attempts, those of each relation in order.
    fn each_link(&self, attempts: &[RowKey], visit: &mut dyn FnMut(RowKey, Relation, Link)) -> Result<()>;

    /// Visits every Attempt's link to Messages or an Attachment.
    fn each_evidence(&self, visit: &mut dyn FnMut(AttemptId, Relation, ContentId)) -> Result<()>;

    /// The outcome of any one of an experiment's pending Attempts that is no fault.
    fn pending_verdict(&self, _experiment: &Name) -> Result<Option<Outcome>> {
        Ok(None)
    }

    /// Each Attempt that has one of these origins, with the hash of its candidate's name. `None` if that would
    /// take a look at all of them.
    fn attempts_of_origins(&self, _origins: &[Digest]) -> Result<Option<Vec<(AttemptId, i64)>>> {
        Ok(None)
    }

    /// Those Scorecards of a Scorebook that may have missing entries.
    fn scorecards_with_gaps(&self, scorebook: RowKey) -> Result<Vec<ContentId>> {
        self.tiles(scorebook, Prefix::one_past(1 << 62))
    }

    fn annexes(&self) -> Result<Vec<AnnexRow>> {
        Ok(Vec::new())
    }

    /// Adds what can be read of one table to `survey`, and names the rows that cannot. The default is for a store
    /// whose listings do not fail in part.
    fn survey(&self, table: Surveyed, survey: &mut Survey) -> Result<()> {
        match table {
            Surveyed::Versions => survey.versions = self.versions(None)?,
            Surveyed::Matrices => survey.matrices = self.matrix_ids()?,
            Surveyed::Annexes => survey.annexes = self.annexes()?,
            Surveyed::Holds => {
                for (hold, _) in self.holds()? {
                    survey.holds.extend(self.held(&hold)?.into_iter().map(|id| (hold.clone(), id)));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The rules that each Attempt was imported by, where they are recorded.
    fn import_rules(&self, attempts: &[RowKey]) -> Result<Vec<Option<ImportRules>>> {
        Ok(vec![None; attempts.len()])
    }
}

/// The one write in progress in a Room. It sees its own changes, and dropping it undoes them.
pub trait Transaction: Snapshot {
    /// Records the artifact store's id, unless one is recorded. Returns whether it did.
    fn bind_artifact_store(&self, id: Uuid) -> Result<bool>;

    /// What tells this database from a copy of it, unless it is a file.
    fn identity(&self) -> Result<Identity> {
        Ok(Identity::default())
    }

    /// Whether the ledger's format has payloads that are compressed with its dictionary.
    fn has_dictionary(&self) -> Result<bool> {
        Ok(false)
    }

    /// Whether another writer is known to wait for this one.
    fn is_awaited(&self) -> Result<bool> {
        Ok(false)
    }

    /// How far any of the ledger's Rooms has come.
    fn write_count(&self, _room: RoomKey) -> Result<Option<WriteCount>> {
        Ok(None)
    }

    /// Records how far this Room has come. Returns whether the store keeps that.
    fn set_write_count(&self, _count: WriteCount) -> Result<bool> {
        Ok(false)
    }

    /// Adds payload rows, each with its bytes unless it is withheld or in the artifact store.
    fn insert_payloads(&self, payloads: &[(PayloadKey, PayloadRow, Option<&[u8]>)]) -> Result<()>;

    /// Removes every part of these payloads.
    fn delete_payloads(&self, class: Class, ids: &[ContentId]) -> Result<()>;

    fn insert_runs(&self, runs: &[Run]) -> Result<()>;

    fn delete_runs(&self, ids: &[RunId]) -> Result<()>;

    /// Adds Attempts. One that is being repaired has its former key, which Scorecards may refer to.
    fn insert_attempts(&self, attempts: &[(Option<RowKey>, &AttemptProjection)]) -> Result<()>;

    /// The key of an Attempt, however damaged its header is.
    fn attempt_key(&self, id: AttemptId) -> Result<Option<RowKey>>;

    /// Removes Attempts with their relations.
    fn delete_attempts(&self, keys: &[RowKey]) -> Result<()>;

    fn insert_scorecard(&self, header: &MatrixHeader, members: &[RowKey], tallies: &[Tally]) -> Result<()>;

    fn insert_scorecards(&self, cards: &[ScorecardProjection<'_>]) -> Result<()> {
        cards.iter().try_for_each(|card| self.insert_scorecard(&card.header, card.members, card.tallies))
    }

    fn insert_scorebook(&self, header: &MatrixHeader, tiles: &[ContentId]) -> Result<()>;

    /// Removes a Scorecard or Scorebook with its relations, if it is there.
    fn delete_matrix(&self, id: ContentId) -> Result<()>;

    /// Adds a version. It must fail if the experiment already has one of that number.
    fn insert_version(&self, experiment: &Name, version: &Version) -> Result<()>;

    fn delete_version(&self, experiment: &Name, number: u64) -> Result<()>;

    /// Puts ids under a hold, where they are not yet.
    fn hold(&self, hold: &Hold, ids: &[Uuid]) -> Result<()>;

    /// Releases one id from a hold, or all of them.
    fn release(&self, hold: &Hold, id: Option<Uuid>) -> Result<()>;

    /// Adds an Annex that the Room lacks.
    fn insert_annex(&self, _annex: AnnexRow) -> Result<()> {
        Err(Error::Unsupported(Unsupported::Annexes))
    }

    /// Removes an Annex, if it is there.
    fn delete_annex(&self, _annex: AnnexRow) -> Result<()> {
        Ok(())
    }

    /// Records other rules for Attempts that are stored.
    fn replace_import_rules(&self, _rules: &[(RowKey, &ImportRules)]) -> Result<()> {
        Ok(())
    }

    /// Makes every change durable, or none.
    fn commit(self: Box<Self>) -> Result<()>;
}
