//! The viewer's pages, one for each [`Address`]. Each reads what it shows through the bounded readers, and nothing
//! is kept from one page to the next. Users' text reaches them only through `maud`, which escapes it.

mod address;
mod assess;
mod attachment;
mod attempt;
mod attempts;
mod badges;
mod beside;
mod board;
mod change;
mod conversation;
mod diff;
mod disagreements;
mod entries;
mod environments;
mod experiments;
mod facts;
mod forms;
mod groups;
mod history;
mod layout;
mod links;
mod log;
mod paging;
mod problem;
mod screens;
mod search;
mod shelf;
mod site;
mod slicing;
mod stretches;
mod trace;
mod transcript;
mod typeset;
mod unfinished;
mod value;
mod visit;
mod whole;

use std::sync::Arc;

use scorestone::{Room, Watcher};

pub use self::address::Address;
use self::address::Key;
pub use self::forms::ASSESS;
pub use self::layout::{POLICY, forwarding_page};
pub use self::problem::Problem;
pub use self::screens::Reply;
use self::shelf::Shelf;
pub use self::site::{SiteOptions, site};
use self::stretches::Work;
use self::visit::{Mode, Visit};

/// The pages of one Room.
#[derive(Clone, Debug)]
pub struct Viewer {
    room: Room,
    is_read_only: bool,
    author: Option<String>,
    unfinished: Arc<Shelf<Work>>,
}

impl Viewer {
    /// A viewer that changes nothing.
    pub fn new(room: &Room) -> Self {
        Self {
            room: room.within_ceilings(),
            is_read_only: true,
            author: None,
            unfinished: Shelf::new().into(),
        }
    }

    /// The same, with forms that make Assessments in the name of `author`, or else of this process's user.
    pub fn reviewing(self, author: Option<String>) -> Self {
        Self { is_read_only: false, author, ..self }
    }

    /// The same, with reads that `watcher` can interrupt.
    pub fn watched(&self, watcher: Arc<dyn Watcher>) -> Self {
        Self { room: self.room.watched(watcher), ..self.clone() }
    }

    /// Whether it refuses Assessments.
    pub fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    /// What is at `address`. A page that would take long says that it is not finished, and links to its next stretch.
    pub fn show(&self, address: &Address) -> Result<Reply, Problem> {
        let ticket = address.has(Key::Ticket).then(|| address.required(Key::Ticket)).transpose()?;
        stretches::show(&self.visit(&address.without(Key::Ticket)), &self.unfinished, ticket)
    }

    /// Makes the Assessment that a form sent to [`ASSESS`] asks for, and returns where to go next.
    pub fn assess(&self, form: &[u8]) -> Result<Address, Problem> {
        if self.is_read_only {
            return Err(Problem::usage("this viewer is read-only"));
        }
        assess::commit(&self.room, form, self.author.as_deref())
    }

    /// The page that says what went wrong, at `address` if that is known.
    pub fn explain(&self, problem: &Problem, address: Option<&Address>) -> String {
        layout::problem_page(&self.visit(address.unwrap_or(&Address::first(None))), problem)
    }

    fn visit<'a>(&'a self, address: &'a Address) -> Visit<'a> {
        let mode = if self.is_read_only { Mode::Reading } else { Mode::Reviewing };
        Visit { room: &self.room, address, mode, selection: None }
    }
}
