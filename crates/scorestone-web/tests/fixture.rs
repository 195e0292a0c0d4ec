//! Made-up results.

use scorestone::record::{Candidate, Ending, Environment, Facts, Message, Outcome, ToolCall, ToolResult};
use scorestone::{AttemptId, Draft, Ledger, NewAttachment, OnConflict, Room, Scorebook};

pub(crate) const HOSTILE: &str = "\"'><script>ran()</script><img src=x>&?#[*]\u{202e}";

pub(crate) fn empty_room() -> Room {
    Ledger::in_memory().unwrap().room("default").unwrap()
}

pub(crate) fn draft(candidate: &str, environment: &str, passed: bool) -> Draft {
    let facts =
        Facts::new(Candidate::named(candidate), Environment::named(environment), Outcome::passed(passed));
    Draft::new(facts)
}

pub(crate) fn publish(room: &Room, drafts: impl IntoIterator<Item = Draft>) -> Vec<AttemptId> {
    let experiment = room.experiment("demo").unwrap();
    let ids = experiment.record(drafts).unwrap();
    experiment.publish(OnConflict::Refuse).unwrap();
    ids
}

pub(crate) fn book(room: &Room) -> Scorebook {
    room.scorebook_bounded(room.experiment("demo").unwrap().current(), &Default::default()).unwrap().unwrap()
}

/// "careful" passes all three tasks, and the other candidate only the first. Markup is in every kind of text.
pub(crate) fn demo() -> (Room, Vec<AttemptId>) {
    let room = empty_room();
    let ids = publish(&room, night(1));
    (room, ids)
}

/// One run, in which the second candidate passes this many tasks.
pub(crate) fn night(passes: usize) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for candidate in ["careful", HOSTILE] {
        for (place, environment) in ["easy", "hard", HOSTILE].into_iter().enumerate() {
            let passed = candidate == "careful" || place < passes;
            let mut draft = draft(candidate, environment, passed);
            draft.facts.ending = Some(if passed { Ending::Finished } else { Ending::Timeout });
            draft.facts.checks.insert(HOSTILE.into(), passed);
            draft.facts.scores.insert(HOSTILE.into(), 0.5);
            let call = ToolCall { id: HOSTILE.into(), name: HOSTILE.into(), arguments: HOSTILE.into() };
            let result = ToolResult { call: HOSTILE.into(), text: HOSTILE.into(), failed: !passed };
            draft.messages = vec![
                Message::new("user", "words of the prompt"),
                Message {
                    reasoning: HOSTILE.into(),
                    tool_calls: vec![call],
                    ..Message::new(HOSTILE, HOSTILE)
                },
                Message { tool_results: vec![result], ..Message::new("tool", "") },
            ];
            draft.attachments.push(NewAttachment::bytes(
                format!("../{HOSTILE}.html"),
                format!("words of a file {HOSTILE}"),
            ));
            draft
                .attachments
                .push(NewAttachment::bytes("fix.diff", format!("@@ -1 +1 @@\n-old\n+{HOSTILE}\n")));
            drafts.push(draft);
        }
    }
    drafts
}

/// Fails if any of the markup in [`HOSTILE`] is still markup.
pub(crate) fn assert_inert(page: &str, address: &str) {
    for markup in ["<script>", "<img", "'><", "\u{202e}"] {
        // A form's field holds a name exactly, and shows nothing of it.
        let shown = page
            .split("value=\"")
            .enumerate()
            .map(|(place, rest)| if place == 0 { rest } else { rest.split_once('"').unwrap().1 });
        assert!(shown.into_iter().all(|part| !part.contains(markup)), "{markup:?} is in {address}");
    }
}
