//! The rows of a batch of Attempts or of reasons, as they are stored.

use std::hash::Hash;
use std::ops::Range;

use foldhash::HashMap;
use itertools::Itertools;
use strum::VariantArray;

use super::window::Upcoming;
use crate::limits::Caps;
use crate::read::RecordReader;
use crate::read::payload::check_reference;
use crate::record::Run;
use crate::store::*;
use crate::{AttemptId, ContentId, Limit, Result, RunId};

/// An Attempt with more links than this is read on its own.
const MOST_LINKS: u64 = 1024;

/// How many Runs, and how many payloads of each class, are looked up for one batch.
const MOST_CHILDREN: usize = 16_384;

/// The links of each [`Relation`].
type Links = [Vec<Link>; Relation::VARIANTS.len()];

/// What a lookup gave for each id, which is `None` where the Room has no such row.
type Answers<Id, Row> = HashMap<Id, Option<Row>>;

#[derive(Default)]
pub(super) struct Fetched {
    headers: Answers<AttemptId, Keyed<AttemptHeader>>,
    /// All the links of an Attempt, by its key, or no entry.
    links: HashMap<i64, Links>,
    runs: Answers<RunId, Run>,
    payloads: HashMap<Class, Answers<ContentId, Keyed<PayloadRow>>>,
    /// The payloads that are worth fetching together, Attempt after Attempt.
    upcoming: Vec<Upcoming>,
    /// Which of those each Attempt has.
    ranges: HashMap<AttemptId, Range<usize>>,
    /// Those that the reader may ask for now: one Attempt's, or all the reasons.
    current: Range<usize>,
}

impl Fetched {
    pub(super) fn attempts<R: AttemptRows + ?Sized>(
        store: &RecordReader<'_, R>,
        ids: &[AttemptId],
    ) -> Result<Self> {
        let RecordReader { rows, caps, .. } = *store;
        let headers = look_up(ids.iter().copied(), |ids| rows.attempt_headers(ids))?;
        let found = || ids.iter().filter_map(|id| headers.get(id)?.as_ref());
        let links = whole_links(rows, found().map(|header| header.key.0).unique())?;

        // Nothing beneath an Attempt is fetched if the reader is sure to refuse it first.
        let readable: Vec<(&AttemptHeader, &Links)> = found()
            .filter(|header| check_reference(header.row.content_id, header.row.codec).is_ok())
            .filter_map(|header| Some((&header.row, links.get(&header.key.0)?)))
            .filter(|(_, links)| is_within(caps, links))
            .collect();
        let runs = readable.iter().flat_map(|(_, links)| {
            [Relation::RootRun, Relation::Runs].into_iter().flat_map(|relation| &links[relation as usize])
        });
        let runs = look_up(runs.map(|link| RunId(link.target)), |ids| rows.runs(ids))?;
        let mut payloads = HashMap::default();
        for &class in Class::VARIANTS {
            let ids = readable.iter().flat_map(|(header, links)| payloads_of(class, header, links));
            payloads.insert(class, look_up(ids, |ids| rows.payloads(class, 0, ids))?);
        }

        let mut upcoming = Vec::new();
        let mut ranges = HashMap::default();
        for (header, links) in readable {
            let start = upcoming.len();
            for &class in Class::VARIANTS {
                upcoming.extend(payloads_of(class, header, links).enumerate().filter_map(|(place, id)| {
                    Upcoming::new(class, place, (*payloads[&class].get(&id)?)?, caps)
                }));
            }
            ranges.insert(header.id, start..upcoming.len());
        }
        Ok(Self { headers, links, runs, payloads, upcoming, ranges, current: 0..0 })
    }

