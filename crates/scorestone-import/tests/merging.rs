//! Importing into an experiment that already has results.

use scorestone_import::{Mode, Options};

use crate::support::{Bench, assert_has, id_of};

const MONDAY: &str = "model,task,trial,reward\na,t1,1,1\na,t2,1,0\n";
const TUESDAY: &str = "model,task,trial,reward\na,t1,1,1\na,t2,1,0.5\n";

fn mode(mode: Mode) -> Options {
    Options { mode, ..Options::default() }
}

fn with_monday() -> Bench {
    let bench = Bench::new();
    bench.table(MONDAY, &Options::default());
    bench
}

#[test]
fn importing_again_changes_nothing() {
    let bench = with_monday();
    let merged = bench.table(MONDAY, &Options::default()).merged;
    assert_eq!((merged.added, merged.present, merged.previous), (0, 2, Some(merged.id)));
    assert_eq!(bench.room.experiment("t").unwrap().versions().unwrap().len(), 1);
}

#[test]
fn parts_in_any_order_give_the_whole() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut rows: Vec<String> =
        (0..60).map(|n| format!("m{},t{},{},{}\n", n % 3, n / 3 % 5, n / 15, random.u8(..2))).collect();
    let table = |rows: &[String]| format!("model,task,trial,reward\n{}", rows.concat());
    let whole = id_of(table(&rows));
    random.shuffle(&mut rows);
    let bench = Bench::new();
    let ids: Vec<_> =
        rows.chunks(17).map(|part| bench.table(table(part), &Options::default()).merged.id).collect();
    assert_eq!(ids.last(), Some(&whole));
}

#[test]
fn a_contradiction_is_refused_whole() {
    let bench = with_monday();
    bench.write("t.csv", format!("{TUESDAY}b,t1,1,1\n"));
    assert_has(
        &bench.refused("t.csv", &Options::default()),
        &["t.csv, line 3", "\"a\" on \"t2\"", "already has"],
    );
    assert_eq!(bench.rewards(), [1.0, 0.0]);

    bench.write("week/1.csv", MONDAY);
    bench.write("week/2.csv", TUESDAY);
    let named = Options { name: "week".parse().ok(), ..Options::default() };
    assert_has(&bench.refused("week", &named), &["2.csv, line 3", "1.csv, line 3"]);
}

#[test]
fn replace_takes_the_new_row() {
    assert_eq!(with_monday().table(TUESDAY, &mode(Mode::Replace)).merged.id, id_of(TUESDAY));
}

#[test]
fn append_adds_every_row_once() {
    let bench = with_monday();
    assert_eq!(bench.table(TUESDAY, &mode(Mode::Append)).merged.further_repetitions, 2);
    assert_eq!(bench.table(TUESDAY.replace('\n', "\r\n"), &mode(Mode::Append)).merged.added, 0);
    assert_eq!(bench.rewards(), [1.0, 1.0, 0.0, 0.5]);
}

#[test]
fn fresh_starts_a_version_with_these_rows_alone() {
    let (bench, other) = (with_monday(), "model,task,reward\nb,t1,1\n");
    let fresh = Options { fresh: true, ..Options::default() };
    assert_eq!(Bench::new().table(other, &fresh).merged.id, id_of(other));
    bench.table(other, &fresh);
    assert_eq!(bench.rewards(), [1.0]);
    assert_eq!(bench.room.experiment("t").unwrap().versions().unwrap().len(), 2);
}
