//! Reading a table as an earlier import did, to recognise the Attempts that it stored.

use std::path::Path;

use scorestone::Digest;
use scorestone::record::Scored;

use super::attempt;
use super::choices::Choices;
use super::identity::Identity;
use super::reading::Table;
use super::shape::Shape;
use crate::base::{Out, Unreadable};

/// Gives `visit` the Attempt of each row whose origin `is_wanted`, and fails as soon as that returns false.
pub(crate) fn each_first_attempt(
    path: &Path,
    out: &mut Out<'_>,
    is_first_version: bool,
    is_wanted: impl Fn(&Digest) -> bool,
    mut visit: impl FnMut(Digest, &Scored) -> bool,
) -> Result<(), Unreadable> {
    let mut choices = Choices::of(out);
    if is_first_version {
        choices = Choices { candidate: choices.candidate, is_first_version, ..Choices::stated(out.options) };
        choices.columns.retain(|field, _| !field.names().is_empty());
    }
    let table = Table { path, shape: Shape::of(path, &choices)?, choices: choices.into() };
    let mut identities = table.identities(out)?;
    table.shape.each_row(path, &table.choices, &mut |line, row| {
        // What cannot be read was skipped, or else nothing was stored.
        let Ok(row) = row else { return Ok(()) };
        let Ok(Some(Identity { execution, .. })) = identities.of(line, &row) else { return Ok(()) };
        let origin = execution.slot.origin;
        if is_wanted(&origin) {
            attempt::read(&row, execution, Vec::new(), &table.choices, out).ok();
        }
        let attempts = std::mem::take(&mut out.found).attempts;
        if attempts.iter().all(|(.., sealed)| visit(origin, sealed.scored())) {
            Ok(())
        } else {
            Err("it differs".into())
        }
    })
}
