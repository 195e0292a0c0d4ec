//! Makes finished cells durable, several in one commit, and only then has their worlds discarded.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use scorestone::record::{Run, World};
use scorestone::{ContentId, Error, MergeOptions, Name, Result, Room, Sealed, StorageFault, Watcher};

use crate::Options;
use crate::report::Note;
use crate::tree;
use crate::worlds::Worlds;

/// How many finished cells may wait, and how many go into one commit.
pub(crate) const QUEUE: usize = 64;

/// The least time between commits. Cells that end further apart than this never wait.
const GATHERING: Duration = Duration::from_millis(25);

/// What arrives on `queue`, gathered into commits.
pub(crate) fn commits<T>(queue: Receiver<T>) -> impl Iterator<Item = Vec<T>> {
    let mut next_commit = Instant::now();
    std::iter::from_fn(move || {
        let first = queue.recv().ok()?;
        std::thread::sleep(next_commit.saturating_duration_since(Instant::now()));
        next_commit = Instant::now() + GATHERING;
        Some([first].into_iter().chain(queue.try_iter().take(QUEUE)).collect())
    })
}

pub(crate) struct UsedWorld {
    pub(crate) root: Run,
    pub(crate) path: PathBuf,
}

/// What has been paid for is saved, also after an interruption.
struct Uninterrupted;

impl Watcher for Uninterrupted {}

pub(crate) fn uninterrupted(room: &Room) -> Room {
    room.watched(Arc::new(Uninterrupted))
}

/// A run's writes to the ledger.
pub(crate) struct Certifier<'r> {
    pub(crate) room: &'r Room,
    pub(crate) experiment: &'r Name,
    pub(crate) options: &'r Options<'r>,
    pub(crate) worlds: &'r Worlds,
    pub(crate) note: Note<'r>,
}

impl Certifier<'_> {
    /// Certifies cells until there are no more. Returns the root Runs whose worlds' fate is still to be saved.
    /// After a failure it calls `give_up`, and discards no world of a cell that it cannot certify.
    pub(crate) fn certify_all(
        &self,
        cells: Receiver<(Sealed, UsedWorld)>,
        give_up: impl Fn(),
    ) -> Result<Vec<Run>> {
        let room = uninterrupted(self.room);
        let (to_discard, certified) = channel();
        let (to_save, settled) = channel();
        let mut failure = None;
        std::thread::scope(|scope| {
            // Removing a large world takes long, and must not keep the next verdict from being saved.
            scope.spawn(|| self.discard_all(certified, to_save));
            for gathered in commits(cells) {
                let (sealed, worlds): (Vec<_>, Vec<_>) = gathered.into_iter().unzip();
                let runs: Vec<Run> = settled.try_iter().collect();
                // Doing this twice is harmless, so it may be repeated when its answer was lost.
                let commit = || {
                    room.writing(|batch| {
                        batch.record(self.experiment, &sealed)?;
                        batch.warning().inspect(|warning| (self.note)(warning));
                        batch.save_runs(&runs)
                    })
                };
                match if failure.is_some() { commit() } else { self.through_outages(commit) } {
                    Ok(()) => worlds.into_iter().for_each(|world| drop(to_discard.send(world))),
                    Err(error) => {
                        give_up();
                        failure.get_or_insert(error);
                    }
                }
            }
            drop(to_discard);
        });
        failure.map_or(Ok(settled.into_iter().collect()), Err)
    }

    /// Saves the last `runs`, and publishes the experiment. Returns its Scorebook.
    pub(crate) fn publish(&self, runs: &[Run]) -> Result<ContentId> {
        self.through_outages(|| {
            uninterrupted(self.room).writing(|batch| {
                batch.save_runs(runs)?;
                let merged = batch.merge(self.experiment, Vec::new(), MergeOptions::default())?;
                if let Some(label) = &self.options.label {
                    batch.label(self.experiment, &merged, label)?;
                }
                Ok(merged.id)
            })
        })
    }

    fn discard_all(&self, certified: Receiver<UsedWorld>, settled: Sender<Run>) {
        for UsedWorld { root, path } in certified {
            let is_kept = self.options.keep_worlds || tree::remove(&path).is_err();
            if is_kept && !self.options.keep_worlds {
                self.worlds.keep();
                (self.note)("a world could not be removed, and is kept");
            }
            let world = if is_kept { World::Kept } else { World::Discarded };
            let _ = settled.send(Run { world, ..root });
        }
    }

    /// Tries `write` again while the ledger's server is out of reach, for as long as the options say.
    fn through_outages<T>(&self, write: impl Fn() -> Result<T>) -> Result<T> {
        let started = Instant::now();
        let mut pause = Duration::from_millis(50);
        loop {
            match write() {
                Err(Error::Storage(StorageFault::Connection | StorageFault::Timeout))
                    if started.elapsed() < self.options.outage && !self.room.watcher().interrupted() => {}
                result => return result,
            }
            let patience = humantime::format_duration(self.options.outage);
            (self.note)(&format!("the ledger is out of reach; trying again for up to {patience}"));
            std::thread::sleep(pause);
            pause = (pause * 2).min(Duration::from_secs(1));
        }
    }
}
