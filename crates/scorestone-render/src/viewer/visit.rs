//! What a page is made with: its address, the reads that it may make, and where it may link.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;

use maud::Markup;
use scorestone::explain::{Decisions, Treatment, Treatments};
use scorestone::record::Attempt;
use scorestone::{
    AttemptId, AttemptLimits, Cell, ContentId, IdPrefix, Name, Reference, Room, Scorebook, ScorebookLimits,
    Selection, Verified,
};

use super::address::{Address, Key, Screen};
use super::problem::{Problem, Result};
use crate::report::parts;
use crate::text;

pub(super) struct Visit<'a> {
    pub(super) room: &'a Room,
    pub(super) address: &'a Address,
    pub(super) mode: Mode<'a>,
    /// The entries that the address asks for, if they have been found already.
    pub(super) selection: Option<&'a Selection>,
}

#[derive(Clone, Copy)]
pub(super) enum Mode<'a> {
    Reading,
    Reviewing,
    Publishing(&'a Site<'a>),
}

/// One board that is being written as files.
pub(super) struct Site<'a> {
    pub(super) book: &'a Scorebook,
    pub(super) baseline: Option<&'a str>,
    pub(super) treatments: Option<Treatments<'a>>,
    pub(super) decisions: Decisions,
    pub(super) by_attempt: HashMap<AttemptId, Cell<'a>>,
    pub(super) by_environment: HashMap<&'a str, Vec<Cell<'a>>>,
    pub(super) with_evidence: bool,
    /// What the page in hand has linked to.
    pub(super) linked: RefCell<Vec<Address>>,
}

impl Site<'_> {
    /// The list of the Attempts that share a candidate or an environment with this one, as `key` says.
    pub(super) fn place_of(&self, id: AttemptId, key: Key) -> Option<Address> {
        let cell = self.by_attempt.get(&id)?;
        let name = if key == Key::Candidate { cell.candidate } else { cell.environment };
        Some(Address::new(Screen::Attempts).with(key, name))
    }

    /// The file that has this page. A site has none for what takes a server, or for every way to cut a list.
    pub(super) fn file(&self, address: &Address) -> Option<String> {
        use Key::{A, B, Candidate, Environment, File, Id, Left, Message, Page, Right, Sort};
        let keys: &[Key] = match address.screen {
            Screen::Style | Screen::Script => return Some(address.screen.to_string()),
            Screen::Board => &[Sort, Page],
            Screen::Environments | Screen::Log | Screen::Moves => &[Page],
            Screen::Attempts if address.has(Candidate) => &[Candidate, Page],
            Screen::Attempts if address.has(Environment) => &[Environment, Page],
            Screen::Disagreements => &[A, B, Page],
            Screen::Attempt if !self.with_evidence => &[Id],
            Screen::Attempt | Screen::Message => &[Id, Message, Page],
            Screen::Beside => &[Left, Right, Page],
            Screen::Attachment | Screen::Download if self.with_evidence => &[Id, File, Page],
            _ => return None,
        };
        if !address.fields().all(|(key, _)| keys.contains(&key)) {
            return None;
        }
        let hash = || ContentId::of(address.to_string().as_bytes());
        Some(match (address.screen, &address.fields().collect::<Vec<_>>()[..]) {
            (Screen::Board, []) => "index.html".into(),
            (screen, []) => format!("{screen}.html"),
            // Under its own name, a host might serve an Attachment as a page.
            (Screen::Download, _) => format!("download-{}.bin", hash()),
            (Screen::Attempt, [(Id, id)]) => format!("attempt-{id}.html"),
            (screen, _) => format!("{screen}-{}.html", hash()),
        })
    }
}

impl<'a> Visit<'a> {
    pub(super) fn site(&self) -> Option<&'a Site<'a>> {
        if let Mode::Publishing(site) = self.mode { Some(site) } else { None }
    }

    pub(super) fn shows_evidence(&self) -> bool {
        self.site().is_none_or(|site| site.with_evidence)
    }

