//! Turning requests into Assessments, each on the board that those before it leave.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;

use super::grades::{ShownScale, figure};
use super::request::{person, user_name};
use super::roster::{Chosen, Roster};
use super::{Act, Request, ReviewError};
use crate::record::{Action, Logged, MAX_CITES, MAX_NAME_BYTES, MAX_REASON_BYTES, Scale, Score, Subject};
use crate::rulings::{Executions, Rulings};
use crate::selection::{find_id, nearest};
use crate::{
    Absence, AttemptLimits, ContentId, Damage, Digest, Error, Filter, IdPrefix, NewAssessment, SelectError,
    Sought,
};

/// How a request names Attempts.
#[derive(Clone, Copy)]
pub(super) enum Naming {
    Filter,
    Row { repetition: Option<u32> },
}

pub(super) struct Drafting {
    pub(super) roster: Roster,
    pub(super) drafts: Vec<NewAssessment>,
    user: String,
    scale: Option<ShownScale>,
    executions: Executions,
    /// The executions that have each score.
    scores: BTreeMap<Arc<str>, HashSet<Digest>>,
    /// The place of each Assessment in the log, by id.
    assessments: Vec<(ContentId, usize)>,
    retracted: HashSet<ContentId>,
}

impl Drafting {
    pub(super) fn new(roster: Roster, pending: &[Logged]) -> Self {
        let rulings = Rulings::new(&roster.log);
        let retracted: HashSet<_> =
            roster.log.iter().map(Logged::id).filter(|id| rulings.is_retracted(*id)).collect();
        let mut assessments: Vec<_> = roster.log.iter().map(Logged::id).zip(0..).collect();
        assessments.sort_unstable_by_key(|(id, _)| id.0);
        let in_force = || roster.log.iter().chain(pending).filter(|logged| !retracted.contains(&logged.id()));
        let executions = Executions::new(in_force());
        let mut scores = BTreeMap::new();
        for logged in in_force() {
            note_score(&mut scores, &executions, &logged.subject, &logged.action);
        }
        let user = user_name();
        Self { roster, drafts: Vec::new(), user, scale: None, executions, scores, assessments, retracted }
    }

    pub(super) fn add(&mut self, request: Request, naming: Naming) -> Result<(), ReviewError> {
        let Request { act, filter, reason, author, cites } = request;
        let author = person(author.as_deref().unwrap_or(&self.user))?;
        name("an author's name", author.name())?;
        if reason.trim().is_empty() && !matches!(act, Act::Tag(_) | Act::Score { .. }) {
            return Err(ReviewError::NoReason);
        } else if reason.len() as u64 > MAX_REASON_BYTES {
            return Err(ReviewError::invalid(format!("a reason has at most {MAX_REASON_BYTES} bytes")));
        }
        let deeds = self.deeds(act, &filter, naming)?;
        let cites = self.cites(&deeds, &cites)?;
        for (subject, action) in deeds {
            note_score(&mut self.scores, &self.executions, &subject, &action);
            let (author, reason, cites) = (author.clone(), reason.clone(), cites.clone());
            self.drafts.push(NewAssessment { subject, action, author, reason, cites });
        }
        Ok(())
    }

