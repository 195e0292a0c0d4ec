//! The ways to start a copy: as it is, or as a submission to a board.

use super::arrival::Arrival;
use super::copy::{Copied, Copy, CopyOptions};
use super::join::Join;
use super::source::Source;
use super::terms::{SubmitError, Terms};
use super::vetting::SubmissionPreview;
use crate::{Error, Reference, Result, Room};

impl Room {
    /// Copies a Scorebook or Scorecard and all beneath it, verifying on the way, with ids unchanged. The name moves
    /// last of all, and a new file appears only once it is whole. A copy that is repeated repairs the target, or
    /// resumes there. It keeps to the ceilings in both Rooms, unless this one is [`unbounded`](Self::unbounded).
    pub fn copy_to(
        &self,
        reference: impl Into<Reference>,
        target: &Self,
        options: &CopyOptions,
    ) -> Result<Copied> {
        let copied = if options.merge.is_some() {
            self.submit_to(reference, target, options, &Terms::default())
        } else {
            let (from, to, source) = &self.ends(reference.into(), target)?;
            let name = options.name.as_ref().or(source.name.as_ref());
            Copy { from, to, options, source, name, join: None }.carry_out()
        };
        // The default terms give no name and have no rules, so there is one reason for a refusal.
        copied.map_err(
            |refusal| if let SubmitError::Ledger(error) = refusal { error } else { Error::NotAllowed },
        )
    }

    /// Copies as [`copy_to`](Self::copy_to) does, and merges into the target's experiment on its keeper's `terms`,
    /// whether or not `options` ask for a merge. A refusal comes before anything is copied, unless the board
    /// changes meanwhile; what was copied is then left to the next collection.
    pub fn submit_to(
        &self,
        reference: impl Into<Reference>,
        target: &Self,
        options: &CopyOptions,
        terms: &Terms,
    ) -> Result<Copied, SubmitError> {
        self.joining(reference.into(), target, options, terms, |join| {
            join.vet()?;
            let Join { from, to, source, name, .. } = join;
            Copy { from, to, options, source, name: Some(name), join: Some(join) }.carry_out()
        })
    }

    /// What [`submit_to`](Self::submit_to) would do, or its refusal. It writes nothing, and reads no evidence that
    /// the rules do not need.
    pub fn preview_submission(
        &self,
        reference: impl Into<Reference>,
        target: &Self,
        options: &CopyOptions,
        terms: &Terms,
    ) -> Result<SubmissionPreview, SubmitError> {
        self.joining(reference.into(), target, options, terms, |join| join.preview())
    }

    /// Both Rooms under the caps of a copy, and what is copied.
    fn ends(&self, reference: Reference, target: &Self) -> Result<(Self, Self, Source)> {
        let from = self.within_ceilings();
        let to = target.with_caps(from.caps());
        let source = from.with_snapshot(|rows| Source::find(&from.ordinary(rows), &reference))?;
        Ok((from, to, source.ok_or(Error::NotFound)?))
    }

    fn joining<T>(
        &self,
        reference: Reference,
        target: &Self,
        options: &CopyOptions,
        terms: &Terms,
        work: impl FnOnce(Join<'_>) -> Result<T, SubmitError>,
    ) -> Result<T, SubmitError> {
        let (from, to, source) = &self.ends(reference, target)?;
        let name = options.name.as_ref().or(source.name.as_ref()).ok_or(Error::InvalidName)?;
        let arrival = &Arrival::read(from, source, terms)?;
        work(Join { from, to, source, name, on_conflict: options.merge.unwrap_or_default(), terms, arrival })
    }
}