    pub(super) fn reasons<R: PayloadRows + ?Sized>(
        store: &RecordReader<'_, R>,
        ids: &[ContentId],
    ) -> Result<Self> {
        let class = Class::Attachment;
        let rows = look_up(ids.iter().copied(), |ids| store.rows.payloads(class, 0, ids))?;
        let upcoming: Vec<Upcoming> =
            ids.iter().filter_map(|id| Upcoming::new(class, 0, (*rows.get(id)?)?, store.caps)).collect();
        let payloads = HashMap::from_iter([(class, rows)]);
        Ok(Self { payloads, current: 0..upcoming.len(), upcoming, ..Self::default() })
    }

    /// Notes that this Attempt is being read, and answers for its header.
    pub(super) fn turn_to(&mut self, id: AttemptId) -> Option<Option<Keyed<AttemptHeader>>> {
        self.current = self.ranges.get(&id).cloned().unwrap_or_default();
        self.headers.get(&id).copied()
    }

    pub(super) fn links(&self, attempt: RowKey, relation: Relation) -> Option<&[Link]> {
        Some(&self.links.get(&attempt.0)?[relation as usize])
    }

    pub(super) fn runs(&self, ids: &[RunId]) -> Option<Vec<Option<Run>>> {
        answer(&self.runs, ids)
    }

    pub(super) fn payloads(&self, class: Class, ids: &[ContentId]) -> Option<Vec<Option<Keyed<PayloadRow>>>> {
        answer(self.payloads.get(&class)?, ids)
    }

    /// One of the current payloads, and all that come after it.
    pub(super) fn upcoming(&self, payload: RowKey) -> Option<(&Upcoming, &[Upcoming])> {
        let place = self.current.clone().find(|&place| self.upcoming[place].found.key == payload)?;
        self.upcoming[place..].split_first()
    }
}

fn look_up<Id: Copy + Eq + Hash, Row>(
    ids: impl Iterator<Item = Id>,
    query: impl FnOnce(&[Id]) -> Result<Vec<Option<Row>>>,
) -> Result<Answers<Id, Row>> {
    let mut seen = foldhash::HashSet::default();
    let ids: Vec<Id> = ids.filter(|&id| seen.insert(id)).take(MOST_CHILDREN).collect();
    let rows = query(&ids)?;
    Ok(ids.into_iter().zip(rows).collect())
}

/// `None` unless all of `ids` were looked up.
fn answer<Id: Eq + Hash, Row: Copy>(answers: &Answers<Id, Row>, ids: &[Id]) -> Option<Vec<Option<Row>>> {
    ids.iter().map(|id| answers.get(id).copied()).collect()
}

/// The links of those Attempts that have few enough.
fn whole_links(
    rows: &(impl AttemptRows + ?Sized),
    keys: impl Iterator<Item = i64>,
) -> Result<HashMap<i64, Links>> {
    let keys: Vec<RowKey> = keys.map(RowKey).collect();
    let mut all = HashMap::<i64, Links>::default();
    if !keys.is_empty() {
        rows.first_links(&keys, Prefix::one_past(MOST_LINKS), &mut |key, relation, link| {
            all.entry(key.0).or_default()[relation as usize].push(link)
        })?;
    }
    all.retain(|_, links| links.iter().map(|links| links.len() as u64).sum::<u64>() <= MOST_LINKS);
    Ok(all)
}

fn is_within(caps: &Caps, [_, checks, runs, messages, _]: &Links) -> bool {
    let messages: u128 = messages.iter().map(|part| u128::from(part.amount)).sum();
    caps.check(Limit::Checks, checks.len()).is_ok()
        && caps.check(Limit::EvidenceRuns, runs.len()).is_ok()
        && caps.check(Limit::EvidenceMessages, messages).is_ok()
}

fn payloads_of(class: Class, header: &AttemptHeader, links: &Links) -> impl Iterator<Item = ContentId> {
    let (record, evidence) = match class {
        Class::Record => (Some(header.content_id), &[][..]),
        Class::Messages => (None, &links[Relation::Messages as usize][..]),
        Class::Attachment => (None, &links[Relation::Attachments as usize][..]),
    };
    record.into_iter().chain(evidence.iter().map(|link| ContentId(link.target)))
}
