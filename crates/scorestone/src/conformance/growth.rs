//! Boards that grow, and writes that cost what they change.

use std::collections::HashSet;

use super::Fixture;
use super::books::store_tiled;
use super::ceilings::assert_exact;
use super::probe::{Call, lends};
use super::samples::*;
use crate::compare::History;
use crate::record::Tiling;
use crate::{
    Damage, Digest, Draft, Error, Field, ImportedTable, Limit, MergeOptions, Merging, Room, RunKey,
    ScorebookLimits,
};

pub fn many_repetitions_are_stacked_and_read_as_one(fixture: &Fixture) {
    let room = fixture.room();
    let mut drafts =
        Vec::from_iter((0..300).map(|again| plain(0, 1, again)).chain([plain(0, 0, 0), plain(0, 2, 7)]));
    drafts[250].facts.environment.digest = Some(Digest::of(["changed"]));
    drafts[10].facts.environment.digest = Some(Digest::of(["first"]));
    let (whole, _) = scorecard(&room, drafts.iter().map(|draft| Draft::new(draft.facts.clone())).collect());
    let id = import(&room, "deep", drafts).id;

    let mut stacked = summary(&room, "deep").unwrap();
    let layers = std::mem::replace(&mut stacked.scorecards, vec![whole]);
    (stacked.id, stacked.name) = (whole, None);
    assert_eq!(stacked, room.scorecard(whole).unwrap().unwrap().summary());
    assert!(layers.len() > 3 && layers.iter().all(|&layer| fixture.card(layer).is_ok()));
    let verified = room.verify(id).unwrap();
    assert_eq!((verified.damaged, verified.missing, verified.attempts), (Vec::new(), 0, 302));

    let bytes = layers.iter().map(|&layer| bytes_of(&room, layer).unwrap().len() as u64).sum();
    for (limit, size) in [(Limit::Bytes, bytes), (Limit::Scorecards, layers.len() as u64)] {
        assert_exact(limit, size, |limits: &ScorebookLimits| {
            Ok(room.scorebook_bounded(id, limits)?.is_some())
        });
    }

    import(&room, "deep", vec![plain(0, 0, 150)]);
    let next = summary(&room, "deep").unwrap().scorecards;
    assert_eq!(next.iter().filter(|layer| !layers.contains(layer)).count(), 1);
}

pub fn layers_that_do_not_go_together_are_refused(fixture: &Fixture) {
    let room = fixture.room();
    let (first, attempts) = scorecard(&room, grid(1, 2, 1));
    let (sequel, _) = scorecard(&room, vec![plain(0, 0, 1), plain(0, 1, 1)]);
    let (of_another, _) = scorecard(&room, vec![plain(1, 0, 1), plain(1, 1, 1)]);
    let (elsewhere, _) = scorecard(&room, vec![plain(0, 0, 1), plain(0, 2, 1)]);
    let stacked = |top| {
        let stack = |list: &mut Tiling| list.tiles[0].layers = [first, top].into();
        store_tiled(&room, &attempts, &[(0..1, 0..2)], stack)
    };
    assert_eq!(summary(&room, &stacked(sequel).to_string()).unwrap().repetitions, 2);
    for (top, field) in [(first, Field::Entries), (of_another, Field::Tiles), (elsewhere, Field::Tiles)] {
        let id = stacked(top);
        let refused = Error::from(Damage::Invalid(field));
        assert_eq!(room.scorebook_bounded(id, &Default::default()).err(), Some(refused));
        let damaged = room.verify(id).unwrap().damaged;
        assert_eq!(Vec::from_iter(damaged.iter().map(|one| (one.id, one.error))), [(id.0, refused)]);
    }
}

pub fn a_small_write_reads_little_of_a_large_board(fixture: &Fixture) {
    let room = fixture.room();
    let payloads_read = |candidates: usize| {
        let name = format!("board-{candidates}");
        import(&room, &name, grid(candidates, 3, 1));
        let experiment = room.experiment(&name).unwrap();
        experiment.record([plain(7, 1, 1)]).unwrap();
        let (merged, calls) = fixture.probe.record(|| experiment.publish(Default::default()));
        assert_eq!((merged.unwrap().unwrap().pending, summary(&room, &name).unwrap().repetitions), (1, 2));
        lends(&calls)
    };
    assert!(payloads_read(80) <= payloads_read(40) + 1);
}

