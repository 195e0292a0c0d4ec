//! The threads of an import. One splits the sources into jobs, one for each core parses and seals, and the
//! caller's takes what they found, in the order of the sources.

use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::Duration;

use scorestone::Room;
use scorestone::Sealer;

use super::intake::Intake;
use super::search::Claimed;
use crate::base::{Found, Job, Out, Place, Queue, Settled, Source, Stopped, Ticket};
use crate::{Error, Options};

/// How soon an interruption is noticed.
const PATIENCE: Duration = Duration::from_millis(50);

/// What the threads share.
pub(crate) struct Threads<'a> {
    pub(crate) room: &'a Room,
    pub(crate) options: &'a Options,
    pub(crate) sealer: &'a Sealer,
    /// For each source.
    pub(crate) settled: &'a [Settled],
}

impl Threads<'_> {
    /// Reads `sources`, and gives `intake` what is found in each.
    pub(crate) fn run(&self, sources: &[Claimed], intake: &mut Intake<'_>) -> Result<(), Error> {
        let (jobs, waiting) = channel();
        let (tickets, order) = channel();
        let (release, taken) = channel();
        let queue = Queue { watcher: self.room.watcher(), jobs, tickets, taken, load: Cell::default() };
        let waiting = Mutex::new(waiting);
        let stopped = AtomicBool::new(false);
        thread::scope(|scope| {
            scope.spawn(move || self.split(sources, &queue));
            for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
                scope.spawn(|| self.parse(&waiting, &stopped));
            }
            let result = self.gather(order, release, intake);
            stopped.store(true, Ordering::Relaxed);
            result
        })
    }

    fn out(&self, source: usize) -> Out<'_> {
        Out::new(self.options, self.sealer, &self.settled[source])
    }

    fn split(&self, sources: &[Claimed], queue: &Queue<'_>) -> Result<(), Stopped> {
        for (index, Claimed { path, format }) in sources.iter().enumerate() {
            let mut source = Source::new(index, self.out(index), queue);
            if let Err(cause) = (format.read)(path, &mut source) {
                source.send()?;
                source.unreadable(Place::Whole, cause);
            }
            source.send()?;
        }
        Ok(())
    }

    fn parse(&self, waiting: &Mutex<Receiver<(Job, Sender<Found>)>>, stopped: &AtomicBool) {
        let next = || waiting.lock().ok()?.recv().ok();
        while let Some((job, done)) = next() {
            let mut out = self.out(job.source);
            out.found = job.found;
            for (place, unit) in job.units.into_iter().take_while(|_| !stopped.load(Ordering::Relaxed)) {
                out.place = place;
                if let Err(cause) = unit(&mut out) {
                    out.unreadable(out.place.clone(), cause);
                }
            }
            let _ = done.send(out.found);
        }
    }

    fn gather(
        &self,
        order: Receiver<Ticket>,
        release: Sender<usize>,
        intake: &mut Intake<'_>,
    ) -> Result<(), Error> {
        while let Some(ticket) = self.wait(&order, intake)? {
            // Only a thread that panicked leaves a job undone, and the scope passes its panic on.
            let Some(found) = self.wait(&ticket.found, intake)? else { break };
            intake.take(ticket.source, found)?;
            let _ = release.send(ticket.bytes);
        }
        Ok(())
    }

    fn wait<T>(&self, channel: &Receiver<T>, intake: &mut Intake<'_>) -> Result<Option<T>, Error> {
        loop {
            self.room.check_interrupt()?;
            intake.give_way()?;
            if let Ok(received) = channel.try_recv() {
                return Ok(Some(received));
            }
            intake.catch_up()?;
            match channel.recv_timeout(PATIENCE) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return Ok(received.ok()),
            }
        }
    }
}
