//! A table of cells as a file: CSV or JSON.

use std::borrow::Cow;
use std::io::Write;

use scorestone_frame::{Frame, Value};
use scorestone_render::text::visible;

use crate::failure::{Exit, Failure, Result};
use crate::output::{self, JsonArray};

/// What `--columns` takes.
pub(crate) const COLUMNS_HELP: &str = "time, ending, scores, checks, tags, metadata, benchmark, model, retries, ids, \
    evidence, checks_json or all; or one name, such as metadata.repo, or the start of some, such as 'check.test_*'";

/// Returns how many rows it wrote.
pub(crate) fn json_lines(frame: &Frame, mut out: impl Write) -> Result<u64> {
    let mut rows = 0;
    frame.for_each_row(|row| -> Result {
        rows += 1;
        Ok(output::json_line(&mut out, &row)?)
    })?;
    Ok(rows)
}

pub(crate) fn json_array(frame: &Frame, out: impl Write) -> Result {
    let mut array = JsonArray::new(out);
    frame.for_each_row(|row| array.push(&row).map_err(Failure::from))?;
    Ok(array.finish()?)
}

pub(crate) fn csv(frame: &Frame, out: impl Write) -> Result {
    // The writer's own conversion would hide the kind of an I/O error, and so a closed pipe.
    let failure = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => Failure::from(error),
        other => Failure::new(Exit::Failed, format!("{other:?}")),
    };
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    let header = frame.columns().iter().map(|column| inert(column.name()).into_owned());
    csv.write_record(header).map_err(failure)?;
    frame
        .for_each_row(|row| csv.serialize(row.values().map(as_field).collect::<Vec<_>>()).map_err(failure))?;
    Ok(csv.flush()?)
}

fn as_field(value: Value<'_>) -> Value<'_> {
    match value {
        Value::Text(Cow::Borrowed(text)) => Value::Text(inert(text)),
        Value::Text(text) | Value::Json(text) => Value::Text(inert(&text).into_owned().into()),
        other => other,
    }
}

/// Text that no spreadsheet takes for a formula, even one that splits the line at semicolons.
fn inert(text: &str) -> Cow<'_, str> {
    let is_formula = |part: &str| {
        let start = part.trim_start_matches(|character: char| character.is_whitespace() || character == '"');
        start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    let text = visible(text);
    if !text.split(';').any(is_formula) {
        return text;
    }
    let parts = text.split(';').map(|part| format!("{}{part}", if is_formula(part) { "'" } else { "" }));
    parts.collect::<Vec<_>>().join(";").into()
}
