//! Going through an output file one row at a time.

use std::path::Path;

use crate::base::{FileScanner, Unreadable, push_field, too_large};

type Visit<'a> = &'a mut dyn FnMut(Result<Vec<u8>, Unreadable>) -> Result<(), Unreadable>;

/// Returns one object with what the wrapper, the results and the head of a version 2 table say apart from rows.
pub(super) fn each_row(path: &Path, visit: Visit<'_>) -> Result<Vec<u8>, Unreadable> {
    let mut json = FileScanner::open(path)?;
    let mut outline = b"{".to_vec();
    go_through(&mut json, 0, &mut outline, visit)?;
    json.finish()?;
    outline.push(b'}');
    Ok(outline)
}

fn go_through(
    json: &mut FileScanner,
    depth: u8,
    outline: &mut Vec<u8>,
    visit: Visit<'_>,
) -> Result<(), Unreadable> {
    json.fields(|json, key| match (key, json.peek()?) {
        ("results", b'[') => json.items(|json| visit(json.take_within_limit()?.ok_or_else(too_large))),
        ("results" | "table" | "head", b'{') if depth < 3 => go_through(json, depth + 1, outline, visit),
        // The configuration also lists every test, which can take as much room as the rows.
        ("config", b'{') => json
            .fields_among(&["description", "env", "providers"])
            .map(|config| push_field(outline, key, &config)),
        ("evalId" | "version" | "timestamp" | "prompts" | "stats" | "metadata", _) => {
            json.take_into(outline, key)
        }
        _ => json.skip(),
    })
}
