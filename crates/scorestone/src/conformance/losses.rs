//! What care must neither lose nor hide.

use super::Fixture;
use super::probe::Call;
use super::samples::*;
use crate::record::{Message, Outcome};
use crate::store::Class;
use crate::write::payload::{Body, Overwrite, Packed, Payload};
use crate::{CopyOptions, Damage, Draft, Error, Limit, RecordKind, Room, Withheld};

pub fn purge_keeps_what_others_share(fixture: &Fixture) {
    let room = fixture.room();
    let own = || with_evidence(0, 0);
    let has_log = Draft { attachments: own().attachments, ..with_evidence(0, 1) };
    let has_messages = Draft { messages: own().messages, ..with_evidence(0, 2) };
    let ids = room.certify_all([own(), has_log, has_messages]).unwrap();

    let purged = room.purge(ids[0]).unwrap();
    let kept = purged.kept.unwrap();
    assert_eq!((purged.payloads, purged.shared_with.len()), (0, 0));
    assert_eq!((kept.messages, &kept.attachments[..], kept.attempts.len()), (true, &["log".into()][..], 2));
    assert_eq!(room.shared_evidence(ids[0]), Ok(kept));
    assert!(room.verify_all().unwrap().is_complete());

    let purged = room.purge(ids[1]).unwrap();
    assert_eq!((purged.payloads, purged.kept.unwrap().messages), (1, false));
    assert_eq!(messages_of(&room, ids[1]), Err(Error::Withheld(Withheld::Purged)));
    assert_eq!(room.verify_all().unwrap().purged, 1);

    assert_eq!(room.purge_with_shared(ids[1]).unwrap().shared_with, [ids[0]]);
    assert_eq!(room.shared_evidence(ids[0]).unwrap().attempts, [ids[2]]);
    assert!(messages_of(&room, ids[2]).is_ok());
}

pub fn lost_evidence_stays_lost_until_its_bytes_come_back(fixture: &Fixture) {
    let twin = |candidate, scores_only| Draft {
        facts: plain(candidate, 0, 0).facts,
        scores_only,
        ..with_evidence(0, 0)
    };
    let (room, source) = (fixture.room(), crate::Ledger::in_memory().unwrap().room("source").unwrap());
    import(&room, "board", vec![twin(0, false)]);
    import(&source, "copied", vec![twin(1, false)]);
    let scores_only = CopyOptions { scores_only: true, ..Default::default() };
    let arrivals: [&dyn Fn(); 2] =
        [&|| assert!(source.copy_to(named("copied"), &room, &scores_only).is_ok()), &|| {
            assert_eq!(import(&room, "imported", vec![twin(2, true)]).added, 1)
        }];
    for arrive in arrivals {
        fixture.tamper("DELETE FROM payloads WHERE class > 1", &[]);
        arrive();
        let found = room.verify(named("board")).unwrap();
        let errors: Vec<Error> = found.damaged.iter().map(|one| one.error).collect();
        assert_eq!((found.omitted, errors), (0, vec![Damage::PayloadMissing.into(); 2]));
        import(&room, "board", vec![twin(0, false)]);
        assert!(room.verify_all().unwrap().is_complete());
    }
}

pub fn a_restore_goes_back_and_loses_no_version(fixture: &Fixture) {
    let room = fixture.room();
    let experiment = room.experiment("board").unwrap();
    let [first, second] = [0, 1].map(|candidate| import(&room, "board", vec![plain(candidate, 0, 0)]).id);
    let copied = room.copy_to(named("board~1"), &room, &Default::default()).unwrap();
    assert_eq!((copied.id, copied.current), (first, Some(second)));

    experiment.record([plain(2, 0, 0)]).unwrap();
    let restored = experiment.restore(named("board~1")).unwrap();
    assert_eq!((restored.id, restored.pending), (first, 1));
    let rows = |reference| summary(&room, reference).unwrap().candidates.len();
    assert_eq!(["board", "board~1", "board~2"].map(rows), [1, 3, 2]);
    assert_eq!(experiment.restore(named("board~9")), Err(Error::NotFound));

    fixture.tamper("UPDATE tallies SET passed = 9", &[]);
    assert!(matches!(experiment.restore(second), Err(Error::Corrupt(_))));
}

