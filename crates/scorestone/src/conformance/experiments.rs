//! The one merge, pending Attempts and versions.

use super::Fixture;
use super::samples::*;
use crate::record::{Candidate, Facts, Grader, Outcome, Slot};
use crate::{Digest, Draft, Error, MergeOptions, Merged, Offer, OnConflict, Room};

fn edited(change: impl FnOnce(&mut Facts)) -> Draft {
    let mut draft = plain(0, 0, 0);
    change(&mut draft.facts);
    draft
}

fn planned(draft: &Draft) -> Offer {
    let Facts { candidate, environment, provenance, .. } = draft.facts.clone();
    Offer::planned(candidate, environment, Slot { origin: provenance.origin, position: provenance.position })
}

fn offer(room: &Room, offers: Vec<Offer>) {
    room.writing(|batch| batch.merge(&"board".parse()?, offers, MergeOptions::default())).unwrap();
}

/// The Attempts and the missing cells of the whole board.
fn filled(room: &Room) -> (u64, u64) {
    let rows = summary(room, "board").unwrap().candidates;
    (rows.iter().map(|row| row.verdicts + row.faults).sum(), rows.iter().map(|row| row.missing).sum())
}

pub fn the_merge_keeps_one_entry_for_each_origin(fixture: &Fixture) {
    let room = fixture.room();
    let counts = |merged: Merged| [merged.added, merged.present, merged.replaced, merged.outdated];
    let merge = |draft, on_conflict| {
        import_with(&room, "board", vec![plain(0, 1, 0), draft], MergeOptions { fresh: false, on_conflict })
            .map(counts)
    };
    let scored = |reward| edited(|facts| facts.outcome = Outcome::Verdict { passed: false, reward });
    let first = scored(0.1).encode().unwrap().id();
    use OnConflict::*;

    assert_eq!(merge(scored(0.1), Refuse), Ok([2, 0, 0, 0]));
    assert_eq!(merge(scored(0.1), Refuse), Ok([0, 2, 0, 0]));
    for on_conflict in [Refuse, TakeNewReading] {
        assert_eq!(merge(scored(0.2), on_conflict), Err(Error::Conflict { offer: Some(1), held: first }));
    }
    assert_eq!((room.experiments().unwrap()[0].versions, fixture.count("attempts", &[])), (1, 2));
    assert_eq!(merge(scored(0.2), Replace), Ok([0, 1, 1, 0]));
    let priced = |reward| Draft::new(Facts { prices: Some(Digest::of(["table"])), ..scored(reward).facts });
    assert!(merge(priced(0.2), Refuse).is_err() && merge(priced(0.9), TakeNewReading).is_err());
    assert_eq!(merge(priced(0.2), TakeNewReading), Ok([0, 1, 1, 0]));
    let grader = Grader::Tool { name: "caller".into(), version: None, scorer: Some("strict".into()) };
    assert_eq!(merge(edited(|facts| facts.grader = grader), TakeNewReading), Ok([0, 1, 1, 0]));
    assert_eq!(merge(edited(|facts| facts.provenance.revision = 1), Refuse), Ok([0, 1, 1, 0]));
    assert_eq!(merge(scored(0.3), Replace), Ok([0, 1, 0, 1]));
    assert_eq!(import(&room, "board", vec![plain(0, 0, 1), plain(1, 0, 0)]).further_repetitions, 1);
    assert_eq!(summary(&room, "board~5").unwrap().repetitions, 1);
    assert_eq!(summary(&room, "board~6"), None);

    import_with(&room, "board", vec![plain(7, 7, 7)], MergeOptions { fresh: true, on_conflict: Refuse })
        .unwrap();
    assert_eq!(filled(&room), (1, 0));
}

pub fn the_order_of_arrival_does_not_matter(fixture: &Fixture) {
    let drafts = || {
        let mut drafts = grid(2, 3, 3);
        drafts.push(edited(|facts| facts.provenance.revision = 5));
        drafts
    };
    let expected = import(&fixture.room(), "board", drafts()).id;
    for seed in 0_u8..4 {
        let (room, mut drafts) = (fixture.room_called(&seed.to_string()), drafts());
        drafts.sort_by_key(|draft| {
            Digest::of([&[seed][..], format!("{:?}", draft.facts.provenance).as_bytes()])
        });
        let experiment = room.experiment("another name").unwrap();
        experiment.record(drafts.split_off(12)).unwrap();
        assert_eq!(import(&room, "another name", drafts.split_off(5)).pending, 7);
        experiment.record(drafts).unwrap();
        assert_eq!(summary(&room, "another name").unwrap().pending, 5);
        assert_eq!(experiment.publish(OnConflict::Refuse).unwrap().unwrap().id, expected);
        assert_eq!(experiment.publish(OnConflict::Refuse), Ok(None));
    }
}

