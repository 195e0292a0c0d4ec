//! What reading gives: Attempts, planned cells and things to tell the user.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use scorestone::record::{Candidate, Environment, Facts, Grader, ImportRules, Outcome, Provenance, Slot};
use scorestone::secrets::Redactor;
use scorestone::{Draft, NewAttachment, Offer, Sealed, Sealer};

use super::{RULES, Unreadable, shown};
use crate::{Location, Options};

/// The name of the Attachment that holds an error's text.
pub(crate) const ERROR_TEXT: &str = "error.txt";

/// What no Attempt keeps of a log's header, a job's files or a results file.
pub(crate) const RUN_WIDE: &str = "the configuration of whole runs, but for the candidates' settings";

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

impl Place {
    pub(crate) fn within(&self, source: &Path) -> Location {
        let (path, line, part) = match self {
            Self::Whole => (source, None, None),
            Self::Line(line) => (source, Some(*line), None),
            Self::Part(part) => (source, None, Some(part.to_string())),
            Self::File(path, line) => (path.as_path(), *line, None),
        };
        Location { path: path.display().to_string(), line, part }
    }
}

/// One run of a candidate on an environment, which a source plans or reports.
pub(crate) struct Execution {
    pub(crate) candidate: Candidate,
    pub(crate) environment: Environment,
    pub(crate) slot: Slot,
}

impl Execution {
    /// The facts that every format states. Of two reports of one execution, the higher revision wins.
    pub(crate) fn facts(self, outcome: Outcome, grader: Grader, revision: i64) -> Facts {
        let provenance = Provenance { origin: self.slot.origin, revision, position: self.slot.position };
        Facts { grader, provenance, ..Facts::new(self.candidate, self.environment, outcome) }
    }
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

/// What was found in some part of a source.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) attempts: Vec<(Place, Sealed)>,
    pub(crate) planned: Vec<Offer>,
    pub(crate) unreadable: Vec<(Place, Unreadable)>,
    pub(crate) warnings: Vec<(Place, String)>,
    pub(crate) left_behind: BTreeSet<&'static str>,

    pub(crate) scorers: BTreeSet<String>,
    pub(crate) stated: Vec<Stated>,
    pub(crate) experiment: Option<String>,
    pub(crate) discards: bool,
}

/// Takes what is found in a source.
pub(crate) struct Out<'a> {
    pub(crate) options: &'a Options,
    pub(crate) redactor: &'a Redactor,
    pub(crate) place: Place,
    pub(crate) found: Found,
    sealer: &'a Sealer,
    /// Shared by the Attempts that have the same.
    latest_rules: Arc<ImportRules>,
}

impl<'a> Out<'a> {
    pub(crate) fn new(options: &'a Options, sealer: &'a Sealer) -> Self {
        Self {
            options,
            redactor: sealer.redactor(),
            place: Place::Whole,
            found: Found::default(),
            sealer,
            latest_rules: RULES.into(),
        }
    }

    /// Takes back everything that this source has given.
    pub(crate) fn discard(&mut self) {
        self.found.discards = true;
    }

    /// Seals an Attempt that was read by `rules`. It must hold no path and no time of import.
    pub(crate) fn attempt(&mut self, mut draft: Draft, rules: ImportRules) -> Result<(), Unreadable> {
        if let Grader::Tool { scorer: Some(scorer), .. } = &draft.facts.grader {
            self.found.scorers.insert(shown(scorer));
        }
        draft.scores_only = self.options.scores_only;
        if *self.latest_rules != rules {
            self.latest_rules = rules.into();
        }
        let sealed = self.sealer.seal(draft)?.imported_by(self.latest_rules.clone());
        self.found.attempts.push((self.place.clone(), sealed));
        Ok(())
    }

    /// A cell that the source planned. It is missing unless an Attempt of the slot's origin arrives.
    pub(crate) fn planned(&mut self, Execution { mut candidate, mut environment, slot }: Execution) {
        self.redactor.pair(&mut candidate, &mut environment);
        self.found.planned.push(Offer::planned(candidate, environment, slot).imported_by(RULES.into()));
    }

    /// A plan that names no cells: the pair has at least `repetitions` entries.
    pub(crate) fn at_least(
        &mut self,
        mut candidate: Candidate,
        mut environment: Environment,
        repetitions: u32,
    ) {
        self.redactor.pair(&mut candidate, &mut environment);
        self.found.planned.push(Offer::at_least(candidate, environment, repetitions));
    }

    /// An Attachment of JSON that may hold configuration, and so credentials.
    pub(crate) fn json_attachment(&self, name: impl Into<String>, json: Vec<u8>) -> NewAttachment {
        match self.redactor.configuration(&json) {
            Cow::Owned(clean) => NewAttachment::bytes(name, clean),
            Cow::Borrowed(_) => NewAttachment::bytes(name, json),
        }
    }

    /// A result that cannot be read. It fails the import, unless the user asked to skip such results.
    pub(crate) fn unreadable(&mut self, place: Place, cause: impl Into<Unreadable>) {
        self.found.unreadable.push((place, cause.into()));
    }

    /// Something that costs no score. Equal warnings are shown once, with a count and their first place.
    pub(crate) fn warn(&mut self, warning: impl Into<String>) {
        self.found.warnings.push((self.place.clone(), warning.into()));
    }

    /// A kind of thing that the source has and the ledger will not, such as "images".
    pub(crate) fn left_behind(&mut self, what: &'static str) {
        self.found.left_behind.insert(what);
    }

    /// A headline of the source's own, to be shown beside ours.
    pub(crate) fn stated(&mut self, stated: Stated) {
        self.found.stated.push(stated);
    }

    /// Names the experiment of everything in this source. Without this, each environment's benchmark does.
    pub(crate) fn experiment(&mut self, name: impl Into<String>) {
        self.found.experiment = Some(name.into());
    }
}