/// Checks that each job refuses `board`, whose one record of `kind` is over `limit`, unless it is unbounded.
fn assert_kept_to(room: &Room, target: &Room, kind: RecordKind, limit: Limit) {
    for found in [room.verify(named("board")).unwrap(), room.verify_all().unwrap()] {
        let over: Vec<_> = found.over.iter().map(|one| (one.kind, one.error)).collect();
        assert_eq!((over, &found.damaged[..]), (vec![(kind, Error::Over(limit))], &[][..]));
        assert!(!found.is_sound());
    }
    assert_eq!(room.copy_to(named("board"), target, &Default::default()), Err(Error::Over(limit)));
    assert_eq!(room.gc(false), Err(Error::Over(limit)));

    let room = room.unbounded();
    room.gc(false).unwrap();
    room.copy_to(named("board"), target, &Default::default()).unwrap();
    assert!([room, target.unbounded()].iter().all(|room| room.verify_all().unwrap().is_complete()));
}

pub fn care_keeps_to_the_ceilings_unless_it_is_unbounded(fixture: &Fixture) {
    let rooms = |name: &str| [name, &format!("{name} copied")].map(|name| fixture.room_called(name));
    let [room, target] = rooms("bytes");
    import(&room, "board", grid(1, 1, 3).into_iter().map(with_vast_spend).collect());
    assert_kept_to(&room, &target, RecordKind::Scorecard, Limit::Bytes);
    let experiment = room.experiment("board").unwrap();
    assert_eq!(experiment.remove_candidate("agent-0000"), Err(Error::Over(Limit::Bytes)));

    let [room, target] = rooms("messages");
    let long = Draft { messages: vec![Message::new("user", ""); 4097], ..full() };
    import(&room, "board", vec![long]);
    assert_kept_to(&room, &target, RecordKind::Attempt, Limit::EvidenceMessages);
    let id = crate::AttemptId(full().root.unwrap().id.0);
    assert_eq!(room.purge(id), Err(Error::Over(Limit::EvidenceMessages)));

    // What is too large to read is not damaged, so another Attempt of its id is no repair.
    let rival = fixture.room_called("rival");
    let mut other = full();
    other.facts.outcome = Outcome::passed(false);
    import(&rival, "rival", vec![other]);
    assert_eq!(rival.copy_to(named("rival"), &room, &Default::default()), Err(Error::AttemptExists));

    let [room, target] = rooms("annexes");
    let book = import(&room, "board", vec![plain(0, 0, 0)]).id;
    for letter in ["x", "y"] {
        room.unbounded().attach(super::annexes::label(book.0, &letter.repeat(3 << 20))).unwrap();
    }
    assert_kept_to(&room, &target, RecordKind::Annex, Limit::Bytes);
}

pub fn a_bomb_in_any_payload_stops_at_its_ceiling(fixture: &Fixture) {
    let (room, target) = (fixture.room(), fixture.room_called("target"));
    let book = import(&room, "board", vec![with_evidence(0, 0)]).id;
    let card = summary(&room, "board").unwrap().scorecards[0];
    let annex = room.attach(super::annexes::label(book.0, "nightly")).unwrap();
    let attempt = room.attempts(&Default::default(), 1).unwrap().remove(0);
    let put = |class, id, bytes: &[u8]| {
        let payload = Payload { class, id, body: Body::Parts(vec![Packed::of(bytes)]) };
        room.writing(|batch| batch.put_payloads([&payload], Overwrite { present: true, purged: false }))
            .unwrap();
    };
    for (class, id, kind) in [
        (Class::Record, book, RecordKind::Scorebook),
        (Class::Record, card, RecordKind::Scorecard),
        (Class::Record, annex, RecordKind::Annex),
        (Class::Record, attempt.content_id(), RecordKind::Attempt),
        (Class::Messages, attempt.evidence.messages[0].id, RecordKind::Messages),
        (Class::Attachment, attempt.evidence.attachments[0].id, RecordKind::Attachment),
    ] {
        let sound = bytes_of(&room, id).unwrap();
        put(class, id, &vec![0; 5 << 20]);
        let ((found, copied), calls) = fixture.probe.record(|| {
            assert_eq!(room.gc(true).is_err(), class == Class::Record);
            assert!(room.content(id).is_err());
            (room.verify_all().unwrap(), room.copy_to(book, &target, &Default::default()))
        });
        // Evidence is never valid above its ceiling, so there it is damage.
        let listed = if class == Class::Record { &found.over } else { &found.damaged };
        assert_eq!((listed[0].kind, Err(listed[0].error)), (kind, copied));
        let most = Limit::Bytes.ceiling() + 1;
        assert!(!calls.iter().any(|call| matches!(call, Call::Lend(bytes) if *bytes > most)), "{kind}");
        put(class, id, &sound);
    }
}