pub fn a_book_that_is_cut_otherwise_changes_only_with_its_results(fixture: &Fixture) {
    let room = fixture.room();
    let attempts = room.certify_all(grid(2, 130, 1)).unwrap();
    let by_position = [(0..1, 0..128), (1..2, 0..128), (0..1, 128..130), (1..2, 128..130)];
    let old = store_tiled(&room, &attempts, &by_position, |_| {});
    room.writing(|batch| batch.move_name(&"old".parse()?, old)).unwrap();
    assert_ne!(import(&room, "new", grid(2, 130, 1)).id, old);

    assert_eq!(import(&room, "old", grid(1, 130, 1)).id, old);
    assert_eq!(import(&room, "old", vec![plain(0, 5, 1)]).id, import(&room, "new", vec![plain(0, 5, 1)]).id);
}

pub fn a_long_log_of_tables_is_shared_copied_and_kept(fixture: &Fixture) {
    let room = fixture.room();
    let table = |night: usize| {
        let content = Digest::of([night.to_string()]);
        ImportedTable { file: content, content, run: RunKey::labelled(&night.to_string()), label: None }
    };
    import(&room, "nightly", vec![plain(0, 0, 0)]);
    let payloads = || fixture.count("payloads", &[]);
    let log_of = |room: &Room| room.experiment("nightly").unwrap().tables().unwrap().1;
    let append = |nights: usize| {
        let before = payloads();
        let merged = room.writing(|batch| {
            let offers = batch.certify(seal_all([plain(0, 0, nights)])?)?;
            let mut merging =
                Merging::start(&room, Some(batch), &"nightly".parse()?, MergeOptions::default())?;
            merging.set_tables((0..nights).map(table).collect());
            merging.finish(offers)
        });
        merged.map(|_| payloads() - before).unwrap()
    };
    // An Attempt, a Scorecard, a list, a note, and perhaps one more page.
    assert!(append(400) > 10 && append(401) <= 5);

    room.gc(false).unwrap();
    let other = fixture.room_called("other");
    room.copy_to(named("nightly"), &other, &Default::default()).unwrap();
    let expected: Vec<_> = (0..401).map(table).collect();
    assert_eq!((log_of(&room), log_of(&other)), (expected.clone(), expected));

    let current = summary(&room, "nightly").unwrap().id;
    let notes = room.annexes_bounded(current.0).unwrap();
    let pages: HashSet<_> = notes.iter().flat_map(|note| crate::notes::pages_of(note)).collect();
    let lost = pages.into_iter().min().unwrap();
    fixture.tamper("DELETE FROM payloads WHERE id = $1", &[lost.0.into()]);
    assert_eq!(room.verify(current).unwrap().damaged[0].id, lost.0);
    assert!(room.experiment("nightly").unwrap().tables().is_err() && summary(&room, "nightly").is_some());
}

pub fn a_history_reads_each_layer_once(fixture: &Fixture) {
    let room = fixture.room();
    let mut layers = HashSet::new();
    for repetitions in [0..600, 600..601, 601..602, 602..900] {
        import(&room, "deep", repetitions.map(|again| plain(0, 0, again)).collect());
        layers.extend(summary(&room, "deep").unwrap().scorecards);
    }
    let experiment = room.experiment("deep").unwrap();
    let (history, calls) =
        fixture.probe.record(|| History::bounded(&experiment, &ScorebookLimits::default()).unwrap().unwrap());
    for (back, version) in history.versions.iter().enumerate() {
        let alone = summary(&room, &format!("deep~{back}")).unwrap();
        assert_eq!(version.candidates[0].strict_reward_mean, alone.candidates[0].strict_reward_mean);
    }
    assert_eq!(calls.iter().filter(|call| matches!(call, Call::Query("tallies", _))).count(), layers.len());
}

pub fn the_budget_of_a_book_is_exact_however_far_ahead_it_is_read(fixture: &Fixture) {
    let room = fixture.room();
    let rows = (0..12).flat_map(|candidate| (0..140).map(move |again| plain(candidate, 0, again)));
    let id = import(&room, "deep", rows.collect()).id;
    let size = |id| bytes_of(&room, id).unwrap().len() as u64;
    let layers: u64 = summary(&room, "deep").unwrap().scorecards.into_iter().map(size).sum();
    assert_exact(Limit::TotalBytes, size(id) + layers, |limits: &ScorebookLimits| {
        Ok(room.scorebook_bounded(id, &limits.max_bytes(layers / 10)?)?.is_some())
    });
}
