//! Values inside the JSON of a cell, as further columns.

use std::ops::Range;

use crate::base::Json;
use crate::field::is_same;

/// The steps of `info.scores[0]` with a dot between each two.
pub(super) fn dotted(path: &str) -> String {
    path.trim().replace('[', ".").replace(']', "")
}

/// What is left of a dotted path after the step `key`, which may itself hold dots.
pub(super) fn after<'a>(path: &'a str, key: &str) -> Option<&'a str> {
    path.match_indices('.').find(|(dot, _)| is_same(&path[..*dot], key)).map(|(dot, _)| &path[dot + 1..])
}

/// The value at a dotted path, if there is one.
pub(super) fn at<'a>(json: Json<'a>, path: &str) -> Option<Json<'a>> {
    if json.is_array() {
        let (index, rest) = path.split_once('.').map_or((path, None), |(index, rest)| (index, Some(rest)));
        let item = json.items().nth(index.parse().ok()?)?;
        return rest.map_or(Some(item), |rest| at(item, rest));
    }
    let object = json.object();
    let exact = object.iter().find(|(key, _)| *key == path).map(|(_, value)| value);
    exact
        .or_else(|| object.iter().find_map(|(key, value)| at(value, after(path, key)?)))
        .or_else(|| object.iter().find(|(key, _)| is_same(key, path)).map(|(_, value)| value))
}

/// Whether a key holds the usage of a call, or a part of it, as providers write those.
pub(super) fn is_usage(key: &str) -> bool {
    key == "usage" || key.ends_with("_tokens_details")
}

/// Gives `visit` the single values in an object of usage, each with its path.
pub(super) fn each_count<'a>(path: &str, usage: Json<'a>, visit: &mut impl FnMut(String, Json<'a>)) {
    for (key, value) in usage.object().iter() {
        if is_usage(key) {
            each_count(&format!("{path}.{key}"), value, visit);
        } else if !value.is_object() && !value.is_array() {
            visit(format!("{path}.{key}"), value);
        }
    }
}

/// Where a value is in the text that it was parsed from.
pub(super) fn range_in(text: &str, value: Json<'_>) -> Range<usize> {
    let start = value.bytes().as_ptr().addr() - text.as_ptr().addr();
    start..start + value.bytes().len()
}
