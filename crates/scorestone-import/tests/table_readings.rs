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

fn marked(mark: f64) -> Options {
    Options { pass_at: Some(mark), ..Options::default() }
}

fn scored(scorer: &str) -> Options {
    Options { scorer: Some(scorer.into()), ..Options::default() }
}

#[test]
fn a_table_takes_its_experiments_pass_mark() {
    let bench = Bench::new();
    bench.table("model,task,score\na,x,0.6\n", &marked(0.5));
    let other = "model,task,score\nb,x,0.8\n";
    bench.write("t.csv", other);
    let refusal = bench.refused("t.csv", &marked(0.95));
    assert!(refusal.contains("--pass-at 0.5") && !refusal.contains("--scorer reward"), "{refusal}");
    bench.table(other, &Options::default());
    assert!(bench.outcomes().iter().all(|outcome| outcome.has_passed() == Some(true)));
}

#[test]
fn a_table_takes_its_experiments_reward_column() {
    let table = |model| format!("model,task,score,acc,f1\n{model},x,1,0.5,0.25\n");
    for (first, reward) in [(scored("f1"), 0.25), (columns(&["reward=f1"]), 0.25), (Options::default(), 1.0)]
    {
        let bench = Bench::new();
        bench.table(table("a"), &first);
        bench.write("t.csv", table("b"));
        for other in [scored("acc"), columns(&["reward=acc"]), marked(0.5)] {
            assert_has(&bench.refused("t.csv", &other), &["would mix"]);
        }
        bench.table(table("b"), &Options::default());
        bench.table(table("c"), &first);
        assert_eq!(bench.rewards(), [reward; 3]);
    }
}

#[test]
fn each_benchmark_of_a_table_can_have_its_scorer() {
    let scorers = [("A".into(), "acc".into()), ("B".into(), "f1".into())].into();
    let bench = Bench::new();
    bench.table(
        "model,benchmark,task,acc,f1\nm,A,1,0.5,0\nm,B,1,0,0.25\n",
        &Options { scorers, ..Options::default() },
    );
    assert_eq!(bench.rewards(), [0.5, 0.25]);
}

#[test]
fn equal_scores_of_another_night_are_refused_under_other_flags() {
    let night = |day| format!("model,task,run_date,score\nm,1,{day},1\n");
    for options in [marked(0.5), Options { benchmark: Some("b".into()), ..Options::default() }] {
        for own in [night("mon"), night("mon") + "m,2,mon,0\n"] {
            let bench = Bench::new();
            bench.table(night("mon"), &Options::default());
            bench.write("t.csv", night("tue"));
            assert_has(&bench.refused("t.csv", &options), &["already has"]);
            assert_eq!(bench.table(&own, &options).merged.id, Bench::new().table(&own, &options).merged.id);
        }
    }
}
