//! The shared statements in PostgreSQL's dialect.
//!
//! Each is written for one plan: lookups in one index. A young or fast-growing table has no statistics worth
//! the name, so the planner is left no other choice, here and by [`PLANNER`].

use scorestone::store::sql::{Statement, Table, Value};

use super::connection::Request;
use super::value::{Parameter, with_bytes};

pub(super) const PLANNER: &str = "SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL jit = off; \
    SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_sort = off; \
    SET LOCAL max_parallel_workers_per_gather = 0";

/// No one statement has more to do than this, so a server that is silent for long is stalled and not busy.
const ELEMENTS_AT_ONCE: usize = 8192;
const BYTES_AT_ONCE: usize = 1 << 20;

/// `OFFSET 0` keeps a subquery whole, so that it runs once for each outer row. With `= ANY` in its place, the
/// planner may walk all of a Room's rows and test each against the list.
fn text(statement: Statement, parameters: usize) -> String {
    let each = |select: &str, order: &str| {
        let rows = format!("{select} = element {order} OFFSET 0");
        format!("SELECT found.* FROM unnest(${parameters}) AS element, LATERAL ({rows}) AS found")
    };
    match statement {
        Statement::Query(text) | Statement::Command(text) => text.into(),
        Statement::QueryEach { select, order } => each(select, order),
        Statement::QueryStartOfEach { select, order, limit } => {
            each(select, &format!("{order} LIMIT {limit}"))
        }
        Statement::DeleteEach { table, condition } => {
            let rows = each(&format!("SELECT ctid FROM {table} WHERE {condition}"), "");
            format!("DELETE FROM {table} WHERE ctid = ANY (ARRAY({rows}))")
        }
        Statement::QueryWithAttempts { select, rest } => {
            let attempt = "SELECT * FROM attempts WHERE key = attempt OFFSET 0";
            format!("{select} CROSS JOIN LATERAL ({attempt}) AS attempts WHERE {rest}")
        }
    }
}

/// The requests that together do what a statement does: one for each piece of its list.
pub(super) fn requests<'a>(
    statement: Statement,
    values: &'a [Value<'a>],
) -> impl Iterator<Item = Request> + 'a {
    let sql = text(statement, values.len());
    let (fixed, pieces): (_, Vec<Option<Value<'a>>>) = match values {
        [fixed @ .., Value::Ids(ids)] => {
            (fixed, ids.chunks(ELEMENTS_AT_ONCE).map(Value::Ids).map(Some).collect())
        }
        [fixed @ .., Value::Ints(ints)] => {
            (fixed, ints.chunks(ELEMENTS_AT_ONCE).map(Value::Ints).map(Some).collect())
        }
        _ => (values, vec![None]),
    };
    pieces.into_iter().map(move |piece| Request {
        sql: sql.clone(),
        parameters: fixed.iter().copied().chain(piece).map(Parameter::of).collect(),
    })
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
