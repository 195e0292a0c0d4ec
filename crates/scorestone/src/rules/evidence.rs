//! The rules that need each Attempt's evidence: `transcripts` and `settings`.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::file::{Rules, Transcripts};
use super::findings::{Rule, Violation, count};
use super::settings::{broken, set_up_of};
use crate::read::{ATTEMPTS_AHEAD, Access, RecordReader};
use crate::record::{Attachment, Attempt, Outcome};
use crate::store::{AttemptRows, Class, PayloadRow};
use crate::{AttemptId, ContentId, Damage, Error, Limit, Result, Room};

/// How many different findings a violation spells out.
const MOST_SPELLED: usize = 8;

type Reader<'a> = RecordReader<'a, dyn AttemptRows + 'a>;

/// Where an Attempt is, and the reader for it.
#[derive(Clone, Copy)]
pub(crate) struct Holder<'a> {
    pub(crate) room: &'a Room,
    pub(crate) access: Access,
}

/// What is wrong with one candidate's Attempts: each finding with how many have it, and the first that does.
#[derive(Default)]
struct Findings {
    spelled: BTreeMap<String, (usize, AttemptId)>,
    has_more: bool,
}

impl Findings {
    fn add(&mut self, finding: &str, attempt: AttemptId) {
        if let Some((attempts, _)) = self.spelled.get_mut(finding) {
            *attempts += 1;
        } else if self.spelled.len() < MOST_SPELLED {
            self.spelled.insert(finding.into(), (1, attempt));
        } else {
            self.has_more = true;
        }
    }

    fn violation(self, rule: Rule) -> Option<Violation> {
        let spell = |(finding, (attempts, first)): (String, (usize, AttemptId))| {
            format!("{finding} ({}, such as {:.8})", count(attempts, "Attempt"), first.to_string())
        };
        let mut parts: Vec<String> = self.spelled.into_iter().map(spell).collect();
        if self.has_more {
            parts.push("and more".into());
        }
        (!parts.is_empty()).then(|| Violation { rule, detail: parts.join("; ") })
    }
}

pub(super) struct EvidenceCheck<'a> {
    rules: &'a Rules,
    /// What is wrong with each set-up that has been read, by the Room that it was read from.
    set_ups: HashMap<(*const Room, ContentId), Vec<String>>,
}

impl Rules {
    /// Whether an Attempt of this outcome has to be read.
    pub(super) fn reads(&self, outcome: Outcome) -> bool {
        !self.settings.is_empty() || self.wants_transcript(outcome)
    }

    /// Without a pass mark, any verdict earns something, and so counts as a pass.
    fn wants_transcript(&self, outcome: Outcome) -> bool {
        let may_have_passed = outcome.fault().is_none() && outcome.has_passed() != Some(false);
        self.transcripts.is_some_and(|which| which == Transcripts::All || may_have_passed)
    }
}

impl<'a> EvidenceCheck<'a> {
    pub(super) fn new(rules: &'a Rules) -> Self {
        Self { rules, set_ups: HashMap::default() }
    }

    /// Checks one candidate's Attempts, given with their outcomes on the board.
    pub(super) fn violations<'r>(
        &mut self,
        attempts: &[(AttemptId, Outcome)],
        holder_of: impl Fn(AttemptId) -> Holder<'r>,
    ) -> Result<Vec<Violation>> {
        let mut transcripts = Findings::default();
        let mut settings = Findings::default();
        let in_one_room =
            attempts.chunk_by(|left, right| std::ptr::eq(holder_of(left.0).room, holder_of(right.0).room));
        for attempts in in_one_room.flat_map(|attempts| attempts.chunks(ATTEMPTS_AHEAD)) {
            let ids: Vec<AttemptId> = attempts.iter().map(|(id, _)| *id).collect();
            let Holder { room, access } = holder_of(ids[0]);
            room.reading_attempts(&access, &ids, |reader| {
                for &(id, outcome) in attempts {
                    let attempt = reader.attempt(id)?.ok_or(Damage::RecordMissing)?;
                    if self.rules.wants_transcript(outcome)
                        && let Some(finding) = lack_of_transcript(&reader, &attempt)?
                    {
                        transcripts.add(finding, id);
                    }
                    if let Some(set_up) = set_up_of(&attempt).filter(|_| !self.rules.settings.is_empty()) {
                        self.set_up(room, &reader, set_up)?
                            .iter()
                            .for_each(|finding| settings.add(finding, id));
                    }
                }
                Ok(())
            })?;
        }
        let found = [transcripts.violation(Rule::Transcripts), settings.violation(Rule::Settings)];
        Ok(found.into_iter().flatten().collect())
    }

    fn set_up(&mut self, room: &Room, reader: &Reader<'_>, attachment: &Attachment) -> Result<&[String]> {
        let key = (std::ptr::from_ref(room), attachment.id);
        if !self.set_ups.contains_key(&key) {
            let findings = self.read_set_up(reader, attachment)?;
            self.set_ups.insert(key, findings);
        }
        Ok(&self.set_ups[&key])
    }

    fn read_set_up(&self, reader: &Reader<'_>, attachment: &Attachment) -> Result<Vec<String>> {
        if attachment.size > Limit::Bytes.ceiling() {
            return Ok(vec!["the set-up is too large to check".into()]);
        }
        match reader.whole(attachment.id, attachment.size) {
            Err(Error::Withheld(_)) => Ok(vec!["the set-up is withheld".into()]),
            bytes => Ok(broken(&self.rules.settings, attachment, &bytes?)),
        }
    }
}

/// It looks for the payloads, and leaves it to `verify` to rehash them.
fn lack_of_transcript(reader: &Reader<'_>, attempt: &Attempt) -> Result<Option<&'static str>> {
    let ids: Vec<ContentId> = attempt.evidence.messages.iter().map(|part| part.id).collect();
    if ids.is_empty() {
        return Ok(Some("there is no transcript"));
    }
    for row in reader.rows.payloads(Class::Messages, 0, &ids)? {
        let row = row.filter(|found| found.row != PayloadRow::LOST).ok_or(Damage::PayloadMissing)?.row;
        if row.withheld().is_some() {
            return Ok(Some("the transcript is withheld"));
        }
    }
    Ok(None)
}
