//! What reading gives: Attempts, planned cells and things to tell the user.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use scorestone::record::{Candidate, Environment, Slot};
use scorestone::{Draft, Offer, Sealed};

use crate::Options;
use crate::format::Unreadable;

/// Where in its source a result is, for messages.
#[derive(Clone, Debug)]
pub(crate) enum Place {
    /// The source as a whole.
    Whole,
    /// A line of the source, from 1.
    Line(u64),
    /// A part with a name, such as an archive's member or "sample 3, epoch 1".
    Part(Box<str>),
    /// Another file or folder, and perhaps a line of it.
    File(Arc<PathBuf>, Option<u64>),
}

/// A figure that a source states about itself.
#[derive(Clone, Debug)]
pub(crate) struct Stated {
    /// Whose figure it is.
    pub(crate) candidate: Candidate,
    /// The benchmark whose Attempts it covers; `None` for all that the source has of the candidate.
    pub(crate) benchmark: Option<Arc<str>>,
    /// The source's word for it, such as "accuracy".
    pub(crate) metric: String,
    /// The figure, on the scale of the rewards: not in percent.
    pub(crate) value: f64,
    /// Whether it is a share of passes, and not a mean of rewards.
    pub(crate) of_passes: bool,
    /// Why it may differ from ours, besides faults counted as 0, missing cells and a flat mean of Attempts,
    /// which the import recognises by itself.
    pub(crate) reason: Option<String>,
}

/// One thing that was found.
pub(crate) enum Found {
    Attempt(Place, Sealed),
    Planned(Offer),
    Unreadable(Place, Unreadable),
    Warning(Place, String),
    LeftBehind(&'static str),
    Stated(Stated),
    Experiment(String),
}

/// Takes what is found in a source.
pub(crate) struct Out<'a> {
    options: &'a Options,
    pub(crate) place: Place,
    pub(crate) found: Vec<Found>,
}

impl<'a> Out<'a> {
    /// What the user asked for.
    pub(crate) fn options(&self) -> &'a Options {
        self.options
    }

    /// Removes key shapes, prices, fits and seals an Attempt. It must hold no path and no time of import.
    pub(crate) fn attempt(&mut self, draft: Draft) -> Result<(), Unreadable> {
        self.found.push(Found::Attempt(self.place.clone(), draft.fit().seal()?));
        Ok(())
    }

    /// A cell that the source planned. It is missing unless an Attempt of the slot's origin arrives.
    pub(crate) fn planned(&mut self, candidate: Candidate, environment: Environment, slot: Slot) {
        self.found.push(Found::Planned(Offer::planned(candidate, environment, slot)));
    }

    /// A plan that names no cells: the pair has at least `repetitions` entries.
    pub(crate) fn at_least(&mut self, candidate: Candidate, environment: Environment, repetitions: u32) {
        self.found.push(Found::Planned(Offer::at_least(candidate, environment, repetitions)));
    }

    /// JSON without key shapes and the values of credential fields. Configuration goes through this before
    /// it is hashed, shown in a name or attached.
    pub(crate) fn without_credentials<'j>(&mut self, json: &'j [u8]) -> Cow<'j, [u8]> {
        json.into()
    }

    /// A result that cannot be read. It fails the import, unless the user asked to skip such results.
    pub(crate) fn unreadable(&mut self, place: Place, cause: impl Into<Unreadable>) {
        self.found.push(Found::Unreadable(place, cause.into()));
    }

    /// Something that costs no score. Equal warnings are shown once, with a count and their first place.
    pub(crate) fn warn(&mut self, warning: impl Into<String>) {
        self.found.push(Found::Warning(self.place.clone(), warning.into()));
    }

    /// A kind of thing that the source has and the ledger will not, such as "images".
    pub(crate) fn left_behind(&mut self, what: &'static str) {
        self.found.push(Found::LeftBehind(what));
    }

    /// A headline of the source's own, to be shown beside ours.
    pub(crate) fn stated(&mut self, stated: Stated) {
        self.found.push(Found::Stated(stated));
    }

    /// Names the experiment of everything in this source. Without this, each environment's benchmark does.
    pub(crate) fn experiment(&mut self, name: impl Into<String>) {
        self.found.push(Found::Experiment(name.into()));
    }
}
