//! Making Assessments.

use foldhash::HashSet;

use super::prepared::{NewAssessment, Prepared};
use super::reviewed::ReviewedBoard;
use super::reviews::reviewed_summary;
use super::{Experiment, Offer};
use crate::codec::Encoded;
use crate::read::RecordReader;
use crate::record::{Assessment, Logged, Page, Subject};
use crate::store::{Hold, Snapshot};
use crate::summary::Summary;
use crate::{AttemptId, ContentId, Damage, Error, Result, Room};

/// What [`Experiment::assess`] did.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Assessed {
    /// The version that is now current.
    pub id: ContentId,
    /// The one before.
    pub previous: ContentId,
    /// The Assessments that joined the log, those that were pending first.
    pub assessments: Vec<ContentId>,
}

/// An experiment's log with Assessments added.
struct Extended {
    previous: ContentId,
    scorebook: ContentId,
    log: Vec<Logged>,
    /// Where those that were pending start, and where the new ones do.
    pending_from: usize,
    new_from: usize,
}

impl Extended {
    /// Refuses a new Assessment whose subject is not there.
    fn check_subjects(&self, is_met: &[bool]) -> Result<()> {
        let mut earlier = HashSet::default();
        for (place, logged) in self.log.iter().enumerate() {
            let is_there = match logged.subject {
                Subject::Assessment(id) => earlier.contains(&id),
                Subject::Board => true,
                _ => is_met[place],
            };
            if place >= self.new_from && !is_there {
                return Err(Error::NotFound);
            }
            earlier.insert(logged.id());
        }
        Ok(())
    }
}

impl Experiment {
    /// Adds Assessments to the log in order, after any that are pending, and makes one version. If the current
    /// version lacks the subject of one, that is [`Error::NotFound`] and nothing changes.
    pub fn assess(&self, assessments: Vec<NewAssessment>) -> Result<Assessed> {
        let Prepared { assessments, reasons } = Prepared::new(assessments)?;
        self.room.changing(|batch| {
            let extended = self.extended(&batch.reader(), assessments)?;
            let stored = batch.put_review_of(extended.scorebook, &extended.log)?;
            extended.check_subjects(&stored.is_met)?;
            batch.put_reasons(&reasons)?;
            batch.move_name(&self.name, stored.id)?;
            batch.carry_tables(&self.name, Some(extended.previous), stored.id)?;
            batch.rows().release(&Hold::Assessing(self.name.clone()), None)?;
            let assessments = extended.log[extended.pending_from..].iter().map(Logged::id).collect();
            Ok(Assessed { id: stored.id, previous: extended.previous, assessments })
        })
    }

    /// The leaderboard that [`assess`](Self::assess) would give, after the same checks. It writes nothing.
    pub fn preview(&self, assessments: Vec<NewAssessment>) -> Result<Summary> {
        self.preview_with(assessments, |_| {})
    }

    /// The same, and gives `look` the entries of that board.
    pub(crate) fn preview_with(
        &self,
        assessments: Vec<NewAssessment>,
        look: impl FnOnce(&[Offer]),
    ) -> Result<Summary> {
        let assessments = Prepared::new(assessments)?.assessments;
        let summary = self.room.with_snapshot(|rows| {
            let reader = self.room.ordinary(rows);
            let extended = self.extended(&reader, assessments)?;
            let Extended { scorebook, log, .. } = &extended;
            let board = ReviewedBoard::new(reader.offers(*scorebook)?, log)?;
            extended.check_subjects(&board.is_met)?;
            look(board.layout.offers());
            if log.is_empty() {
                return board.layout.summary().map(Some);
            }
            let scorecards = reader.open_book(*scorebook)?.ok_or(Damage::RecordMissing)?.scorecards;
            reviewed_summary(&board, *scorebook, scorecards, log).map(Some)
        })?;
        Ok(Summary { name: Some(self.name.clone()), ..summary.ok_or(Error::NotFound)? })
    }

    /// Keeps Assessments as pending: durable when this returns, and in the version that the next
    /// [`assess`](Self::assess) makes. It suits a judge, whose scores are paid for one by one.
    pub fn keep_assessments(&self, assessments: Vec<NewAssessment>) -> Result<()> {
        let Prepared { assessments, reasons } = Prepared::new(assessments)?;
        let pages = assessments.into_iter().map(|logged| Encoded::new(Page(vec![logged])));
        let pages: Vec<_> = pages.collect::<Result<_>>()?;
        self.room.changing(|batch| {
            batch.rows().version(&self.name, 0)?.ok_or(Error::NotFound)?;
            batch.put_reasons(&reasons)?;
            pages.iter().try_for_each(|page| batch.put_page(page).map(drop))?;
            let ids: Vec<_> = pages.iter().map(|page| page.id.0).collect();
            batch.rows().hold(&Hold::Assessing(self.name.clone()), &ids)
        })
    }

    /// The Assessments that are pending, oldest first.
    pub fn pending_assessments(&self) -> Result<Vec<Logged>> {
        self.room.with_snapshot(|rows| self.pending_in(&self.room.ordinary(rows)))
    }

    fn pending_in(&self, reader: &RecordReader<'_, impl Snapshot + ?Sized>) -> Result<Vec<Logged>> {
        let pages = reader.rows.held(&Hold::Assessing(self.name.clone()))?;
        let mut pending = reader.log(&pages.into_iter().map(ContentId).collect::<Vec<_>>())?;
        pending.sort_by_key(|logged| logged.time_ms);
        Ok(pending)
    }

    fn extended(
        &self,
        reader: &RecordReader<'_, impl Snapshot + ?Sized>,
        new: Vec<Logged>,
    ) -> Result<Extended> {
        let previous = reader.rows.version(&self.name, 0)?.ok_or(Error::NotFound)?.id;
        let scorebook = reader.review(previous)?.map_or(previous, |review| review.scorebook);
        let mut log = reader.current_log(&self.name)?;
        let pending_from = log.len();
        log.extend(self.pending_in(reader)?);
        let new_from = log.len();
        // An id stands for one place in the log, so the same said twice in one instant is a millisecond later.
        let mut ids: HashSet<ContentId> = log.iter().map(Logged::id).collect();
        for mut logged in new {
            while !ids.insert(logged.id()) {
                logged = Logged::new(Assessment { time_ms: logged.time_ms + 1, ..logged.assessment })?;
            }
            log.push(logged);
        }
        Ok(Extended { previous, scorebook, log, pending_from, new_from })
    }
}

impl Room {
    /// These Attempts as subjects of Assessments. One that the Room lacks is [`Error::NotFound`].
    pub fn attempt_subjects(&self, ids: &[AttemptId]) -> Result<Vec<Subject>> {
        let mut headers = self.with_snapshot(|rows| rows.attempt_headers(ids))?;
        headers.resize(ids.len(), None);
        let subject = |header: crate::store::AttemptHeader| Subject::Attempt {
            id: header.id,
            origin: header.provenance.origin,
        };
        headers.into_iter().map(|header| Ok(subject(header.ok_or(Error::NotFound)?.row))).collect()
    }
}
