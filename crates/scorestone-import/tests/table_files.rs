//! Tables as people save them give the clean file's result, or a message with the line and the cause.

use crate::support::{assert_refused, id_of};

const CLEAN: &str = "candidate,task,trial,passed,reward,input_tokens,cost_usd\n\
                     a,café,1,true,0.75,12000,1.125\n\
                     a,café,2,false,0,7,1234.5\n\
                     b,sort,1,,,,\n";

const OBJECTS: [&str; 3] = [
    r#"{"candidate": "a", "task": "caf\u00e9", "trial": 1, "passed": true, "reward": 0.75, "input_tokens": 12000, "cost_usd": 1.125}"#,
    r#"{"cost_usd": "1234.5", "Candidate": "a", "task": "café", "trial": 2.0, "passed": 0, "reward": 0, "input_tokens": 7}"#,
    r#"{"candidate": "b", "task": "sort", "trial": "1", "reward": NaN, "passed": null}"#,
];

#[test]
fn every_way_of_saving_gives_the_same_ids() {
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    let quoted: String =
        CLEAN.lines().map(|line| format!("\"{}\"\r\n", line.replace(',', "\",\""))).collect();
    let variants = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().into(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ", "),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t").replace('.', ","),
        CLEAN.replace(',', ";").replace('.', ",").replace("12000", "12.000").replace("1234", "1.234"),
        CLEAN.replace("12000", "\"12,000\"").replace("1234.5", "\"$1,234.50\"").replace("0.75", "75%"),
        CLEAN.replace("12000", "12\u{a0}000").replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n,,,,,,\n  \n"),
        CLEAN.replace("true", "TRUE").replace("false", "No").replace(",,,,", ",N/A,nan,,"),
        CLEAN.replace("true", "1").replace("false", "0.0").replace("é", "e\u{301}"),
        format!("sep=,\nResults of Monday\nmodel,a\n\n{CLEAN}"),
        format!("Model,Task ID,EPOCH,is_resolved,Score,Prompt Tokens,Cost (USD)\n{rows}")
            .replace("Model", "Agent"),
        format!("{header}\n{}", rows.lines().rev().collect::<Vec<_>>().join(&format!("\n{header}\n"))),
        quoted,
        OBJECTS.join("\n"),
        format!("\u{feff}\r\n{}\r\n", OBJECTS.join("\r\n\r\n")),
        format!(" [\n{}\n]\n", OBJECTS.join(",\n").replace(", \"", ",\n  \"")),
    ];
    let clean = id_of(CLEAN);
    for variant in variants {
        assert_eq!(id_of(&variant), clean, "{variant}");
    }
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(id_of(utf16), clean);
}

#[test]
fn rows_of_any_length_are_the_same_as_an_array_and_as_lines() {
    let mut random = fastrand::Rng::with_seed(3);
    let row = |task| {
        let log = ["é", "\"", "\\", "]}", "\n"][random.usize(..5)].repeat(random.usize(..60_000));
        serde_json::json!({"model": "a", "task": task, "log": log, "passed": random.bool()})
    };
    let rows: Vec<_> = (0..12).map(row).collect();
    let lines: Vec<String> = rows.iter().map(ToString::to_string).collect();
    assert_eq!(id_of(serde_json::to_string_pretty(&rows).unwrap()), id_of(lines.join("\n")));
}

#[test]
fn a_bad_row_is_named_by_its_line() {
    let start = "Title\n\nmodel,task,reward,note\na,t1,1,\"two\nlines\"\n\n";
    for line_end in ["\n", "\r\n"] {
        let refused = |row: &str, cause| {
            assert_refused(
                format!("{start}{row}\na,t9,1,\n").replace('\n', line_end),
                &["t.csv, line 7: ", cause],
            );
        };
        refused("a,t2,high,", "\"high\" in the column \"reward\" is not a finite number");
        refused("a,t2,inf,\"x\ny\"", "not a finite number");
        refused("a,t2,1e200,", "too large");
        refused("a,t2,\"1,234\",", "fraction or thousands");
        refused("a,,1,", "the environment is empty");
        refused(",t2,1,", "the candidate is empty");
        refused("a,t2,1", "the header has 4 cells and this row has 3");
        refused("a,t2,0,5,x", "needs quotes");
        refused("a,t2,1,\"open", "never closes");
        refused(&format!("a,{},1,", "x".repeat(4097)), "longer than 4096 bytes");
    }
    assert_refused(b"model,task,reward\na,caf\xe9,1\n", &["line 2", "not UTF-8"]);
    assert_refused("model,task,reward\na,t1,1\na,t2,1\na,Total,2\n", &["line 4", "sum up"]);
}

