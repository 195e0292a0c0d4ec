//! A backup that shares the original's folder.

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn a_copy_is_told_how_to_take_over_and_gc_says_what_it_leaves() {
    let sandbox = Sandbox::new();
    let on = |ledger, arguments: &[&'static str]| {
        [arguments, &["--ledger", ledger, "--artifacts", "art"]].concat()
    };
    sandbox.write("one.csv", "candidate,environment,reward\na,t1,1\n");
    sandbox.write("two.csv", "candidate,environment,reward\nb,t1,0\n");
    sandbox.ok(&on("live.db", &["import", "one.csv"]));
    std::fs::copy(sandbox.path("live.db"), sandbox.path("backup.db")).unwrap();
    sandbox.ok(&on("live.db", &["import", "two.csv"]));

    sandbox.ok(&on("backup.db", &["summary", "one"]));
    for write in [&["gc"][..], &["import", "two.csv"]] {
        assert_has(&sandbox.fails(4, &on("backup.db", write)), "take-over");
    }
    assert_has(&sandbox.fails(2, &on("backup.db", &["take-over"])), "live.db");
    assert_has(&sandbox.ok(&on("backup.db", &["take-over", "--yes"])), "now owns");
    assert_eq!(sandbox.json(&on("backup.db", &["gc"]))["objects_left"], 4);
    sandbox.ok(&on("live.db", &["verify"]));
    sandbox.fails(4, &on("live.db", &["gc"]));

    assert_eq!(sandbox.json(&on("backup.db", &["take-over", "--yes", "--discard-others"]))["changed"], true);
    assert_eq!(sandbox.json(&on("backup.db", &["gc"]))["objects"], 4);
}
