//! Are these results one candidate? Without a model, only jobs in one folder are.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use foldhash::HashSet;
use scorestone::record::Candidate;
use scorestone::secrets::Redactor;
use unicode_normalization::UnicodeNormalization;

use super::board::{Board, Findings, some_of};
use crate::pipeline::grouping::Group;
use crate::{Ambiguity, Flag, Options};

pub(super) fn prove(board: &Board<'_>, findings: &mut Findings) {
    let mut sources = BTreeMap::<&Candidate, BTreeSet<&Path>>::new();
    // A copy of a job in another folder is the same job.
    let mut origins = HashSet::default();
    for (offer, arrival) in board.new_attempts() {
        let is_named = findings.settled[arrival.source].candidate.is_some();
        if arrival.basis.lacks_model && !is_named && origins.insert(offer.origin()) {
            let levels = if arrival.basis.has_drawn_folder { 2 } else { 1 };
            let folder = board.sources[arrival.source].path.ancestors().nth(levels);
            sources.entry(offer.candidate()).or_default().insert(folder.unwrap_or("".as_ref()));
        }
    }
    if sources.is_empty() {
        return;
    }

    let mut spread = Vec::new();
    for (candidate, folders) in &sources {
        if folders.len() > 1 {
            let folders = some_of(folders.iter().map(|folder| folder.display().to_string()));
            spread.push(format!("{:?} in {folders}", candidate.name));
        }
    }
    if !spread.is_empty() {
        let found = format!(
            "jobs in different folders state no model, so nothing shows that they are one candidate: {}",
            some_of(spread)
        );
        let ambiguity = Ambiguity::new(found)
            .or("if each folder in the given one is a candidate", [Flag::switch("candidate-per-folder")])
            .or("if all are one", [Flag::new("candidate", "NAME")]);
        return findings.ambiguities.push(ambiguity);
    }

    let offered_again: HashSet<&Candidate> =
        board.offered_again.iter().map(|offer| offer.candidate()).collect();
    let is_doubtful =
        |candidate: &&Candidate| sources.contains_key(candidate) && !offered_again.contains(candidate);
    if let Some(candidate) = board.kept_attempts().map(|offer| offer.candidate()).find(is_doubtful) {
        let found = format!(
            "\"{}\" has other jobs of {:?}, which states no model, so nothing shows that they are one candidate",
            board.name, candidate.name
        );
        let ambiguity = Ambiguity::new(found)
            .or("if this is another", [Flag::new("candidate", "NAME")])
            .or("if it is the same, import the folder that holds all its jobs", []);
        findings.ambiguities.push(ambiguity);
    }
}

/// A name that is given to tables whose rows all have their own would be ignored.
pub(crate) fn unused<'a>(groups: impl Iterator<Item = &'a Group>, options: &Options) -> Option<Ambiguity> {
    let name = Redactor::default().name(options.candidate.as_deref()?.trim());
    // A variant follows the name in brackets.
    let is_named = |own: &str| own.nfc().eq(name.nfc()) || own.starts_with(&format!("{name} ("));
    if groups.flat_map(|group| &group.offers).any(|offer| is_named(&offer.candidate().name)) {
        return None;
    }
    let ambiguity = Ambiguity::new(format!("no row would be {name:?}, since each names its own candidate"))
        .or("if those names are right, give no other", [])
        .or(format!("if all rows are {name:?}"), [Flag::new("column", "candidate=none")]);
    Some(ambiguity)
}
