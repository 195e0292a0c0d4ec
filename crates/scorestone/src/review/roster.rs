//! Who and what is on a board while requests change it, and the subjects that a filter means there.

use foldhash::{HashMap, HashSet};

use super::ReviewError;
use crate::record::{Logged, Subject};
use crate::selection::{Named, Names, absent_attempt, find_id};
use crate::write::layout::is_qualified;
use crate::{AttemptId, Damage, Error, Filter, IdPrefix, Offer, Result, Scorebook, Selection, Sought};

/// The Attempts of each candidate and environment of the book, with their repetitions.
type Pairs = HashMap<(usize, usize), Vec<(u32, AttemptId)>>;

pub(super) struct Roster {
    pub(super) book: Scorebook,
    pub(super) log: Vec<Logged>,
    /// The entries as they were certified, excluded ones too.
    pub(super) offers: Vec<Offer>,
    /// Whether those tell environments apart by benchmark.
    pub(super) qualified: bool,
    pub(super) candidates: Names,
    pub(super) environments: Names,
    /// Each Attempt among the offers with its place, by id.
    attempts: Vec<(AttemptId, usize)>,
    pairs: Option<Pairs>,
}

/// Subjects, and the rows or columns that they stand for.
#[derive(Default)]
pub(super) struct Chosen {
    pub(super) subjects: Vec<Subject>,
    pub(super) named: Vec<Named>,
}

impl Roster {
    pub(super) fn new(book: Scorebook) -> Result<Self> {
        let offers = book.room().with_reader(|reader| reader.offers(book.id()))?;
        let ids = offers.iter().enumerate().filter_map(|(place, offer)| Some((offer.scored()?.id, place)));
        let mut attempts: Vec<_> = ids.collect();
        attempts.sort_unstable_by_key(|(id, _)| id.0);
        Ok(Self {
            log: book.assessments()?,
            qualified: is_qualified(&offers),
            candidates: Names::of_candidates(&book),
            environments: Names::of_environments(&book)?,
            pairs: None,
            attempts,
            offers,
            book,
        })
    }

    pub(super) fn offer(&self, id: AttemptId) -> Result<&Offer> {
        let found = self.attempts.binary_search_by_key(&id.0, |(id, _)| id.0);
        found.map(|index| &self.offers[self.attempts[index].1]).map_err(|_| Damage::Board.into())
    }

    fn subject(&self, id: AttemptId) -> Result<Subject> {
        Ok(Subject::Attempt { id, origin: self.offer(id)?.origin().ok_or(Damage::Board)? })
    }

    /// The candidates or the environments themselves, if the filter has nothing else.
    pub(super) fn whole(&self, filter: &Filter) -> Result<Option<Chosen>, ReviewError> {
        let (names, texts) = match filter.only() {
            Some(Sought::Candidate) => (&self.candidates, &filter.candidates),
            Some(Sought::Environment) => (&self.environments, &filter.environments),
            _ => return Ok(None),
        };
        let mut chosen = Chosen::default();
        let mut seen = HashSet::default();
        for text in texts {
            let found = self.find(names, text)?;
            let is_called = |named: &&Named| named.name().is_some_and(|name| **name == **text);
            // A name that several set-ups share also covers those that arrive later.
            let is_shared = found.len() > 1 && found.iter().all(is_called);
            let new: Vec<&Named> = found.into_iter().filter(|named| seen.insert(&named.label)).collect();
            if is_shared && !new.is_empty() {
                chosen.subjects.push(Subject::Candidate { name: text.as_str().into(), digest: None });
            } else {
                chosen.subjects.extend(new.iter().flat_map(|named| self.subjects_of(named)));
            }
            chosen.named.extend(new.into_iter().cloned());
        }
        Ok(Some(chosen))
    }

    /// Where benchmarks tell nothing apart, one subject covers a column with and without its benchmark.
    pub(super) fn subjects_of(&self, named: &Named) -> Vec<Subject> {
        let has_benchmark =
            |subject: &&Subject| matches!(subject, Subject::Environment { benchmark: Some(_), .. });
        match named.subjects.iter().find(has_benchmark) {
            Some(subject) if !self.qualified => vec![subject.clone()],
            _ => named.subjects.clone(),
        }
    }

