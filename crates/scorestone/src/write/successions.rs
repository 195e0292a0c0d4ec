//! An Attempt that is read again under other flags or rules can get another origin. Its Assessments follow it.

use foldhash::HashMap;

use super::{NewAssessment, Offer};
use crate::Digest;
use crate::record::{Action, Author, Logged, Subject};
use crate::rulings::Rulings;

const AUTHOR: &str = "scorestone";
const REASON: &str = "it was read again under other flags or rules, and keeps its Assessments";

/// Each origin that has left a merge, with the one that took its place.
#[derive(Default)]
pub(super) struct Successions(Vec<(Digest, Digest)>);

impl Successions {
    pub(super) fn note(&mut self, old: Digest, new: Digest) {
        if old != new {
            self.0.push((old, new));
        }
    }

    /// Pairs Attempts that leave with those that arrive, where just one of each has some origin, now or formerly.
    pub(super) fn pair<'a>(
        &mut self,
        leaving: impl Iterator<Item = &'a Offer> + Clone,
        arriving: impl Iterator<Item = &'a Offer>,
    ) {
        let [old_owners, new_owners] = [owners(leaving.clone()), owners(arriving)];
        for offer in leaving {
            let pair =
                offer.all_origins().find_map(|origin| old_owners[&origin].zip(*new_owners.get(&origin)?));
            if let Some((old, new)) = pair {
                self.note(old, new);
            }
        }
    }

    /// What lets the Assessments of `log` reach those of the `entries` that have succeeded their subjects.
    pub(super) fn assessments(&self, log: &[Logged], entries: &[Offer]) -> Vec<NewAssessment> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let rulings = Rulings::new(log);
        let mut assessed: HashMap<Digest, Vec<Digest>> = HashMap::default();
        for &(old, new) in &self.0 {
            let mut earlier = assessed.remove(&old).unwrap_or_default();
            if !rulings.about(old).is_empty() {
                earlier.push(old);
            }
            if !earlier.is_empty() {
                assessed.entry(new).or_default().extend(earlier);
            }
        }
        let mut carried = Vec::new();
        for (scored, origin) in entries.iter().filter_map(|entry| entry.scored().zip(entry.origin())) {
            carried.extend(assessed.remove(&origin).into_iter().flatten().map(|earlier| NewAssessment {
                subject: Subject::Attempt { id: scored.id, origin },
                action: Action::Carry { origin: earlier },
                author: Author::Person(AUTHOR.into()),
                reason: REASON.into(),
                cites: Vec::new(),
            }));
        }
        carried
    }
}

/// For each origin that the offers have or had, the origin of that offer; `None` if there are several.
fn owners<'a>(offers: impl Iterator<Item = &'a Offer>) -> HashMap<Digest, Option<Digest>> {
    let mut owners = HashMap::default();
    for offer in offers {
        for origin in offer.all_origins() {
            let owner = owners.entry(origin).or_insert(offer.origin());
            *owner = owner.filter(|owner| Some(*owner) == offer.origin());
        }
    }
    owners
}
