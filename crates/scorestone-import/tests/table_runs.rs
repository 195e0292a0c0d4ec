//! Which run a table reports: equal rows of two runs count twice, and one run counts once.

use scorestone::record::Ending;
use scorestone::{CopyOptions, Ledger};
use scorestone_import::{Mode, Options};

use crate::harness::into_t;
use crate::support::{Bench, assert_has, columns};

fn night(rewards: &[u8]) -> String {
    let rows = rewards.iter().enumerate().map(|(task, reward)| format!("a,t{task},0.{reward}\n"));
    format!("model,task,reward\n{}", rows.collect::<String>())
}

/// From flags such as `append` and `label=mon`.
fn options(flags: &str) -> Options {
    let mut options = into_t();
    for flag in flags.split(',').filter(|flag| !flag.is_empty()) {
        match flag {
            "append" => options.mode = Mode::Append,
            "replace" => options.mode = Mode::Replace,
            "fresh" => options.fresh = true,
            label => options.label = Some(label.strip_prefix("label=").unwrap().parse().unwrap()),
        }
    }
    options
}

impl Bench {
    #[track_caller]
    fn take(&self, file: &str, table: &str, flags: &str) -> u64 {
        self.write(file, table);
        self.import(file, &options(flags)).experiments[0].merged.added
    }

    #[track_caller]
    fn refuse(&self, file: &str, table: &str, flags: &str) -> String {
        self.write(file, table);
        self.refused(file, &options(flags))
    }

    fn tenths(&self) -> Vec<u8> {
        let mut tenths: Vec<u8> = self.rewards().iter().map(|reward| (reward * 10.0).round() as u8).collect();
        tenths.sort_unstable();
        tenths
    }

    fn labels(&self) -> Vec<String> {
        let log = self.room.experiment("t").unwrap().log().unwrap();
        log.iter().rev().map(|entry| entry.label.as_ref().map_or("-".into(), ToString::to_string)).collect()
    }
}

#[test]
fn nine_equal_green_nights_and_a_red_one_make_ninety_percent() {
    let [by_file, by_label, by_column] = [(); 3].map(|()| Bench::new());
    for day in 0..10 {
        let passed = day < 9;
        let table = format!("model,task,passed\na,t,{passed}\n");
        by_file.take(&format!("{day}.csv"), &table, "append");
        by_label.take("r.csv", &table, &format!("label=day {day}"));
        by_column.take("r.csv", &format!("run,model,task,passed\nday {day},a,t,{passed}\n"), "");
    }
    for bench in [&by_file, &by_label, &by_column] {
        assert_eq!(bench.rewards().iter().sum::<f64>(), 9.0);
        assert_eq!(bench.labels().len(), 10);
    }
    assert_eq!(
        (by_label.rewards()[9], &*by_column.labels()[9], &*by_file.labels()[9]),
        (0.0, "day 9", "9.csv")
    );
}

#[test]
fn content_that_comes_back_under_one_name_needs_a_label() {
    let bench = Bench::new();
    assert_eq!(bench.take("r.csv", &night(&[1]), ""), 1);
    assert_eq!(bench.take("r.csv", &night(&[1]), "append"), 0);
    assert_eq!(bench.take("r.csv", &night(&[2]), "append"), 1);
    assert_eq!(bench.take("r.csv", &night(&[2]), "append"), 0);
    assert_has(&bench.refuse("r.csv", &night(&[1]), "append"), &["--label"]);
    assert_eq!(bench.take("r.csv", &night(&[1]), "append,label=wed"), 1);
    assert_eq!(bench.take("r.csv", &night(&[1]), "label=wed"), 0);
    assert_eq!(bench.labels(), ["-", "r.csv", "wed"]);
}

#[test]
fn a_table_that_changed_nothing_can_still_be_appended() {
    let bench = Bench::new();
    bench.take("mon.csv", &night(&[1]), "");
    assert_eq!(bench.take("tue.csv", &night(&[1]), ""), 0);
    assert_eq!(bench.take("tue.csv", &night(&[1]), "append"), 1);
}

#[test]
fn a_folder_of_namesakes_counts_once_and_hides_no_night() {
    let bench = Bench::new();
    bench.write("nights/1/r.csv", night(&[1]));
    bench.write("nights/2/r.csv", night(&[2]));
    for added in [2, 0] {
        assert_eq!(bench.import("nights", &options("append")).experiments[0].merged.added, added);
    }
    bench.write("nights/3/r.csv", night(&[1]));
    assert_has(&bench.refused("nights", &options("append")), &["same name and the same rows", "--label"]);
}

