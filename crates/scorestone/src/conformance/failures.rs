//! A failure at the nth storage call, for every n.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::Fixture;
use super::probe::Call;
use super::samples::*;
use crate::{CopyOptions, Error, Ledger, Result, Room, StorageFault};

const FULL: Error = Error::Storage(StorageFault::Full);

/// For each n, in a Room that `prepare` has filled, fails the nth call of `work`. The Room must verify and
/// hold the old board or the new; and `work`, repeated, must leave what it leaves undisturbed.
fn fail_at_every_call(fixture: &Fixture, prepare: impl Fn(&Room), work: impl Fn(&Room) -> Result<()>) {
    let board = |room: &Room| summary(room, "board").map(|summary| summary.id);
    let state =
        |room: &Room| (board(room), room.verify_all().unwrap(), room.experiments().unwrap()[0].versions);
    let undisturbed = fixture.room_called("undisturbed");
    prepare(&undisturbed);
    let old = board(&undisturbed);
    let (done, calls) = fixture.probe.record(|| work(&undisturbed));
    let expected = done.map(|()| state(&undisturbed)).unwrap();
    assert!(calls.len() > 20);

    for n in 0..calls.len() {
        let (room, count) = (fixture.room_called(&n.to_string()), AtomicUsize::new(0));
        prepare(&room);
        let fail_nth = move |_: &Call| if count.fetch_add(1, SeqCst) == n { Err(FULL) } else { Ok(()) };
        assert_eq!(fixture.probe.intercept(fail_nth, || work(&room)), Err(FULL), "call {n}");
        assert!(
            room.verify_all().unwrap().is_sound() && [old, expected.0].contains(&board(&room)),
            "call {n}"
        );
        work(&room).unwrap();
        assert_eq!(state(&room), expected, "call {n}");
    }
}

fn first_version(room: &Room) {
    import(room, "board", vec![with_evidence(1, 0)]);
}

pub fn an_import_survives_a_failure_at_every_call(fixture: &Fixture) {
    fail_at_every_call(fixture, first_version, |room| {
        import_with(room, "board", vec![full()], Default::default()).map(drop)
    });
}

pub fn a_copy_survives_a_failure_at_every_call(fixture: &Fixture) {
    let source = Ledger::in_memory().unwrap().room("source").unwrap();
    first_version(&source);
    import(&source, "board", vec![full()]);
    fail_at_every_call(fixture, first_version, |room| {
        source.copy_to(named("board"), room, &CopyOptions::default()).map(drop)
    });
}

pub fn gc_survives_a_failure_at_every_call(fixture: &Fixture) {
    let prepare = |room: &Room| {
        first_version(room);
        import(room, "garbage", vec![with_evidence(2, 0)]);
        room.experiment("garbage").unwrap().remove().unwrap();
    };
    fail_at_every_call(fixture, prepare, |room| room.gc(false).map(drop));
}

pub fn a_cause_is_kept_by_all_but_the_bounded_readers(fixture: &Fixture) {
    let room = fixture.room();
    let (card, attempts) = scorecard(&room, vec![full()]);
    let book = room.scorebook_bounded(card, &Default::default()).unwrap().unwrap();
    let attempt = room.attempt(attempts[0]).unwrap().unwrap();
    let failure = Error::underlying("no column \"secret\"");
    let (ordinary, bounded) = fixture.probe.intercept(
        move |_| Err(failure),
        || {
            let ordinary =
                [room.attempt(attempt.id).err(), room.verify(card).err(), room.certify(full()).err()];
            let bounded = [
                room.attempt_bounded(attempt.id, &Default::default()).err(),
                room.scorecard_bounded(card, &Default::default()).err(),
                room.scorebook_bounded(card, &Default::default()).err(),
                room.annexes_bounded(card.0).err(),
                room.transcript(&attempt).err(),
                book.for_each_cell(|_| Ok::<_, Error>(())).err(),
            ];
            (ordinary, bounded)
        },
    );
    assert_eq!(ordinary, [Some(failure); 3]);
    assert_eq!(bounded, [Some(Error::Storage(StorageFault::Io)); 6]);
    assert_eq!((failure.tag(), failure.detail()), ("storage", Some("io")));
}
