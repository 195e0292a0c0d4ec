//! Makes finished cells durable, several in one commit, and only then has their worlds discarded.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use scorestone::record::{Run, World};
use scorestone::{Error, Result, Sealed, StorageFault};

use crate::runner::Runner;
use crate::worlds;

/// How many finished cells may wait, and how many go into one commit.
pub(crate) const QUEUE: usize = 64;

/// The least time between commits. Cells that end further apart than this never wait.
const GATHERING: Duration = Duration::from_millis(25);

/// A finished cell's world, with its root Run.
pub(crate) struct Waiting {
    pub(crate) root: Run,
    pub(crate) world: PathBuf,
}

impl Runner<'_> {
    /// Certifies cells until there are no more. Returns the root Runs whose worlds' fate is still to be saved.
    /// After a failure it keeps the worlds of all that it cannot certify.
    pub(crate) fn certify_all(&self, cells: Receiver<(Sealed, Waiting)>) -> Result<Vec<Run>> {
        let ((to_discard, certified), (to_save, settled)) = (channel(), channel());
        let (mut failure, mut last_commit) = (None, None::<Instant>);
        std::thread::scope(|scope| {
            // Removing a large world takes long, and must not keep the next verdict from being saved.
            scope.spawn(|| self.discard_all(certified, to_save));
            while let Ok(first) = cells.recv() {
                std::thread::sleep(
                    last_commit.map_or(Duration::ZERO, |last| GATHERING.saturating_sub(last.elapsed())),
                );
                last_commit = Some(Instant::now());
                let (sealed, waiting): (Vec<_>, Vec<_>) =
                    [first].into_iter().chain(cells.try_iter().take(QUEUE)).unzip();
                let runs: Vec<Run> = settled.try_iter().collect();
                // Doing this twice is harmless, so it may be repeated when its answer was lost.
                let commit = || {
                    self.steady.writing(|batch| {
                        batch.record(&self.suite.name, &sealed).and_then(|()| batch.save_runs(&runs))
                    })
                };
                match if failure.is_some() { commit() } else { self.through_outages(commit) } {
                    Ok(()) => waiting.into_iter().for_each(|cell| drop(to_discard.send(cell))),
                    Err(error) => {
                        self.give_up();
                        failure.get_or_insert(error);
                    }
                }
            }
            drop(to_discard);
        });
        failure.map_or(Ok(settled.into_iter().collect()), Err)
    }

    fn discard_all(&self, certified: Receiver<Waiting>, settled: Sender<Run>) {
        for Waiting { root, world } in certified {
            let is_kept = self.options.keep_worlds || worlds::remove(&world).is_err();
            if is_kept && !self.options.keep_worlds {
                self.worlds.keep();
                self.note("a world could not be removed, and is kept");
            }
            let world = if is_kept { World::Kept } else { World::Discarded };
            let _ = settled.send(Run { world, ..root });
        }
    }

    /// Tries `write` again while the ledger's server is out of reach, for as long as the options say.
    pub(crate) fn through_outages<T>(&self, write: impl Fn() -> Result<T>) -> Result<T> {
        let (started, patience) = (Instant::now(), self.options.outage);
        let mut pause = Duration::from_millis(50);
        loop {
            match write() {
                Err(Error::Storage(StorageFault::Connection | StorageFault::Timeout))
                    if started.elapsed() < patience && !self.room.watcher().interrupted() => {}
                result => return result,
            }
            let patience = humantime::format_duration(patience);
            self.note(&format!("the ledger is out of reach; trying again for up to {patience}"));
            std::thread::sleep(pause);
            pause = (pause * 2).min(Duration::from_secs(1));
        }
    }
}