#[test]
fn a_table_counts_once_however_it_came_first_and_wherever_it_is_copied() {
    for flags in ["append", "label=tue", "fresh", "fresh,append", "fresh,label=tue"] {
        let mut bench = Bench::new();
        bench.take("mon.csv", &night(&[1, 2]), "");
        bench.take("tue.csv", &night(&[3, 4]), flags);
        bench.take("b.csv", "model,task,reward\nb,t0,1\n", "");
        let experiment = bench.room.experiment("t").unwrap();
        experiment.remove_candidate("b").unwrap();
        let copy = Ledger::in_memory().unwrap().room("default").unwrap();
        bench.room.copy_to(experiment.current(), &copy, &CopyOptions::default()).unwrap();
        bench.room = copy;
        for (file, again) in
            [("tue.csv", ""), ("tue.csv", "append"), ("tue.csv", "replace"), ("renamed.csv", "")]
        {
            assert_eq!(bench.take(file, &night(&[3, 4]), again), 0, "{flags}, then {again}");
        }
        assert_has(&bench.refuse("tue.csv", &night(&[3, 5]), ""), &["already has"]);
    }
}

#[test]
fn replace_corrects_the_run_that_it_names() {
    let bench = Bench::new();
    bench.take("mon.csv", &night(&[1, 1]), "");
    bench.take("tue.csv", &night(&[2, 2]), "append");
    bench.take("r.csv", &night(&[3, 3]), "label=wed");
    bench.take("r.csv", &night(&[4, 4]), "label=thu");
    bench.take("tue.csv", &night(&[2, 9]), "replace");
    bench.take("fix.csv", &night(&[8]), "replace,label=wed");
    bench.take("mon.csv", &night(&[1, 0]), "replace");
    assert_eq!(bench.tenths(), [0, 1, 2, 3, 4, 4, 8, 9]);
    assert_eq!(bench.take("tue.csv", &night(&[2, 9]), "append"), 0);

    assert_has(&bench.refuse("r.csv", &night(&[5, 5]), "replace"), &["--label thu", "--label wed"]);
    assert_has(&bench.refuse("other.csv", &night(&[5, 5]), "replace"), &["--label none", "tue.csv #"]);
    assert_has(&bench.refuse("r.csv", &night(&[5, 5]), "replace,label=thur"), &["no run with the label"]);
    bench.take("other.csv", &night(&[5]), "replace,label=none");
    assert_eq!(bench.tenths(), [0, 2, 3, 4, 4, 5, 8, 9]);
}

#[test]
fn replace_needs_no_label_where_the_candidate_has_one_run() {
    let bench = Bench::new();
    bench.take("b.csv", "model,task,reward\nb,t0,0\n", "");
    bench.take("r.csv", &night(&[1]), "label=mon");
    bench.take("fix.csv", &night(&[2]), "replace");
    assert_eq!(bench.tenths(), [0, 2]);
}

#[test]
fn a_run_column_names_the_run_of_each_row() {
    let table = |rows: &str| format!("run,model,task,trial,reward\n{rows}");
    let bench = Bench::new();
    bench.take("r.csv", &table("mon,a,t0,1,0.1\n"), "");
    assert_eq!(bench.take("all.csv", &table("tue,a,t0,1,0.1\nmon,a,t0,1,0.1\n"), "append"), 1);
    assert_eq!(bench.take("tue.csv", &table("tue,a,t0,1,0.2\n"), "replace"), 0);
    assert_eq!(bench.take("fix.csv", "model,task,trial,reward\na,t0,1,0.3\n", "replace,label=mon"), 0);
    assert_has(&bench.refuse("x.csv", "model,task,trial,reward\na,t0,1,0.4\n", "replace"), &["--label"]);
    assert_eq!(bench.tenths(), [2, 3]);
    assert_has(&bench.refuse("x.csv", &table("wed,a,t0,1,1\nwed,a,t0,1,0\n"), ""), &["also on line 2"]);

    let bench = Bench::new();
    let counted = "run,model,task,reward\n10,a,t,0.3\n2,a,t,0.2\n1,a,t,0.1\n";
    bench.table(counted, &Options::default());
    assert_eq!(bench.rewards(), [0.1, 0.2, 0.3]);
    assert_eq!(bench.table(counted, &columns(&["run=none"])).merged.replaced, 3);
}

