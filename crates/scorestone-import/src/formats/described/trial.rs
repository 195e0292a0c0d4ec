//! One result, whatever its format, and the Attempt that it becomes.

use std::collections::BTreeMap;

use scorestone::record::{
    AgentError, Blame, Ending, Facts, Fault, Grader, Message, Outcome, Timing, Usage, Work,
};
use scorestone::{Digest, Draft, NewAttachment};

use super::header::Header;
use crate::base::{
    Basis, Better, ERROR_TEXT, Execution, Json, Out, Unreadable, is_score, outcome_of, pack_revision,
    spend_of,
};

#[derive(Default)]
pub(crate) struct Trial {
    pub(crate) passed: Option<bool>,
    pub(crate) reward: Option<f64>,
    /// Voids the verdict and every score.
    pub(crate) fault: Option<Fault>,
    pub(crate) ending: Option<Ending>,
    /// The score and the check of one name are a reward and its verdict, if `--scorer` names them.
    pub(crate) scores: BTreeMap<String, f64>,
    pub(crate) checks: BTreeMap<String, bool>,
    pub(crate) better: Better,
    pub(crate) usage: Usage,
    pub(crate) timing: Timing,
    pub(crate) messages: Vec<Message>,
    pub(crate) error: Option<String>,
    pub(crate) attachments: Vec<NewAttachment>,
    /// What another result that claims the same try would not share.
    pub(crate) fingerprint: Option<Digest>,
    pub(crate) former_origins: Vec<Digest>,
}

impl Trial {
    /// Adds a score, if the value is one.
    pub(crate) fn score(&mut self, name: &str, value: Json<'_>) {
        self.scores.extend(value.figure().filter(is_score).map(|figure| (name.to_owned(), figure)));
    }

    /// A check that comes twice passes only if both do.
    pub(crate) fn check(&mut self, name: impl Into<String>, passed: bool) {
        *self.checks.entry(name.into()).or_insert(true) &= passed;
    }

    /// Notes the exception that stopped it. That is a fault, unless the model ran into a limit or refused.
    pub(crate) fn raised(&mut self, kind: &str, text: String) {
        let error =
            AgentError { kinds: vec![kind.into()], words: text.clone(), status: None, from_provider: false };
        match error.blame(Work::Unknown) {
            Blame::Candidate(ending @ (Ending::Limit | Ending::Finished)) => self.ending = Some(ending),
            _ => self.fault = Some(Fault::of_error(&format!("{kind} {text}"))),
        }
        self.error = Some(text);
    }

    pub(crate) fn certify(
        mut self,
        execution: Execution,
        header: &Header,
        out: &mut Out<'_>,
    ) -> Result<(), Unreadable> {
        let other = header.other_scorer(out);
        if let Some(other) = other {
            let own = outcome_of(self.passed, self.reward).reward();
            self.reward = self.scores.remove(other);
            self.passed = self.checks.get(other).copied().filter(|_| self.reward.is_some());
            self.scores.extend(own.map(|own| (header.scorer.to_owned(), own)));
        }
        let outcome = self.fault.map_or_else(|| outcome_of(self.passed, self.reward), Outcome::Fault);
        let subject = &header.subject;
        let mut attachments = self.attachments;
        attachments
            .extend(self.error.map(|text| NewAttachment::bytes(ERROR_TEXT, out.redactor.error(&text))));
        attachments.push(subject.profile.attachment());

        // A resumed run replaces its faults, and a copy with more of its files replaces one with fewer.
        let revision = pack_revision(outcome.fault().is_none().into(), &[(attachments.len() as i64, 8)]);
        let scorer = Some(other.unwrap_or(header.scorer).into());
        let grader = Grader::Tool { name: header.tool.into(), version: header.version.clone(), scorer };
        let facts = Facts {
            ending: self.ending,
            checks: self.checks,
            scores: self.scores,
            spend: spend_of(subject.model.as_deref().unwrap_or_default(), self.usage),
            timing: self.timing,
            ..execution.facts(outcome, grader, revision)
        };
        let basis = Basis {
            has_verdict: self.passed.is_some(),
            better: if other.is_some() { self.better } else { Better::Higher },
            lacks_model: subject.lacks_model,
            has_drawn_folder: header.has_own_folder,
            fingerprint: self.fingerprint,
            former_origins: self.former_origins,
            ..Basis::default()
        };
        out.attempt(Draft { messages: self.messages, attachments, ..Draft::new(facts) }, basis)
    }
}
