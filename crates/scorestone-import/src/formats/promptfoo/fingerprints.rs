//! What tells apart the rows that claim one cell, and not the exports of one row.

use foldhash::HashMap;
use scorestone::Digest;

use super::errors::error;
use crate::base::Object;

/// A column with a run of a test.
type Cell = (usize, usize);

#[derive(Default)]
pub(super) struct Fingerprints {
    /// The ids of the rows so far that agree in all else. Other exports can have other ids.
    alike: HashMap<(Cell, Digest), Vec<Digest>>,
}

impl Fingerprints {
    /// `None` for an error, which a retry replaces, and for a person's rating, which replaces a verdict.
    pub(super) fn of(&mut self, row: &Object<'_>, cell: Cell) -> Option<Digest> {
        let mut components = row.get("gradingResult").get("componentResults").items();
        if error(row).is_some() || components.any(|it| it.get("assertion").get("type").text() == "human") {
            return None;
        }
        let [provider, label] = [row.get("provider").get("id"), row.get("prompt").get("label")];
        let figures = ["success", "score", "latencyMs", "vars"].map(|key| row.get(key));
        let gist = Digest::of(figures.into_iter().chain([provider, label]).map(|json| json.canonical()));
        let id = Digest::of([row.get("id").bytes()]);
        let ids = self.alike.entry((cell, gist)).or_default();
        let known = ids.iter().position(|other| *other == id).filter(|_| !row.get("id").is_null());
        let place = known.unwrap_or_else(|| {
            ids.push(id);
            ids.len() - 1
        });
        Some(Digest::of([gist.as_ref(), &(place as u64).to_le_bytes()]))
    }
}
