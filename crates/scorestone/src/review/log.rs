//! A board's Assessments as people and scripts read them.

use serde::Serialize;

use super::Deed;
use super::deed::Captions;
use crate::record::{Author, Logged, Reason};
use crate::rulings::Rulings;
use crate::{ContentId, Digest, Error, Result, Room, Scorebook, Withheld};

/// One Assessment of a log. Serialised, it is the command line's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LogEntry {
    /// Its content id.
    pub id: ContentId,
    /// What it does, and to what.
    #[serde(flatten)]
    pub deed: Deed,
    /// The name of the person or the judge.
    pub author: String,
    /// The digest of the judge's definition; `None` for a person.
    pub judge: Option<Digest>,
    /// When, in milliseconds since 1970 in UTC.
    pub time_ms: i64,
    /// Why; `None` if it gave no reason, or that is withheld.
    pub reason: Option<String>,
    /// How the reason is withheld, if it is: `purged` or `omitted`.
    pub reason_withheld: Option<&'static str>,
    /// The Messages that it rests on, counted from 1 as a transcript shows them.
    pub cites: Vec<u32>,
    /// Whether it no longer counts.
    pub retracted: bool,
}

impl LogEntry {
    /// One Assessment of the log of these `rulings`, with its reason from `room`.
    pub(crate) fn read(
        room: &Room,
        logged: &Logged,
        captions: &Captions,
        rulings: &Rulings<'_>,
    ) -> Result<Self> {
        let read = |reason| match room.reason(reason) {
            Err(Error::Withheld(how)) => Ok(Err(how)),
            text => text.map(Ok),
        };
        Ok(Self::new(logged, logged.reason.map(read).transpose()?.as_ref(), captions, rulings))
    }

    fn new(
        logged: &Logged,
        text: Option<&Result<String, Withheld>>,
        captions: &Captions,
        rulings: &Rulings<'_>,
    ) -> Self {
        Self {
            id: logged.id(),
            deed: captions.deed(logged),
            author: logged.author.name().into(),
            judge: if let Author::Judge { digest, .. } = logged.author { Some(digest) } else { None },
            time_ms: logged.time_ms,
            reason: text.and_then(|text| text.clone().ok()),
            reason_withheld: text.and_then(|text| text.as_ref().err()).map(|&how| how.into()),
            cites: logged.cites.iter().map(|index| index.saturating_add(1)).collect(),
            retracted: rulings.is_retracted(logged.id()),
        }
    }
}

impl Scorebook {
    /// Visits its [`assessments`](Self::assessments) from the one at place `first`, with their reasons, which are
    /// verified one at a time.
    pub fn for_each_log_entry<E: From<Error>>(
        &self,
        first: usize,
        mut visit: impl FnMut(LogEntry) -> Result<(), E>,
    ) -> Result<(), E> {
        let log = self.assessments()?;
        let rulings = Rulings::new(&log);
        let captions = Captions::read(self.room(), self.id(), log.get(first..).unwrap_or_default())?;
        let mut last: Option<(Reason, Result<String, Withheld>)> = None;
        let reasons = log.iter().skip(first).filter_map(|logged| logged.reason);
        self.room().with_reader(|reader| {
            reader.reading_reasons_ahead(reasons, |reader| {
                for logged in log.iter().skip(first) {
                    self.room().check_interrupt()?;
                    if logged.reason != last.as_ref().map(|(reason, _)| *reason) {
                        let read = |reason| match reader.reason(reason) {
                            Err(Error::Withheld(how)) => Ok((reason, Err(how))),
                            text => text.map(|text| (reason, Ok(text))),
                        };
                        last = logged.reason.map(read).transpose()?;
                    }
                    let text = last.as_ref().map(|(_, text)| text);
                    let visited = visit(LogEntry::new(logged, text, &captions, &rulings));
                    if visited.is_err() {
                        return Ok(visited);
                    }
                }
                Ok(Ok(()))
            })
        })?
    }
}
