//! Which origins a log shows to be readings of one execution.

use foldhash::HashMap;

use crate::Digest;
use crate::record::{Action, Logged, Subject};

/// The most origins of one execution. A `carry` beyond them does nothing, so that a forged log cannot hand all
/// its Assessments to every Attempt.
const MOST_ORIGINS: usize = 16;

/// The executions that have several origins. One of those stands for each.
#[derive(Debug, Default)]
pub(crate) struct Executions {
    by_origin: HashMap<Digest, Digest>,
    origins: HashMap<Digest, Vec<Digest>>,
}

impl Executions {
    pub(crate) fn new<'a>(log: impl IntoIterator<Item = &'a Logged>) -> Self {
        let mut this = Self::default();
        for logged in log {
            if let (Subject::Attempt { origin, .. }, Action::Carry { origin: earlier }) =
                (&logged.subject, &logged.action)
            {
                this.join(this.of(*earlier), this.of(*origin));
            }
        }
        this
    }

    /// The origin that stands for the execution of this one.
    pub(crate) fn of(&self, origin: Digest) -> Digest {
        self.by_origin.get(&origin).copied().unwrap_or(origin)
    }

    /// All origins of an execution.
    pub(super) fn origins<'a>(&'a self, execution: &'a Digest) -> &'a [Digest] {
        self.origins.get(execution).map_or(std::slice::from_ref(execution), Vec::as_slice)
    }

    fn join(&mut self, earlier: Digest, later: Digest) {
        let origins = [self.origins(&earlier), self.origins(&later)].concat();
        if earlier != later && origins.len() <= MOST_ORIGINS {
            self.by_origin.extend(origins.iter().map(|&origin| (origin, earlier)));
            self.origins.remove(&later);
            self.origins.insert(earlier, origins);
        }
    }
}
