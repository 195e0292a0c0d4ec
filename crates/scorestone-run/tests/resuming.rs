//! Which cells run again.

use scorestone::record::{Candidate, Environment, Facts, Fault, Outcome};
use scorestone::{Draft, Ledger, OnConflict};
use scorestone_run::{Options, Suite};

use crate::project::{CHECK, FAIL, PASS, Project, assert_has, one_at_a_time};

#[test]
fn a_cell_runs_again_only_when_its_definition_changes() {
    let project = Project::new();
    project.task("two");
    for file in ["agent.sh", "other.sh", "check.sh", "lib/helper", "data/x", "unrelated"] {
        project.write(file, "true");
    }
    let define = |keys: &str, env: &str| {
        let first = format!("sh $SCORESTONE_PROJECT/agent.sh\ninputs = ['lib']\nenv = [{env}]");
        let second = r#"cd "${SCORESTONE_PROJECT}" && sh other.sh"#;
        project.define(
            &format!("inputs = ['data']\n{keys}"),
            "sh $SCORESTONE_PROJECT/check.sh",
            &[&first, second],
        );
    };
    define("", "'MODEL=a', 'MY_KEY=first-key'");
    assert_eq!(project.run().progress.passed, 4);
    for (file, cells) in [
        ("unrelated", 0),
        ("lib/__pycache__/helper.pyc", 0),
        ("agent.sh", 2),
        ("other.sh", 2),
        ("lib/helper", 2),
        ("check.sh", 4),
        ("data/y", 4),
        ("tasks/one/answer", 2),
        ("tasks/two/workspace/new", 2),
        ("tasks/two/instruction.md", 2),
    ] {
        project.write(file, "true # changed");
        assert_eq!((project.run().progress.ran, project.attempts().len()), (cells, 4), "{file}");
    }
    for (keys, env, cells) in [
        ("capture = ['x']", "'MODEL=a', 'MY_KEY=rotated-key'", 0),
        ("", "'MODEL=b', 'MY_KEY=first-key'", 2),
        ("", "'MODEL=a', 'MY_KEY=first-key'", 0),
        ("repetitions = 2", "'MODEL=a', 'MY_KEY=first-key'", 4),
        ("timeout = '11m'", "'MODEL=a', 'MY_KEY=first-key'", 4),
    ] {
        define(keys, env);
        assert_eq!(project.run().progress.ran, cells, "{keys} {env}");
    }
    assert_eq!(project.attempts().len(), 4);
}

#[test]
fn a_moved_project_has_the_same_cells() {
    let projects = [Project::new(), Project::new()];
    for project in &projects {
        project.write("agent.sh", "echo 42 > answer");
        project.define("inputs = ['agent.sh']", CHECK, &["sh $SCORESTONE_PROJECT/agent.sh"]);
    }
    projects[0].run();
    let moved = Suite::load(projects[1].path("experiment.toml")).unwrap();
    let plan = moved.plan(&projects[0].room, &Options::default()).unwrap();
    assert_eq!((plan.to_run(), plan.reused()), (0, 1));
}

#[test]
fn a_file_that_changes_during_the_run_stops_its_candidate() {
    let project = Project::new();
    project.write("agent.sh", "echo >> $0");
    project.define("repetitions = 3", "true", &["sh $SCORESTONE_PROJECT/agent.sh\nconfine = false", "true"]);
    let report = project.try_run(one_at_a_time()).unwrap();
    assert_eq!(report.progress.ran, 4);
    assert_has(&report.stopped[0].reason, "agent.sh changed during the run");
}

#[test]
fn faults_run_again_and_carry_their_cost() {
    let project = Project::new();
    project.write("state/tries", "");
    let flaky = r#"echo '{"usd": 0.25}' > $SCORESTONE_USAGE; f=$SCORESTONE_PROJECT/state/tries; echo >> $f; [ $(wc -l < $f) = 3 ] || exit 75"#;
    project.define("writable = ['state']", "true", &[flaky]);
    assert_eq!([(); 4].map(|()| project.run().progress.ran), [1, 1, 1, 0]);
    let facts = &project.attempts()[0].facts;
    let retries = facts.retries.unwrap();
    assert_eq!((facts.outcome, retries.count, retries.nanodollars), (PASS, 2, Some(500_000_000)));
}

#[test]
fn redo_reruns_the_chosen_verdicts() {
    let project = Project::new();
    project.task("two");
    assert_eq!(project.define("", CHECK, &["echo 42 > answer", "true"]).outcomes(), [PASS, PASS, FAIL, FAIL]);
    let redo = |which: &str| project.try_run(Options { redo: vec![which.into()], ..Options::default() });
    let id = project.attempts()[1].id.to_string();
    for (which, expected) in [
        (&id[..8], [false, true, false, false]),
        ("failed", [false, false, true, true]),
        ("c00", [true, true, false, false]),
        ("t*", [false, true, false, true]),
        ("c01:one", [false, false, true, false]),
        ("all", [true; 4]),
    ] {
        let before = project.attempts();
        redo(which).unwrap();
        let changed: Vec<bool> =
            before.iter().zip(project.attempts()).map(|(old, new)| old.id != new.id).collect();
        assert_eq!(changed, expected, "{which}");
    }
    assert_has(&redo("c99").unwrap_err().to_string(), "`c99`");
}

