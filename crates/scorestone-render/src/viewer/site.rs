//! A board as static files: its page, and every page that can be reached from there.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Read};

use scorestone::explain::{Decisions, Treatments};
use scorestone::selection::Batch;
use scorestone::{Scorebook, Selection};

use super::address::{Address, Screen};
use super::problem::Result;
use super::screens::{self, Reply};
use super::visit::{Mode, Site, Visit};

/// What goes into a site.
#[derive(Clone, Copy, Debug, Default)]
pub struct SiteOptions<'a> {
    /// Whether it has the transcripts and Attachments.
    pub with_evidence: bool,
    /// The candidate to compare each other one with.
    pub baseline: Option<&'a str>,
}

/// Gives `write` the name and the bytes of each file. The names are plain, and the first is `index.html`.
pub fn site(
    book: &Scorebook,
    SiteOptions { with_evidence, baseline }: SiteOptions<'_>,
    write: &mut dyn FnMut(&str, &mut dyn Read) -> io::Result<()>,
) -> Result<()> {
    let book = book.kept()?;
    let room = book.room().within_ceilings();
    let log = book.assessments()?;
    let batches: Vec<Batch> = Selection::all(&book).batches(usize::MAX).collect::<scorestone::Result<_>>()?;
    let mut site = Site {
        book: &book,
        baseline,
        treatments: book.summary().review.map(|_| Treatments::new(&book, &log)),
        decisions: Decisions::read(&book)?,
        by_attempt: HashMap::new(),
        by_environment: HashMap::new(),
        with_evidence,
        linked: Vec::new().into(),
    };
    for cell in batches.iter().flat_map(Batch::cells) {
        site.by_attempt.extend(cell.attempt.map(|scored| (scored.id, cell)));
        site.by_environment.entry(cell.environment).or_default().push(cell);
    }

    let mut waiting = vec![Address::new(Screen::Board)];
    let mut known = BTreeSet::from_iter(waiting.clone());
    while let Some(address) = waiting.pop() {
        room.check_interrupt()?;
        let Some(file) = site.file(&address) else { continue };
        match screens::show(&Visit {
            room: &room,
            address: &address,
            mode: Mode::Publishing(&site),
            selection: None,
        })? {
            Reply::Page(text) | Reply::Asset { text, .. } => write(&file, &mut text.as_bytes())?,
            Reply::Download { mut content, .. } => write(&file, &mut content)?,
        }
        waiting.extend(site.linked.take().into_iter().filter(|linked| known.insert(linked.clone())));
    }
    Ok(())
}
