//! What happens to a draft on its way in.

use crate::conformance::annexes::label;
use crate::conformance::samples::*;
use crate::prices::Prices;
use crate::record::{Message, Spend, Usage};
use crate::{Draft, Ledger};

#[test]
fn every_way_in_removes_secrets_and_recording_prices_by_the_candidates_name() {
    let key = format!("ghp_{}", "a1".repeat(18));
    let draft = || {
        let mut draft = Draft { messages: vec![Message::new("user", &key)], ..plain(0, 0, 0) };
        draft.facts.spend = Spend::of(None, Usage { input: Some(2), output: Some(1), ..Usage::default() });
        draft
    };
    let prices = br#"{"agent-0000": {"input_cost_per_token": 1e-9, "output_cost_per_token": 1e-8}}"#;
    let room = Ledger::in_memory().unwrap().room("any").unwrap();
    let experiment = room.experiment("priced").unwrap().with_prices(Prices::parse(prices).unwrap());

    let recorded = experiment.record([draft()]).unwrap()[0];
    assert_eq!(room.attempt(recorded).unwrap().unwrap().facts.spend.nanodollars(), Some(12));
    for id in [recorded, room.certify(draft()).unwrap()] {
        assert_eq!(messages_of(&room, id).unwrap()[0].text, "[redacted]");
    }
    room.attach(label(recorded.0, &key)).unwrap();
    assert_eq!(*room.annexes_bounded(recorded.0).unwrap()[0], label(recorded.0, "[redacted]"));
}
