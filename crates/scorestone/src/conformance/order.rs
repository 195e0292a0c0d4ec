//! What a bounded read asks of the store, and in which order.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

use super::Fixture;
use super::probe::{Call, lends};
use super::samples::*;
use crate::store::{BoundedAttempts, BoundedScorecards, Snapshot, Store, Transaction};
use crate::{
    AttemptId, AttemptLimits, ContentId, Damage, Error, Field, Ledger, Limit, Name, Result, Room,
    ScorebookLimits, ScorecardLimits, Unsupported, Watcher,
};

/// A store that implements only what it must.
struct Ordinary<S>(S);

impl<S: Store> Store for Ordinary<S> {
    fn rooms(&self) -> Result<Option<Vec<Name>>> {
        self.0.rooms()
    }

    fn snapshot(&self, room: &Name) -> Result<Option<Box<dyn Snapshot>>> {
        self.0.snapshot(room)
    }

    fn transaction(&self, room: &Name) -> Result<Box<dyn Transaction>> {
        self.0.transaction(room)
    }

    fn compact(&self) -> Result<bool> {
        self.0.compact()
    }
}

/// A store with one capability and nothing else.
struct Only<S>(S, bool);

impl<S: Store> Store for Only<S> {
    fn rooms(&self) -> Result<Option<Vec<Name>>> {
        unreachable!("a bounded read listed the Rooms")
    }

    fn snapshot(&self, _: &Name) -> Result<Option<Box<dyn Snapshot>>> {
        unreachable!("a bounded read fell back")
    }

    fn transaction(&self, _: &Name) -> Result<Box<dyn Transaction>> {
        unreachable!("a bounded read wrote")
    }

    fn compact(&self) -> Result<bool> {
        unreachable!("a bounded read compacted")
    }

    fn bounded_attempts(&self) -> Option<&dyn BoundedAttempts> {
        self.0.bounded_attempts().filter(|_| self.1)
    }

    fn bounded_scorecards(&self) -> Option<&dyn BoundedScorecards> {
        self.0.bounded_scorecards().filter(|_| !self.1)
    }
}

/// Whether each of the three bounded readers finds something.
fn found(room: &Room, attempt: AttemptId, card: ContentId) -> [Result<bool>; 3] {
    [
        room.attempt_bounded(attempt, &AttemptLimits::default()).map(|found| found.is_some()),
        room.scorecard_bounded(card, &ScorecardLimits::default()).map(|found| found.is_some()),
        room.scorebook_bounded(card, &ScorebookLimits::default()).map(|found| found.is_some()),
    ]
}

pub fn a_store_without_a_capability_refuses_and_never_falls_back(fixture: &Fixture) {
    let room = |ledger| fixture.over(ledger).room("main").unwrap();
    let ordinary = room(Ledger::new(Ordinary(fixture.store())));
    let (card, attempts) = scorecard(&ordinary, grid(1, 2, 1));
    assert!(ordinary.attempt(attempts[0]).unwrap().is_some() && ordinary.scorecard(card).unwrap().is_some());

    let refused = Err(Error::Unsupported(Unsupported::Capability));
    assert_eq!(fixture.probe.record(|| found(&ordinary, attempts[0], card)), ([refused; 3], Vec::new()));
    let only = |attempts| room(Ledger::new(Only(fixture.store(), attempts)));
    assert_eq!(found(&only(true), attempts[0], card), [Ok(true), refused, refused]);
    assert_eq!(found(&only(false), attempts[0], card), [refused, Ok(true), Ok(true)]);
}

pub fn absent_and_foreign_ids_give_none_without_a_payload(fixture: &Fixture) {
    let absent = ContentId::of(b"absent");
    assert_eq!(found(&fixture.room(), AttemptId(absent.0), absent), [Ok(false); 3]);
    let (card, attempts) = scorecard(&fixture.room(), grid(1, 2, 1));
    scorecard(&fixture.room_called("other"), vec![plain(9, 9, 9)]);
    for (room, attempt, card) in [
        (Room::without_store("main").unwrap(), attempts[0], card),
        (fixture.room(), AttemptId(absent.0), absent),
        (fixture.room_called("other"), attempts[0], card),
        (fixture.room_called("never written"), attempts[0], card),
    ] {
        let (found, calls) = fixture.probe.record(|| found(&room, attempt, card));
        assert_eq!((found, lends(&calls)), ([Ok(false); 3], 0));
        assert!(room.content(card).unwrap().is_none() && room.attempt(attempt).unwrap().is_none());
    }
    assert_eq!(fixture.count("rooms", &[]), 2);
}

