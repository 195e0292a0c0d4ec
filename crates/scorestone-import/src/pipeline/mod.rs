//! An import from end to end: search the paths, read the sources, prove how they fit together, and merge.

mod earlier;
mod grouping;
mod headline;
mod intake;
mod naming;
mod pass;
mod proofs;
mod publish;
mod runs;
mod search;
mod submission;
mod threads;

pub use pass::import;
