//! A table that is read again counts once, and another table never takes its place unasked.

use std::num::NonZeroU32;

use scorestone_import::Options;

use crate::support::{Bench, assert_has, columns};

const TABLE: &str = "model,task,mode,f1,reward\nm,1,x,0.5,1\nm,2,x,0.5,1\nm,1,y,0.25,0\nm,2,y,0.25,0\n";

#[test]
fn other_columns_replace_the_earlier_reading() {
    let bench = Bench::new();
    bench.table(TABLE, &Options { repetitions: NonZeroU32::new(2), ..columns(&["repetition=none"]) });
    for flags in [
        &["variant=mode", "reward=f1"][..],
        &["benchmark=mode", "reward=f1"],
        &["environment=mode", "benchmark=task", "reward=f1"],
        &["candidate=mode", "reward=f1"],
        &["repetition=mode"],
    ] {
        let merged = bench.table(TABLE, &columns(flags)).merged;
        assert_eq!((merged.added, merged.replaced), (0, 4), "{flags:?}");
        assert_eq!(merged.id, Bench::new().table(TABLE, &columns(flags)).merged.id, "{flags:?}");
    }
}

#[test]
fn a_table_that_has_grown_counts_once_too() {
    let bench = Bench::new();
    let first = "model,task,name,reward\nm,1,add,1\n";
    let grown = format!("{first}m,2,sub,0\n");
    bench.table(first, &Options::default());
    bench.table(&grown, &Options::default());
    assert_eq!(bench.table(&grown, &columns(&["environment=name"])).summary.environments, 2);
}

#[test]
fn another_nights_table_is_refused_under_any_flags() {
    let bench = Bench::new();
    bench.table("model,task,reward,f1\nm,t,1,1\n", &Options::default());
    bench.write("t.csv", "model,task,reward,f1\nm,t,0.5,0.5\n");
    for options in [
        columns(&["reward=f1"]),
        Options { scorer: Some("f1".into()), ..Options::default() },
        Options { pass_at: Some(0.5), ..Options::default() },
        Options { benchmark: Some("b".into()), ..Options::default() },
    ] {
        assert_has(&bench.refused("t.csv", &options), &["already has"]);
    }
}

#[test]
fn what_was_stored_without_its_cost_gives_way_only_to_the_same_table() {
    let night = |cost| format!("model,task,reward,cost\nm,t,1,{cost}\n");
    let bench = Bench::new();
    bench.table(night(1), &columns(&["cost=none"]));
    bench.write("t.csv", night(2));
    assert_has(&bench.refused("t.csv", &Options::default()), &["already has"]);
    assert_eq!(bench.table(night(1), &Options::default()).merged.replaced, 1);
}
