//! Reviews in a store: reading, verifying, copying and collecting them.

use super::Fixture;
use super::assessments::*;
use super::samples::*;
use crate::codec::Encoded;
use crate::record::{Action, Outcome, Page, Review, Subject};
use crate::store::Class;
use crate::store::sql::Value;
use crate::write::payload::{Overwrite, Payload};
use crate::{
    ContentId, CopyOptions, Damage, Draft, Error, Limit, NewAssessment, NewAttachment, OnConflict,
    PurgeReach, PurgeTarget, RecordKind, Room, ScorebookLimits, Withheld,
};

/// A board of two Scorecards, of which an overrule changes one, with an environment that is tagged.
fn reviewed(room: &Room) -> ContentId {
    import(room, "board", grid(2, 65, 1).into_iter().chain((1..33).map(|at| plain(0, 0, at))).collect());
    let overrule =
        said(attempts(room)[0].clone(), Action::Overrule(Outcome::graded(0.125, Some(true), false)));
    let tag = said(environment("task-0001"), Action::Tag { key: "kind".into(), value: "sums".into() });
    assess(room, [overrule, tag]);
    summary(room, "board").unwrap().id
}

fn review(room: &Room, id: ContentId) -> Review {
    room.with_reader(|reader| reader.review(id)).unwrap().unwrap().into_record()
}

fn read(room: &Room, id: ContentId) -> Result<(), Error> {
    room.scorebook_bounded(id, &ScorebookLimits::default()).map(drop)
}

fn damaged(room: &Room) -> Vec<RecordKind> {
    let kinds = |found: crate::Verification| found.damaged.iter().map(|one| one.kind).collect::<Vec<_>>();
    let beneath = kinds(room.verify(named("board")).unwrap());
    assert_eq!(beneath, kinds(room.verify_all().unwrap()));
    beneath
}

pub fn a_review_changes_only_its_own_tiles_and_is_no_scorecard(fixture: &Fixture) {
    let room = fixture.room();
    let id = reviewed(&room);
    let Review { scorebook, board, .. } = review(&room, id);
    let certified = summary(&room.raw(), "board").unwrap();
    assert_eq!((certified.id, certified.review), (scorebook, None));
    assert_eq!(summary(&room, "board").unwrap().scorecards, certified.scorecards);
    let changed: Vec<_> =
        board.tiles.iter().filter(|tile| !certified.scorecards.contains(&tile.layers[0])).collect();
    assert_eq!((board.tiles.len(), changed.len()), (2, 1));
    assert!(fixture.card(changed[0].layers[0]).unwrap().is_none() && fixture.card(id).unwrap().is_none());
    assert!(summary(&room, &changed[0].layers[0].to_string()).is_none());
    assert!(summary(&fixture.room_called("other"), &id.to_string()).is_none());

    let limits = ScorebookLimits::default().max_scorecards(1).unwrap();
    assert_eq!(room.scorebook_bounded(id, &limits).err(), Some(Error::Over(Limit::Scorecards)));
}

pub fn an_edited_dropped_or_reordered_assessment_is_an_error(fixture: &Fixture) {
    let room = fixture.room();
    let id = reviewed(&room);
    let page = review(&room, id).pages[0];
    let sound = bytes_of(&room, page).unwrap();
    let log = room.scorebook(id).unwrap().unwrap().assessments().unwrap();
    let edited = String::from_utf8(sound.clone()).unwrap().replace("keeper", "nobody").into_bytes();
    let [dropped, reordered] = [vec![log[0].clone()], vec![log[1].clone(), log[0].clone()]]
        .map(|log| Encoded::new(Page(log)).unwrap().bytes);
    let replace = |bytes: &[u8]| {
        let overwrite = Overwrite { present: true, purged: false };
        room.writing(|batch| batch.put_payloads([&Payload::new(Class::Record, page, bytes)], overwrite))
            .unwrap();
    };
    for bytes in [edited, dropped, reordered] {
        replace(&bytes);
        assert_eq!(read(&room, id), Err(Damage::ContentId.into()));
        assert_eq!(damaged(&room), [RecordKind::Assessments]);
        assert!(room.gc(false).is_err() && summary(&room.raw(), "board").is_some());
    }
    replace(&sound);
    assert_eq!((read(&room, id), damaged(&room)), (Ok(()), vec![]));
    fixture.tamper("DELETE FROM payloads WHERE id = $1", &[page.0.into()]);
    assert_eq!(read(&room, id), Err(Damage::PayloadMissing.into()));
}