    /// The target of a link to `address`, unless this is a site that lacks it.
    pub(super) fn href(&self, address: &Address) -> Option<String> {
        let Some(site) = self.site() else { return Some(address.to_string()) };
        let file = site.file(address)?;
        site.linked.borrow_mut().push(address.clone());
        Some(file)
    }

    pub(super) fn link(&self, address: &Address, content: Markup) -> Markup {
        parts::link(self.href(address), content)
    }

    /// One part of a page, or what is wrong with it. A site is not published with damage in it.
    pub(super) fn part(&self, part: Result<Markup>) -> Result<Markup> {
        match part {
            Err(problem) if problem.is_withheld() || self.site().is_none() => Ok(problem.notice()),
            part => part,
        }
    }

    /// What to call the board, if the page belongs to one.
    pub(super) fn board_name(&self) -> Option<String> {
        match self.site().map(|site| site.book.summary()) {
            Some(summary) => {
                Some(summary.name.as_ref().map_or_else(|| text::short_id(summary.id), Name::to_string))
            }
            None => self.address.get(Key::Of).map(|of| match of.parse::<ContentId>() {
                Ok(id) => text::short_id(id),
                Err(_) => parts::label(of, 200),
            }),
        }
    }

    /// The experiment, if the board was asked for by name, and how many versions back it is.
    pub(super) fn version(&self) -> Option<(Name, u32)> {
        match self.address.required(Key::Of).ok()? {
            Reference::Version { name, back } => Some((name, back)),
            Reference::Id(_) => None,
        }
    }

    /// Whether the page has forms. An Assessment is made on the current version, with its Review in sight.
    pub(super) fn may_review(&self) -> bool {
        matches!(self.mode, Mode::Reviewing)
            && self.version().is_some_and(|(_, back)| back == 0)
            && !self.address.has(Key::Raw)
    }

    /// The Room, which reads boards as the address asks.
    pub(super) fn room_as_shown(&self) -> Room {
        if self.address.has(Key::Raw) { self.room.raw() } else { self.room.clone() }
    }

    pub(super) fn book(&self) -> Result<Cow<'a, Scorebook>> {
        if let Some(book) = self.site().map(|site| site.book).or(self.selection.map(Selection::book)) {
            return Ok(Cow::Borrowed(book));
        }
        let room = self.room_as_shown();
        let reference: Reference = self.address.required(Key::Of)?;
        let limits = ScorebookLimits::default();
        let book = if self.address.holds_board() {
            room.scorebook_kept(&reference, &limits)?
        } else {
            room.scorebook_bounded(reference, &limits)?
        };
        book.map(Cow::Owned).ok_or_else(|| self.no_board(Key::Of))
    }

    /// The earlier board of two. Versions have most of their Scorecards in common, and those are read once.
    pub(super) fn old_book(&self, new: &Scorebook) -> Result<Scorebook> {
        new.other_board(&self.address.required(Key::Old)?)?.ok_or_else(|| self.no_board(Key::Old))
    }

    fn no_board(&self, key: Key) -> Problem {
        let name = self.address.get(key).unwrap_or_default();
        Problem::absent(format!("the Room has no published board \"{name}\""))
    }

    pub(super) fn attempt(&self, prefix: IdPrefix) -> Result<Verified<Attempt>> {
        let absent = || Problem::absent(format!("the Room has no Attempt {prefix}"));
        let id = self.room.find_attempt(prefix)?.ok_or_else(absent)?;
        self.room.attempt_bounded(id, &AttemptLimits::default())?.ok_or_else(absent)
    }

    /// What the board's Review made of `attempt`, unless the board is shown raw.
    pub(super) fn treatment(&self, attempt: &Attempt) -> Result<Option<Treatment>> {
        Ok(match self.site() {
            Some(site) => site.treatments.as_ref().map(|all| all.of(attempt)).transpose()?,
            None if self.address.has(Key::Raw) || !self.address.has(Key::Of) => None,
            None => self.room.treatment(&self.address.required(Key::Of)?, attempt)?,
        })
    }
}
