//! Tasks that a source counts and does not name. They take the places after those of the named ones.

/// The name of the task at `place`, from 1, in a benchmark of `size` tasks.
pub(crate) fn unnamed_task(place: u64, size: u64) -> String {
    format!("(unnamed {place} of {size})")
}

/// The place and the size in such a name.
pub(crate) fn unnamed_place(name: &str) -> Option<(u64, u64)> {
    let (place, size) = name.strip_prefix("(unnamed ")?.strip_suffix(')')?.split_once(" of ")?;
    place.parse().ok().zip(size.parse().ok())
}