pub fn one_snapshot_holds_while_a_writer_commits(fixture: &Fixture) {
    let room = fixture.room();
    import(&room, "board", grid(2, 130, 1));
    let before = summary(&room, "board");
    let (meeting, first) = (Arc::new(Barrier::new(2)), AtomicBool::new(true));
    let (reader, takes_turns) = (meeting.clone(), fixture.takes_turns);
    let block_in_first_payload = move |call: &Call| {
        if matches!(call, Call::Lend(_)) && first.swap(false, SeqCst) {
            reader.wait();
            if !takes_turns {
                reader.wait();
            }
        }
        Ok(())
    };
    let during = std::thread::scope(|scope| {
        scope.spawn(|| {
            meeting.wait();
            fixture.tamper("UPDATE tallies SET passed = passed + 1", &[]);
            if !takes_turns {
                meeting.wait();
            }
        });
        fixture.probe.intercept(block_in_first_payload, || summary(&room, "board"))
    });
    assert_eq!(during, before);
    let after = room.scorebook_bounded(named("board"), &ScorebookLimits::default());
    assert_eq!(after.err(), Some(Damage::Projection(Field::Tallies).into()));
}

fn steps(calls: &[Call]) -> Vec<&'static str> {
    let step = |call: &Call| match call {
        Call::Query("ledger", _) => None,
        Call::Query(table, _) => Some(*table),
        Call::Read => Some("snapshot"),
        Call::Lend(_) => Some("lend"),
        Call::Write | Call::Change => Some("write"),
    };
    let mut steps: Vec<_> = calls.iter().filter_map(step).collect();
    steps.dedup();
    steps
}

pub fn relations_come_before_children_and_children_before_the_payload(fixture: &Fixture) {
    let room = fixture.room();
    let (card, attempts) = scorecard(&room, vec![full(), plain(1, 1, 0)]);

    let (_, calls) =
        fixture.probe.record(|| room.attempt_bounded(attempts[0], &AttemptLimits::default()).unwrap());
    assert_eq!(steps(&calls), ["snapshot", "rooms", "attempts", "links", "runs", "payloads", "lend"]);
    assert_eq!((calls.last(), lends(&calls)), (Some(&Call::Lend((4 << 20) + 1)), 1));

    let (card, calls) = fixture.probe.record(|| fixture.card(card).unwrap().unwrap());
    assert_eq!(
        steps(&calls),
        ["snapshot", "rooms", "matrices", "members", "tallies", "attempts", "payloads", "lend"]
    );
    assert_eq!(lends(&calls), 1, "no Attempt's payload is loaded");
    let ((first, second), calls) = fixture.probe.record(|| (card.summary(), card.summary()));
    assert_eq!((first, calls), (second, Vec::new()));
}

pub fn a_relation_over_its_cap_stops_one_past_it(fixture: &Fixture) {
    let room = fixture.room();
    let (card, _) = scorecard(&room, grid(5, 2, 1));
    let scorecard_limits = ScorecardLimits::default();
    for (limits, limit, table) in [
        (scorecard_limits.max_cells(2), Limit::Cells, "members"),
        (scorecard_limits.max_candidates(2), Limit::Candidates, "tallies"),
    ] {
        let (read, calls) = fixture.probe.record(|| room.scorecard_bounded(card, &limits.unwrap()));
        assert_eq!((read, calls.last()), (Err(Error::Over(limit)), Some(&Call::Query(table, 3))));
    }

    let mut draft = full();
    draft.facts.checks = (0..9).map(|index| (index.to_string(), true)).collect();
    draft.runs.extend((0..9).map(|_| crate::record::Run::start(None)));
    let (id, attempt_limits) = (room.certify(draft).unwrap(), AttemptLimits::default());
    for (limits, limit, rows) in [
        (attempt_limits.max_checks(2), Limit::Checks, 3),
        (attempt_limits.max_evidence_runs(2), Limit::EvidenceRuns, 3),
        (attempt_limits.max_evidence_messages(1), Limit::EvidenceMessages, 1),
    ] {
        let (read, calls) = fixture.probe.record(|| room.attempt_bounded(id, &limits.unwrap()));
        assert_eq!((read, calls.last()), (Err(Error::Over(limit)), Some(&Call::Query("links", rows))));
    }
}

pub fn reads_change_nothing_and_call_no_watcher(fixture: &Fixture) {
    struct Never;
    impl Watcher for Never {
        fn interrupted(&self) -> bool {
            unreachable!("a bounded read ran the caller's code")
        }
    }
    let (card, attempts) = scorecard(&fixture.room(), vec![full()]);
    let (found, calls) =
        fixture.probe.record(|| found(&fixture.room().watched(Arc::new(Never)), attempts[0], card));
    assert_eq!(found, [Ok(true); 3]);
    assert!(!steps(&calls).contains(&"write"));
    // Having been read pins nothing.
    fixture.room().remove_all().unwrap();
    assert_eq!(fixture.room().gc(false).unwrap().attempts, 1);
}