pub fn altered_rows_of_a_review_refuse(fixture: &Fixture) {
    let room = fixture.room();
    let id = reviewed(&room);
    let tile: Value<'_> = review(&room, id).board.tiles[0].layers[0].0.into();
    let of_tile = "scorecard = (SELECT key FROM matrices WHERE id = $1)";
    for (id_in_row, sql) in [
        (tile, format!("UPDATE tallies SET passed = passed + STEP WHERE {of_tile}")),
        (tile, format!("UPDATE members SET attempt = attempt + STEP WHERE place = 0 AND {of_tile}")),
        (tile, "UPDATE matrices SET kind = kind - 2 * STEP WHERE id = $1".into()),
        (id.0.into(), "UPDATE matrices SET kind = kind - 2 * STEP WHERE id = $1".into()),
        (id.0.into(), "UPDATE matrices SET parts = parts + STEP WHERE id = $1".into()),
    ] {
        fixture.tamper(&sql.replace("STEP", "1"), &[id_in_row]);
        assert!(matches!(read(&room, id), Err(Error::Corrupt(_))), "{sql}");
        assert!(!room.verify(named("board")).unwrap().is_sound(), "{sql}");
        fixture.tamper(&sql.replace("STEP", "-1"), &[id_in_row]);
        assert_eq!(read(&room, id), Ok(()));
    }
}

pub fn a_rehashed_board_is_caught_by_verify_and_copy(fixture: &Fixture) {
    let room = fixture.room();
    let honest = review(&room, reviewed(&room));
    assess(&room, [said(candidate("agent-0001"), rename("rival"))]);
    let later = review(&room, summary(&room, "board").unwrap().id);
    let forged = Encoded::new(Review { pages: honest.pages, ..later }).unwrap();
    room.writing(|batch| {
        batch.put_review(&forged).and_then(|_| batch.move_name(&"board".parse()?, forged.id))
    })
    .unwrap();
    assert_eq!(damaged(&room), [RecordKind::Review]);
    let copied = room.copy_to(named("board"), &fixture.room_called("copy"), &CopyOptions::default());
    assert_eq!(copied.err(), Some(Damage::Board.into()));
}

pub fn a_review_is_copied_and_kept_and_never_merged(fixture: &Fixture) {
    let room = fixture.room();
    let id = reviewed(&room);
    let reason = room.scorebook(id).unwrap().unwrap().assessments().unwrap()[0].reason.unwrap();
    let copy = fixture.room_called("copy");
    room.copy_to(named("board"), &copy, &CopyOptions { scores_only: true, ..Default::default() }).unwrap();
    assert_eq!(copy.reason(reason), Err(Error::Withheld(Withheld::Omitted)));
    assert_eq!(copy.verify(id).unwrap().omitted, 1);
    room.copy_to(named("board"), &copy, &CopyOptions::default()).unwrap();
    room.experiment("board").unwrap().remove_version(1).unwrap();
    for room in [&room, &copy] {
        assert_eq!(room.gc(false).unwrap().payloads, 0);
        let found = room.verify_all().unwrap();
        assert!(found.is_complete() && found.reviews == 1);
        assert_eq!(room.reason(reason).unwrap(), "why");
    }
    assert_eq!(summary(&copy, "board"), summary(&room, "board"));

    let keeper = fixture.room_called("keeper");
    let merge = CopyOptions { merge: Some(OnConflict::Refuse), ..Default::default() };
    room.copy_to(named("board"), &keeper, &merge).unwrap();
    assert_eq!(summary(&keeper, "board"), summary(&room.raw(), "board"));

    fixture.tamper("DELETE FROM payloads WHERE id = $1", &[reason.id.0.into()]);
    assert_eq!(damaged(&room), [RecordKind::Reason]);
    room.experiment("board").unwrap().remove().unwrap();
    room.gc(false).unwrap();
    let own = "payloads WHERE room = (SELECT key FROM rooms WHERE name = 'main')";
    assert_eq!(fixture.count(own, &[]), 0);
}

pub fn pending_assessments_last_until_they_join_the_log(fixture: &Fixture) {
    let room = fixture.room();
    let certified = import(&room, "board", grid(1, 2, 1)).id;
    let experiment = room.experiment("board").unwrap();
    for subject in attempts(&room) {
        experiment.keep_assessments(vec![judged(subject, 0.25)]).unwrap();
    }
    assert_eq!((room.gc(false).unwrap().payloads, summary(&room, "board").unwrap().id), (0, certified));
    assert!(room.verify_all().unwrap().is_sound());
    assert_eq!(experiment.pending_assessments().unwrap().len(), 2);
    assert_eq!(assess(&room, [adopt(Subject::Board)]).len(), 3);
    assert!(experiment.pending_assessments().unwrap().is_empty());
    assert_eq!(summary(&room, "board").unwrap().candidates[0].reward_mean, Some(0.25));
}

