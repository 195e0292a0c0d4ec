//! What repetitions, timings and checks say of each candidate.

use std::sync::Mutex;

use foldhash::HashMap;
use serde::Serialize;

use super::matrix::each_cell;
use super::{CompareError, MAX_CHECK_BYTES, Matrix, Result, Source};
use crate::record::Facts;
use crate::stats::pass_k;
use crate::{AttemptId, AttemptLimits, ContentId, Damage, Scorebook, parallel};

/// How many Attempts a thread takes at a time.
const BATCH: usize = 256;

/// About what one count of a check takes, besides its name.
const CHECK_OVERHEAD: usize = 128;

/// How the Attempts are read, which alone hold times and checks.
#[derive(Clone, Copy, Debug)]
pub enum AttemptReads {
    /// Not at all, which leaves times and checks out.
    Skipped,
    /// With the bounded reader.
    Bounded(AttemptLimits),
    /// With the ordinary reader.
    Ordinary,
}

/// Figures that the summary leaves out. Serialised, it is the command line's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Details {
    /// The Scorebook.
    #[serde(flatten)]
    pub source: Source,
    /// The most repetitions that any pair has.
    pub repetitions: u64,
    /// Whether every verdict is a pass or a failure. If not, pass@k and pass^k are all `None`.
    pub has_pass_mark: bool,
    /// The candidates, by rank.
    pub candidates: Vec<CandidateDetails>,
}

/// One candidate's figures, over its verdicts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CandidateDetails {
    /// Its label.
    pub name: String,
    /// For each k from 1 to the experiment's repetitions.
    pub pass_k: Vec<PassK>,
    /// `None` if no verdict states how long it took.
    pub time: Option<Time>,
    /// Its checks: those that failed most often first, and then by name.
    pub checks: Vec<Check>,
}

/// What k tries achieve. Both are `None` if an environment has some verdicts, but fewer than k.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PassK {
    /// How many tries.
    pub k: u64,
    /// The chance that at least one passes.
    pub pass_at_k: Option<f64>,
    /// The chance that all pass.
    pub pass_hat_k: Option<f64>,
}

/// How long Attempts took. Quantiles interpolate linearly between neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Time {
    /// How many verdicts state a duration.
    pub timed: u64,
    /// The median.
    pub median_seconds: f64,
    /// The 90th percentile.
    pub p90_seconds: f64,
}

/// How often one check failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// Its name.
    pub name: String,
    /// Verdicts in which it failed.
    pub failed: u64,
    /// Verdicts that have it.
    pub ran: u64,
}

impl Matrix<'_> {
    /// pass@k, pass^k, times and checks. Unless skipped, every verdict's Attempt is read, on all cores.
    pub fn details(&self, reads: AttemptReads) -> Result<Details> {
        let summary = self.book.summary();
        let mut gathered = gather(self.book, reads)?;
        let candidates = summary.candidates.iter().map(|row| {
            let squares = if summary.has_pass_mark { self.squares(row.index) } else { &[] };
            let graded = squares.iter().filter(|square| square.tally.verdicts > 0);
            let mut known =
                pass_k(graded.map(|square| (square.tally.passed, square.tally.verdicts))).into_iter();
            let pass_k = (1..=summary.repetitions).map(|k| {
                let (pass_at_k, pass_hat_k) = known.next().unzip();
                PassK { k, pass_at_k, pass_hat_k }
            });
            let Seen { durations_us, checks } = std::mem::take(&mut gathered.candidates[row.index]);
            let mut checks: Vec<Check> =
                checks.into_iter().map(|(name, [failed, ran])| Check { name, failed, ran }).collect();
            checks.sort_unstable_by(|a, b| b.failed.cmp(&a.failed).then_with(|| a.name.cmp(&b.name)));
            CandidateDetails {
                name: row.name.clone(),
                pass_k: pass_k.collect(),
                time: Time::of(durations_us),
                checks,
            }
        });
        let candidates = candidates.collect();
        Ok(Details {
            source: Source::of(self.book),
            repetitions: summary.repetitions,
            has_pass_mark: summary.has_pass_mark,
            candidates,
        })
    }
}

impl Time {
    fn of(mut durations_us: Vec<u64>) -> Option<Self> {
        let last = durations_us.len().checked_sub(1)?;
        durations_us.sort_unstable();
        let quantile = |level: f64| {
            let place = level * last as f64;
            let [below, above] =
                [place.floor(), place.ceil()].map(|index| durations_us[index as usize] as f64);
            (below + (above - below) * place.fract()) / 1e6
        };
        Some(Self { timed: last as u64 + 1, median_seconds: quantile(0.5), p90_seconds: quantile(0.9) })
    }
}

#[derive(Clone, Default)]
struct Seen {
    durations_us: Vec<u64>,
    /// How often each failed, and ran.
    checks: HashMap<String, [u64; 2]>,
}

struct Gathered {
    candidates: Vec<Seen>,
    check_bytes: usize,
}

impl Gathered {
    /// Returns whether there is room for more.
    fn add(&mut self, candidate: usize, facts: Facts) -> bool {
        let seen = &mut self.candidates[candidate];
        seen.durations_us.extend(facts.timing.duration_us);
        for (name, passed) in facts.checks {
            let [failed, ran] = seen.checks.entry(name).or_insert_with_key(|name| {
                self.check_bytes += name.len() + CHECK_OVERHEAD;
                [0, 0]
            });
            *failed += u64::from(!passed);
            *ran += 1;
        }
        self.check_bytes <= MAX_CHECK_BYTES
    }
}

fn gather(book: &Scorebook, reads: AttemptReads) -> Result<Gathered> {
    let room = book.room();
    let gathered = Gathered { candidates: vec![Seen::default(); book.candidates().len()], check_bytes: 0 };
    let limits = match reads {
        AttemptReads::Skipped => return Ok(gathered),
        AttemptReads::Bounded(limits) => Some(limits),
        AttemptReads::Ordinary => None,
    };
    let mut verdicts: Vec<(usize, AttemptId, ContentId)> = Vec::new();
    each_cell(book, |cell| {
        let graded = cell.attempt.filter(|scored| scored.outcome.reward().is_some());
        verdicts.extend(graded.map(|scored| (cell.candidate_index, scored.id, scored.content_id)));
    })?;
    room.watcher().expect(verdicts.len() as u64);

    let gathered = Mutex::new(gathered);
    parallel::map(verdicts.chunks(BATCH).collect(), |batch| {
        room.check_interrupt()?;
        for &(candidate, id, content_id) in batch {
            let read = limits.map_or_else(|| room.attempt(id), |limits| room.attempt_bounded(id, &limits));
            let attempt = read?.ok_or(Damage::RecordMissing)?;
            if attempt.content_id() != content_id {
                return Err(Damage::Entry.into());
            }
            if !gathered.lock().expect("adding does not panic").add(candidate, attempt.into_record().facts) {
                break;
            }
        }
        room.watcher().advance(batch.len() as u64);
        Ok(())
    })?;
    let gathered = gathered.into_inner().expect("adding does not panic");
    if gathered.check_bytes > MAX_CHECK_BYTES { Err(CompareError::TooManyChecks) } else { Ok(gathered) }
}