#[test]
fn bad_cells_name_their_column() {
    for (column, cell, cause) in [
        ("passed", "2", "not true or false"),
        ("input_tokens", "-1", "not a whole number"),
        ("input_tokens", "1.5", "not a whole number"),
        ("input_tokens", "2.000", "fraction or thousands"),
        ("cost_usd", "-0.1", "not a cost"),
        ("cost_usd", "€3", "not a finite number"),
    ] {
        assert_refused(
            format!("model,task,score,{column}\na,t,1,{cell}\n"),
            &["line 2", column, cell, cause],
        );
    }
}

#[test]
fn damaged_json_is_named_by_its_line() {
    let good = r#"{"model": "a", "task": "t", "reward": 1}"#;
    assert_refused(format!("{good}\n\n{{\"model\": \"a\", \"ta"), &["line 3", "JSON"]);
    assert_refused(format!("{good}\n{good} x"), &["line 2", "JSON"]);
    assert_refused(format!("[\n{good},\n\n7\n]"), &["line 4", "object"]);
    assert_refused(format!("[\n{good},\n{good}"), &["line 3", "cut short"]);
    assert_refused(format!("[{good}]\n[{good}]"), &["line 2", "more follows"]);
    assert_refused(good.replace('1', "[1]"), &["line 1", "not a single value"]);
    assert_refused(good.replace('1', &"[".repeat(100_000)), &["line 1", "200 levels"]);
    assert_refused(format!("{{\n\"result\": {good}\n}}"), &["not a log of a known tool"]);
    assert_refused(format!("{{\"results\": [\n{good},\n{good}"), &["line 3", "cut short"]);
}

#[test]
fn a_table_without_the_columns_says_which_it_has() {
    assert_refused(
        "model,question,reward\na,q,1\n",
        &["line 1", "--column environment=HEADER", "\"question\""],
    );
    assert_refused("model,task,accuracy\na,q,1\n", &["line 1", "--column reward=HEADER", "\"accuracy\""]);
    assert_refused(
        r#"{"model": "a", "task": "q", "accuracy": 1}"#,
        &["--column reward=HEADER", "\"accuracy\""],
    );
    assert_refused("task,reward\nq,1\n", &["line 1", "--candidate NAME"]);
    assert_refused("PK\x03\x04", &["save it as CSV"]);
    assert_refused("model,task,reward\n", &["no results"]);
    assert_refused("", &["no results"]);
}

#[test]
fn an_error_lists_the_likely_columns_first() {
    let others: Vec<String> = (0..30).map(|index| format!("c{index}")).collect();
    let table = format!("model,task,{},Exact Accuracy\n", others.join(","));
    assert_refused(table, &["the columns are \"Exact Accuracy\", \"model\"", "and more"]);
}

#[test]
fn rows_may_be_wrapped_in_objects_that_name_their_model() {
    let rows = r#"[{"task": "t1", "reward": 1}, {"task": "t2", "reward": 0}]"#;
    let clean = id_of("model,task,reward\na,t1,1\na,t2,0\n");
    for wrapped in [
        format!(r#"{{"ids": [1], "tools": [{{"name": "ls"}}], "results": {rows}, "model": "a"}}"#),
        format!(
            "{{\n\"model\": \"a\", \"task\": \"all\", \"score\": 0.5,\n\"data\": {{\"rows\": {rows}}}\n}}"
        ),
    ] {
        assert_eq!(id_of(&wrapped), clean, "{wrapped}");
    }
    assert_refused(format!(r#"{{"a": {rows}, "b": {rows}}}"#), &["several arrays", "\"a\", \"b\""]);
}

#[test]
fn a_quote_in_plain_tsv_is_text() {
    let same_as = |tsv: &str, csv: &str| {
        assert_eq!(
            id_of(format!("model\ttask\treward\tnote\n{tsv}")),
            id_of(format!("model,task,reward,note\n{csv}"))
        );
    };
    same_as("a\tt1\t1\t\"Late\" by 5s\n", "a,t1,1,\"\"\"Late\"\" by 5s\"\n");
    same_as(
        "a\tt1\t1\t\"open\na\tt2\t0\t\na\tt3\t1\t5\"\n",
        "a,t1,1,\"\"\"open\"\na,t2,0,\na,t3,1,\"5\"\"\"\n",
    );
    same_as(
        "a\tt1\t1\t\"two\nlines\"\na\tt2\t0\t\"a\t\"\"tab\"\"\"\n",
        "a,t1,1,\"two\nlines\"\na,t2,0,\"a\t\"\"tab\"\"\"\n",
    );
}
