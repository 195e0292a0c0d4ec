//! Work on all cores.

use rayon::prelude::*;

use crate::{Error, Result};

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
