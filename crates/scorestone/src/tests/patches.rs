//! A merge that reads only what it touches gives the Scorebook of one that reads everything.

use crate::conformance::samples::*;
use crate::record::{Facts, Outcome, Position, Slot};
use crate::{Digest, Draft, Ledger, MergeOptions, Merged, Merging, Offer, Result, Room};

const CANDIDATES: usize = 3;
/// Only every other one is there at first.
const ENVIRONMENTS: usize = 540;

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "a test has few of them")]
enum Change {
    Attempt(Box<Facts>),
    Plan(Offer),
}

fn any_cell(dice: &mut fastrand::Rng) -> Draft {
    let environment =
        if dice.u8(..4) == 0 { dice.usize(..ENVIRONMENTS) } else { 2 * dice.usize(..ENVIRONMENTS / 2) };
    let candidate =
        if dice.u8(..16) == 0 { dice.usize(..CANDIDATES + 2) } else { dice.usize(1..=CANDIDATES) };
    plain(candidate, environment, dice.usize(..3))
}

fn any_change(dice: &mut fastrand::Rng, planned: &mut Vec<Digest>, revision: i64) -> Change {
    let mut draft = any_cell(dice);
    let (candidate, environment) = (draft.facts.candidate.clone(), draft.facts.environment.clone());
    draft.facts.provenance.revision = revision;
    match dice.u8(..20) {
        0 | 1 => return Change::Plan(Offer::at_least(candidate, environment, dice.u32(1..4))),
        2..=4 => {
            let origin = Digest::of([dice.u64(..).to_le_bytes()]);
            planned.push(origin);
            let slot = Slot { origin, position: Position { series: 1, ordinal: 0 } };
            return Change::Plan(Offer::planned(candidate, environment, slot));
        }
        5 | 6 => draft.facts.provenance.origin = planned.pop().unwrap_or(draft.facts.provenance.origin),
        7 | 8 => draft.facts.provenance.origin = any_cell(dice).facts.provenance.origin,
        9 => draft.facts.environment.benchmark = Some(["one", "one", "two"][dice.usize(..3)].into()),
        10 => draft.facts.environment.digest = Some(Digest::of([[dice.u8(..2)]])),
        11 => draft.facts.outcome = Outcome::graded(3.0, None, true),
        12 => draft = plain(1, 0, 100 + dice.usize(..100)),
        _ => {}
    }
    Change::Attempt(draft.facts.into())
}

fn merge(room: &Room, changes: &[Change], is_pending: bool, reads_all: bool) -> Result<Merged> {
    let name = "board".parse()?;
    room.writing(|batch| {
        let mut offers = Vec::new();
        for change in changes.iter().cloned() {
            match change {
                Change::Plan(offer) => offers.push(offer),
                Change::Attempt(facts) if is_pending => {
                    batch.record(&name, &seal_all([Draft::new(*facts)])?)?
                }
                Change::Attempt(facts) => offers.extend(batch.certify(seal_all([Draft::new(*facts)])?)?),
            }
        }
        if reads_all {
            Ok(Merging::start(room, Some(batch), &name, MergeOptions::default())?.finish(offers)?.0)
        } else {
            batch.merge(&name, offers, MergeOptions::default())
        }
    })
}

#[test]
fn any_changes_give_the_same_versions_either_way() {
    for seed in 0..4 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let rooms = [(); 2].map(|()| Ledger::in_memory().unwrap().room("main").unwrap());
        let cells = (1..=CANDIDATES)
            .flat_map(|row| (0..ENVIRONMENTS).step_by(2).map(move |task| plain(row, task, 0)));
        let first = cells.chain((1..60).map(|again| plain(1, 0, again)));
        for room in &rooms {
            import(room, "board", first.clone().collect());
        }

        let mut planned = Vec::new();
        for step in 1..=25 {
            let changes: Vec<Change> =
                (0..dice.u8(1..3)).map(|_| any_change(&mut dice, &mut planned, step)).collect();
            let is_pending = dice.bool();
            let expected = merge(&rooms[0], &changes, is_pending, true);
            assert_eq!(merge(&rooms[1], &changes, is_pending, false), expected, "seed {seed}, step {step}");
        }
        assert_eq!(rooms[1].verify(named("board")).unwrap().damaged, []);
    }
}

#[test]
fn a_new_first_environment_leaves_most_tiles() {
    let room = Ledger::in_memory().unwrap().room("main").unwrap();
    import(&room, "board", (1..=1000).map(|task| plain(0, task, 0)).collect());
    import(&room, "board", vec![plain(0, 0, 0)]);
    let [old, new] = ["board~1", "board"].map(|version| summary(&room, version).unwrap().scorecards);
    assert_eq!(new.iter().filter(|card| !old.contains(card)).count(), 1);
}

#[test]
fn repetitions_that_ran_one_environment_after_another_fill_their_layers() {
    let room = Ledger::in_memory().unwrap().room("main").unwrap();
    let mut drafts = grid(1, 30, 140);
    (0..).zip(&mut drafts).for_each(|(start, draft)| draft.facts.provenance.position.series = start);
    import(&room, "board", drafts);
    assert_eq!(summary(&room, "board").unwrap().scorecards.len(), 140_usize.div_ceil(16));
}
