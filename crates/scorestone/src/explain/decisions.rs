//! Which entries of a board an Assessment decided.

use foldhash::{HashMap, HashSet};

use crate::read::member_headers;
use crate::record::{Action, Logged, Subject};
use crate::rulings::{Fate, Ruling, Rulings};
use crate::{AttemptId, Cell, ContentId, Result, Scorebook};

/// The Assessment that gave an entry its outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decision {
    /// `overrule` or `adopt`.
    pub action: &'static str,
    /// Its id.
    pub assessment: ContentId,
}

impl Decision {
    pub(super) fn of(ruling: &Ruling<'_>, log: &[Logged]) -> Option<Self> {
        let (_, place) = ruling.decided?;
        Some(Self { action: log[place].action.name(), assessment: log[place].id() })
    }
}

/// The decided entries of one board.
#[derive(Clone, Debug)]
pub struct Decisions {
    by_attempt: HashMap<AttemptId, Decision>,
}

impl Decisions {
    /// Works them out from the board's log. The certified entries are read only where the log alone cannot tell.
    pub fn read(book: &Scorebook) -> Result<Self> {
        let review = book.summary().review;
        let mut this = Self { by_attempt: HashMap::default() };
        let effects = review.map(|review| review.effects).unwrap_or_default();
        if effects.overruled + effects.adopted == 0 {
            return Ok(this);
        }
        let log = book.assessments()?;
        let rulings = Rulings::new(&log);
        let adopts_by_name = |logged: &Logged| {
            matches!(logged.action, Action::Adopt { .. })
                && matches!(logged.subject, Subject::Candidate { .. } | Subject::Environment { .. })
        };
        if effects.revised > 0 || log.iter().any(adopts_by_name) {
            this.add_entries(book, &rulings)?;
        } else {
            this.add_subjects(&rulings);
        }
        Ok(this)
    }

    /// What decided this entry; `None` if its outcome is the certified one.
    pub fn of(&self, cell: &Cell<'_>) -> Option<Decision> {
        self.by_attempt.get(&cell.attempt?.id).copied()
    }

    fn add_subjects(&mut self, rulings: &Rulings<'_>) {
        let untouched = Fate {
            benchmark: None,
            name: "".into(),
            is_renamed: false,
            is_excluded: false,
            places: Vec::new(),
        };
        let mut seen = HashSet::default();
        for logged in rulings.log() {
            if let Subject::Attempt { id, origin } = logged.subject
                && seen.insert(id)
            {
                self.add(id, &rulings.attempt(id, origin, [&untouched; 2]), rulings);
            }
        }
    }

    fn add_entries(&mut self, book: &Scorebook, rulings: &Rulings<'_>) -> Result<()> {
        book.each_certified(|card, rows| {
            let candidates: Vec<Fate> = card.candidates.iter().map(|one| rulings.candidate(one)).collect();
            let entries = card.entries.iter().filter(|entry| entry.scored().is_some());
            for (entry, header) in entries.zip(member_headers(rows, card)?) {
                let header = header?.row;
                let environment = rulings.environment(&card.environment_of(entry), card.qualified);
                let moved = rulings.moved(header.provenance.origin);
                let fates = [moved.as_ref().unwrap_or(&candidates[entry.candidate as usize]), &environment];
                self.add(header.id, &rulings.attempt(header.id, header.provenance.origin, fates), rulings);
            }
            Ok(())
        })
    }

    fn add(&mut self, id: AttemptId, ruling: &Ruling<'_>, rulings: &Rulings<'_>) {
        if let Some(decision) = Decision::of(ruling, rulings.log()) {
            self.by_attempt.insert(id, decision);
        }
    }
}
