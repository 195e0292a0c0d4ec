//! Evidence that several Attempts have.

use scorestone::Shared;

use crate::numbers::count;
use crate::text::listed;

/// What an Attempt shares and with how many, to follow "it shares".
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
    format!("{} with {}", pieces.join(" and "), count(shared.attempts.len() as u64, "other Attempt"))
}
