//! When a running job is interrupted, and when it is killed.

use std::time::{Duration, Instant};

use super::job::{Ending, Job};
use crate::sys::keeper::Order;

/// How long a job may live on after its final result.
const LINGERING: Duration = Duration::from_secs(5);

pub(super) struct Clock {
    started: Instant,
    timeout: Duration,
    grace: Duration,
    /// Since when its final result has stood.
    over: Option<Instant>,
    /// Why it is being stopped, and since when.
    stopping: Option<(Ending, Instant)>,
}

impl Clock {
    pub(super) fn start(job: &Job) -> Self {
        Self { started: Instant::now(), timeout: job.timeout, grace: job.grace, over: None, stopping: None }
    }

    /// What the keeper must be told now, if anything.
    pub(super) fn tick(&mut self, is_over: bool, interrupted: &dyn Fn() -> bool) -> Option<Order> {
        if let Some((_, since)) = self.stopping {
            return (since.elapsed() >= self.grace).then_some(Order::Stop);
        }
        self.over = is_over.then(|| self.over.unwrap_or_else(Instant::now));
        let is_late = self.started.elapsed() >= self.timeout;
        let reason = if self.over.is_some_and(|since| is_late || since.elapsed() >= LINGERING) {
            Ending::Dismissed
        } else if is_late {
            Ending::Timeout
        } else if interrupted() {
            Ending::Interrupted
        } else {
            return None;
        };
        self.stopping = Some((reason, Instant::now()));
        // An agent that has reported needs no warning, and on one it would stop the servers that it has started.
        Some(if is_over || self.grace.is_zero() { Order::Stop } else { Order::Interrupt })
    }

    /// Why the job was stopped, if it was.
    pub(super) fn reason(&self) -> Option<Ending> {
        self.stopping.map(|(reason, _)| reason)
    }
}
