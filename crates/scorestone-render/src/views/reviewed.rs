//! That a board is reviewed, and how much that changed.

use scorestone::compare::Source;
use scorestone::summary::Reviewed;

use super::sliced;
use crate::numbers::{count, grouped};
use crate::page::Page;

/// How much a Review changed, and what of it wants a look: a sentence each. They hold none of users' text.
pub fn review_notes(review: &Reviewed) -> Vec<String> {
    let mut notes = vec![format!("Reviewed: {}. `--raw` shows the board as certified.", effects(review))];
    notes.extend(cautions(review));
    notes
}

/// `3 Attempts overruled, 1 environment excluded, by 4 Assessments`.
pub(crate) fn effects(Reviewed { effects, .. }: &Reviewed) -> String {
    let changes = [
        (effects.overruled, "Attempt", "overruled"),
        (effects.adopted, "Attempt", "regraded with an adopted score"),
        (effects.excluded_attempts, "Attempt", "excluded"),
        (effects.excluded_candidates, "candidate", "excluded"),
        (effects.excluded_environments, "environment", "excluded"),
        (effects.renamed_candidates, "candidate", "renamed"),
        (effects.renamed_environments, "environment", "renamed"),
    ];
    let changes = changes.into_iter().filter(|(number, ..)| *number > 0);
    let changes: Vec<String> =
        changes.map(|(number, noun, what)| format!("{} {what}", count(number, noun))).collect();
    let assessments = count(effects.assessments, "Assessment");
    if changes.is_empty() {
        format!("no entry changed by {assessments}")
    } else {
        format!("{}, by {assessments}", changes.join(", "))
    }
}

fn cautions(Reviewed { effects, .. }: &Reviewed) -> Vec<String> {
    let cautions = [
        (
            effects.unscored,
            "Attempt lacks the adopted score and keeps its verdict",
            "Attempts lack the adopted score and keep their verdicts",
        ),
        (
            effects.revised,
            "Attempt was revised by its source after it was assessed, and wants another look",
            "Attempts were revised by their source after they were assessed, and want another look",
        ),
        (
            effects.idle,
            "Assessment is idle, as this version lacks its subject",
            "Assessments are idle, as this version lacks their subjects",
        ),
    ];
    let sentence =
        |(number, one, many)| format!("{} {}.", grouped(number), if number == 1 { one } else { many });
    cautions.into_iter().filter(|(number, ..)| *number > 0).map(sentence).collect()
}

/// Ends the view of one board with which part of it that is, what its Review changed, and its id.
pub(super) fn finish(mut page: Page, source: &Source) -> String {
    if let Some(slice) = &source.slice {
        sliced::notes(slice, source.environments, |words| page.name(words))
            .iter()
            .for_each(|note| page.note(note));
    }
    source.review.iter().flat_map(review_notes).for_each(|note| page.note(&note));
    page.finish(&format!("id {}", source.id))
}

/// The same notes for two boards.
pub(super) fn sides(old: &Source, new: &Source, page: &mut Page) {
    if let Some((before, after)) = old.slice.as_ref().zip(new.slice.as_ref()) {
        page.note(&format!(
            "Only {}. Old has {}; new has {}.",
            sliced::conditions(after, |words| page.name(words)),
            sliced::extent(before, old.environments),
            sliced::extent(after, new.environments)
        ));
    }
    let [before, after] = [old, new].map(|side| side.review.as_ref().map(effects));
    let said = match (before, after) {
        (None, None) => return,
        (Some(before), Some(after)) if before == after => format!("Both are reviewed: {after}."),
        (Some(before), Some(after)) => format!("Old is reviewed: {before}. New is reviewed: {after}."),
        (Some(before), None) => format!("Only old is reviewed: {before}."),
        (None, Some(after)) => format!("Only new is reviewed: {after}."),
    };
    page.note(&format!("{said} `--raw` compares them as certified."));
    new.review.iter().flat_map(cautions).for_each(|note| page.note(&format!("In new, {note}")));
}
