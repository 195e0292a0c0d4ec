//! Finding records by the start of their ids.

use uuid::Uuid;

use super::{SelectError, Sought};
use crate::{AttemptId, IdPrefix, Result, Scorebook};

pub(super) fn sorted_attempts(book: &Scorebook) -> Result<Vec<AttemptId>> {
    let mut ids = Vec::new();
    book.for_each_cell(|cell| -> Result<()> {
        if let Some(scored) = cell.attempt {
            ids.push(scored.id);
        }
        Ok(())
    })?;
    ids.sort_unstable_by_key(|id| id.0);
    Ok(ids)
}

/// The one of the `sorted` items whose id starts with `prefix`.
pub(crate) fn find_id<T>(
    sorted: &[T],
    id: impl Fn(&T) -> Uuid,
    prefix: IdPrefix,
    sought: Sought,
) -> Result<Option<&T>, SelectError> {
    let range = prefix.range();
    let start = sorted.partition_point(|item| id(item) < *range.start());
    let mut found = sorted[start..].iter().take_while(|item| range.contains(&id(item)));
    match (found.next(), found.next()) {
        (Some(first), Some(second)) => {
            let examples = [first, second].map(|item| id(item).to_string());
            Err(SelectError::Ambiguous { sought, text: prefix.to_string(), examples })
        }
        (only, _) => Ok(only),
    }
}
