//! What a merge from another ledger may replace.

use std::sync::Arc;

use super::Fixture;
use super::samples::*;
use crate::record::{Grader, ImportRules, Outcome, Slot};
use crate::{
    Copied, CopyOptions, Digest, Draft, Error, MergeOptions, Offer, OnConflict, Result, Room, SubmitError,
    Terms,
};

fn tool(name: &str) -> Grader {
    Grader::Tool { name: name.into(), version: None, scorer: None }
}

fn result(grader: &Grader, revision: i64, passed: bool) -> Draft {
    let mut draft = plain(0, 0, 0);
    draft.facts.grader = grader.clone();
    draft.facts.provenance.revision = revision;
    draft.facts.outcome = Outcome::passed(passed);
    draft
}

fn merge(from: &Room, to: &Room, on_conflict: OnConflict) -> Result<Copied> {
    // Versions are timed in milliseconds, and two of one time show no order.
    std::thread::sleep(std::time::Duration::from_millis(2));
    from.copy_to(named("board"), to, &CopyOptions { merge: Some(on_conflict), ..Default::default() })
}

fn is_refused(from: &Room, to: &Room) -> bool {
    let before = summary(to, "board");
    matches!(merge(from, to, OnConflict::Refuse), Err(Error::Conflict { .. }))
        && summary(to, "board") == before
}

pub fn only_its_own_ledger_revises_a_cell(fixture: &Fixture) {
    for (index, grader) in
        [tool("python"), tool("table"), Grader::Verifier { confined: true }].iter().enumerate()
    {
        let room = |name: &str| fixture.room_called(&format!("{name} {index}"));
        let [board, owner, stale, follower] = ["board", "owner", "stale", "follower"].map(room);
        for room in [&owner, &stale] {
            import(room, "board", vec![result(grader, 5, true)]);
        }
        merge(&owner, &board, OnConflict::Refuse).unwrap();

        for revision in [i64::MIN, 5, i64::MAX] {
            let stranger = room(&revision.to_string());
            import(&stranger, "board", vec![result(grader, revision, false)]);
            assert!(is_refused(&stranger, &board), "{grader:?} {revision}");
        }
        merge(&board, &follower, OnConflict::Refuse).unwrap();
        import(&follower, "board", vec![result(grader, 9, false)]);
        assert!(is_refused(&follower, &board), "a copy of the board has no say over it");

        import(&owner, "board", vec![result(grader, 6, false)]);
        assert_eq!(merge(&owner, &board, OnConflict::Refuse).unwrap().merged.unwrap().replaced, 1);
        assert_eq!(merge(&stale, &board, OnConflict::Refuse).unwrap().merged.unwrap().outdated, 1);
        assert_eq!(merge(&stale, &board, OnConflict::Replace).unwrap().merged.unwrap().replaced, 1);
        assert_eq!(summary(&board, "board").unwrap().candidates[0].pass_rate, Some(1.0));
    }
}

pub fn an_equal_row_that_a_ledger_never_sent_gives_it_no_say(fixture: &Fixture) {
    let [board, stranger] = ["board", "stranger"].map(|name| fixture.room_called(name));
    import(&stranger, "board", vec![result(&tool("table"), 1, false)]);
    import(&stranger, "board", vec![result(&tool("table"), 2, true)]);
    std::thread::sleep(std::time::Duration::from_millis(2));
    import(&board, "board", vec![plain(1, 0, 0)]);
    import(&board, "board", vec![result(&tool("table"), 1, false)]);
    assert!(is_refused(&stranger, &board));
}

pub fn a_ledger_revises_what_it_sent_to_a_board_of_others(fixture: &Fixture) {
    let [board, owner] = ["board", "owner"].map(|name| fixture.room_called(name));
    import(&board, "board", vec![plain(1, 0, 0)]);
    for (revision, replaced) in [(1, 0), (2, 1), (3, 1)] {
        import(&owner, "board", vec![result(&tool("table"), revision, revision == 2)]);
        assert_eq!(merge(&owner, &board, OnConflict::Refuse).unwrap().merged.unwrap().replaced, replaced);
    }
}

pub fn a_shorter_log_gives_a_copy_of_the_board_no_say(fixture: &Fixture) {
    let [board, follower, moved] = ["board", "follower", "moved"].map(|name| fixture.room_called(name));
    import(&board, "board", vec![result(&tool("python"), 1, true)]);
    merge(&board, &follower, OnConflict::Refuse).unwrap();
    import(&follower, "board", vec![result(&tool("python"), 2, false)]);
    std::thread::sleep(std::time::Duration::from_millis(2));
    import(&board, "board", vec![plain(1, 0, 0)]);
    board.experiment("board").unwrap().remove_version(1).unwrap();
    merge(&board, &moved, OnConflict::Refuse).unwrap();
    assert!(is_refused(&follower, &board) && is_refused(&follower, &moved));
}

