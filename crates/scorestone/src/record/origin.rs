//! What it means that two Attempts have one origin. That depends on what the origin was made from.

use super::facts::CALLER_GRADER;
use super::{Facts, Grader};

/// The tool that an imported table's rows name as their grader.
pub const TABLE_GRADER: &str = "table";

/// The tool that Python's `record` names.
pub const PYTHON_GRADER: &str = "python";

/// What an origin names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OriginScope {
    /// One execution, by its tool's own id. Another Attempt of it is a regrade.
    Execution,
    /// A cell that can be run again. Another Attempt of it is another execution.
    Cell,
    /// A row of the run of some label.
    LabelledRow,
    /// A row of one experiment's run. In another experiment, even the same Attempt is another execution.
    UnlabelledRow,
}

impl Facts {
    /// Whether `run` made it.
    pub(crate) fn is_of_run(&self) -> bool {
        matches!(self.grader, Grader::Verifier { .. })
    }

    pub(crate) fn origin_scope(&self) -> OriginScope {
        let Grader::Tool { name, .. } = &self.grader else { return OriginScope::Cell };
        match name.as_str() {
            PYTHON_GRADER | CALLER_GRADER => OriginScope::Cell,
            TABLE_GRADER if self.provenance.position.series == 0 => OriginScope::UnlabelledRow,
            TABLE_GRADER => OriginScope::LabelledRow,
            _ => OriginScope::Execution,
        }
    }
}
