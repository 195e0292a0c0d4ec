//! Scorebooks.

use std::ops::Range;

use super::Fixture;
use super::ceilings::assert_exact;
use super::probe::Call;
use super::samples::*;

use crate::record::{Outcome, Tile, Tiling};
use crate::store::Class;
use crate::write::cuts;
use crate::write::layout::Layout;
use crate::write::payload::{Overwrite, Payload};
use crate::{
    AttemptId, ContentId, Damage, Draft, Error, Field, Limit, Room, ScorebookLimits, codec, projection,
};

pub(super) type Cut = (Range<usize>, Range<usize>);

/// Stores a Scorebook with these tiles, valid or not. `alter` may change its list first.
pub(super) fn store_tiled(
    room: &Room,
    attempts: &[AttemptId],
    cuts: &[Cut],
    alter: impl Fn(&mut Tiling),
) -> ContentId {
    let stored = room.writing(|batch| {
        let layout = Layout::new(batch.reader().offers_of_attempts(attempts)?)?;
        let whole = layout.whole()?;
        let mut list = Tiling { tiles: Vec::new(), ..Tiling::of_one(whole.id, &whole.record) };
        for (candidates, environments) in cuts.iter().cloned() {
            let encoded = layout.card(candidates.clone(), environments.clone())?;
            batch.put_scorecard(&encoded)?;
            list.tiles.push(Tile { layers: [encoded.id].into(), candidates, environments });
        }
        list.tiles.sort_by_key(Tile::order);
        alter(&mut list);
        let bytes = codec::write(&list)?;
        let id = ContentId::of(&bytes);
        let tiles = list.scorecards();
        batch.put_payloads([&Payload::new(Class::Record, id, &bytes)], Overwrite::default())?;
        batch.rows().delete_matrix(id)?;
        batch
            .rows()
            .insert_scorebook(&projection::scorebook(&list, id), &tiles.collect::<Vec<_>>())
            .map(|()| id)
    });
    stored.unwrap()
}

/// Splits a rectangle again and again, as `dice` say.
fn random_cuts((candidates, environments): Cut, dice: &mut impl Iterator<Item = usize>) -> Vec<Cut> {
    let (way, place) = (dice.next().unwrap() % 5, dice.next().unwrap());
    let halves = |side: &Range<usize>| {
        let middle = side.start + 1 + place % (side.len() - 1);
        [side.start..middle, middle..side.end]
    };
    let parts = match way {
        0 | 1 if candidates.len() > 1 => halves(&candidates).map(|half| (half, environments.clone())),
        2 | 3 if environments.len() > 1 => halves(&environments).map(|half| (candidates.clone(), half)),
        _ => return vec![(candidates, environments)],
    };
    parts.into_iter().flat_map(|part| random_cuts(part, dice)).collect()
}

pub fn any_exact_tiling_gives_the_summary_of_one_scorecard(fixture: &Fixture) {
    assert_any_tiling_agrees(fixture, |outcome| outcome);
}

pub fn any_exact_tiling_gives_the_same_summary_of_losses(fixture: &Fixture) {
    assert_any_tiling_agrees(fixture, |outcome| match outcome.reward() {
        Some(reward) => Outcome::graded(reward * 90.0, outcome.has_passed().filter(|_| reward < 0.9), true),
        None => outcome,
    });
}

fn assert_any_tiling_agrees(fixture: &Fixture, rescale: fn(Outcome) -> Outcome) {
    let (room, mut dice) = (fixture.room(), noise(1 << 16).into_iter().map(usize::from));
    let mut drafts: Vec<Draft> = grid(5, 9, 3).into_iter().filter(|_| dice.next().unwrap() > 100).collect();
    for draft in &mut drafts {
        draft.facts.outcome = rescale(draft.facts.outcome);
        draft.facts.environment.digest = Some(crate::Digest::of([[u8::from(dice.next().unwrap() < 20)]]));
    }
    let (card, attempts) = scorecard(&room, drafts);
    let expected = fixture.card(card).unwrap().unwrap().summary();
    assert!(expected.changed_environments.count > 0 && expected.candidates.iter().any(|row| row.missing > 0));

    let pinwheel = vec![(0..3, 0..3), (3..5, 0..6), (2..5, 6..9), (0..2, 3..9), (2..3, 3..6)];
    for cuts in (0..15).map(|_| random_cuts((0..5, 0..9), &mut dice)).chain([pinwheel]) {
        let id = store_tiled(&room, &attempts, &cuts, |_| {});
        let book = room.scorebook_bounded(id, &ScorebookLimits::default()).unwrap().unwrap();
        let mut summary = book.summary().clone();
        assert_eq!(summary.scorecards.len(), cuts.len());
        (summary.id, summary.scorecards) = (card, vec![card]);
        assert_eq!(summary, expected, "{cuts:?}");

        let mut seen = Vec::new();
        let listed = book.for_each_cell(|cell| {
            seen.push((
                cell.candidate_index,
                cell.environment_index,
                cell.repetition,
                cell.attempt.unwrap().id,
            ));
            Ok::<(), Error>(())
        });
        seen.sort();
        assert!(listed.is_ok() && seen.iter().map(|cell| cell.3).eq(attempts.iter().copied()));
    }
}

