//! Parquet, as pyarrow, Polars and DuckDB write it.

use scorestone_import::Options;

use crate::harness::into_t;
use crate::support::{Bench, assert_has, id_of};

const SAME_ROWS: &str = r#"
{"model":"m","task":"add","reward":1,"cost_usd":0.05,"usage":{"input_tokens":7,"output_tokens":2},"messages":[{"role":"user","content":"1 + 1?"},{"role":"assistant","content":"2"}],"grid":[[1,null],[],null,[2]],"created":"2025-03-01T12:00:00Z","date":"2025-03-01"}
{"model":"m","task":"sort","reward":0.7,"messages":[]}
{"model":"m","task":"zip","cost_usd":12,"usage":{"input_tokens":1,"output_tokens":null},"grid":[[3]],"created":"2025-03-01T12:00:00Z"}"#;

fn with_file(name: &str) -> Bench {
    let bench = Bench::new();
    bench.copy_written(&format!("parquet/{name}.parquet"), "in/t.parquet");
    bench
}

#[test]
fn each_writer_gives_the_board_of_the_same_rows_in_json() {
    for writer in ["pyarrow", "gzip", "polars", "duckdb"] {
        assert_eq!(with_file(writer).add("in").merged.id, id_of(SAME_ROWS), "{writer}");
    }
    let map = r#"{"model": "m", "task": 7, "passed": false, "checks": {"builds": true, "works": false}}"#;
    assert_eq!(with_file("map").add("in").merged.id, id_of(map));
}

#[test]
fn a_small_file_cannot_take_much_memory() {
    assert_has(&with_file("many-rows").refused("in", &into_t()), &["2000000 rows", "the limit is"]);
    assert_has(&with_file("long-list").refused("in", &into_t()), &["unpack to more than the limit of 1 GiB"]);
}

#[test]
fn damage_is_refused_and_never_a_panic() {
    let bench = with_file("pyarrow");
    bench.cut_short("in/t.parquet");
    assert_has(&bench.refused("in", &into_t()), &["cannot be read as Parquet", "cut short"]);

    let mut random = fastrand::Rng::with_seed(20);
    let mut refusals = 0;
    for writer in ["pyarrow", "gzip", "polars", "duckdb"] {
        let bench = with_file(writer);
        let whole = std::fs::read(bench.path("in/t.parquet")).unwrap();
        for _ in 0..100 {
            let mut bytes = whole.clone();
            bytes[random.usize(4..whole.len())] = random.u8(..);
            let path = bench.write("in/t.parquet", bytes);
            let options = Options { dry_run: true, ..into_t() };
            refusals += u32::from(scorestone_import::import(&bench.room, &[path], &options).is_err());
        }
    }
    assert!(refusals > 40, "{refusals}");
}
