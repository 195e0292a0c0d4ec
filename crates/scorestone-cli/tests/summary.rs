//! `summary`

use scorestone::record::Outcome;

use crate::sandbox::{Sandbox, assert_has, draft};

#[test]
fn a_summary_is_a_table_or_json() {
    let sandbox = Sandbox::new();
    sandbox.publish("demo", [true, false].map(|passed| draft("agent", "task", Outcome::passed(passed))));
    assert_has(&sandbox.ok(&["summary", "demo"]), "50.0%");
    assert_eq!(sandbox.json(&["summary", "demo"])["candidates"][0]["pass_rate"], 0.5);
    assert_has(&sandbox.fails(4, &["summary", "demo", "--max-cells", "1"]), "--max-cells is 1");
}
