//! Where the work on an unfinished page waits for the request that goes on with it.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::address::Address;

/// The oldest makes way for another.
const MOST_WAITING: usize = 8;

/// What was read longer ago than this is read again.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// Each piece of work is taken once, and only for the address that it was begun for.
pub(super) struct Shelf<T>(Mutex<Shelved<T>>);

struct Shelved<T> {
    last_ticket: u64,
    waiting: VecDeque<Waiting<T>>,
}

struct Waiting<T> {
    ticket: u64,
    address: Address,
    since: Instant,
    work: T,
}

impl<T> Shelf<T> {
    pub(super) fn new() -> Self {
        Self(Mutex::new(Shelved { last_ticket: 0, waiting: VecDeque::new() }))
    }

    pub(super) fn new_ticket(&self) -> u64 {
        let mut shelved = self.lock();
        shelved.last_ticket += 1;
        shelved.last_ticket
    }

    pub(super) fn put(&self, ticket: u64, address: &Address, work: T) {
        let waiting = &mut self.lock().waiting;
        if waiting.len() == MOST_WAITING {
            waiting.pop_front();
        }
        waiting.push_back(Waiting { ticket, address: address.clone(), since: Instant::now(), work });
    }

    pub(super) fn take(&self, ticket: u64, address: &Address) -> Option<T> {
        let waiting = &mut self.lock().waiting;
        waiting.retain(|one| one.since.elapsed() < LONGEST_WAIT);
        let place = waiting.iter().position(|one| one.ticket == ticket && one.address == *address)?;
        waiting.remove(place).map(|one| one.work)
    }

    fn lock(&self) -> MutexGuard<'_, Shelved<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> fmt::Debug for Shelf<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Shelf").finish_non_exhaustive()
    }
}
