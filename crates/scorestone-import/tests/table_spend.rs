//! Tokens, costs and durations, under the names that providers and people give them.

use scorestone_import::Options;

use crate::support::{Bench, columns};

/// The input and the cached tokens that were read, for each row.
fn tokens(table: &str, options: &Options) -> Vec<(u64, u64)> {
    let bench = Bench::new();
    bench.table(table, options);
    let usages = bench.attempts().into_iter().map(|attempt| attempt.facts.spend.by_model()[0].1);
    usages.map(|usage| (usage.input.unwrap(), usage.cache_read.unwrap_or(0))).collect()
}

#[test]
fn anthropics_input_leaves_cached_tokens_out_and_openais_has_them() {
    for (headers, input) in [
        ("input_tokens,cache_read_input_tokens,cache_creation_input_tokens", 140),
        ("usage.input_tokens,usage.cache_read_input_tokens,usage.cache_creation_input_tokens", 140),
        ("uncached_input_tokens,cache_read_tokens,cache_write_tokens", 140),
        ("prompt_tokens,cache_read_input_tokens,cache_creation_input_tokens", 100),
        ("input_tokens,cached_tokens,output_tokens", 100),
        ("prompt_tokens,prompt_tokens_details.cached_tokens,completion_tokens", 100),
    ] {
        let table = format!("model,task,passed,{headers}\na,t,1,100,30,10\n");
        assert_eq!(tokens(&table, &Options::default()), [(input, 30)], "{headers}");
    }
    let both = "model,task,passed,input_tokens,cache_read_input_tokens,cached_tokens\na,t,1,100,30,\nb,t,1,100,0,20\n";
    assert_eq!(tokens(both, &Options::default()), [(130, 30), (100, 20)]);
}

#[test]
fn usage_is_read_as_providers_nest_it() {
    let table = r#"{"model": "a", "task": "t", "passed": 1, "usage": {"input_tokens": "100", "cache_read_input_tokens": 30}}
        {"model": "b", "task": "t", "passed": 1, "usage": {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 20}}}"#;
    assert_eq!(tokens(table, &Options::default()), [(130, 30), (100, 20)]);
    let renamed = table.replace("usage", "spent");
    assert_eq!(tokens(&renamed, &columns(&["input_tokens=spent.input_tokens"])), [(130, 30), (100, 20)]);
}

#[test]
fn more_cached_tokens_than_input_show_how_a_model_is_counted() {
    let table =
        "model,task,passed,input_tokens,cache_read_tokens\na,t1,1,100,30\na,t2,1,100,500\nb,t1,1,100,30\n";
    assert_eq!(tokens(table, &Options::default()), [(130, 30), (600, 500), (100, 30)]);
    assert_eq!(tokens(table, &columns(&["uncached_input_tokens=input_tokens"]))[2], (130, 30));
}

#[test]
fn cost_and_duration_are_read_where_they_can_be() {
    for (headers, cells, wanted) in [
        ("cost,duration", "0.5,1.5", (Some(500_000_000), Some(1_500_000))),
        ("Total Cost ($),Duration (ms)", "$2,1500", (Some(2_000_000_000), Some(1_500_000))),
        ("Cost (€),duration", "2,00:01:30", (None, Some(90_000_000))),
        ("cost,duration", "high,1m 30s", (None, Some(90_000_000))),
        ("cost,currency,duration", "2,JPY,long", (None, None)),
    ] {
        let bench = Bench::new();
        bench.table(format!("model,task_name,passed,{headers}\na,t,1,{cells}\n"), &Options::default());
        let facts = &bench.attempts()[0].facts;
        assert_eq!((facts.spend.nanodollars(), facts.timing.duration_us), wanted, "{headers}");
    }
}