#[test]
fn shards_take_whole_pairs_and_make_one_experiment() {
    let project = Project::new();
    ["two", "three", "four", "five"].iter().for_each(|name| project.task(name));
    project.define("repetitions = 2", "true", &["true", ":"]);
    let suite = Suite::load(project.path("experiment.toml")).unwrap();
    let run = |shard: &str| {
        let room = Ledger::open(project.path("ledger.db")).unwrap().room("default").unwrap();
        let options = Options {
            shard: shard.parse().unwrap(),
            worlds: Some(project.path("worlds")),
            ..Options::default()
        };
        suite.run(&room, &options).unwrap().progress.ran
    };
    assert_eq!(run("2/4"), 6);
    let book = project.room.scorebook(suite.name().clone()).unwrap().unwrap();
    assert_eq!(book.summary().candidates.iter().map(|row| row.missing).sum::<u64>(), 14);
    // Copies and overlapping shards wait for one another, and find the work done.
    let ran = std::thread::scope(|scope| {
        let shards =
            ["1/4", "2/4", "3/4", "3/4", "4/4", "1/3", "1/1"].map(|shard| scope.spawn(move || run(shard)));
        shards.map(|shard| shard.join().unwrap())
    });
    assert_eq!((ran.iter().sum::<u64>(), project.attempts().len()), (14, 20));
}

#[test]
fn a_number_or_boolean_is_a_setting_under_a_suggestive_name() {
    let project = Project::new();
    let run =
        |entry: &str| project.define("", "true", &[&format!("true\nenv = ['{entry}']")]).run().progress.ran;
    for (name, first, second, reruns) in [
        ("TOKEN_BUDGET", "1024", "8192", 1),
        ("PASS_THRESHOLD", "0.5", "0.75", 1),
        ("N_PASS", "1", "3", 1),
        ("USE_AUTH", "true", "False", 1),
        ("TOKEN_A", "1234567890", "1234567891", 0),
        ("DB_PASSWORD", "1234", "4321", 0),
    ] {
        assert_eq!([first, second].map(|value| run(&format!("{name}={value}"))), [1, reruns], "{name}");
    }
}

#[test]
fn a_fault_never_replaces_a_verdict_and_still_counts() {
    let project = Project::new();
    let agent =
        r#"echo '{"usd": 0.25}' > $SCORESTONE_USAGE; [ ! -s $SCORESTONE_PROJECT/state/down ] || exit 75"#;
    project.write("state/down", "");
    assert_eq!(
        project.define("writable = ['state']\nrepetitions = 7", "true", &[agent]).outcomes(),
        [PASS; 7]
    );
    let ids = || project.attempts().iter().map(|attempt| attempt.id).collect::<Vec<_>>();
    let before = ids();
    project.write("state/down", "yes");
    let redo =
        |budget| project.try_run(Options { redo: vec!["all".into()], budget, ..one_at_a_time() }).unwrap();
    assert_has(&redo(None).stopped[0].reason, "5 faults in a row");
    let report = redo(Some(3.5));
    assert_eq!((report.progress.faults, report.over_budget), (2, true));
    assert_eq!(ids(), before);
    assert!(project.leftovers().is_empty());
}

fn record(project: &Project, outcome: Outcome) {
    let experiment = project.room.experiment("suite").unwrap();
    let facts = Facts::new(Candidate::named("baseline"), Environment::named("one"), outcome);
    experiment.record([Draft::new(facts)]).unwrap();
    experiment.publish(OnConflict::Refuse).unwrap();
}

#[test]
fn results_from_elsewhere_stay_while_old_cells_go() {
    let project = Project::new();
    record(&project, FAIL);
    assert_eq!(project.define("", "true", &["true", ":"]).outcomes(), [FAIL, PASS, PASS]);
    assert_eq!(project.define("", "false", &["true"]).outcomes(), [FAIL, FAIL]);
    assert_eq!(&*project.attempts()[0].facts.candidate.name, "baseline");
}

#[test]
fn nothing_runs_beside_results_of_the_other_direction() {
    let project = Project::new();
    record(&project, Outcome::graded(7.0, None, true));
    let error = project.define("", "true", &["true"]).try_run(Options::default()).unwrap_err();
    assert_eq!(error.to_string(), scorestone::Error::MixedDirections.to_string());
}

#[test]
fn a_report_says_why_cells_ended_in_a_fault() {
    let project = Project::new();
    let down = "echo 'the service is down' >&2; exit 75";
    let report = project.define("repetitions = 2", "true", &["true", down]).run();
    let [faults] = &report.faults[..] else { panic!("{:?}", report.faults) };
    assert_eq!((&*faults.candidate, faults.kind, faults.count), ("c01", Fault::Temporary, 2));
    assert_has(&faults.reason, "the service is down");
    assert!(!report.has_only_faults() && project.run().has_only_faults());
}
