//! Telling an error from a failed assertion.

use crate::base::Object;

/// The `failureReason` of an error.
const ERRORED: u64 = 2;

/// The text of the error, if the row is one. A failed assertion and an empty response fill `error` too.
pub(super) fn error(row: &Object<'_>) -> Option<String> {
    let text = row.get("error").or(row.get("response").get("error")).text();
    let is_error = match row.get("failureReason").count() {
        Some(reason) => reason == ERRORED,
        None => !text.is_empty() && text != "No output" && row.get("gradingResult").is_null(),
    };
    is_error.then(|| text.into_owned())
}
