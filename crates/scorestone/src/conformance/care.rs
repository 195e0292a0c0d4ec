//! Verifying, copying and cleaning.

use super::Fixture;
use super::samples::*;
use crate::{
    AttemptId, ContentId, CopyOptions, Damage, Draft, Error, NewAttachment, OnConflict, RecordKind, Room,
    Withheld,
};

fn board(room: &Room) -> ContentId {
    let mut large = with_evidence(1, 1);
    large.attachments.push(NewAttachment::bytes("large", b"ab".repeat(600_000)));
    import(room, "board", vec![full(), with_evidence(1, 0), large]).id
}

fn id_of(draft: Draft) -> AttemptId {
    draft.encode().unwrap().id()
}

pub fn a_copy_keeps_ids_fills_in_and_repairs(fixture: &Fixture) {
    let source = crate::Ledger::in_memory().unwrap().room("source").unwrap();
    let (id, target) = (board(&source), fixture.room());
    let copy = |scores_only| {
        let copied = source
            .copy_to(named("board"), &target, &CopyOptions { scores_only, ..Default::default() })
            .unwrap();
        [copied.copied, copied.present, copied.filled, copied.repaired, copied.unrepaired]
    };
    assert_eq!(copy(true), [3, 0, 0, 0, 0]);
    assert_eq!(
        (summary(&target, "board"), target.verify(id).unwrap().omitted),
        (summary(&source, "board"), 8)
    );
    assert_eq!(copy(false), [0, 3, 3, 0, 0]);
    assert_eq!(copy(false), [0, 3, 0, 0, 0]);

    let sound = source.verify(id).unwrap();
    for damage in [
        "UPDATE payloads SET packing = CASE packing WHEN 1 THEN 2 ELSE 1 END",
        "UPDATE payloads SET size = -1",
        "DELETE FROM payloads WHERE part = 0",
        "DELETE FROM payloads WHERE part = 1",
        "UPDATE attempts SET reward = 0.5, outcome = 7",
        "DELETE FROM attempts",
        "DELETE FROM links",
        "UPDATE runs SET status = 9",
        "UPDATE tallies SET passed = 9",
        "DELETE FROM members",
        "UPDATE matrices SET kind = 3 - kind",
        "UPDATE matrices SET kind = 9",
        "DELETE FROM matrices",
    ] {
        assert_eq!(target.verify(named("board")).unwrap(), sound, "before {damage}");
        fixture.tamper(damage, &[]);
        assert!(!target.verify(named("board")).unwrap().is_sound(), "{damage}");
        assert_eq!(copy(false)[4], 0, "{damage}");
    }
    fixture.tamper("UPDATE payloads SET packing = 3 - packing WHERE class = 3", &[]);
    assert_eq!(copy(true)[4], 3);
    let onward = target.copy_to(id, &fixture.room_called("onward"), &CopyOptions::default());
    assert_eq!(onward.unwrap_err().kind(), crate::ErrorKind::Corrupt);
    assert_eq!((copy(false), target.experiments().unwrap()[0].versions), ([0, 3, 0, 3, 0], 1));
}

pub fn a_copy_respects_the_names_of_its_target(fixture: &Fixture) {
    let (source, target) = (fixture.room_called("source"), fixture.room());
    let copy =
        |reference, options| source.copy_to(named(reference), &target, &options).map(|copied| copied.id);
    import(&source, "board", grid(1, 2, 1));
    copy("board", CopyOptions::default()).unwrap();
    let newer = import(&source, "board", grid(2, 2, 1)).id;
    copy("board", CopyOptions::default()).unwrap();
    copy("board~1", CopyOptions::default()).unwrap();
    assert_eq!(summary(&target, "board").unwrap().id, newer, "the same work moves on, and never back");

    import(&target, "board", vec![plain(8, 0, 0)]);
    let submitted = import(&source, "board", vec![plain(9, 0, 0)]).id;
    assert_eq!(copy("board", CopyOptions::default()), Err(Error::NameTaken));
    assert_eq!(target.attempt(id_of(plain(9, 0, 0))), Ok(None));
    copy("board", CopyOptions { merge: Some(OnConflict::Refuse), ..Default::default() }).unwrap();
    assert_eq!(summary(&target, "board").unwrap().candidates.len(), 4);
    copy("board", CopyOptions { name: "theirs".parse().ok(), ..Default::default() }).unwrap();
    assert_eq!(summary(&target, "theirs").unwrap().id, submitted);
    assert_eq!(copy("absent", CopyOptions::default()), Err(Error::NotFound));
}