pub fn a_board_has_one_direction(fixture: &Fixture) {
    let room = fixture.room();
    let graded = |candidate, lower_is_better| {
        let mut draft = plain(candidate, 0, 0);
        draft.facts.outcome = Outcome::graded(7.0, None, lower_is_better);
        draft
    };
    let experiment = room.experiment("losses").unwrap();
    assert_eq!(experiment.record([graded(0, true), graded(1, false)]), Err(Error::MixedDirections));
    experiment.record([graded(0, true)]).unwrap();
    assert_eq!(experiment.record([graded(1, false)]), Err(Error::MixedDirections));
    experiment.publish(Default::default()).unwrap();
    assert_eq!(experiment.record([graded(1, false)]), Err(Error::MixedDirections));
    let merged = room.writing(|batch| {
        let offers = batch.certify(seal_all([graded(1, false)])?)?;
        batch.merge(experiment.name(), offers, Default::default())
    });
    assert_eq!(merged, Err(Error::MixedDirections));

    let (gains, _) = scorecard(&room, vec![graded(1, false)]);
    let losses = room.certify_all([graded(0, true), graded(1, true)]).unwrap();
    let id = store_tiled(&room, &losses, &[(0..1, 0..1), (1..2, 0..1)], |list| {
        list.tiles[1].layers = [gains].into()
    });
    assert_eq!(room.scorebook_bounded(id, &ScorebookLimits::default()).err(), Some(Error::MixedDirections));
}

pub fn overlaps_gaps_and_misfits_are_refused(fixture: &Fixture) {
    let room = fixture.room();
    let attempts = room.certify_all(grid(2, 4, 1)).unwrap();
    let quarters = [(0..1, 0..2), (1..2, 0..2), (0..1, 2..4), (1..2, 2..4)];
    fn swap(list: &mut Tiling, left: usize, right: usize) {
        (list.tiles[left].layers, list.tiles[right].layers) =
            (list.tiles[right].layers.clone(), list.tiles[left].layers.clone());
    }
    let forged = [
        store_tiled(&room, &attempts, &[(0..2, 0..3), (0..2, 2..4)], |_| {}),
        store_tiled(&room, &attempts, &[(0..2, 0..1), (0..2, 2..4)], |_| {}),
        store_tiled(&room, &attempts, &[(0..1, 0..4), (0..1, 0..4)], |_| {}),
        store_tiled(&room, &attempts, &quarters[..3], |_| {}),
        store_tiled(&room, &attempts, &quarters, |list| list.tiles.reverse()),
        store_tiled(&room, &attempts, &quarters, |list| swap(list, 0, 1)),
        store_tiled(&room, &attempts, &quarters, |list| swap(list, 1, 3)),
        store_tiled(&room, &attempts, &[(0..2, 0..2), (0..2, 2..4)], |list| swap(list, 0, 1)),
        store_tiled(&room, &attempts, &[(0..2, 0..2), (0..2, 2..4)], |list| {
            list.tiles[1].layers = list.tiles[0].layers.clone()
        }),
    ];
    for id in forged {
        let refused = Some(Damage::Invalid(Field::Tiles).into());
        assert_eq!(
            (room.scorebook_bounded(id, &Default::default()).err(), room.scorebook(id).err()),
            (refused, refused)
        );
        assert_eq!(room.verify(id).unwrap().damaged[0].id, id.0);
    }
}

pub fn each_book_limit_is_exact(fixture: &Fixture) {
    let room = fixture.room();
    let id = import(&room, "board", grid(2, 130, 1)).id;
    let size = |id: ContentId| bytes_of(&room, id).unwrap().len() as u64;
    let cards: Vec<u64> = summary(&room, "board").unwrap().scorecards.into_iter().map(size).collect();
    let widest = cuts::bands(&Vec::from_iter((0..130).map(|task| plain(0, task, 0).facts.environment.name)));
    let widest = widest.iter().map(|band| band.len() as u64).max().unwrap();
    use Limit::*;
    for (limit, size) in [
        (ListBytes, size(id)),
        (Scorecards, 4),
        (BookCandidates, 2),
        (Models, 2),
        (TotalBytes, size(id) + cards.iter().sum::<u64>()),
        (Bytes, *cards.iter().max().unwrap()),
        (Environments, widest),
        (Cells, widest),
    ] {
        assert_exact(limit, size, |limits: &ScorebookLimits| {
            Ok(room.scorebook_bounded(id, limits)?.is_some())
        });
    }
}

pub fn a_new_candidate_reuses_the_other_scorecards(fixture: &Fixture) {
    let room = fixture.room();
    let row = |candidate| (0..130).map(move |environment| plain(candidate, environment, 0));
    import(&room, "board", row(0).chain(row(2)).collect());
    import(&room, "board", row(1).collect());
    let [old, new] = ["board~1", "board"].map(|reference| summary(&room, reference).unwrap().scorecards);
    assert!(old.iter().all(|card| new.contains(card)) && (old.len(), new.len()) == (4, 6));
}

pub fn the_writer_cuts_for_bytes(fixture: &Fixture) {
    let room = fixture.room();
    import(&room, "wide", grid(1, 3, 1).into_iter().map(with_vast_spend).collect());
    assert_eq!(summary(&room, "wide").unwrap().scorecards.len(), 2);
}

pub fn a_history_reads_each_scorecard_once(fixture: &Fixture) {
    let room = fixture.room();
    for candidate in 0..4 {
        import(&room, "board", (0..129).map(|task| plain(candidate, task, 0)).collect());
    }
    let experiment = room.experiment("board").unwrap();
    let read =
        || crate::compare::History::bounded(&experiment, &ScorebookLimits::default()).unwrap().unwrap();
    let (history, calls) = fixture.probe.record(read);
    assert_eq!((history.versions.len(), history.candidates.len()), (4, 4));
    let is_of_scorecard = |call: &&Call| matches!(call, Call::Query("tallies", _));
    assert_eq!(
        calls.iter().filter(is_of_scorecard).count(),
        summary(&room, "board").unwrap().scorecards.len()
    );
}
