//! Searches of real ledgers, beside a plain scan of what was put into them.

mod large;
mod refusals;
mod scan;

use std::ops::ControlFlow;
use std::time::Duration;

use super::*;
use crate::record::{Candidate, Environment, Facts, Message, Outcome};
use crate::selection::Stretch;
use crate::{AttemptId, Draft, Ledger, NewAttachment, OnConflict, Room, Selection};

fn draft(task: usize, messages: Vec<Message>) -> Draft {
    let environment = Environment::named(&format!("task-{task:03}"));
    let facts = Facts::new(Candidate::named("agent"), environment, Outcome::passed(task.is_multiple_of(3)));
    Draft { messages, ..Draft::new(facts) }
}

fn saying(text: &str) -> Draft {
    draft(0, vec![Message::new("assistant", text)])
}

fn holding(bytes: impl Into<Vec<u8>>) -> Draft {
    Draft { attachments: vec![NewAttachment::bytes("log", bytes)], ..draft(0, Vec::new()) }
}

struct Board {
    room: Room,
    ids: Vec<AttemptId>,
    selection: Selection,
}

type Hits = Vec<(AttemptId, Place, Passage)>;

impl Board {
    fn of(drafts: impl IntoIterator<Item = Draft>) -> Self {
        let room = Ledger::in_memory().unwrap().room("main").unwrap();
        let experiment = room.experiment("board").unwrap();
        let ids = experiment.record(drafts.into_iter().map(Draft::fit)).unwrap();
        experiment.publish(OnConflict::Refuse).unwrap();
        let book = room.scorebook_bounded(experiment.current(), &Default::default()).unwrap().unwrap();
        Self { room, ids, selection: Selection::all(&book) }
    }

    /// The hits and the coverage, which counting alone and a search in stretches must give too.
    fn search(&self, query: &Query) -> Result<(Hits, Coverage), SearchError> {
        let search = Search::new(query)?;
        let mut hits = Vec::new();
        let coverage = search.run(&self.selection, |hit| {
            hits.push((hit.attempt, hit.place.clone(), hit.passage.clone()));
            Ok::<_, SearchError>(Wanted::Hits)
        })?;
        assert_eq!(search.count(&self.selection)?, coverage, "{query:?}");
        let found = (hits, coverage);
        assert_eq!(self.in_stretches(&search)?, found, "{query:?}");
        Ok(found)
    }

    fn in_stretches(&self, search: &Search) -> Result<(Hits, Coverage), SearchError> {
        let mut hits = Vec::new();
        let mut searching = search.start(&self.selection);
        loop {
            let before = searching.progress().share;
            let step = searching.advance(&mut Stretch::new(Duration::ZERO, 0), |hit| {
                hits.push((hit.attempt, hit.place.clone(), hit.passage.clone()));
                Ok::<_, SearchError>(Wanted::Hits)
            });
            searching = match step? {
                ControlFlow::Break(coverage) => return Ok((hits, coverage)),
                ControlFlow::Continue(rest) => rest,
            };
            assert!(before < searching.progress().share && searching.progress().share < 1.0);
        }
    }

    /// Each match anywhere, with its line's number.
    fn matches(&self, pattern: &str) -> Vec<(u64, String)> {
        let (hits, _) = self.search(&Query { attachments: true, ..Query::new(pattern) }).unwrap();
        let of_hit = |(.., Passage { line, ranges, .. }): (_, _, Passage)| {
            ranges.into_iter().map(move |range| (line.number, line.text[range].to_owned()))
        };
        hits.into_iter().flat_map(of_hit).collect()
    }
}
