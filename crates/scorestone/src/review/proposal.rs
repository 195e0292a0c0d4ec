//! Assessments that are checked against a board, and wait to be tried or made.

use super::checks::Extended;
use super::correction::{Board, moves};
use super::deed::Captions;
use super::drafting::{Drafting, Naming};
use super::flips::{Flips, Outcomes, outcomes};
use super::roster::Roster;
use super::{AbsentPair, Act, Correction, Made, Request, ReviewError, TableRow};
use crate::record::{Action, Assessment, Logged, Reason};
use crate::rulings::Agreements;
use crate::summary::Summary;
use crate::{ContentId, Damage, Error, Experiment, NewAssessment, Offer, Result, Scorebook, Selection};

/// How many refused rows of a table are reported.
const MOST_REFUSED: usize = 10;

/// Assessments whose subjects an experiment's current version has. Making one changes nothing.
#[derive(Debug)]
pub struct Proposal {
    experiment: Experiment,
    book: Scorebook,
    drafts: Vec<NewAssessment>,
    /// The book's log, and after it a stand-in for each draft.
    log: Vec<Logged>,
    absent_pairs: Vec<AbsentPair>,
    agreement: Option<Agreements>,
}

impl Proposal {
    /// The Assessments that one request comes to. An experiment without a version is [`Error::NotFound`].
    pub fn new(experiment: &Experiment, request: Request) -> Result<Self, ReviewError> {
        let mut drafting = start(experiment)?;
        drafting.add(request.clone(), Naming::Filter)?;
        let mut proposal = Self::checked(experiment, drafting, |mut refused| refused.swap_remove(0).1)?;
        if let Act::Adopt { score, scale } = &request.act {
            let attempts = Selection::new(&proposal.book, &request.filter)?.attempts()?;
            proposal.agreement = Some(proposal.book.agreement(score.trim(), *scale, &attempts)?);
        }
        Ok(proposal)
    }

    /// The Assessments of a table, all or none. Rows act in order, so a row may use a name that an earlier one gave.
    pub fn of_table(experiment: &Experiment, rows: Vec<TableRow>) -> Result<Self, ReviewError> {
        if rows.is_empty() {
            return Err(ReviewError::invalid("the table has no rows"));
        }
        let mut drafting = start(experiment)?;
        let mut lines = Vec::new();
        let mut refused = Vec::new();
        for TableRow { line, request, repetition } in rows {
            experiment.room.check_interrupt()?;
            match drafting.add(request, Naming::Row { repetition }) {
                Ok(()) => lines.resize(drafting.drafts.len(), line),
                Err(ReviewError::Ledger(error)) => return Err(error.into()),
                Err(error) => refused.push((line, error)),
            }
            if refused.len() == MOST_REFUSED {
                break;
            }
        }
        if !refused.is_empty() {
            return Err(ReviewError::Rows(refused));
        }
        Self::checked(experiment, drafting, |refused| {
            ReviewError::Rows(refused.into_iter().map(|(draft, error)| (lines[draft], error)).collect())
        })
    }

    /// `refusal` gets the first drafts whose subject is gone by their turn or whose reason is purged, if there are any.
    fn checked(
        experiment: &Experiment,
        Drafting { roster, drafts, .. }: Drafting,
        refusal: impl FnOnce(Vec<(usize, ReviewError)>) -> ReviewError,
    ) -> Result<Self, ReviewError> {
        let stand_ins = drafts.iter().map(stand_in);
        let log: Vec<Logged> = roster.log.iter().cloned().map(Ok).chain(stand_ins).collect::<Result<_>>()?;
        let extended = Extended::new(&roster, &log);
        let absent = extended.absent()?.into_iter().map(|(draft, error)| (draft, error.into()));
        let purged = experiment.room.purged_reasons(&drafts)?.into_iter().map(|draft| {
            (
                draft,
                ReviewError::invalid("this very reason was purged, and would not be kept; word it otherwise"),
            )
        });
        let refused: Vec<_> = absent.chain(purged).take(MOST_REFUSED).collect();
        if !refused.is_empty() {
            return Err(refusal(refused));
        }
        let absent_pairs = extended.absent_pairs()?;
        let Roster { book, .. } = roster;
        let experiment = book.room().experiment(experiment.name().as_str())?;
        Ok(Self { experiment, book, drafts, log, absent_pairs, agreement: None })
    }

