//! Results that newer import rules read in another way.

use std::sync::Arc;

use super::Fixture;
use super::samples::*;
use crate::record::{Candidate, Environment, Fault, Grader, ImportRules, Message, Outcome, Slot};
use crate::{CopyOptions, Digest, Draft, Error, MergeOptions, Merged, Offer, OnConflict, Result, Room};

const SECOND: ImportRules =
    ImportRules { version: 2, figures_since: 1, tie_break_bits: 0, former_origins: Vec::new() };

fn import_by(room: &Room, name: &str, rules: ImportRules, draft: Draft, plans: Vec<Offer>) -> Result<Merged> {
    let sealed = draft.encode()?.imported_by(Arc::new(rules));
    room.writing(|batch| {
        let offers = [batch.certify(vec![sealed])?, plans].concat();
        let options = MergeOptions { fresh: false, on_conflict: OnConflict::TakeNewReading };
        batch.merge(&name.parse()?, offers, options)
    })
}

fn result(outcome: Outcome, text: &str) -> Draft {
    let mut draft = plain(0, 0, 0);
    draft.facts.outcome = outcome;
    draft.messages.push(Message::new("user", text));
    draft
}

fn is_refused(merged: Result<Merged>) -> bool {
    matches!(merged, Err(Error::Conflict { .. }))
}

pub fn newer_rules_replace_a_reading_once_and_explain_no_other_figures(fixture: &Fixture) {
    let room = fixture.room();
    let [passed, failed] = [true, false].map(Outcome::passed);
    let again = |name, rules, draft| import_by(&room, name, rules, draft, Vec::new());

    import(&room, "text", vec![result(passed, "a key")]);
    assert!(is_refused(again("text", SECOND, result(failed, "a key"))));
    let mut dearer = result(passed, "a key");
    dearer.facts.spend.iter_mut().for_each(|(_, usage)| usage.output = Some(7));
    assert!(is_refused(again("text", SECOND, dearer)));
    assert_eq!(again("text", SECOND, result(passed, "[redacted]")).unwrap().replaced, 1);
    assert!(is_refused(again("text", SECOND, result(passed, "edited"))));
    assert_eq!(again("text", ImportRules::FIRST, result(passed, "a key")).unwrap().outdated, 1);

    import(&room, "same", vec![result(passed, "plain")]);
    assert_eq!(again("same", SECOND, result(passed, "plain")).unwrap().present, 1);
    assert!(is_refused(again("same", SECOND, result(passed, "edited"))));

    import(&room, "fault", vec![result(Outcome::Fault(Fault::Error), "")]);
    assert_eq!(again("fault", SECOND, result(Outcome::Fault(Fault::Api), "")).unwrap().replaced, 1);
    let regrading = ImportRules { version: 3, figures_since: 3, ..SECOND };
    assert_eq!(again("fault", regrading, result(failed, "")).unwrap().replaced, 1);

    let revised = |revision, text| {
        let mut draft = result(passed, text);
        draft.facts.provenance.revision = revision;
        draft
    };
    import(&room, "tied", vec![revised(0b1_11, "old")]);
    let tying = ImportRules { tie_break_bits: 2, ..SECOND };
    assert_eq!(again("tied", tying.clone(), revised(0b0_11, "stale")).unwrap().outdated, 1);
    assert_eq!(again("tied", tying, revised(0b1_00, "new")).unwrap().replaced, 1);
}

pub fn a_reading_under_other_names_counts_once_wherever_it_is_copied(fixture: &Fixture) {
    assert_counts_once(fixture, "inspect", OnConflict::Refuse);
    // Anyone's row can have a table's origin, so another ledger cannot take it to another candidate unasked.
    assert_counts_once(fixture, "table", OnConflict::Replace);
}

/// A merge between two readings of a result of this tool must take `needed` to succeed.
fn assert_counts_once(fixture: &Fixture, tool: &str, needed: OnConflict) {
    let room = |name: &str| fixture.room_called(&format!("{name} {tool}"));
    let [old, new, mailed] = ["old", "new", "mailed"].map(room);
    let reading = |name: &str| {
        let mut draft = result(Outcome::passed(true), "");
        draft.facts.grader = Grader::Tool { name: tool.into(), version: None, scorer: None };
        draft.facts.candidate = Candidate::named(name);
        draft.facts.environment = Environment::named(name);
        draft.facts.provenance.origin = Digest::of([name]);
        draft
    };
    let planned = |name: &str| {
        let slot = Slot { origin: Digest::of([name, "planned"]), position: Default::default() };
        Offer::planned(Candidate::named(name), Environment::named(name), slot)
    };
    let formerly = |origin| ImportRules { former_origins: vec![Digest::random(), origin], ..SECOND };
    let at_least = Offer::at_least(Candidate::named("1.0"), Environment::named("1.0"), 3);
    for room in [&old, &new] {
        import_by(room, "board", ImportRules::FIRST, reading("1.0"), vec![planned("1.0"), at_least.clone()])
            .unwrap();
    }
    let counts = |room: &Room| {
        let board = summary(room, "board").unwrap();
        let rows = board.candidates.iter().map(|row| (row.name.clone(), row.verdicts));
        (board.environments, rows.collect::<Vec<_>>())
    };
    let once = (1, vec![("1".to_owned(), 1)]);

    let replanned = planned("1").imported_by(formerly(Digest::of(["1.0", "planned"])).into());
    let merged =
        import_by(&new, "board", formerly(Digest::of(["1.0"])), reading("1"), vec![replanned]).unwrap();
    assert_eq!((merged.added, merged.replaced, counts(&new)), (0, 1, once.clone()));
    assert_eq!(summary(&new, "board").unwrap().candidates[0].missing, 2);

    new.copy_to(named("board"), &mailed, &Default::default()).unwrap();
    let merge = |from: &Room, to: &Room, on_conflict| {
        let options = CopyOptions { merge: Some(on_conflict), ..Default::default() };
        from.copy_to(named("board"), to, &options).map(|copied| copied.merged.unwrap())
    };
    if needed == OnConflict::Refuse {
        assert_eq!(merge(&old, &mailed, needed).unwrap().outdated, 1);
    } else {
        assert!(is_refused(merge(&old, &mailed, OnConflict::Refuse)));
        assert!(is_refused(merge(&mailed, &old, OnConflict::Refuse)));
    }
    assert_eq!(merge(&mailed, &old, needed).unwrap().replaced, 1);
    assert_eq!([counts(&old), counts(&mailed)], [once.clone(), once]);
}

pub fn rules_that_outlived_their_attempt_pass_to_no_other(fixture: &Fixture) {
    let room = fixture.room();
    import_by(&room, "board", SECOND, plain(0, 0, 0), Vec::new()).unwrap();
    fixture.tamper("DELETE FROM attempts", &[]);
    room.certify(plain(1, 1, 0)).unwrap();
    assert_eq!(fixture.count("import_rules", &[]), 0);
}
