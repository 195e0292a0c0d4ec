//! The version of the rules that turn results into Attempts.

use scorestone::record::ImportRules;

/// Raise it with any change that gives the same input another Attempt: a secret's pattern, a fault's signs, a
/// parser, a name. A newer reading then replaces the older one, where it would have contradicted it.
///
/// A result whose verdict or spend the change affects must also say so in `figures_since`, and one whose origin
/// it affects must list the earlier one in `former_origins`.
const VERSION: u32 = 2;

/// The rules for a result that has had the same origin and figures in every version.
pub(crate) const RULES: ImportRules =
    ImportRules { version: VERSION, figures_since: 1, tie_break_bits: 0, former_origins: Vec::new() };