    /// What [`commit`](Self::commit) would do. It writes nothing.
    pub fn preview(&self) -> Result<Correction, ReviewError> {
        let mut tried = self.adopts().then(Outcomes::default);
        let after = self.experiment.preview_with(self.drafts.clone(), |offers| {
            if let Some(tried) = &mut tried {
                tried.extend(offers.iter().filter_map(Offer::scored).map(|it| (it.id, it.outcome)));
            }
        })?;
        let mut correction = self.correction(&self.book, after, &self.log, self.drafts.len())?;
        correction.assessments.iter_mut().for_each(|made| made.id = None);
        if let Some(tried) = tried {
            correction.flips = Some(Flips::between(&outcomes(&self.book)?, &tried));
        }
        Ok(correction)
    }

    /// Makes the Assessments, as one new version.
    pub fn commit(mut self) -> Result<Correction, ReviewError> {
        let (count, adopts) = (self.drafts.len(), self.adopts());
        self.log = Vec::new();
        let assessed = self.experiment.assess(std::mem::take(&mut self.drafts))?;
        let read = |id: ContentId| self.book.room().scorebook(id)?.ok_or(Error::from(Damage::RecordMissing));
        // Another writer may have made a version since the board was read.
        let before =
            if assessed.previous == self.book.id() { self.book.clone() } else { read(assessed.previous)? };
        let after = read(assessed.id)?;
        let summary = Summary { name: Some(self.experiment.name().clone()), ..after.summary().clone() };
        let correction = self.correction(&before, summary, &after.assessments()?, count)?;
        let flips = if adopts { Some(Flips::between(&outcomes(&before)?, &outcomes(&after)?)) } else { None };
        Ok(Correction { id: Some(assessed.id), flips, ..correction })
    }

    fn adopts(&self) -> bool {
        self.drafts.iter().any(|draft| matches!(draft.action, Action::Adopt { .. }))
    }

    /// `log` made the board `after`, and its last `count` Assessments are this proposal's.
    fn correction(
        &self,
        book: &Scorebook,
        after: Summary,
        log: &[Logged],
        count: usize,
    ) -> Result<Correction> {
        let before = book.summary();
        let certified = book.entrants(log)?;
        let (earlier, own) = log.split_at(log.len() - count);
        let captions = Captions::read(self.book.room(), before.id, own)?;
        let made = |logged: &Logged| Made { id: Some(logged.id()), deed: captions.deed(logged) };
        Ok(Correction {
            name: self.experiment.name().clone(),
            id: None,
            previous: before.id,
            assessments: own.iter().map(made).collect(),
            moved: moves(
                &certified,
                &Board { summary: before, log: earlier },
                &Board { summary: &after, log },
            ),
            absent_pairs: self.absent_pairs.clone(),
            agreement: self.agreement.clone(),
            flips: None,
            before: before.clone(),
            after,
        })
    }
}

fn start(experiment: &Experiment) -> Result<Drafting> {
    let book = experiment.room.board_to_change(experiment.name())?.ok_or(Error::NotFound)?;
    Ok(Drafting::new(Roster::new(book)?, &experiment.pending_assessments()?))
}

/// An Assessment that acts as the draft will.
fn stand_in(draft: &NewAssessment) -> Result<Logged> {
    let NewAssessment { subject, action, author, cites, .. } = draft.clone();
    let reason = Some(Reason { id: ContentId::of(b"-"), size: 1 });
    Logged::new(Assessment { subject, action, author, time_ms: 0, reason, cites })
}