    fn deeds(
        &mut self,
        act: Act,
        filter: &Filter,
        naming: Naming,
    ) -> Result<Vec<(Subject, Action)>, ReviewError> {
        let (subjects, actions) = match act {
            Act::Overrule(grade) => {
                let attempts = self.attempts("overrule", filter, naming)?;
                let scale = self.scale.map_or_else(|| ShownScale::of(&self.roster.book), Ok)?;
                (attempts, vec![Action::Overrule(self.scale.insert(scale).outcome(grade)?)])
            }
            Act::Exclude => {
                let Chosen { subjects, named } = self.chosen("exclude", filter, naming)?;
                self.roster.remove(&named);
                (subjects, vec![Action::Exclude])
            }
            Act::Rename(to) => {
                let to = name("a new name", &to)?;
                let either = || {
                    ReviewError::invalid("a renaming is of candidates or of environments, and not of both")
                };
                let whole = self.roster.whole(filter)?;
                let chosen = whole.ok_or_else(|| {
                    if filter.is_empty() { ReviewError::NoSubject("rename") } else { either() }
                })?;
                return self.roster.rename(chosen, &to);
            }
            Act::Tag(tags) => (self.chosen("tag", filter, naming)?.subjects, tagging(tags)?),
            Act::Score { name, value, passed } => {
                (self.attempts("score", filter, naming)?, vec![scoring(&name, value, passed)?])
            }
            Act::Adopt { score, scale } => {
                let score = name("a score's name", &score)?;
                self.scale = Some(ShownScale::unknown(scale.lower_is_better));
                let pass_at = scale.pass_at.map(|mark| figure("a pass mark", mark)).transpose()?;
                (
                    self.adopters(&score, filter, naming)?,
                    vec![Action::Adopt { score, scale: Scale { pass_at, ..scale } }],
                )
            }
            Act::Retract(_) if !filter.is_empty() => {
                return Err(ReviewError::invalid("a retraction names an Assessment, and nothing else"));
            }
            Act::Retract(prefixes) if prefixes.is_empty() => return Err(ReviewError::NoSubject("retract")),
            Act::Retract(prefixes) => {
                let subjects = prefixes.into_iter().map(|prefix| self.retract(prefix));
                (subjects.collect::<Result<_, _>>()?, vec![Action::Retract])
            }
        };
        let deeds = subjects
            .iter()
            .flat_map(|subject| actions.iter().map(|action| (subject.clone(), action.clone())));
        Ok(deeds.collect())
    }

    fn attempts(
        &mut self,
        verb: &'static str,
        filter: &Filter,
        naming: Naming,
    ) -> Result<Vec<Subject>, ReviewError> {
        match naming {
            _ if filter.is_empty() => Err(ReviewError::NoSubject(verb)),
            Naming::Filter => self.roster.attempts(filter),
            Naming::Row { repetition } => Ok(vec![self.roster.attempt_of_row(filter, repetition)?]),
        }
    }

    /// Whole candidates or environments if the filter names nothing else, and otherwise Attempts.
    fn chosen(&mut self, verb: &'static str, filter: &Filter, naming: Naming) -> Result<Chosen, ReviewError> {
        let has_repetition = matches!(naming, Naming::Row { repetition: Some(_) });
        match self.roster.whole(filter)? {
            Some(chosen) if !has_repetition => Ok(chosen),
            _ => Ok(Chosen { subjects: self.attempts(verb, filter, naming)?, named: Vec::new() }),
        }
    }

    /// The subjects that adopt `score`. Some Attempt among them must have it.
    fn adopters(
        &mut self,
        score: &str,
        filter: &Filter,
        naming: Naming,
    ) -> Result<Vec<Subject>, ReviewError> {
        let subjects = if filter.is_empty() {
            vec![Subject::Board]
        } else {
            self.chosen("adopt", filter, naming)?.subjects
        };
        let Some(origins) = self.scores.get(score) else {
            let absence = nearest(score, self.scores.keys().map(|name| &**name));
            return Err(SelectError::Absent { sought: Sought::Score, text: score.into(), absence }.into());
        };
        let has_it = |subject: &Subject| match subject {
            Subject::Attempt { origin, .. } => origins.contains(&self.executions.of(*origin)),
            _ => false,
        };
        let is_used = match (&subjects[..], naming) {
            // Later rows of a table may bring the scores.
            (_, Naming::Row { .. }) => true,
            ([Subject::Attempt { .. }, ..], _) => subjects.iter().any(has_it),
            _ => self.roster.attempts(filter)?.iter().any(has_it),
        };
        if is_used { Ok(subjects) } else { Err(ReviewError::Unscored(score.into())) }
    }