pub fn planned_cells_are_missing_until_filled(fixture: &Fixture) {
    let room = fixture.room();
    offer(&room, grid(1, 1, 2).iter().map(planned).collect());
    assert_eq!(filled(&room), (0, 2));
    import(&room, "board", vec![plain(0, 0, 1), plain(0, 0, 7)]);
    assert_eq!(filled(&room), (2, 1), "another execution fills no planned one");

    let Facts { candidate, environment, .. } = plain(0, 1, 0).facts;
    offer(&room, vec![Offer::at_least(candidate, environment, 3)]);
    import(&room, "board", vec![plain(0, 1, 9)]);
    assert_eq!(filled(&room), (3, 3));
    let rest = || vec![plain(0, 0, 0), plain(0, 1, 3), plain(0, 1, 4)];
    let Merged { id: complete, added, further_repetitions, .. } = import(&room, "board", rest());
    assert_eq!((added, further_repetitions), (3, 2));
    let unplanned = rest().into_iter().chain([plain(0, 0, 1), plain(0, 0, 7), plain(0, 1, 9)]);
    assert_eq!(import(&room, "unplanned", unplanned.collect()).id, complete);
}

pub fn a_declared_plan_survives_a_crash_and_recalls_old_work(fixture: &Fixture) {
    let room = fixture.room();
    let experiment = room.experiment("board").unwrap();
    let cell = |candidate, environment| {
        let mut draft = plain(candidate, environment, 0);
        draft.facts.environment.digest = Some(Digest::of([environment.to_string()]));
        draft.facts.provenance.origin =
            Slot::of_run(&draft.facts.candidate, &draft.facts.environment, 0).origin;
        draft
    };
    let plan =
        |candidate| (0..3).map(|environment| planned(&cell(candidate, environment))).collect::<Vec<_>>();
    let declare = |candidate| {
        experiment.declare(&plan(candidate)).unwrap().iter().map(Option::is_some).collect::<Vec<_>>()
    };

    assert_eq!(declare(0), [false; 3]);
    experiment.record([cell(0, 1)]).unwrap();
    room.gc(false).unwrap();
    assert_eq!(declare(0), [false, true, false]);
    assert_eq!((experiment.versions().unwrap().len(), room.experiments().unwrap()[0].pending), (0, 1));

    assert_eq!(declare(1), [false; 3]);
    assert_eq!(filled(&room), (1, 2), "what the crashed run left was published under its own plan");
    experiment.record((0..3).map(|environment| cell(1, environment))).unwrap();
    experiment.publish(OnConflict::Refuse).unwrap();
    assert_eq!(filled(&room), (3, 0));

    assert!(experiment.recall(&plan(0)).unwrap()[1].is_some());
    assert_eq!(declare(0), [false, true, false]);
    let back = experiment.publish(OnConflict::Refuse).unwrap().unwrap().id;
    assert_eq!(back, summary(&room, "board~2").unwrap().id);
}

pub fn environments_are_qualified_and_namesakes_told_apart(fixture: &Fixture) {
    let room = fixture.room();
    let from = |benchmark: Option<&str>, setup: &str| {
        edited(|facts| {
            facts.candidate = Candidate { name: "model".into(), digest: Digest::of([setup]) };
            facts.environment.benchmark = benchmark.map(Into::into);
            facts.environment.digest = Some(Digest::of([setup]));
            facts.provenance.origin = Digest::of([benchmark.unwrap_or_default(), setup]);
        })
    };
    let environments = || {
        let mut names = std::collections::BTreeSet::new();
        let book = room.scorebook(named("board")).unwrap().unwrap();
        book.for_each_cell(|cell| {
            names.insert(cell.environment.to_owned());
            Ok::<(), Error>(())
        })
        .map(|()| Vec::from_iter(names))
        .unwrap()
    };
    import(&room, "board", vec![from(Some("a"), "cold"), from(None, "hot")]);
    let before = summary(&room, "board").unwrap();
    assert_eq!(
        (environments(), &before.changed_environments.examples),
        (vec!["task-0000".to_owned()], &environments())
    );
    assert!(
        before.candidates[0].name.starts_with("model #")
            && before.candidates[0].name != before.candidates[1].name
    );

    import(&room, "board", vec![from(Some("b"), "warm")]);
    assert_eq!(environments(), ["a/task-0000", "b/task-0000", "task-0000"]);
    let label = summary(&room, "board")
        .unwrap()
        .candidates
        .into_iter()
        .find(|row| row.digest == Digest::of(["warm"]));
    assert_eq!(room.experiment("board").unwrap().remove_candidate(&label.unwrap().name), Ok(before.id));
}

pub fn concurrent_writers_end_with_the_union(fixture: &Fixture) {
    let room = fixture.room();
    let row = |candidate| (0..3).map(move |environment| with_evidence(candidate, environment));
    std::thread::scope(|scope| {
        let write = |candidate| {
            let experiment = room.experiment("board").unwrap();
            for draft in row(candidate) {
                experiment.record([draft]).unwrap();
                experiment.publish(OnConflict::Refuse).unwrap();
            }
        };
        let writers: Vec<_> = (0..4).map(|candidate| scope.spawn(move || write(candidate))).collect();
        for _ in (0..10).take_while(|_| !writers.iter().all(|writer| writer.is_finished())) {
            room.gc(false).unwrap();
            summary(&room, "board");
        }
    });
    let union = import(&fixture.room_called("alone"), "board", (0..4).flat_map(row).collect()).id;
    assert_eq!(summary(&room, "board").unwrap().id, union);
    assert!(room.verify_all().unwrap().is_sound());
}