pub fn a_task_that_was_taken_out_leaves_and_another_benchmark_stays(fixture: &Fixture) {
    let [joined, first, second] = ["joined", "first", "second"].map(|name| fixture.room_called(name));
    let terms = Terms { allow_environments: true, allow_repetitions: true, ..Default::default() };
    let run = |room: &Room, environments: std::ops::Range<usize>| {
        let mut cells: Vec<Draft> = environments.map(|environment| plain(0, environment, 0)).collect();
        cells.iter_mut().for_each(|cell| cell.facts.grader = Grader::Verifier { confined: true });
        import_with(room, "board", cells, MergeOptions { fresh: true, ..Default::default() }).unwrap();
        room.submit_to(named("board"), &joined, &CopyOptions::default(), &terms).map(drop)
    };
    for (room, environments) in [(&first, 0..2), (&second, 5..7), (&first, 0..3)] {
        run(room, environments).unwrap();
    }
    assert!(matches!(run(&first, 1..3), Err(SubmitError::Ledger(Error::OtherDefinition))));
    assert_eq!(merge(&first, &joined, OnConflict::Replace).unwrap().dropped, 1);
    assert_eq!(summary(&joined, "board").unwrap().environments, 4);
}

pub fn an_execution_with_an_id_is_revised_by_its_tool_alone(fixture: &Fixture) {
    let [board, recorded, edited] = ["board", "recorded", "edited"].map(|name| fixture.room_called(name));
    import(&board, "board", vec![result(&tool("inspect"), 1, true)]);
    import(&recorded, "board", vec![result(&tool("python"), 2, false)]);
    import(&edited, "board", vec![result(&tool("inspect"), 2, false)]);
    assert!(is_refused(&recorded, &board));
    assert_eq!(merge(&edited, &board, OnConflict::Refuse).unwrap().merged.unwrap().replaced, 1);
}

pub fn newer_rules_give_a_strangers_row_no_say(fixture: &Fixture) {
    let [board, stranger, same] = ["board", "stranger", "same"].map(|name| fixture.room_called(name));
    import(&board, "board", vec![result(&tool("table"), 0, true)]);
    let former_origins = vec![plain(0, 0, 0).facts.provenance.origin];
    let rules = Arc::new(ImportRules { version: 9, figures_since: 9, tie_break_bits: 0, former_origins });
    for (room, passed) in [(&stranger, false), (&same, true)] {
        let mut row = result(&tool("table"), 0, passed);
        row.facts.provenance.origin = Digest::of(["as the newer rules have it"]);
        let sealed = row.encode().unwrap().imported_by(rules.clone());
        room.writing(|batch| {
            batch.merge(&"board".parse()?, batch.certify(vec![sealed])?, Default::default())
        })
        .unwrap();
    }
    assert!(is_refused(&stranger, &board));
    assert_eq!(merge(&same, &board, OnConflict::Refuse).unwrap().merged.unwrap().replaced, 1);
}

/// Runs one of three environments under `definition`, and declares the others.
fn run_shard(room: &Room, definition: &str, shard: usize) {
    let cell = |environment| {
        let mut draft = plain(0, environment, 0);
        draft.facts.grader = Grader::Verifier { confined: true };
        draft.facts.outcome = Outcome::passed(definition == "old");
        draft.facts.environment.digest = Some(Digest::of([definition]));
        draft.facts.provenance.origin = Digest::of([definition, &draft.facts.environment.name]);
        draft
    };
    let plan = (0..3).map(cell).map(|Draft { facts, .. }| {
        let slot = Slot { origin: facts.provenance.origin, position: facts.provenance.position };
        Offer::planned(facts.candidate, facts.environment, slot)
    });
    room.writing(|batch| {
        let offers = [plan.collect(), batch.certify(seal_all([cell(shard)])?)?].concat();
        batch.merge(&"board".parse()?, offers, MergeOptions { fresh: true, ..Default::default() })
    })
    .unwrap();
}

pub fn shards_join_only_under_one_definition(fixture: &Fixture) {
    let joined = fixture.room();
    let shards = ["0", "1", "2"].map(|name| fixture.room_called(name));
    let row = || {
        let row = summary(&joined, "board").unwrap().candidates.remove(0);
        (row.verdicts, row.missing, row.pass_rate)
    };
    let join = |shard: usize, definition, on_conflict| {
        run_shard(&shards[shard], definition, shard);
        merge(&shards[shard], &joined, on_conflict).map(|copied| copied.dropped)
    };
    assert_eq!(join(0, "old", OnConflict::Refuse), Ok(0));
    assert_eq!(join(1, "new", OnConflict::Refuse), Err(Error::OtherDefinition), "no cell has run twice");
    assert_eq!([1, 2].map(|shard| join(shard, "old", OnConflict::Refuse)), [Ok(0); 2]);
    assert_eq!(join(0, "new", OnConflict::Refuse), Err(Error::OtherDefinition));
    assert_eq!(row(), (3, 0, Some(1.0)));

    assert_eq!(join(0, "new", OnConflict::Replace), Ok(3));
    assert_eq!(row(), (1, 2, Some(0.0)));
    assert_eq!(merge(&shards[1], &joined, OnConflict::Refuse), Err(Error::OtherDefinition));
    assert_eq!([1, 2].map(|shard| join(shard, "new", OnConflict::Refuse)), [Ok(0); 2]);
    assert_eq!(row(), (3, 0, Some(0.0)));
}
