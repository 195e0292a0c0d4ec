use std::collections::BTreeSet;

use super::{Act, Grade, Proposal, Request, TableRow};
use crate::record::{Candidate, Environment, Facts, Outcome};
use crate::{Digest, Draft, Experiment, Filter, Ledger, OnConflict};

const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];

/// Three candidates, of which two share a name, on three environments of one benchmark or two.
fn experiment(seed: u64) -> Experiment {
    let experiment = Ledger::in_memory().unwrap().room("default").unwrap().experiment("board").unwrap();
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut drafts = Vec::new();
    for (name, setup) in [("a", "1"), ("a", "2"), ("b", "1")] {
        for (task, benchmark) in [("a", "x"), ("b", "x"), ("c", ["x", "y"][seed as usize % 2])] {
            let candidate = Candidate { name: name.into(), digest: Digest::of([name, setup]) };
            let environment = Environment { benchmark: Some(benchmark.into()), ..Environment::named(task) };
            drafts.push(Draft::new(Facts::new(candidate, environment, Outcome::passed(rng.bool()))));
        }
    }
    experiment.record(drafts).unwrap();
    experiment.publish(OnConflict::Refuse).unwrap();
    experiment
}

fn request(rng: &mut fastrand::Rng) -> Request {
    let [candidate, environment, new] = [(); 3].map(|()| NAMES[rng.usize(..NAMES.len())]);
    let whole = if rng.bool() { Filter::candidate(candidate) } else { Filter::environment(environment) };
    let (act, filter) = match rng.u8(..8) {
        0 => (Act::Exclude, whole),
        1 => (Act::Tag(vec![("key".into(), new.into())]), whole),
        2..6 => (Act::Rename(new.into()), whole),
        _ => (
            Act::Overrule(Grade { passed: Some(rng.bool()), ..Grade::default() }),
            Filter { environments: vec![environment.into()], ..Filter::candidate(candidate) },
        ),
    };
    Request::new(act, filter, "why").by("ada")
}

/// Each row's label and score, and each column's name without its benchmark.
fn board(experiment: &Experiment) -> (Vec<(String, String)>, BTreeSet<String>) {
    let book = experiment.room.scorebook(experiment.current()).unwrap().unwrap();
    let rows = book.summary().candidates.iter();
    let mut columns = BTreeSet::new();
    book.for_each_cell(|cell| -> crate::Result<()> {
        columns.insert(cell.environment.into());
        Ok(())
    })
    .unwrap();
    (rows.map(|row| (row.name.clone(), format!("{:.9}", row.strict_reward_mean))).collect(), columns)
}

#[test]
fn a_table_does_what_its_rows_do_one_by_one_and_a_preview_foretells_it() {
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let stepwise = experiment(seed);
        let mut rows = Vec::new();
        for line in 1..=16 {
            let request = request(&mut rng);
            let Ok(proposal) = Proposal::new(&stepwise, request.clone()) else { continue };
            let Ok(preview) = proposal.preview() else { continue };
            // A row of a table means one Attempt.
            if matches!(request.act, Act::Overrule(_)) && preview.assessments.len() > 1 {
                continue;
            }
            let made = proposal.commit().unwrap();
            assert_eq!((preview.moved, preview.after.candidates), (made.moved, made.after.candidates));
            rows.push(TableRow { line, request, repetition: None });
        }
        let at_once = experiment(seed);
        let proposal = Proposal::of_table(&at_once, rows.clone());
        proposal.unwrap_or_else(|error| panic!("seed {seed}: {error} in {rows:#?}")).commit().unwrap();
        assert_eq!(board(&at_once), board(&stepwise), "seed {seed}");
    }
}
