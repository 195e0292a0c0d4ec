//! What is certified comes back, and nothing else.

use std::io::{Read, Write};

use super::Fixture;
use super::samples::*;
use crate::record::{Message, Outcome, Run, RunStatus, World};
use crate::{
    AttachmentData, AttemptFilter, AttemptLimits, ContentId, Damage, Draft, Error, Field, NewAttachment,
    RunId, Withheld,
};

pub fn an_attempt_and_its_evidence_read_back_exactly(fixture: &Fixture) {
    let (room, world) = (fixture.room(), tempfile::tempdir().unwrap());
    let (large, path) = (noise((2 << 20) + 5), world.path().join("captured"));
    std::fs::File::create(&path).unwrap().write_all(&large).unwrap();
    let mut draft = full();
    draft.attachments.push(NewAttachment {
        name: "file".into(),
        data: AttachmentData::File(std::fs::File::open(path).unwrap()),
    });
    draft.attachments.push(NewAttachment::bytes("two whole parts", &large[..2 << 20]));
    draft.messages.extend(["a", "b"].map(|letter| Message::new("tool", letter.repeat(3 << 20))));
    let (messages, root) = (draft.messages.clone(), draft.root.unwrap());

    let id = room.certify(draft).unwrap();
    world.close().unwrap();
    room.save_runs(&[Run { world: World::Discarded, ..root }]).unwrap();

    let attempt = room.attempt_bounded(id, &AttemptLimits::default()).unwrap().unwrap();
    assert_eq!((id.0, &attempt.facts), (root.id.0, &full().facts));
    assert_eq!(room.run(root.id).unwrap().unwrap().world, World::Discarded);
    assert_eq!(room.child_runs(root.id).unwrap(), full().runs);
    assert_eq!(attempt.evidence.messages.len(), 2);
    assert!(messages_of(&room, id).unwrap() == messages);
    let expected: [(&str, &[u8]); 4] = [
        ("empty", &[]),
        ("file", &large),
        ("out/b.bin", &[0, 255, 128]),
        ("two whole parts", &large[..2 << 20]),
    ];
    assert_eq!(attempt.evidence.attachments.len(), expected.len());
    for (attachment, (name, bytes)) in attempt.evidence.attachments.iter().zip(expected) {
        let mut read = Vec::new();
        room.attachment(attachment).unwrap().read_to_end(&mut read).unwrap();
        assert!(
            attachment.name == name
                && read == bytes
                && bytes_of(&room, ContentId::of(bytes)).unwrap() == bytes
        );
    }

    // A part that changes after the stream was verified is an error, however often it is asked for.
    let mut stream = room.attachment(&attempt.evidence.attachments[1]).unwrap();
    fixture.tamper("DELETE FROM payloads WHERE part = 1", &[]);
    fixture.tamper("UPDATE payloads SET part = 1 WHERE part = 2", &[]);
    for _ in 0..2 {
        assert_eq!(stream.read_to_end(&mut Vec::new()).map_err(Error::from), Err(Damage::ContentId.into()));
    }
    assert_eq!(room.attachment(&attempt.evidence.attachments[1]).err(), Some(Damage::ContentId.into()));
}

pub fn certifying_is_idempotent_and_never_overwrites(fixture: &Fixture) {
    let room = fixture.room();
    let ids = room.certify_all([full(), plain(1, 1, 1), plain(1, 1, 1)]).unwrap();
    let rows = || ["attempts", "payloads", "links", "runs", "holds"].map(|table| fixture.count(table, &[]));
    let before = rows();
    assert_eq!(room.certify_all([full(), plain(1, 1, 1)]).unwrap(), ids[..2]);

    let mut other = full();
    other.facts.outcome = Outcome::passed(false);
    assert_eq!(room.certify_all([plain(2, 2, 2), other]), Err(Error::AttemptExists));
    let mut invalid = plain(3, 3, 3);
    invalid.facts.outcome = Outcome::Verdict { passed: true, reward: f64::INFINITY };
    assert_eq!(room.certify(invalid), Err(Error::Invalid(Field::Reward)));
    assert_eq!(rows(), before);
    assert_eq!(fixture.room_called("other").certify(plain(1, 1, 1)), Ok(ids[1]));
}

