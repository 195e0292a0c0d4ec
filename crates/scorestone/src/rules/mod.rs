//! The rules that a board asks its candidates to keep, and which candidates break them.
//!
//! ```
//! let rules: scorestone::rules::Rules = "min_repetitions = 5".parse()?;
//! # Ok::<(), scorestone::rules::RulesError>(())
//! ```

mod checking;
mod coverage;
mod evidence;
mod file;
mod findings;
mod settings;

pub(crate) use self::checking::Checking;
pub(crate) use self::evidence::Holder;
pub use self::file::{Rules, RulesError};
pub(crate) use self::findings::some_of;
pub use self::findings::{Checked, CheckedCandidate, Rule, Violation};
