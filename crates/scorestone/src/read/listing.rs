//! What a Room holds.

use std::collections::BTreeMap;

use super::Verified;
use crate::projection::name_hash;
use crate::record::{Attempt, Outcome, Run};
use crate::store::{HeaderFilter, Hold, Version};
use crate::{AttemptId, Name, Result, Room, RunId};

/// Which Attempts to list. The default is all of them.
#[derive(Clone, Debug, Default)]
pub struct AttemptFilter {
    /// Only those of a candidate of this name.
    pub candidate: Option<String>,
    /// Only those on an environment of this name.
    pub environment: Option<String>,
    /// Only verdicts that passed, or only those that failed.
    pub passed: Option<bool>,
    /// Only faults, or only verdicts.
    pub faulted: Option<bool>,
    /// Only ids above this one: the last of the page before.
    pub after: Option<AttemptId>,
}

impl AttemptFilter {
    fn admits(&self, outcome: Outcome) -> bool {
        self.passed.is_none_or(|wanted| outcome.has_passed() == Some(wanted))
            && self.faulted.is_none_or(|wanted| outcome.fault().is_some() == wanted)
    }
}

/// An experiment, as a listing shows it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// Its name.
    pub name: Name,
    /// Its newest version; `None` if nothing is published yet.
    pub current: Option<Version>,
    /// How many versions it has.
    pub versions: u64,
    /// How many Attempts wait to be published.
    pub pending: u64,
}

impl Room {
    /// The experiments, newest first.
    pub fn experiments(&self) -> Result<Vec<Listed>> {
        self.with_snapshot(|rows| {
            let mut all = BTreeMap::new();
            fn entry(all: &mut BTreeMap<Name, Listed>, name: Name) -> &mut Listed {
                all.entry(name.clone()).or_insert(Listed { name, current: None, versions: 0, pending: 0 })
            }
            for (name, version) in rows.versions(None)? {
                let listed = entry(&mut all, name);
                listed.current.get_or_insert(version);
                listed.versions += 1;
            }
            for (hold, count) in rows.holds()? {
                match hold {
                    Hold::Pending(name) => entry(&mut all, name).pending = count,
                    Hold::Plan(name) => drop(entry(&mut all, name)),
                    _ => {}
                }
            }
            let mut all: Vec<Listed> = all.into_values().collect();
            all.sort_by_key(|listed| {
                std::cmp::Reverse(listed.current.map_or(i64::MAX, |version| version.time_ms))
            });
            Ok(all)
        })
    }

    /// Up to `limit` Attempts that match, by id, each through the ordinary reader.
    pub fn attempts(&self, filter: &AttemptFilter, limit: usize) -> Result<Vec<Verified<Attempt>>> {
        const PAGE: u32 = 512;
        let mut page = HeaderFilter {
            after: filter.after,
            candidate: filter.candidate.as_deref().map(name_hash),
            environment: filter.environment.as_deref().map(name_hash),
        };
        self.with_snapshot(|rows| {
            let mut attempts = Vec::new();
            loop {
                self.check_interrupt()?;
                let headers = rows.list_attempts(&page, PAGE)?;
                let admitted = headers.iter().filter(|header| filter.admits(header.row.outcome));
                let ids: Vec<_> = admitted.map(|header| header.row.id).take(limit - attempts.len()).collect();
                self.ordinary(rows).reading_ahead(&ids, |reader| {
                    ids.iter().try_for_each(|&id| reader.attempt(id).map(|found| attempts.extend(found)))
                })?;
                match headers.last().map(|last| last.row.id) {
                    last if last > page.after && attempts.len() < limit => page.after = last,
                    _ => return Ok(attempts),
                }
            }
        })
    }

    /// A Run as it stands now.
    pub fn run(&self, id: RunId) -> Result<Option<Run>> {
        self.with_snapshot(|rows| Ok(rows.runs(&[id])?.pop().flatten()))
    }

    /// The Runs that `parent` started.
    pub fn child_runs(&self, parent: RunId) -> Result<Vec<Run>> {
        self.with_snapshot(|rows| rows.child_runs(parent))
    }
}
