//! The tags of a board's rows.

use std::collections::BTreeMap;

use crate::rulings::Rulings;
use crate::{Result, Scorebook};

impl Scorebook {
    /// The tags of each of the [`candidates`](Self::candidates). Those that became one have the tags of all.
    pub fn candidate_tags(&self) -> Result<Vec<BTreeMap<String, String>>> {
        let mut places = vec![Vec::new(); self.candidates().len()];
        if self.summary().review.is_none() {
            return Ok(vec![BTreeMap::new(); places.len()]);
        }
        let log = self.assessments()?;
        let rulings = Rulings::new(&log);
        for (candidate, origin) in self.entrants(&log)? {
            let fate = rulings.row(&candidate, origin);
            if let Some(row) = fate.row_among(&candidate, self.candidates()) {
                places[row].extend(fate.places);
            }
        }
        Ok(places.into_iter().map(|places| owned_tags(&rulings, places)).collect())
    }
}

pub(super) fn owned_tags(rulings: &Rulings<'_>, places: Vec<usize>) -> BTreeMap<String, String> {
    rulings.tags(places).into_iter().map(|(key, value)| (key.into(), value.into())).collect()
}
