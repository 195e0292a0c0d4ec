//! Evidence that several Attempts or Assessments have.

use scorestone::Shared;

use crate::numbers::count;
use crate::text::listed;

/// What an Attempt or an Assessment shares and with how many, to follow "it shares".
pub fn shared_evidence(shared: &Shared) -> String {
    let mut pieces = Vec::new();
    if shared.messages {
        pieces.push("its Messages".to_owned());
    }
    if !shared.attachments.is_empty() {
        let noun = if shared.attachments.len() == 1 { "Attachment" } else { "Attachments" };
        let names = listed(shared.attachments.iter().map(|name| format!("\"{name}\"")), ", ");
        pieces.push(format!("the {noun} {names}"));
    }
    if shared.reasons > 0 {
        pieces.push(count(shared.reasons, "reason"));
    }
    format!("{} with {}", pieces.join(" and "), sharers(shared.attempts.len(), shared.assessments.len()))
}

/// So many other Attempts and Assessments.
pub fn sharers(attempts: usize, assessments: usize) -> String {
    let counts = [(attempts, "other Attempt"), (assessments, "other Assessment")];
    let counts = counts.into_iter().filter(|(number, _)| *number > 0);
    counts.map(|(number, noun)| count(number as u64, noun)).collect::<Vec<_>>().join(" and ")
}