#[test]
fn each_fresh_night_is_a_version_unless_its_label_says_that_it_is_the_same() {
    let bench = Bench::new();
    for flags in ["fresh", "fresh", "fresh", "fresh,label=x", "fresh,label=x"] {
        bench.take("r.csv", &night(&[1]), flags);
    }
    bench.take("r.csv", &night(&[2]), "fresh,label=x");
    bench.take("r.csv", &night(&[3]), "replace,label=x");
    assert_eq!(bench.labels(), ["-", "-", "-", "x", "x", "x"]);
    assert_eq!(bench.tenths(), [3]);
}

/// Each run has a file or a label of its own, and comes again, or is corrected, at random.
#[test]
fn the_board_holds_each_run_once_as_it_was_last_corrected() {
    let mut random = fastrand::Rng::with_seed(16);
    for _ in 0..8 {
        let bench = Bench::new();
        let mut runs: Vec<(String, String, Vec<u8>)> = Vec::new();
        for step in 0..12 {
            let rewards = vec![random.u8(..2), random.u8(..2)];
            if runs.is_empty() || random.bool() {
                let (file, flags) = match random.bool() {
                    true => (format!("{step}.csv"), if step == 0 { "" } else { "append" }.to_owned()),
                    false => ("r.csv".into(), format!("label={step}")),
                };
                assert_eq!(bench.take(&file, &night(&rewards), &flags), 2);
                runs.push((file, flags, rewards));
            } else {
                let (file, flags, held) = random.choice(&mut runs).unwrap();
                if random.bool() {
                    *held = rewards;
                    bench.take(file, &night(held), &format!("{flags},replace"));
                }
                assert_eq!(bench.take(file, &night(held), if random.bool() { flags } else { "" }), 0);
            }
            let mut wanted: Vec<u8> = runs.iter().flat_map(|(.., rewards)| rewards.clone()).collect();
            wanted.sort_unstable();
            assert_eq!(bench.tenths(), wanted);
        }
    }
}

#[test]
fn a_column_gives_the_endings_only_if_it_holds_nothing_else() {
    let endings = |last: &str| {
        let bench = Bench::new();
        bench.table(
            format!("model,task,reward,ending\na,1,0,Timeout\na,2,1,\na,3,1,{last}\n"),
            &Options::default(),
        );
        bench.attempts().iter().map(|attempt| attempt.facts.ending).collect::<Vec<_>>()
    };
    assert_eq!(endings("finished"), [Some(Ending::Timeout), None, Some(Ending::Finished)]);
    assert_eq!(endings("happy"), [None; 3]);

    let bench = Bench::new();
    bench.write("t.csv", "model,task,reward,stop\na,1,0,happy\n");
    assert_has(&bench.refused("t.csv", &columns(&["ending=stop"])), &["line 2", "is not finished"]);
}

#[test]
fn a_label_beside_a_run_column_counts_no_night_again() {
    let table = |runs: &[&str]| {
        format!(
            "run,model,task,reward\n{}",
            runs.iter().map(|run| format!("{run},a,t,1\n")).collect::<String>()
        )
    };
    let bench = Bench::new();
    assert_eq!(bench.take("r.csv", &table(&["mon"]), "label=mon"), 1);
    assert_eq!(bench.take("r.csv", &table(&["mon", "tue"]), "label=tue"), 1);
    assert_eq!(bench.take("r.csv", &table(&["mon", "tue", "wed"]), "append,label=wed"), 1);
    assert_eq!(bench.labels(), ["mon", "tue", "wed"]);
    assert_has(
        &bench.refuse("r.csv", &table(&["wed", "thu"]), "label=4f2a"),
        &["\"wed\"", "leave out --label"],
    );

    let bench = Bench::new();
    for label in ["label=1", "label=2", "label=x"] {
        assert_eq!(bench.take("r.csv", &table(&["1", "2"]), label), 2);
    }
    for flags in ["label=y", ""] {
        assert_has(&bench.refuse("r.csv", &table(&["1", "2", "3"]), flags), &["--fresh", "repetition=run"]);
    }
}
