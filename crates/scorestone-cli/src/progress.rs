//! What the user sees on stderr while work goes on.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Once, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use scorestone::{Room, Watcher};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::output;

/// Says once, on a terminal or not, that a write has been waiting for a while.
pub(crate) struct Waiting {
    bar: ProgressBar,
    since: OnceLock<Instant>,
    said: Once,
    is_stopped: Arc<AtomicBool>,
}

impl Default for Waiting {
    fn default() -> Self {
        Self {
            bar: ProgressBar::hidden(),
            since: OnceLock::new(),
            said: Once::new(),
            is_stopped: Arc::default(),
        }
    }
}

impl Watcher for Waiting {
    fn interrupted(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    fn expect(&self, count: u64) {
        self.bar.inc_length(count);
        self.bar.set_style(style("{prefix} {wide_bar:.cyan/dim} {human_pos}/{human_len} {elapsed} {msg}"));
    }

    fn advance(&self, count: u64) {
        self.bar.inc(count);
    }

    fn waiting(&self) {
        if self.since.get_or_init(Instant::now).elapsed() >= Duration::from_secs(1) {
            self.said.call_once(|| self.bar.suspend(|| output::note("waiting for another writer to finish")));
        }
    }
}

/// A spinner, and a bar once the amount of work is known. It is drawn only on a terminal, and dropping it
/// clears it.
pub(crate) struct Progress(ProgressBar);

impl Progress {
    pub(crate) fn start(verb: &'static str) -> Self {
        let bar =
            ProgressBar::new(0).with_prefix(verb).with_style(style("{prefix} {spinner} {elapsed} {msg}"));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self(bar)
    }

    /// Shows the progress of `work` in `room` for as long as it takes.
    pub(crate) fn during<T>(verb: &'static str, room: &Room, work: impl FnOnce(&Room) -> T) -> T {
        let progress = Self::start(verb);
        work(&progress.watch(room))
    }

    /// The same Room, reporting its work here.
    pub(crate) fn watch(&self, room: &Room) -> Room {
        room.watched(Arc::new(Waiting { bar: self.0.clone(), ..Waiting::default() }))
    }

    /// The same for Rooms whose work has to clean up after Ctrl-C. A second signal ends the process at once.
    pub(crate) fn watch_until_signalled<const N: usize>(
        &self,
        rooms: [&Room; N],
    ) -> std::io::Result<[Room; N]> {
        let waiting = Arc::new(Waiting { bar: self.0.clone(), ..Waiting::default() });
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_conditional_default(signal, waiting.is_stopped.clone())?;
            signal_hook::flag::register(signal, waiting.is_stopped.clone())?;
        }
        Ok(rooms.map(|room| room.watched(waiting.clone())))
    }

    /// The bar itself, for work that the library does not count.
    pub(crate) fn bar(&self) -> &ProgressBar {
        &self.0
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates are fixed").progress_chars("━━─")
}