pub fn damage_harms_only_what_depends_on_it(fixture: &Fixture) {
    let room = fixture.room();
    let id = board(&room);
    import(&room, "other", vec![with_evidence(5, 5)]);
    let [first, second] =
        [full(), with_evidence(1, 0)].map(|draft| room.attempt(id_of(draft)).unwrap().unwrap());
    let log = second.evidence.attachments[0].id;
    fixture.tamper(
        "UPDATE payloads SET packing = 1 WHERE id = $1 OR id = $2",
        &[first.content_id().0.into(), log.0.into()],
    );

    for found in [room.verify(id).unwrap(), room.verify_all().unwrap()] {
        let damaged: Vec<_> = found.damaged.iter().map(|one| (one.kind, one.id, one.attempt)).collect();
        assert_eq!(
            damaged,
            [(RecordKind::Attempt, first.id.0, None), (RecordKind::Attachment, log.0, Some(second.id))]
        );
    }
    assert!(room.verify(named("other")).unwrap().is_complete() && summary(&room, "board").is_some());
    assert!(messages_of(&room, second.id).is_ok());
    assert_eq!(bytes_of(&room, log), Err(Damage::ContentId.into()));
}

pub fn gc_frees_exactly_what_nothing_reaches(fixture: &Fixture) {
    let (room, neighbour) = (fixture.room(), fixture.room_called("neighbour"));
    let old = board(&room);
    import(&neighbour, "board", vec![full()]);
    let fresh = crate::MergeOptions { fresh: true, ..Default::default() };
    let current = import_with(&room, "board", vec![with_evidence(1, 0)], fresh).unwrap().id;
    room.experiment("unpublished").unwrap().record([with_evidence(2, 0)]).unwrap();
    let lone = room.certify(with_evidence(3, 0)).unwrap();
    let freed = |dry_run| {
        room.gc(dry_run).map(|freed| [freed.attempts, freed.scorecards_and_books, freed.payloads]).unwrap()
    };

    assert_eq!(freed(false), [0; 3]);
    assert_eq!(room.remove(current.0), Err(Error::CurrentVersion));
    room.remove(old.0).unwrap();
    assert_eq!([freed(true), freed(false), freed(false)], [[2, 2, 10], [2, 2, 10], [0; 3]]);
    assert_eq!((room.attempt(id_of(full())), room.verify_all().unwrap().attempts), (Ok(None), 3));
    room.remove(lone.0).unwrap();
    room.experiment("unpublished").unwrap().remove().unwrap();
    assert_eq!(freed(false)[0], 2);
    assert!(room.verify_all().unwrap().is_complete());

    room.remove_all().unwrap();
    freed(false);
    assert!(neighbour.verify_all().unwrap().is_complete());
    neighbour.remove_all().unwrap();
    assert_eq!(neighbour.gc(false).unwrap().objects, if fixture.artifacts.is_some() { 6 } else { 0 });
    for table in [
        "payloads", "runs", "attempts", "links", "matrices", "members", "tallies", "tiles", "versions",
        "holds",
    ] {
        assert_eq!(fixture.count(table, &[]), 0, "{table}");
    }
}

pub fn gc_deletes_nothing_if_it_cannot_mark(fixture: &Fixture) {
    let room = fixture.room();
    board(&room);
    import(&room, "garbage", vec![with_evidence(5, 5)]);
    room.experiment("garbage").unwrap().remove().unwrap();
    let payloads = fixture.count("payloads", &[]);
    fixture.tamper("UPDATE versions SET room = room + 77", &[]);
    assert_eq!(room.gc(false).unwrap_err().kind(), crate::ErrorKind::Corrupt);
    fixture.tamper("UPDATE versions SET room = room - 77", &[]);
    // Each of these hides something reachable from a collector that trusts the rows.
    for damage in
        ["DELETE FROM links WHERE relation = 4", "DELETE FROM members WHERE place = 1", "DELETE FROM tiles"]
    {
        fixture.tamper(damage, &[]);
        assert_eq!(room.gc(false).unwrap_err().kind(), crate::ErrorKind::Corrupt);
        assert_eq!(fixture.count("payloads", &[]), payloads);
    }
}

