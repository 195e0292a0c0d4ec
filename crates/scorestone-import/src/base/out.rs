//! Where a format hands over what it finds. What is settled for the source is applied here, for all formats.

use std::collections::BTreeSet;
use std::sync::Arc;

use scorestone::record::{Candidate, Environment, Facts, Grader, ImportRules, Outcome, Provenance, Slot};
use scorestone::secrets::Redactor;
use scorestone::{Digest, Draft, NewAttachment, Offer, Sealer};

use super::{
    Basis, Found, Json, Lineage, Place, Proved, Run, ScorerChoice, Settled, Stated, Unreadable, compact,
    object_of, origin_apart, scale, shown,
};
use crate::{Ambiguity, Options};

/// The name of the Attachment that holds an error's text.
pub(crate) const ERROR_TEXT: &str = "error.txt";

/// What no Attempt keeps of a log's header, a job's files or a results file.
pub(crate) const RUN_WIDE: &str = "the configuration of whole runs, but for the candidates' settings";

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
        Facts { grader, ..Facts::with_provenance(self.candidate, self.environment, outcome, provenance) }
    }
}

/// The Attachment for a source's metadata of one result, if there is any.
pub(crate) fn metadata_attachment<'j>(
    fields: impl IntoIterator<Item = (&'j str, Json<'j>)>,
) -> Option<NewAttachment> {
    let fields = fields.into_iter().filter(|(_, value)| !value.is_null());
    let mut fields = fields.map(|(key, value)| (key, value.bytes())).peekable();
    fields.peek()?;
    Some(NewAttachment::json("metadata.json", compact(&object_of(fields))))
}

/// Takes what is found in a source.
pub(crate) struct Out<'a> {
    pub(crate) options: &'a Options,
    pub(crate) redactor: &'a Redactor,
    pub(crate) place: Place,
    pub(crate) found: Found,
    sealer: &'a Sealer,
    settled: &'a Settled,
    /// Shared by the Attempts that have the same.
    latest_basis: Arc<Basis>,
    latest_rules: Arc<ImportRules>,
}

impl<'a> Out<'a> {
    pub(crate) fn new(options: &'a Options, sealer: &'a Sealer, settled: &'a Settled) -> Self {
        Self {
            options,
            redactor: sealer.redactor(),
            place: Place::Whole,
            found: Found::default(),
            sealer,
            settled,
            latest_basis: Arc::default(),
            latest_rules: Basis::default().rules().into(),
        }
    }

    /// Takes back everything that this source has given.
    pub(crate) fn discard(&mut self) {
        self.found.told.discards = true;
    }

    /// The name that the user gave the source's candidate.
    pub(crate) fn candidate(&self) -> Option<&'a str> {
        self.settled.candidate.as_deref()
    }

    /// The scorer for the benchmark that the source labels so, if one is stated or settled.
    pub(crate) fn scorer(&self, benchmark: Option<&str>) -> Option<&'a str> {
        let own = benchmark.and_then(|benchmark| self.options.scorers.get(benchmark));
        let settled = self.settled.scorers.iter().find(|(label, _)| label.as_deref() == benchmark);
        own.or(self.options.scorer.as_ref()).or(settled.map(|(_, scorer)| scorer)).map(String::as_str)
    }

    /// Whether any benchmark has a scorer of its own.
    pub(crate) fn has_scorers(&self) -> bool {
        !self.options.scorers.is_empty() || !self.settled.scorers.is_empty()
    }

    /// Where the regrade of this id belongs, if that is settled.
    pub(crate) fn lineage(&self, id: Digest) -> Option<&'a Lineage> {
        self.settled.lineages.get(&id)
    }

    /// The tasks that other results name, where this source leaves some unnamed.
    pub(crate) fn named_tasks(&self) -> &'a BTreeSet<Arc<str>> {
        &self.settled.named_tasks
    }

    /// The run of a table's rows, if that is settled.
    pub(crate) fn run(&self) -> Option<&'a Run> {
        self.settled.run.as_ref()
    }

    /// What an earlier pass found in [`Found::proved`].
    pub(crate) fn proved(&self) -> &'a Proved {
        &self.settled.proved
    }

    pub(crate) fn chose_scorer(&mut self, choice: ScorerChoice) {
        self.found.told.scorer_choices.push(choice);
    }

    /// Refuses the whole import, until the user says which reading is meant.
    pub(crate) fn ambiguous(&mut self, ambiguity: Ambiguity) {
        self.found.told.ambiguities.push(ambiguity);
    }

    /// Seals an Attempt. It must hold no path and no time of import.
    pub(crate) fn attempt(&mut self, mut draft: Draft, basis: Basis) -> Result<(), Unreadable> {
        let facts = &mut draft.facts;
        self.settled.rename(&mut facts.candidate, &mut facts.environment);
        let origin = &mut facts.provenance.origin;
        if let Some(fingerprint) = basis.fingerprint.filter(|_| self.settled.shared_origins.contains(origin))
        {
            *origin = origin_apart(*origin, fingerprint);
        }
        scale::apply(facts, &basis, self.settled, self.options);
        if let (Grader::Tool { scorer: Some(scorer), .. }, None) = (&facts.grader, facts.outcome.fault()) {
            self.found.told.scorers.insert((facts.environment.benchmark.clone(), shown(scorer)));
        }
        draft.facts.provenance.origin = self.settled.own_origin(draft.facts.provenance.origin);
        draft.scores_only = self.options.scores_only || self.options.dry_run;
        if *self.latest_basis != basis {
            let rules = basis.rules();
            if *self.latest_rules != rules {
                self.latest_rules = rules.into();
            }
            self.latest_basis = basis.into();
        }
        let sealed = self.sealer.seal(draft)?.imported_by(self.latest_rules.clone());
        self.found.attempts.push((self.place.clone(), self.latest_basis.clone(), sealed));
        Ok(())
    }

    /// A cell that the source planned. It is missing unless an Attempt of the slot's origin arrives.
    pub(crate) fn planned(&mut self, execution: Execution) {
        self.planned_formerly(execution, Vec::new());
    }

    /// The same, for one to which earlier rules gave other origins.
    pub(crate) fn planned_formerly(&mut self, execution: Execution, former_origins: Vec<Digest>) {
        let Execution { mut candidate, mut environment, slot } = execution;
        self.settled.rename(&mut candidate, &mut environment);
        self.redactor.pair(&mut candidate, &mut environment);
        let rules = Basis { former_origins, ..Basis::default() }.rules();
        self.found.planned.push(Offer::planned(candidate, environment, slot).imported_by(rules.into()));
    }

    /// A plan that names no cells: the pair has at least `repetitions` entries.
    pub(crate) fn at_least(
        &mut self,
        mut candidate: Candidate,
        mut environment: Environment,
        repetitions: u32,
    ) {
        self.settled.rename(&mut candidate, &mut environment);
        self.redactor.pair(&mut candidate, &mut environment);
        self.found.planned.push(Offer::at_least(candidate, environment, repetitions));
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
    pub(crate) fn stated(&mut self, mut stated: Stated) {
        self.settled.rename_candidate(&mut stated.candidate);
        if stated.benchmark.is_some() {
            stated.benchmark = self.settled.benchmark_of(&stated.benchmark);
        }
        self.found.told.stated.push(stated);
    }

    /// Names the experiment of everything in this source. Without this, each environment's benchmark does.
    pub(crate) fn experiment(&mut self, name: impl Into<String>) {
        self.found.told.experiment = Some(name.into());
    }
}
