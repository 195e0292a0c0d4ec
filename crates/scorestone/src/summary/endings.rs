//! Counts of how Attempts ended.

use crate::record::Ending;

/// How many Attempts had each ending. One whose source does not tell is in none of the counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Endings {
    /// Those that stopped of their own accord.
    pub finished: u64,
    /// Those that ran out of time.
    pub timeout: u64,
    /// Those that reached another limit.
    pub limit: u64,
    /// Those that stopped with an error.
    pub crashed: u64,
}

impl Endings {
    /// How many had this ending.
    pub fn count(&self, ending: Ending) -> u64 {
        match ending {
            Ending::Finished => self.finished,
            Ending::Timeout => self.timeout,
            Ending::Limit => self.limit,
            Ending::Crashed => self.crashed,
        }
    }

    pub(crate) fn add(&mut self, ending: Option<Ending>) {
        match ending {
            Some(Ending::Finished) => self.finished += 1,
            Some(Ending::Timeout) => self.timeout += 1,
            Some(Ending::Limit) => self.limit += 1,
            Some(Ending::Crashed) => self.crashed += 1,
            None => {}
        }
    }
}