    fn retract(&mut self, prefix: IdPrefix) -> Result<Subject, ReviewError> {
        let sought = Sought::Assessment;
        let Some(&(id, place)) = find_id(&self.assessments, |(id, _)| id.0, prefix, sought)? else {
            return Err(
                SelectError::Absent { sought, text: prefix.to_string(), absence: Absence::Unknown }.into()
            );
        };
        if !self.retracted.insert(id) {
            return Err(ReviewError::invalid(format!("the Assessment {prefix} is retracted already")));
        }
        let Logged { assessment: undone, .. } = self.roster.log[place].clone();
        match (undone.action, undone.subject) {
            (Action::Exclude | Action::Rename { .. }, subject) => self.roster.admit(&subject, Vec::new()),
            (Action::Retract, Subject::Assessment(revived)) => drop(self.retracted.remove(&revived)),
            _ => {}
        }
        Ok(Subject::Assessment(id))
    }

    /// The indices of the Messages that these numbers stand for.
    fn cites(&self, deeds: &[(Subject, Action)], numbers: &[u32]) -> Result<Vec<u32>, ReviewError> {
        if numbers.is_empty() {
            return Ok(Vec::new());
        }
        let id = match deeds {
            [(first @ Subject::Attempt { id, .. }, _), rest @ ..]
                if rest.iter().all(|(other, _)| other == first) =>
            {
                *id
            }
            _ => return Err(ReviewError::invalid("only an Assessment of one Attempt can cite Messages")),
        };
        let attempt = self.roster.book.room().attempt_bounded(id, &AttemptLimits::default())?;
        let parts = &attempt.as_ref().ok_or(Error::from(Damage::RecordMissing))?.evidence.messages;
        let count: u32 = parts.iter().map(|part| part.count).sum();
        if let Some(number) = numbers.iter().find(|number| !(1..=count).contains(number)) {
            return Err(ReviewError::invalid(format!(
                "there is no Message {number}: the Attempt has {count}, counted from 1"
            )));
        }
        let mut indices: Vec<u32> = numbers.iter().map(|number| number - 1).collect();
        indices.sort_unstable();
        indices.dedup();
        if indices.len() > MAX_CITES {
            return Err(ReviewError::invalid(format!("an Assessment cites at most {MAX_CITES} Messages")));
        }
        Ok(indices)
    }
}

fn note_score(
    scores: &mut BTreeMap<Arc<str>, HashSet<Digest>>,
    executions: &Executions,
    subject: &Subject,
    action: &Action,
) {
    if let (Subject::Attempt { origin, .. }, Action::Score(score)) = (subject, action)
        && score.is_given()
    {
        scores.entry(score.name.clone()).or_default().insert(executions.of(*origin));
    }
}

fn name(what: &str, text: &str) -> Result<Arc<str>, ReviewError> {
    match text.trim() {
        name if (1..=MAX_NAME_BYTES).contains(&name.len()) => Ok(name.into()),
        _ => Err(ReviewError::invalid(format!("{what} must have 1 to {MAX_NAME_BYTES} bytes"))),
    }
}

fn tagging(tags: Vec<(String, String)>) -> Result<Vec<Action>, ReviewError> {
    if tags.is_empty() {
        return Err(ReviewError::invalid("a tag needs a key and a value"));
    }
    let tag = |(key, value): (String, String)| {
        let value = if value.trim().is_empty() { "".into() } else { name("a tag's value", &value)? };
        Ok(Action::Tag { key: name("a tag's key", &key)?, value })
    };
    tags.into_iter().map(tag).collect()
}

fn scoring(text: &str, value: Option<f64>, passed: Option<bool>) -> Result<Action, ReviewError> {
    let value = value.map(|value| figure("a score", value)).transpose()?;
    let score = Score { name: name("a score's name", text)?, value, passed, nanodollars: None };
    if !score.is_given() {
        return Err(ReviewError::invalid("a score needs a value, or a pass or a failure"));
    }
    Ok(Action::Score(score))
}
