//! The rules by which Assessments change a board. They are a pure function of the log, and a Review records
//! their version, so that anyone can work its board out again.

mod agreement;
mod attempts;
mod executions;
mod names;

use foldhash::{HashMap, HashSet};

pub use self::agreement::{Agreement, Agreements};
pub use self::attempts::Ruling;
pub(crate) use self::executions::Executions;
pub use self::names::Fate;
use crate::record::{Action, Logged, Subject};
use crate::{ContentId, Digest};

/// The version of these rules.
pub(crate) const VERSION: u32 = 1;

/// What a log says of each subject. An Assessment is known by its place in the log.
#[derive(Debug)]
pub struct Rulings<'a> {
    log: &'a [Logged],
    retracted: HashSet<ContentId>,
    executions: Executions,
    by_execution: HashMap<Digest, Vec<usize>>,
    by_candidate: HashMap<&'a str, Vec<usize>>,
    by_environment: HashMap<&'a str, Vec<usize>>,
    of_board: Vec<usize>,
}

impl<'a> Rulings<'a> {
    /// The rulings of a whole log, or of its start.
    pub fn new(log: &'a [Logged]) -> Self {
        // From the end, since a retraction that is itself retracted takes nothing back.
        let mut retracted = HashSet::default();
        for logged in log.iter().rev() {
            if let (Action::Retract, Subject::Assessment(id)) = (&logged.action, &logged.subject)
                && !retracted.contains(&logged.id())
            {
                retracted.insert(*id);
            }
        }
        let mut rulings = Self {
            log,
            executions: Executions::new(log.iter().filter(|logged| !retracted.contains(&logged.id()))),
            retracted,
            by_execution: HashMap::default(),
            by_candidate: HashMap::default(),
            by_environment: HashMap::default(),
            of_board: Vec::new(),
        };
        for (place, logged) in log.iter().enumerate() {
            let places = match &logged.subject {
                _ if rulings.retracted.contains(&logged.id()) => continue,
                Subject::Attempt { origin, .. } => {
                    rulings.by_execution.entry(rulings.executions.of(*origin)).or_default()
                }
                Subject::Candidate { name, .. } => rulings.by_candidate.entry(name).or_default(),
                Subject::Environment { name, .. } => rulings.by_environment.entry(name).or_default(),
                Subject::Board => &mut rulings.of_board,
                Subject::Assessment(_) => continue,
            };
            places.push(place);
        }
        rulings
    }

    /// The log.
    pub fn log(&self) -> &'a [Logged] {
        self.log
    }

    /// Whether the Assessment of this id no longer counts.
    pub fn is_retracted(&self, id: ContentId) -> bool {
        self.retracted.contains(&id)
    }

    /// The places of the Assessments about the Attempt of this origin, in any of its revisions and readings.
    pub(crate) fn about(&self, origin: Digest) -> &[usize] {
        self.by_execution.get(&self.executions.of(origin)).map_or(&[], Vec::as_slice)
    }

    /// The tags that the Assessments at these places leave, by key. The later one wins.
    pub fn tags(&self, places: impl IntoIterator<Item = usize>) -> Vec<(&'a str, &'a str)> {
        let mut places = Vec::from_iter(places);
        places.sort_unstable();
        let tag = |place: usize| match &self.log[place].action {
            Action::Tag { key, value } => Some((&**key, &**value)),
            _ => None,
        };
        let latest: std::collections::BTreeMap<_, _> = places.into_iter().filter_map(tag).collect();
        latest.into_iter().filter(|(_, value)| !value.is_empty()).collect()
    }
}
