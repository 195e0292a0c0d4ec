//! A table that joins a large board reads little of it. A dry run reads all, and must come to the same.

use scorestone_import::{Mode, Options};

use crate::harness::into_t;
use crate::support::Bench;

/// Too many for one Scorecard.
const CANDIDATES: usize = 34;

/// The last candidate alone has what could change how a new row is read.
fn board() -> String {
    let mut table = String::from("candidate,task,reward\n");
    for candidate in 0..CANDIDATES {
        table.extend((0..4).map(|task| format!("c{candidate:02},task-{task},{}\n", (candidate + task) % 2)));
    }
    table + "z,task-0,1\nz,only mine,1\n"
}

fn any_table(dice: &mut fastrand::Rng) -> String {
    let mut pick = |usual: &[&'static str], rare: &[&'static str]| {
        let choices = if dice.u8(..5) == 0 { rare } else { usual };
        choices[dice.usize(..choices.len())]
    };
    let candidate = pick(&["c03", "c20", "new"], &["z", "c03 (effort=high)", "a"]);
    let task = pick(&["task-1", "task-2", "another"], &["Only-Mine", "only mine", "org/task-1", "7"]);
    let reward = pick(&["0", "1"], &["0.5", "17", ""]);
    match pick(&["plain"], &["benchmark", "passed", "effort"]) {
        "benchmark" => {
            format!("candidate,task,reward,benchmark\n{candidate},{task},{reward},{}\n", pick(&["b"], &["c"]))
        }
        "passed" => format!("candidate,task,reward,passed\n{candidate},{task},{reward},false\n"),
        "effort" => format!("candidate,task,reward,effort\n{candidate},{task},{reward},high\n"),
        _ => format!("candidate,task,reward\n{candidate},{task},{reward}\n"),
    }
}

#[test]
fn any_row_fares_as_it_would_against_the_whole_board() {
    let mut outcomes = [0, 0];
    for seed in 0..12 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let bench = Bench::new();
        bench.table(board(), &into_t());
        for step in 0..10 {
            let table = any_table(&mut dice);
            let path = bench.write(&format!("{}.csv", dice.u8(..4)), &table);
            let mode = [Mode::Merge, Mode::Merge, Mode::Append, Mode::Replace][dice.usize(..4)];
            let [whole, partial] = [true, false].map(|dry_run| {
                let report =
                    scorestone_import::import(&bench.room, &[&path], &Options { mode, dry_run, ..into_t() });
                let report = report.map_err(|error| error.to_string())?;
                Ok::<_, String>((report.experiments[0].merged, format!("{:?}", report.warnings)))
            });
            assert_eq!(partial, whole, "seed {seed}, step {step}, {mode:?}:\n{table}");
            outcomes[usize::from(whole.is_ok())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 10), "{outcomes:?}");
}