pub fn a_purge_takes_reasons_and_keeps_what_others_have(fixture: &Fixture) {
    let room = fixture.room();
    import(&room, "board", (0..3).map(|environment| with_evidence(0, environment)).collect());
    let subjects = attempts(&room);
    let id_of = |place: usize| match subjects[place] {
        Subject::Attempt { id, .. } => id,
        _ => unreachable!(),
    };
    let about = |place: usize, reason: &str| NewAssessment {
        reason: reason.into(),
        ..judged(subjects[place].clone(), 0.5)
    };
    let is_there = |text: &str| bytes_of(&room, ContentId::of(text.as_bytes())).is_ok();
    let log = assess(&room, [about(0, "quoted"), about(0, "common"), about(1, "alone")]);
    let experiment = room.experiment("board").unwrap();
    experiment.keep_assessments(vec![about(0, "pending"), about(1, "common")]).unwrap();
    let pending = experiment.pending_assessments().unwrap();
    let sharer = pending.iter().find(|logged| logged.subject == subjects[1]).unwrap().id();

    let purged = room.purge(id_of(0)).unwrap();
    let kept = purged.kept.unwrap();
    assert_eq!((purged.payloads, purged.reasons, kept.reasons, kept.assessments), (4, 2, 1, vec![sharer]));
    assert_eq!(["quoted", "pending", "common", "alone"].map(is_there), [false, false, true, true]);

    // A reason that equals another experiment's Attachment.
    let attachments = vec![NewAttachment::bytes("note", "alone")];
    import(&room, "other", vec![Draft { attachments, ..plain(1, 0, 0) }]);
    let target = room.find_purge_target(log[2].0.into()).unwrap().unwrap();
    let holder = room.purge_target(target, PurgeReach::Own).unwrap().kept.unwrap().attempts;
    assert_eq!(room.purge(holder[0]).unwrap().kept.unwrap().assessments, [log[2]]);
    assert!(is_there("alone"));
    assert_eq!(room.purge_target(target, PurgeReach::SharedToo).unwrap().shared_with, holder);
    assert!(!is_there("alone") && room.verify_all().unwrap().is_sound());
    let absent = PurgeTarget::Assessment(ContentId::of(b"none"));
    assert_eq!(room.purge_target(absent, PurgeReach::Own), Err(Error::NotFound));
}

pub fn digests_are_those_of_the_format_on_every_store(fixture: &Fixture) {
    let room = fixture.room();
    import(&room, "board", grid(2, 65, 1).into_iter().chain((1..33).map(|at| plain(0, 0, at))).collect());
    import(&room, "board", vec![with_evidence(2, 7), with_evidence(2, 3)]);
    assess(&room, [said(attempts(&room)[0].clone(), Action::Overrule(Outcome::passed(true)))]);
    let id = summary(&room, "board").unwrap().id;
    let Review { scorebook, board, pages, .. } = review(&room, id);
    let cards = summary(&room, "board").unwrap().scorecards;
    let mut records = vec![id, scorebook];
    let mut evidence = Vec::new();
    for &card in &cards {
        records.push(card);
        for scored in room.scorecard(card).unwrap().unwrap().members() {
            let attempt = room.attempt(scored.id).unwrap().unwrap();
            records.push(attempt.content_id());
            evidence.extend(attempt.evidence.messages.iter().map(|part| part.id));
            evidence.extend(attempt.evidence.attachments.iter().map(|attachment| attachment.id));
        }
    }
    records.extend(board.tiles.iter().map(|tile| tile.layers[0]).filter(|tile| !cards.contains(tile)));
    records.extend(pages);
    evidence.push(ContentId::of(b"why"));
    let digest = |ids: &[ContentId]| {
        let hash = |&id: &ContentId| *blake3::hash(&bytes_of(&room, id).unwrap()).as_bytes();
        blake3::hash(&ids.iter().flat_map(hash).collect::<Vec<_>>())
    };
    let mut digests = room.verify_with_digests(id).unwrap().1.unwrap();
    assert_eq!((digests.records, digests.evidence, digests.pieces), (digest(&records), digest(&evidence), 5));

    room.attach_signature(id, &mut digests, "statement", "signature").unwrap();
    let copy = fixture.room_called("copy");
    room.copy_to(named("board"), &copy, &CopyOptions { scores_only: true, ..Default::default() }).unwrap();
    let (found, copied) = copy.verify_with_digests(id).unwrap();
    assert_eq!(
        (found.signatures, copied.map(|it| (it.records, it.withheld))),
        (1, Some((digests.records, 5)))
    );
    assert_eq!(copy.stored_signatures(id), room.stored_signatures(id));
}
