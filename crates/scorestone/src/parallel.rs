//! Work on all cores.

use std::collections::VecDeque;
use std::sync::mpsc;

use rayon::prelude::*;

use crate::{Error, Result};

const IN_HAND_PER_THREAD: usize = 2;

/// How many items [`few_in_order`] has in hand at most.
pub(crate) const FEW: usize = 4;

/// Maps `items` in order. The threads last for this call alone, because a global pool would leave a forked
/// child waiting for threads that it does not have.
pub fn map<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> Result<U> + Sync) -> Result<Vec<U>> {
    if items.len() < 2 {
        return items.into_iter().map(work).collect();
    }
    let pool = rayon::ThreadPoolBuilder::new().build().map_err(Error::underlying)?;
    pool.install(|| items.into_par_iter().map(&work).collect())
}

/// Like `map`, for items so cheap that a few of them are not worth a thread.
pub(crate) fn map_many<T: Send, U: Send>(
    items: Vec<T>,
    work: impl Fn(T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    if items.len() < 64 { items.into_iter().map(work).collect() } else { map(items, work) }
}

/// Works on `items` on all cores, and visits the results in their order on this thread. Only a few are in hand
/// at a time, and the first error ends it.
pub fn in_order<T: Send, U: Send, W: Send, E: From<Error> + From<W>>(
    items: impl Iterator<Item = Result<T>>,
    work: impl Fn(T) -> Result<U, W> + Sync,
    visit: impl FnMut(U) -> Result<(), E>,
) -> Result<(), E> {
    in_order_on(usize::MAX, items, work, visit)
}

/// The same for a bounded read, whose memory must not grow with the machine.
pub(crate) fn few_in_order<T: Send, U: Send>(
    items: impl Iterator<Item = Result<T>>,
    work: impl Fn(T) -> Result<U> + Sync,
    visit: impl FnMut(U) -> Result<()>,
) -> Result<()> {
    in_order_on(FEW / IN_HAND_PER_THREAD, items, work, visit)
}

fn in_order_on<T: Send, U: Send, W: Send, E: From<Error> + From<W>>(
    most_threads: usize,
    items: impl Iterator<Item = Result<T>>,
    work: impl Fn(T) -> Result<U, W> + Sync,
    mut visit: impl FnMut(U) -> Result<(), E>,
) -> Result<(), E> {
    let mut items = items.peekable();
    let Some(first) = items.next().transpose()? else { return Ok(()) };
    if items.peek().is_none() {
        return visit(work(first)?);
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(most_threads);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(Error::underlying)?;
    let mut items = std::iter::once(Ok(first)).chain(items);
    let work = &work;
    pool.in_place_scope_fifo(|scope| {
        let mut in_hand = VecDeque::new();
        // It waits its turn, so that which error comes first does not depend on the machine.
        let mut failure = None;
        loop {
            while failure.is_none() && in_hand.len() < IN_HAND_PER_THREAD * threads {
                match items.next() {
                    None => break,
                    Some(Err(error)) => failure = Some(error),
                    Some(Ok(item)) => {
                        let (sender, receiver) = mpsc::sync_channel(1);
                        scope.spawn_fifo(move |_| drop(sender.send(work(item))));
                        in_hand.push_back(receiver);
                    }
                }
            }
            // A result fails to come only if its work panicked, which the scope then passes on.
            match in_hand.pop_front().map(|receiver| receiver.recv()) {
                Some(Ok(result)) => visit(result?)?,
                _ => return failure.map_or(Ok(()), |error| Err(error.into())),
            }
        }
    })
}