pub fn runs_only_move_forward(fixture: &Fixture) {
    let (room, root) = (fixture.room(), Run::start(None));
    let invalid = Err(Error::Invalid(Field::Runs));
    room.save_runs(&[root]).unwrap();
    assert_eq!(room.save_runs(&[Run::start(Some(RunId::random()))]), invalid);
    assert_eq!(fixture.room_called("other").save_runs(&[Run::start(Some(root.id))]), invalid);
    assert_eq!(
        room.certify(Draft { root: Some(root), ..plain(0, 0, 0) }),
        Err(Error::Invalid(Field::RootRun))
    );

    room.gc(false).unwrap();
    assert_eq!(room.run(root.id), Ok(Some(root)));
    let finished = Run { status: RunStatus::Failed, ..root };
    room.certify(Draft { root: Some(finished), ..plain(0, 0, 0) }).unwrap();
    assert_eq!(room.save_runs(&[root]), invalid);
    assert_eq!(room.run(root.id), Ok(Some(finished)));
}

pub fn withheld_evidence_is_told_from_lost(fixture: &Fixture) {
    let room = fixture.room();
    let scores_only = || Draft { scores_only: true, ..full() };
    let id = room.certify(scores_only()).unwrap();
    let attempt = room.attempt(id).unwrap().unwrap();
    assert_eq!(messages_of(&room, id), Err(Error::Withheld(Withheld::Omitted)));
    assert_eq!(room.withheld(&attempt.evidence.attachments).unwrap(), [Some(Withheld::Omitted); 2]);
    let found = room.verify_all().unwrap();
    assert_eq!((found.is_sound(), found.is_complete(), found.omitted), (true, false, 3));

    room.certify(full()).unwrap();
    room.certify(scores_only()).unwrap();
    assert_eq!((room.attempt(id), messages_of(&room, id)), (Ok(Some(attempt)), Ok(full().messages)));

    fixture.tamper("DELETE FROM payloads WHERE class = 2", &[]);
    room.certify(scores_only()).unwrap();
    assert_eq!(room.attempt(id), Err(Damage::ForeignChild(Field::Messages).into()));
    room.certify(full()).unwrap();
    fixture.tamper("UPDATE payloads SET packing = 20, size = 0, object = NULL WHERE class = 1", &[]);
    assert_eq!(room.attempt(id), Err(Damage::PayloadMissing.into()), "a record is never withheld");
}

pub fn listings_filter_and_page(fixture: &Fixture) {
    let room = fixture.room();
    let mut ids = room.certify_all(grid(3, 4, 5)).unwrap();
    ids.sort();
    let listed = |filter: AttemptFilter, limit| room.attempts(&filter, limit).unwrap();
    let all = AttemptFilter::default;
    let page = listed(AttemptFilter { after: Some(ids[9]), ..all() }, 7);
    assert_eq!(page.iter().map(|attempt| attempt.id).collect::<Vec<_>>(), ids[10..17]);
    let pair = AttemptFilter {
        candidate: Some("agent-0001".into()),
        environment: Some("task-0002".into()),
        ..all()
    };
    assert_eq!(listed(pair, 100).len(), 5);
    let outcomes = [(Some(true), None), (Some(false), None), (None, Some(true))];
    let counts =
        outcomes.map(|(passed, faulted)| listed(AttemptFilter { passed, faulted, ..all() }, 100).len());
    assert!(counts.iter().sum::<usize>() == 60 && !counts.contains(&0));

    let prefix = ids[3].to_string()[..11].parse().unwrap();
    assert_eq!(
        (room.find_attempt(prefix), fixture.room_called("other").find_attempt(prefix)),
        (Ok(Some(ids[3])), Ok(None))
    );
    let twin = |number: u128| Run {
        id: RunId(uuid::Uuid::from_u128(number)),
        status: RunStatus::Completed,
        ..Run::start(None)
    };
    room.certify_all([1, 2].map(|number| Draft { root: Some(twin(number)), ..plain(0, 0, 0) })).unwrap();
    assert_eq!(room.find_attempt("0000".parse().unwrap()), Err(Error::AmbiguousId));
}
