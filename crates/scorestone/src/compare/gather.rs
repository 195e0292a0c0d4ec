//! What the Attempts alone hold: times, checks and other scores.

use std::collections::BTreeMap;
use std::sync::Mutex;

use foldhash::HashMap;

use super::matrix::each_cell;
use super::{CompareError, MAX_CHECK_BYTES, Result};
use crate::read::{Access, RecordReader};
use crate::record::Facts;
use crate::stats::Moments;
use crate::store::AttemptRows;
use crate::{AttemptId, AttemptLimits, ContentId, Damage, Scorebook, parallel};

/// About how many Attempts a thread takes at a time.
const BATCH: usize = 256;

/// About what one count of a check or a score takes, besides its name.
const OVERHEAD: usize = 128;

/// How the Attempts are read, which alone hold times, checks and other scores.
#[derive(Clone, Copy, Debug)]
pub enum AttemptReads {
    /// Not at all, which leaves those out.
    Skipped,
    /// With the bounded reader.
    Bounded(AttemptLimits),
    /// With the ordinary reader.
    Ordinary,
}

/// What one candidate's verdicts hold.
#[derive(Clone, Default)]
pub(super) struct Seen {
    pub(super) durations_us: Vec<u64>,
    /// How often each failed, and ran.
    pub(super) checks: HashMap<String, [u64; 2]>,
    pub(super) scores: BTreeMap<String, ScoreSum>,
}

/// One score of one candidate.
#[derive(Clone, Default)]
pub(super) struct ScoreSum {
    pub(super) verdicts: u64,
    environments: u64,
    /// The sum of the environments' means for each batch. Added as they came, they would round by chance.
    batches: BTreeMap<usize, f64>,
}

impl ScoreSum {
    pub(super) fn mean(&self) -> f64 {
        self.batches.values().sum::<f64>() / self.environments as f64
    }
}

struct Graded {
    candidate: u32,
    environment: u32,
    id: AttemptId,
    content_id: ContentId,
}

impl Graded {
    fn is_repeated_by(&self, other: &Self) -> bool {
        (self.candidate, self.environment) == (other.candidate, other.environment)
    }

    fn read(&self, reader: &RecordReader<'_, dyn AttemptRows + '_>) -> crate::Result<Facts> {
        let attempt = reader.attempt(self.id)?.ok_or(Damage::RecordMissing)?;
        if attempt.content_id() != self.content_id {
            return Err(Damage::Entry.into());
        }
        Ok(attempt.into_record().facts)
    }
}

struct Gathered {
    candidates: Vec<Seen>,
    bytes: usize,
}

impl Gathered {
    /// Adds a verdict, whose scores go to `scores` until its environment is done. Returns whether there is room
    /// for more.
    fn add(&mut self, candidate: usize, facts: Facts, scores: &mut HashMap<String, Moments>) -> bool {
        let seen = &mut self.candidates[candidate];
        seen.durations_us.extend(facts.timing.duration_us);
        for (name, passed) in facts.checks {
            let [failed, ran] = seen.checks.entry(name).or_insert_with_key(|name| {
                self.bytes += name.len() + OVERHEAD;
                [0, 0]
            });
            *failed += u64::from(!passed);
            *ran += 1;
        }
        for (name, score) in facts.scores {
            if !seen.scores.contains_key(&name) {
                self.bytes += name.len() + 2 * OVERHEAD;
                seen.scores.insert(name.clone(), ScoreSum::default());
            }
            scores.entry(name).or_default().add(score);
        }
        self.bytes <= MAX_CHECK_BYTES
    }

    fn add_environment(&mut self, candidate: usize, batch: usize, scores: HashMap<String, Moments>) {
        for (name, values) in scores {
            let sum = self.candidates[candidate].scores.entry(name).or_default();
            sum.verdicts += values.count();
            sum.environments += 1;
            *sum.batches.entry(batch).or_default() += values.mean().unwrap_or(0.0);
        }
    }
}

/// What each candidate's verdicts hold, by its index.
pub(super) fn gather(book: &Scorebook, reads: AttemptReads) -> Result<Vec<Seen>> {
    let room = book.room();
    let candidates = vec![Seen::default(); book.candidates().len()];
    let access = match reads {
        AttemptReads::Skipped => return Ok(candidates),
        AttemptReads::Bounded(limits) => Access::Bounded(limits.0),
        AttemptReads::Ordinary => Access::Ordinary,
    };
    let batches = batches(book)?;
    room.watcher().expect(batches.iter().map(|batch| batch.len() as u64).sum());

    let gathered = Mutex::new(Gathered { candidates, bytes: 0 });
    let lock = || gathered.lock().expect("adding does not panic");
    parallel::map(batches.into_iter().enumerate().collect(), |(number, batch)| {
        let ids: Vec<AttemptId> = batch.iter().map(|verdict| verdict.id).collect();
        room.reading_attempts(&access, &ids, |reader| {
            for repetitions in batch.chunk_by(Graded::is_repeated_by) {
                let candidate = repetitions[0].candidate as usize;
                let mut scores = HashMap::default();
                for verdict in repetitions {
                    let facts = verdict.read(&reader)?;
                    if !lock().add(candidate, facts, &mut scores) {
                        return Ok(());
                    }
                }
                lock().add_environment(candidate, number, scores);
            }
            Ok(())
        })?;
        room.watcher().advance(batch.len() as u64);
        Ok(())
    })?;
    let gathered = gathered.into_inner().expect("adding does not panic");
    if gathered.bytes > MAX_CHECK_BYTES { Err(CompareError::TooManyChecks) } else { Ok(gathered.candidates) }
}

/// The verdicts, in batches that keep a candidate's repetitions of one environment together.
fn batches(book: &Scorebook) -> Result<Vec<Vec<Graded>>> {
    let mut batches: Vec<Vec<Graded>> = Vec::new();
    each_cell(book, |cell| {
        let Some(scored) = cell.attempt.filter(|scored| scored.outcome.reward().is_some()) else { return };
        let verdict = Graded {
            candidate: cell.candidate_index as u32,
            environment: cell.environment_index as u32,
            id: scored.id,
            content_id: scored.content_id,
        };
        match batches.last_mut() {
            Some(batch) if batch.len() < BATCH || batch[batch.len() - 1].is_repeated_by(&verdict) => {
                batch.push(verdict);
            }
            _ => batches.push(vec![verdict]),
        }
    })?;
    Ok(batches)
}