pub fn purge_names_sharers_and_is_not_undone_unasked(fixture: &Fixture) {
    let (room, backup) = (fixture.room(), fixture.room_called("backup"));
    let sharer = || Draft { attachments: with_evidence(0, 0).attachments, ..with_evidence(0, 1) };
    let drafts = || vec![with_evidence(0, 0), sharer(), with_evidence(0, 2)];
    let (id, leaky) = (import(&room, "board", drafts()).id, id_of(with_evidence(0, 0)));
    import(&backup, "board", drafts());

    let purged = room.purge_with_shared(leaky).unwrap();
    assert_eq!((purged.payloads, purged.shared_with), (2, vec![id_of(sharer())]));
    let found = room.verify(id).unwrap();
    assert_eq!((found.is_sound(), found.purged), (true, 3));
    assert!(messages_of(&backup, leaky).is_ok());

    room.experiment("board").unwrap().remove().unwrap();
    room.gc(false).unwrap();
    assert_eq!(import(&room, "board", drafts()).id, id);
    backup.copy_to(named("board"), &room, &CopyOptions::default()).unwrap();
    assert_eq!(messages_of(&room, leaky), Err(Error::Withheld(Withheld::Purged)));
    backup
        .copy_to(named("board"), &room, &CopyOptions { restore_purged: true, ..Default::default() })
        .unwrap();
    assert!(room.verify(id).unwrap().is_complete());
}

pub fn a_copy_mends_a_merged_board_and_leaves_the_targets_choices(fixture: &Fixture) {
    let (source, target) = (crate::Ledger::in_memory().unwrap().room("source").unwrap(), fixture.room());
    let copy = |merge| source.copy_to(named("board"), &target, &CopyOptions { merge, ..Default::default() });
    let first = import(&source, "board", vec![with_evidence(0, 0)]).id;
    import(&source, "board", vec![with_evidence(1, 0)]);
    import(&target, "board", vec![with_evidence(0, 0)]);
    source.purge(id_of(with_evidence(1, 0))).unwrap();
    copy(None).unwrap();
    let own = Draft { messages: with_evidence(1, 0).messages, ..plain(2, 0, 0) };
    assert!(
        messages_of(&target, target.certify(own).unwrap()).is_ok(),
        "the source's purge binds the source"
    );

    assert_eq!(target.experiment("board").unwrap().remove_candidate("agent-0001"), Ok(first));
    copy(None).unwrap();
    assert_eq!(summary(&target, "board").unwrap().id, first);

    import(&target, "board", vec![plain(3, 0, 0)]);
    for merge in [None, Some(OnConflict::Refuse)] {
        fixture.tamper("DELETE FROM attempts WHERE id = $1", &[id_of(with_evidence(0, 0)).0.into()]);
        copy(merge).unwrap();
        assert!(target.verify(named("board")).unwrap().is_sound());
    }

    let mut rival = with_evidence(3, 0);
    rival.facts.retries = Some(crate::record::Retries { count: 1, nanodollars: None });
    import(&source, "board", vec![rival]);
    assert!(matches!(copy(Some(OnConflict::Refuse)), Err(Error::Conflict { .. })));
    assert_eq!(fixture.count("holds WHERE kind = 5", &[]), 0);

    fixture.tamper("UPDATE tallies SET passed = 9", &[]);
    assert_eq!(import(&target, "again", vec![with_evidence(0, 0)]).id, first);
    assert!(summary(&target, "again").is_some(), "a write mends the Scorecard that it publishes");
}

pub fn care_takes_nothing_that_damaged_rows_hide(fixture: &Fixture) {
    let room = fixture.room();
    let id = import(&room, "board", vec![full(), with_evidence(1, 0)]).id;
    fixture.tamper("UPDATE payloads SET key = -key WHERE class = 2", &[]);
    assert_eq!(room.gc(false).unwrap().objects, 0);

    let (stray, log) = (crate::store::Uuid::new_v4(), ContentId::of(&[0, 255, 128]));
    if fixture.artifacts.is_some() {
        fixture.tamper("UPDATE payloads SET object = $1 WHERE id = $2", &[stray.into(), log.0.into()]);
        assert_eq!(room.gc(false), Err(Damage::PayloadMissing.into()));
    }
    fixture.tamper("UPDATE runs SET parent = $1 WHERE parent IS NOT NULL", &[stray.into()]);
    assert_eq!(room.verify(id).unwrap().damaged[0].id, id_of(full()).0);
    fixture.tamper("UPDATE links SET relation = 7 WHERE relation = 2", &[]);
    let purged = room.purge(id_of(with_evidence(1, 0))).unwrap();
    assert!(purged.payloads == 2 && (fixture.artifacts.is_none() || !purged.erased));
}