    fn find<'a>(&self, names: &'a Names, text: &str) -> Result<Vec<&'a Named>, ReviewError> {
        let found = names.find(text)?;
        if found.is_empty() { Err(names.absent(text, &self.log).into()) } else { Ok(found) }
    }

    /// The Attempts that a filter admits. One that is named by id may turn out to be excluded.
    pub(super) fn attempts(&self, filter: &Filter) -> Result<Vec<Subject>, ReviewError> {
        let mut ids: Vec<AttemptId> = match filter.only() {
            Some(Sought::Attempt) => {
                filter.attempts.iter().map(|&prefix| self.attempt(prefix)).collect::<Result<_, _>>()?
            }
            _ => Selection::new(&self.book, filter)?.attempts()?,
        };
        let mut seen = HashSet::default();
        ids.retain(|id| seen.insert(*id));
        if ids.is_empty() {
            return Err(ReviewError::NothingSelected);
        }
        Ok(ids.into_iter().map(|id| self.subject(id)).collect::<Result<_>>()?)
    }

    fn attempt(&self, prefix: IdPrefix) -> Result<AttemptId, ReviewError> {
        let found = find_id(&self.attempts, |(id, _)| id.0, prefix, Sought::Attempt)?;
        found.map(|(id, _)| *id).ok_or_else(|| absent_attempt(&self.book, prefix).into())
    }

    /// The one Attempt that a row of a table means. It takes no pass over the board, as a filter would.
    pub(super) fn attempt_of_row(
        &mut self,
        filter: &Filter,
        repetition: Option<u32>,
    ) -> Result<Subject, ReviewError> {
        let (candidate, environment) =
            match (&filter.attempts[..], &filter.candidates[..], &filter.environments[..]) {
                ([prefix], ..) => return Ok(self.subject(self.attempt(*prefix)?)?),
                ([], [candidate], [environment]) => (candidate, environment),
                _ => {
                    return Err(ReviewError::invalid(
                        "it needs an attempt, or a candidate and an environment",
                    ));
                }
            };
        if self.pairs.is_none() {
            self.pairs = Some(pairs(&self.book)?);
        }
        let places = |names: &Names, text: &str| -> Result<Vec<usize>, ReviewError> {
            Ok(self.find(names, text)?.iter().flat_map(|named| named.places.iter().copied()).collect())
        };
        let rows = places(&self.candidates, candidate)?;
        let columns = places(&self.environments, environment)?;
        let keys = rows.iter().flat_map(|&row| columns.iter().map(move |&column| (row, column)));
        let cells = keys.filter_map(|key| self.pairs.as_ref()?.get(&key)).flatten();
        let mut meant = cells.filter(|(own, _)| repetition.is_none_or(|wanted| wanted == *own));
        let pair = || format!("\"{candidate}\" on \"{environment}\"");
        let why = match (meant.next(), meant.next(), repetition) {
            (Some((_, id)), None, _) => return Ok(self.subject(*id)?),
            (None, _, None) => return Err(ReviewError::NothingSelected),
            (None, _, Some(wanted)) => {
                format!("{} has no Attempt as repetition {wanted}, counted from 0", pair())
            }
            (Some(_), Some(_), None) => {
                format!("{} has several Attempts; give a repetition or an attempt", pair())
            }
            (Some(_), Some(_), Some(_)) => {
                format!("{} has that repetition more than once; give an attempt", pair())
            }
        };
        Err(ReviewError::Invalid(why))
    }

    pub(super) fn names_mut(&mut self, subject: &Subject) -> Option<&mut Names> {
        match subject {
            Subject::Candidate { .. } => Some(&mut self.candidates),
            Subject::Environment { .. } => Some(&mut self.environments),
            _ => None,
        }
    }

    /// Takes rows or columns off the board.
    pub(super) fn remove(&mut self, named: &[Named]) {
        for named in named {
            if let Some(names) = named.subjects.first().and_then(|subject| self.names_mut(subject)) {
                names.remove(&named.label);
            }
        }
    }

    /// Lets later requests call a candidate or an environment by this name.
    pub(super) fn admit(&mut self, subject: &Subject, places: Vec<usize>) {
        if let Some(names) = self.names_mut(subject) {
            let label = subject.label(names.qualified);
            names.insert(Named { label, subjects: vec![subject.clone()], places });
        }
    }
}

fn pairs(book: &Scorebook) -> Result<Pairs> {
    let mut pairs = Pairs::default();
    book.for_each_cell(|cell| -> Result<(), Error> {
        if let Some(scored) = cell.attempt {
            let pair = pairs.entry((cell.candidate_index, cell.environment_index)).or_default();
            pair.push((cell.repetition, scored.id));
        }
        Ok(())
    })?;
    Ok(pairs)
}
