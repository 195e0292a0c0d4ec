//! Gathering a long log into a few groups.

use foldhash::HashMap;

use crate::ContentId;
use crate::record::{Action, Logged, Subject};

/// What the Assessments of one group have in common, besides their verb.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    AuthorAndReason,
    /// The author, and also the reason unless they are about single Attempts.
    ReasonOfNames,
    Author,
    Nothing,
}

/// The places of `log` from `start` on, in groups that are as fine as `most` allows and in order of their first.
pub(super) fn groups(log: &[Logged], start: usize, most: usize) -> Vec<Vec<usize>> {
    let finer = [Likeness::AuthorAndReason, Likeness::ReasonOfNames, Likeness::Author];
    let fitting = finer.into_iter().map(|by| grouped(log, start, by)).find(|groups| groups.len() <= most);
    fitting.unwrap_or_else(|| grouped(log, start, Likeness::Nothing))
}

fn grouped(log: &[Logged], start: usize, by: Likeness) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut open: HashMap<(&str, Option<&str>, Option<ContentId>), usize> = HashMap::default();
    for (place, logged) in log.iter().enumerate().skip(start) {
        let is_note = matches!(logged.action, Action::Tag { .. } | Action::Score(_));
        let is_wide = !is_note && !matches!(logged.subject, Subject::Attempt { .. });
        let by_reason =
            !is_note && by == Likeness::AuthorAndReason || is_wide && by == Likeness::ReasonOfNames;
        let key = (
            logged.action.name(),
            (by != Likeness::Nothing).then(|| logged.author.name()),
            logged.reason.filter(|_| by_reason).map(|reason| reason.id),
        );
        // What follows a rename or a retraction depends on it, so no group reaches across one.
        let is_barrier = matches!(logged.action, Action::Rename { .. } | Action::Retract);
        if is_barrier
            && by != Likeness::Nothing
            && open.get(&key).is_none_or(|group| group + 1 < groups.len())
        {
            open = HashMap::default();
        }
        let group = *open.entry(key).or_insert(groups.len());
        if group == groups.len() {
            groups.push(Vec::new());
        }
        groups[group].push(place);
    }
    groups
}
