//! A ledger of each released format, which every later release must open whole. Never write one again.

use std::sync::Arc;

use crate::conformance::annexes::label;
use crate::conformance::assessments::*;
use crate::conformance::samples::*;
use crate::record::{Action, Ending, ImportRules, Outcome, Run, Slot, Subject, World};
use crate::summary::Summary;
use crate::{
    ContentId, Digest, Draft, Error, ImportedTable, Ledger, Merging, NewAttachment, Offer, OnConflict, Room,
    RunKey, Withheld,
};

const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/ledgers/format-1.db");
const FORMAT_2: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/ledgers/format-2.db");

fn large() -> Vec<u8> {
    b"two parts ".repeat(110_000)
}

fn withheld(environment: usize) -> Draft {
    Draft { scores_only: environment == 1, ..with_evidence(1, environment) }
}

fn planned(draft: Draft) -> Offer {
    let facts = draft.facts;
    Offer::planned(
        facts.candidate,
        facts.environment,
        Slot { origin: facts.provenance.origin, position: facts.provenance.position },
    )
}

/// Every kind of record, payload and hold.
fn fill(ledger: &Ledger) -> crate::Result<()> {
    let room = ledger.room("default")?;
    import(&room, "board", vec![full(), withheld(1), withheld(2)]);
    room.save_runs(&[Run { world: World::Discarded, ..full().root.unwrap() }])?;
    room.purge(withheld(2).encode()?.id())?;
    import(&room, "board", (0..130).map(|environment| plain(2, environment, 0)).step_by(43).collect());
    let plan = (0..130).map(|environment| planned(plain(2, environment, 0)));
    room.writing(|batch| batch.merge(&"board".parse()?, plan.collect(), Default::default()))?;

    let unfinished = room.experiment("unfinished")?;
    unfinished.declare(&[planned(plain(3, 0, 0)), planned(plain(3, 1, 0))])?;
    unfinished.record([plain(3, 0, 0)])?;
    let attachments = vec![NewAttachment::bytes("large", large()), NewAttachment::bytes("noise", noise(100))];
    scorecard(&ledger.room("other")?, vec![Draft { attachments, ..plain(4, 0, 0) }]);
    Ok(())
}

/// What format 2 added, in a Room of its own. The frozen ledger's `board` was then signed.
fn fill_format_2(ledger: &Ledger) -> crate::Result<()> {
    let room = ledger.room("reviewed")?;
    let mut loss = plain(0, 0, 0);
    (loss.facts.outcome, loss.facts.ending) = (Outcome::graded(7.5, None, true), Some(Ending::Timeout));
    let losses = room.experiment("losses")?.with_label(Some("first".parse()?));
    losses.record([loss])?;
    losses.publish_unfinished(true)?;

    let deep = (1..140).map(|again| plain(1, 0, again));
    let drafts = deep.chain((0..4).map(|environment| with_evidence(2, environment)));
    let rules = Arc::new(ImportRules {
        version: 2,
        former_origins: vec![Digest::of(["former"])],
        ..ImportRules::FIRST
    });
    let sealed = seal_all(drafts)?.into_iter().map(|one| one.imported_by(rules.clone())).collect();
    room.writing(|batch| {
        let mut merging = Merging::start(&room, Some(batch), &"board".parse()?, Default::default())?;
        merging.set_tables(tables());
        let mut offers = batch.certify(sealed)?;
        offers.extend((4..300).map(|environment| planned(plain(2, environment, 0))));
        merging.finish(offers)
    })?;

    let subjects = attempts(&room);
    let attempt = |place: usize| subjects[place].clone();
    let made = assess(
        &room,
        [
            said(attempt(0), Action::Overrule(Outcome::passed(true))),
            said(attempt(1), Action::Exclude),
            said(attempt(2), Action::Tag { key: "cause".into(), value: "luck".into() }),
            said(attempt(3), Action::Carry { origin: Digest::of(["former"]) }),
            judged(attempt(4), 0.25),
            adopt(attempt(4)),
            said(candidate("agent-0002"), rename("second")),
            said(environment("task-0003"), Action::Exclude),
        ],
    );
    assess(&room, [said(Subject::Assessment(made[7]), Action::Retract)]);
    room.experiment("board")?.keep_assessments(vec![judged(attempt(5), 0.5)])
}

/// Enough of them to need pages.
fn tables() -> Vec<ImportedTable> {
    let table = |night: usize| {
        let content = Digest::of([night.to_string()]);
        ImportedTable { file: content, content, run: RunKey::labelled(&night.to_string()), label: None }
    };
    (0..60).map(table).collect()
}

