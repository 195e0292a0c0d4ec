//! What an import skipped or found wrong.

use std::collections::BTreeSet;
use std::fmt::Display;

use crate::numbers::count;
use crate::text::{MOST_LISTED, listed, visible};

/// One message for each thing to warn of, from the fields of these names in an import's report.
pub fn import_warnings(
    warnings: &[impl Display],
    unpriced_models: &BTreeSet<String>,
    unreadable: &[impl Display],
) -> Vec<String> {
    let mut lines: Vec<String> = warnings.iter().take(MOST_LISTED).map(ToString::to_string).collect();
    if warnings.len() > MOST_LISTED {
        lines.push(count((warnings.len() - MOST_LISTED) as u64, "more warning"));
    }
    if !unpriced_models.is_empty() {
        lines.push(format!("the price table does not know {}", listed(unpriced_models, ", ")));
    }
    if !unreadable.is_empty() {
        let skipped = count(unreadable.len() as u64, "unreadable result");
        // The user asked to go on without these, and needs every one to put them right.
        let each: Vec<String> =
            unreadable.iter().map(|problem| visible(&problem.to_string()).into()).collect();
        lines.push(format!("skipped {skipped}\n{}", each.join("\n")));
    }
    lines
}
