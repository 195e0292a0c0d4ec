//! The threads that make pages, since the readers are synchronous.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use scorestone::Watcher;
use tokio::runtime::{Builder, Handle, Runtime};

/// How many pages that hold no board are made at once.
const THREADS: usize = 4;

const FOR_GOOD: Duration = Duration::from_secs(u32::MAX as u64);

/// Serves the connections, and makes the pages that hold no board.
pub(crate) fn main_runtime() -> io::Result<Runtime> {
    Builder::new_current_thread().max_blocking_threads(THREADS).enable_all().build()
}

/// Makes the pages that hold a whole board, in turn and always on one thread. An allocator keeps freed memory for
/// the thread that had it, so each further thread would cost as much as another board.
pub(crate) fn board_runtime() -> io::Result<Runtime> {
    Builder::new_current_thread().max_blocking_threads(1).thread_keep_alive(FOR_GOOD).build()
}

/// Does `work` on one of the `threads`; `None` if it panicked. Its watcher interrupts once nobody awaits it,
/// as when the browser has gone on to another page.
pub(crate) async fn on<T: Send + 'static>(
    threads: &Handle,
    work: impl FnOnce(Arc<dyn Watcher>) -> T + Send + 'static,
) -> Option<T> {
    let watcher = Arc::new(Abandoned::default());
    let mut waiting = Waiting { watcher: watcher.clone(), is_over: false };
    let done = threads.spawn_blocking(move || (!watcher.interrupted()).then(|| work(watcher))).await;
    // A download reads on after this.
    waiting.finish();
    done.ok().flatten()
}

struct Waiting {
    watcher: Arc<Abandoned>,
    is_over: bool,
}

impl Waiting {
    fn finish(&mut self) {
        self.is_over = true;
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        self.watcher.0.store(!self.is_over, Relaxed);
    }
}

#[derive(Default)]
struct Abandoned(AtomicBool);

impl Watcher for Abandoned {
    fn interrupted(&self) -> bool {
        self.0.load(Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_that_nobody_awaits_makes_way_for_the_next() {
        let boards = board_runtime().unwrap();
        let endless = |watcher: Arc<dyn Watcher>| {
            while !watcher.interrupted() {
                std::thread::yield_now();
            }
        };
        main_runtime().unwrap().block_on(async {
            let patience = Duration::from_millis(20);
            assert!(tokio::time::timeout(patience, on(boards.handle(), endless)).await.is_err());
            assert!(!on(boards.handle(), |watcher| watcher).await.unwrap().interrupted());
        });
    }
}
