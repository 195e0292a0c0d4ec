//! Trying a submission on a board before anything of it is copied.

use serde::Serialize;

use super::join::{Admitted, Join};
use super::terms::SubmitError;
use crate::limits::Caps;
use crate::read::Access;
use crate::record::labels;
use crate::rules::{Checking, Holder};
use crate::summary::Summary;
use crate::write::{Guests, ReviewedBoard};
use crate::{ContentId, Damage, Error, Merged, Name, Result, Room};

/// What a submission would do.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SubmissionPreview {
    /// The version that is submitted.
    pub id: ContentId,
    /// The experiment that it would join.
    pub name: Name,
    /// What the merge would do.
    pub merged: Merged,
    /// The target's Attempts that a replacing merge would leave out, because they ran under another definition.
    pub dropped: u64,
    /// The environments that a merge would bring with other content than the target had under their names.
    pub redefined: u64,
    /// The submitter's Assessments, none of which would act.
    pub ignored_assessments: u64,
    /// The leaderboard that would result.
    pub board: Summary,
}

impl Join<'_> {
    /// Refuses what the merge would refuse, and what breaks the rules.
    pub(super) fn vet(&self) -> Result<(), SubmitError> {
        if self.terms.rules.is_some() {
            return self.check_rules(&self.rehearse()?);
        }
        let has_board = self.to.with_snapshot(|rows| Ok(rows.version(self.name, 0)?.is_some()));
        let rehearsed = match has_board {
            Ok(true) => self.rehearse().map(drop),
            other => other.map(drop).map_err(SubmitError::from),
        };
        match rehearsed {
            // The copy may repair the board, and the merge itself then holds the submission to the terms.
            Err(SubmitError::Ledger(Error::Corrupt(_))) => Ok(()),
            rehearsed => rehearsed,
        }
    }

    pub(super) fn preview(&self) -> Result<SubmissionPreview, SubmitError> {
        let admitted = self.rehearse()?;
        self.check_rules(&admitted)?;
        let Admitted { merging, taken, dropped, redefined, renames, .. } = admitted;
        let (merged, board) = merging.conclude(&taken, renames)?;
        let board = board.ok_or(Error::from(Damage::RecordMissing))?;
        Ok(SubmissionPreview {
            id: self.source.id,
            name: self.name.clone(),
            merged,
            dropped,
            redefined,
            ignored_assessments: self.arrival.ignored_assessments,
            board: Summary { name: Some(self.name.clone()), ..board },
        })
    }

    /// Checks the submission's rows as the board would have them. Its evidence is read where it is now.
    fn check_rules(&self, admitted: &Admitted<'_>) -> Result<(), SubmitError> {
        let Some(rules) = &self.terms.rules else { return Ok(()) };
        let mut entries = admitted.merging.held().to_vec();
        Guests::of(&entries, &admitted.log).enter(&mut entries);
        let layout = ReviewedBoard::new(entries, &admitted.log)?.layout;
        let rows = layout.candidates().iter().zip(labels(layout.candidates()));
        let rows = rows.map(|(candidate, label)| admitted.rows.contains(&candidate.name).then_some(label));
        let mut checking = Checking::new(rules, rows);
        for (candidate, environment, offer) in layout.entries() {
            checking.add(candidate, environment, offer.scored());
        }
        let offered = self.arrival.attempts();
        let checked =
            checking.finish(|id| holder(if offered.contains(&id) { self.from } else { self.to }))?;
        if checked.offenders().next().is_some() { Err(SubmitError::BreaksRules(checked)) } else { Ok(()) }
    }
}

fn holder(room: &Room) -> Holder<'_> {
    let caps = *room.caps();
    Holder { room, access: if caps == Caps::ORDINARY { Access::Ordinary } else { Access::Bounded(caps) } }
}
