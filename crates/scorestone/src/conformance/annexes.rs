//! Later records, attached to what they are about.

use super::Fixture;
use super::samples::*;
use crate::edn::Value;
use crate::record::Annex;
use crate::store::Uuid;
use crate::{ContentId, CopyOptions, Damage, Error, Field, Limit, RecordKind, Room, Terms};

pub(crate) fn label(subject: Uuid, text: &str) -> Annex {
    Annex::new(subject, "label".parse().unwrap(), Value::String(text.into()).canonical().unwrap())
}

fn annexes(room: &Room, subject: Uuid) -> Vec<ContentId> {
    room.annexes_bounded(subject).unwrap().iter().map(|annex| annex.content_id()).collect()
}

/// A board with an Annex on its Scorebook, its Scorecard, its Attempt and that last Annex, as (subject, Annex).
fn annotated(room: &Room) -> Vec<(Uuid, ContentId)> {
    let book = import(room, "board", vec![full()]).id;
    let card = summary(room, "board").unwrap().scorecards[0];
    let attach = |subject| (subject, room.attach(label(subject, "nightly")).unwrap());
    let mut attached = [book.0, card.0, full().root.unwrap().id.0].map(attach).to_vec();
    attached.push(attach(attached[2].1.0));
    attached
}

pub fn an_annex_is_copied_and_kept_with_its_subject(fixture: &Fixture) {
    let room = fixture.room();
    let attached = annotated(&room);
    assert_eq!(annotated(&room), attached);
    assert_eq!(*room.annexes_bounded(attached[0].0).unwrap()[0], label(attached[0].0, "nightly"));

    let copy = fixture.room_called("copy");
    assert_eq!(copy.attach(label(attached[0].0, "too early")), Err(Error::NotFound));
    assert_eq!(annexes(&copy, attached[0].0), []);
    room.copy_to(named("board"), &copy, &CopyOptions { scores_only: true, ..Default::default() }).unwrap();
    for room in [&room, &copy] {
        assert_eq!(room.gc(false).unwrap().payloads, 0);
        assert!(room.verify_all().unwrap().is_sound());
        attached.iter().for_each(|&(subject, id)| assert_eq!(annexes(room, subject), [id]));
    }

    let merged = fixture.room_called("merged");
    import(&merged, "board", vec![plain(1, 1, 0)]);
    let terms = Terms { allow_environments: true, ..Default::default() };
    room.submit_to(named("board"), &merged, &CopyOptions::default(), &terms).unwrap();
    let arrived: Vec<usize> = attached.iter().map(|(subject, _)| annexes(&merged, *subject).len()).collect();
    assert_eq!(arrived, [0, 0, 1, 1]);

    room.experiment("board").unwrap().remove().unwrap();
    room.gc(false).unwrap();
    for (subject, id) in attached {
        assert!(annexes(&room, subject).is_empty() && room.content(id).unwrap().is_none());
    }
}

pub fn a_damaged_annex_is_refused_listed_and_never_collected(fixture: &Fixture) {
    let room = fixture.room();
    let attached = annotated(&room);
    let [(book, on_book), (card, on_card)] = [attached[0], attached[1]];
    fixture.tamper("UPDATE annexes SET subject = $1 WHERE id = $2", &[card.into(), on_book.0.into()]);
    assert_eq!(room.annexes_bounded(card).err(), Some(Damage::Projection(Field::Annexes).into()));
    fixture.tamper("UPDATE annexes SET subject = $1 WHERE id = $2", &[book.into(), on_book.0.into()]);
    assert!(room.verify(named("board")).unwrap().is_sound());

    fixture.tamper("DELETE FROM payloads WHERE id = $1", &[on_card.0.into()]);
    let lost = Some(Damage::PayloadMissing.into());
    assert_eq!(room.annexes_bounded(card).err(), lost);
    for found in [room.verify(named("board")), room.verify_all()] {
        let damaged: Vec<_> = found.unwrap().damaged.iter().map(|one| (one.kind, one.id)).collect();
        assert_eq!(damaged, [(RecordKind::Annex, on_card.0)]);
    }
    assert_eq!(room.gc(false).err(), lost);
    assert_eq!(room.copy_to(named("board"), &fixture.room_called("copy"), &Default::default()).err(), lost);
}

pub fn the_annexes_of_a_record_stay_within_their_ceilings(fixture: &Fixture) {
    let room = fixture.room();
    let subject = import(&room, "board", vec![plain(0, 0, 0)]).id.0;
    let first = room.attach(label(subject, "")).unwrap();
    let envelope = bytes_of(&room, first).unwrap().len();
    let filling = "x".repeat(Limit::Bytes.ceiling() as usize - 2 * envelope);
    assert_eq!(room.attach(label(subject, &format!("{filling}x"))), Err(Error::Over(Limit::Bytes)));
    room.attach(label(subject, &filling)).unwrap();
    assert_eq!(annexes(&room, subject).len(), 2);

    // Rows without payloads: at the cap the read goes on to miss them, and one more stops it before.
    let subject = Uuid::max();
    let add = |numbers: std::ops::Range<u64>| {
        let row = |number: u64| crate::store::AnnexRow { subject, id: ContentId::of(&number.to_le_bytes()) };
        room.writing(|batch| numbers.map(row).try_for_each(|row| batch.rows().insert_annex(row))).unwrap();
        room.annexes_bounded(subject).err()
    };
    assert_eq!(add(0..4096), Some(Damage::PayloadMissing.into()));
    assert_eq!(add(4096..4097), Some(Error::Over(Limit::Annexes)));
}

pub fn an_annex_needs_a_subject_that_retention_follows(fixture: &Fixture) {
    let room = fixture.room();
    let attempt = room.attempt(room.certify(full()).unwrap()).unwrap().unwrap();
    for id in [attempt.content_id(), attempt.evidence.messages[0].id] {
        assert_eq!(room.attach(label(id.0, "lost at the next collection")), Err(Error::NotFound));
    }
}

pub fn a_copy_repairs_annexes_and_keeps_them_readable(fixture: &Fixture) {
    let room = fixture.room();
    let source = fixture.room_called("source");
    let (book, on_book) = annotated(&room)[0];
    let copy = |from: &Room, to| from.copy_to(named("board"), to, &Default::default());
    copy(&room, &source).unwrap();
    assert_eq!(copy(&source, &room).unwrap().repaired, 0);
    assert_eq!(room.gc(true).unwrap().objects, 0);

    let lose = "DELETE FROM payloads WHERE id = $1 AND room = (SELECT key FROM rooms WHERE name = 'main')";
    fixture.tamper(lose, &[on_book.0.into()]);
    assert_eq!(copy(&source, &room).unwrap().repaired, 1);

    room.attach(label(book, &"x".repeat(3 << 20))).unwrap();
    source.attach(label(book, &"y".repeat(3 << 20))).unwrap();
    assert_eq!(copy(&source, &room).err(), Some(Error::Over(Limit::Bytes)));
    assert_eq!(annexes(&room, book).len(), 2);
}
