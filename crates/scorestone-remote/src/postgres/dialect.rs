//! The shared statements in PostgreSQL's dialect.
//!
//! Each is written for one plan: lookups in one index. A young or fast-growing table has no statistics worth
//! the name, so the planner is left no other choice, here and by [`PLANNER`].

use scorestone::store::sql::{Table, Value};

use super::connection::Request;
use super::value::{Parameter, with_bytes};

pub(super) const PLANNER: &str = "SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL jit = off; \
    SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_sort = off; \
    SET LOCAL max_parallel_workers_per_gather = 0";

/// No one statement has more to do than this, so a server that is silent for long is stalled and not busy.
const ELEMENTS_AT_ONCE: usize = 8192;
const BYTES_AT_ONCE: usize = 1 << 20;

pub(super) fn returns_rows(sql: &str) -> bool {
    sql.starts_with("SELECT") || sql.contains(" RETURNING ")
}

/// The requests that together do what a shared statement does.
pub(super) fn statement<'a>(sql: &str, values: &'a [Value<'a>]) -> impl Iterator<Item = Request> + 'a {
    // `OFFSET 0` keeps a subquery whole, so that it runs once for each outer row.
    let lookup = "CROSS JOIN LATERAL (SELECT * FROM attempts WHERE key = attempt OFFSET 0) AS attempts";
    let sql = sql.replace('?', "$").replace("CROSS JOIN attempts", lookup);
    let list = values.iter().enumerate().find_map(|(index, value)| match value {
        Value::Ids(ids) => Some((index, ids.chunks(ELEMENTS_AT_ONCE).map(Value::Ids).collect())),
        Value::Ints(ints) => Some((index, ints.chunks(ELEMENTS_AT_ONCE).map(Value::Ints).collect())),
        _ => None,
    });
    let (sql, place, pieces) = match list {
        Some((index, pieces)) => (for_each_element(&sql, index + 1), Some(index), pieces),
        None => (sql, None, vec![Value::Null]),
    };
    pieces.into_iter().map(move |piece| {
        let value = |(index, value): (usize, &Value<'a>)| if place == Some(index) { piece } else { *value };
        Request {
            sql: sql.clone(),
            parameters: values.iter().enumerate().map(value).map(Parameter::of).collect(),
        }
    })
}

/// With `= ANY`, the planner may walk all of a Room's rows and test each against the list.
fn for_each_element(sql: &str, number: usize) -> String {
    let each = |select: &str| {
        format!("SELECT found.* FROM unnest(${number}) AS element, LATERAL ({select} OFFSET 0) AS found")
    };
    let sql = sql.replace(&format!("IN (${number})"), "= element");
    match sql.strip_prefix("DELETE FROM ").and_then(|rest| rest.split_once(" WHERE ")) {
        Some((table, condition)) => {
            let rows = each(&format!("SELECT ctid FROM {table} WHERE {condition}"));
            format!("DELETE FROM {table} WHERE ctid = ANY (ARRAY({rows}))")
        }
        None => each(&sql),
    }
}

/// The requests that add rows, with an array for each column.
pub(super) fn insert<'a>(
    table: &'static Table,
    mut values: &'a [Value<'a>],
) -> impl Iterator<Item = Request> + 'a {
    let width = table.columns.len();
    let arrays: Vec<String> = (1..=width).map(|number| format!("unnest(${number})")).collect();
    let sql = format!("INSERT INTO {} SELECT {}", table.name, arrays.join(", "));
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let rows = values.chunks(width).take(ELEMENTS_AT_ONCE).take_while(|row| {
            let has_room = bytes < BYTES_AT_ONCE;
            bytes += row.iter().filter_map(|&value| with_bytes(value, <[u8]>::len)).sum::<usize>();
            has_room
        });
        let piece = values.split_off(..rows.count() * width).filter(|piece| !piece.is_empty())?;
        let columns = table.columns.iter().enumerate();
        let columns = columns
            .map(|(index, column)| Parameter::array(column.kind, piece.chunks(width).map(|row| row[index])));
        Some(Request { sql: sql.clone(), parameters: columns.collect() })
    })
}