/// A copy of a frozen ledger, in a folder that must be kept.
fn thawed(frozen: &str) -> (tempfile::TempDir, Ledger) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ledger.db");
    std::fs::write(&path, std::fs::read(frozen).unwrap()).unwrap();
    (folder, Ledger::open(path).unwrap())
}

fn contents(room: &Room) -> impl PartialEq + std::fmt::Debug + use<> {
    let attempts = room.attempts(&Default::default(), usize::MAX).unwrap();
    let transcripts: Vec<_> = attempts.iter().map(|attempt| messages_of(room, attempt.id)).collect();
    // Format 1's writer cut a board of over 128 environments in other places.
    let uncut = |summary| Summary { id: ContentId::of(b""), scorecards: Vec::new(), ..summary };
    let summaries = [summary(room, "board").map(uncut), summary(room, "board~1"), summary(room, "board~2")];
    (attempts, transcripts, summaries, room.verify_all().unwrap())
}

#[test]
fn format_1_opens_whole_and_can_be_written_to() {
    let (_folder, frozen) = thawed(FORMAT_1);
    assert_holds_what_was_filled(&frozen);
}

fn assert_holds_what_was_filled(frozen: &Ledger) {
    let fresh = Ledger::in_memory().unwrap();
    fill(&fresh).unwrap();
    for room in ["default", "other"] {
        assert_eq!(contents(&frozen.room(room).unwrap()), contents(&fresh.room(room).unwrap()));
    }

    let room = frozen.room("default").unwrap();
    let found = room.verify_all().unwrap();
    assert_eq!((found.is_sound(), found.attempts, found.omitted, found.purged), (true, 8, 2, 2));
    assert_eq!(
        messages_of(&room, withheld(2).encode().unwrap().id()),
        Err(Error::Withheld(Withheld::Purged))
    );
    assert_eq!(room.run(full().root.unwrap().id).unwrap().unwrap().world, World::Discarded);
    assert!(bytes_of(&frozen.room("other").unwrap(), ContentId::of(&large())).unwrap() == large());

    room.experiment("unfinished").unwrap().publish(OnConflict::Refuse).unwrap();
    assert_eq!(summary(&room, "unfinished").unwrap().candidates[0].missing, 1);
    let again = import(&room, "board", vec![full()]);
    assert_eq!((again.present, again.previous), (1, Some(again.id)));
    assert_eq!(room.gc(false).unwrap().attempts, 0);
}

#[test]
fn format_1_is_migrated_by_the_first_write_that_commits() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ledger.db");
    let released = std::fs::read(FORMAT_1).unwrap();
    std::fs::write(&path, &released).unwrap();
    let open = || Ledger::open(&path).unwrap().room("default").unwrap();
    let book = summary(&open(), "board").unwrap().id;

    let before = contents(&open());
    assert_eq!(open().annexes_bounded(book.0).unwrap(), []);
    open().copy_to(book, &Ledger::in_memory().unwrap().room("copy").unwrap(), &Default::default()).unwrap();
    open().gc(true).unwrap();
    assert_eq!(open().attach(label(uuid::Uuid::max(), "about nothing")), Err(Error::NotFound));
    assert!(std::fs::read(&path).unwrap() == released);

    let earlier_reader = open();
    let annex = open().attach(label(book.0, "released")).unwrap();
    assert_eq!(earlier_reader.annexes_bounded(book.0).unwrap()[0].content_id(), annex);
    assert_eq!(contents(&open()), before);
}

#[test]
fn format_2_opens_whole_and_can_be_written_to() {
    let (_folder, frozen) = thawed(FORMAT_2);
    assert_holds_what_was_filled(&frozen);

    let fresh = Ledger::in_memory().unwrap();
    fill_format_2(&fresh).unwrap();
    let [room, expected] = [frozen, fresh].map(|ledger| ledger.room("reviewed").unwrap());
    // An Assessment's id, and so its Review's, depends on its time.
    let boards = |room: &Room| {
        ["losses", "board", "board~1", "board~2"]
            .map(|name| Summary { id: ContentId::of(b""), ..summary(room, name).unwrap() })
    };
    assert_eq!(boards(&room), boards(&expected));
    let found = room.verify_all().unwrap();
    assert_eq!((found.is_sound(), found.attempts, found.reviews, found.signatures), (true, 144, 2, 1));
    assert_eq!(room.experiment("losses").unwrap().log().unwrap()[0].label, Some("first".parse().unwrap()));

    let experiment = room.experiment("board").unwrap();
    assert_eq!(
        (experiment.tables().unwrap().1, experiment.pending_assessments().unwrap().len()),
        (tables(), 1)
    );
    assert_eq!(room.gc(false).unwrap().payloads, 0);
    for room in [&room, &expected] {
        import(room, "board", vec![plain(1, 0, 140)]);
    }
    assert_eq!(boards(&room), boards(&expected));
}
