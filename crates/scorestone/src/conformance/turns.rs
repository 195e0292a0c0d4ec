use std::thread::{scope, sleep};
use std::time::Duration;

use super::Fixture;
use super::samples::plain;
use crate::store::Hold;
use crate::{Batch, MergeOptions, Offer, Room, Sealer};

/// A write that has certified one Attempt, and given way to another that recorded one.
fn resumed_write(room: &Room) -> (Batch, Vec<Offer>) {
    room.certify(plain(2, 0, 0)).unwrap();
    let batch = room.begin().unwrap();
    let offers = batch.certify(vec![Sealer::default().seal(plain(0, 0, 0)).unwrap()]).unwrap();
    scope(|scope| {
        let small = scope.spawn(|| room.experiment("small").unwrap().record([plain(1, 0, 0)]).unwrap());
        (give_way_until(batch, || small.is_finished()), offers)
    })
}

fn give_way_until(mut batch: Batch, is_done: impl Fn() -> bool) -> Batch {
    while !is_done() {
        batch = batch.give_way().unwrap();
        sleep(Duration::from_millis(10));
    }
    batch
}

pub fn a_long_write_gives_way_and_a_collection_waits_for_its_end(fixture: &Fixture) {
    if fixture.takes_turns {
        return;
    }
    let room = fixture.room();
    let (batch, offers) = resumed_write(&room);
    let marks = || room.with_snapshot(|rows| rows.held(&Hold::Paused)).unwrap();
    let first_marks = marks();
    let collected = scope(|scope| {
        let collection = scope.spawn(|| room.gc(false).unwrap());
        let batch = give_way_until(batch, || marks() != first_marks);
        assert_eq!(batch.merge(&"long".parse().unwrap(), offers, MergeOptions::default()).unwrap().added, 1);
        batch.commit().unwrap();
        collection.join().unwrap()
    });
    assert_eq!((collected.attempts, marks()), (0, Vec::new()));
}

pub fn a_write_that_fails_after_giving_way_is_collected(fixture: &Fixture) {
    if fixture.takes_turns {
        return;
    }
    let room = fixture.room();
    drop(resumed_write(&room));
    let names: Vec<_> = room.experiments().unwrap().iter().map(|listed| listed.name.to_string()).collect();
    assert_eq!(names, ["small"]);
    assert_eq!(room.gc(false).unwrap().attempts, 1);
    assert_eq!(fixture.count("holds WHERE kind = 7", &[]), 0);
}
