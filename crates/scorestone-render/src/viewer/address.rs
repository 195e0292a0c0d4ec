//! Where a page is. All addresses are relative and in one folder, and users' text is only ever in their queries.

use std::fmt::{self, Display};
use std::str::FromStr;

use scorestone::Reference;
use strum::{EnumString, IntoStaticStr};

use super::problem::{Problem, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Screen {
    Experiments,
    /// A part of a page: who leads one experiment.
    Leaders,
    /// A part of a page: what has happened to an experiment since the page was made.
    News,
    History,
    Change,
    Board,
    Groups,
    Environments,
    Attempts,
    Attempt,
    Message,
    Whole,
    Attachment,
    Download,
    Beside,
    Disagreements,
    Step,
    Search,
    Log,
    Moves,
    #[strum(serialize = "viewer.css")]
    Style,
    #[strum(serialize = "viewer.js")]
    Script,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Key {
    /// The board: an experiment, a version of one, or an id.
    Of,
    Raw,
    /// The earlier board of two.
    Old,
    Candidate,
    Environment,
    /// Two candidates.
    A,
    B,
    /// An Attempt.
    Id,
    /// Two Attempts.
    Left,
    Right,
    /// An Attachment's name.
    File,
    /// A Message's number, from 1.
    Message,
    /// A condition. There may be several.
    Where,
    By,
    Sort,
    Step,
    Page,
    /// The version that a page shows.
    Seen,
    Pattern,
    Literal,
    Case,
    Role,
    Within,
    /// Some text of a Message, whose line the script marks.
    Quote,
    /// The work on an unfinished page, to go on with.
    Ticket,
}

/// A page of the viewer, with all that is chosen on it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub(super) screen: Screen,
    /// In the order of the keys.
    fields: Vec<(Key, String)>,
}

impl Address {
    /// A board, or else the list of experiments.
    pub fn first(board: Option<&Reference>) -> Self {
        let text = match board {
            None => return Self::new(Screen::Experiments),
            Some(Reference::Version { name, back }) => version(name, *back as usize),
            Some(Reference::Id(id)) => id.to_string(),
        };
        Self::new(Screen::Board).with(Key::Of, text)
    }

    /// Reads the last part of a URL's path, and its query. A field that a form left empty says nothing.
    pub fn parse(page: &str, query: &str) -> Result<Self> {
        let screen = if page.is_empty() { Ok(Screen::Experiments) } else { page.parse() };
        let mut address = Self::new(screen.map_err(|_| Problem::absent("the viewer has no such page"))?);
        for (key, value) in form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.is_empty()) {
            let key = key.parse().map_err(|_| Problem::usage(format!("no page takes \"{key}\"")))?;
            address = if key == Key::Where { address.adding(key, value) } else { address.with(key, value) };
        }
        Ok(address)
    }

    /// Whether all of a board's cells are in memory while this page is made.
    pub fn holds_board(&self) -> bool {
        use Screen::{
            Attempts, Board, Change, Disagreements, Environments, Groups, History, Leaders, Moves, Step,
        };
        let is_filtered_search = self.screen == Screen::Search && self.has(Key::Where);
        is_filtered_search
            || matches!(
                self.screen,
                Attempts
                    | Board
                    | Change
                    | Disagreements
                    | Environments
                    | Groups
                    | History
                    | Leaders
                    | Moves
                    | Step
            )
    }

    pub(super) fn new(screen: Screen) -> Self {
        Self { screen, fields: Vec::new() }
    }

    /// Another screen of the same board.
    pub(super) fn to(&self, screen: Screen) -> Self {
        self.keeping(screen, &[Key::Of, Key::Raw])
    }

    /// Another screen of the same slice of it.
    pub(super) fn sliced(&self, screen: Screen) -> Self {
        self.keeping(screen, &[Key::Of, Key::Raw, Key::Where])
    }

    /// Another screen, with all that is chosen here but the page.
    pub(super) fn on(&self, screen: Screen) -> Self {
        Self { screen, ..self.without(Key::Page) }
    }

    fn keeping(&self, screen: Screen, keys: &[Key]) -> Self {
        Self { screen, fields: self.fields.iter().filter(|(key, _)| keys.contains(key)).cloned().collect() }
    }

    pub(super) fn with(&self, key: Key, value: impl Display) -> Self {
        self.without(key).adding(key, value)
    }

    /// The same, but the first page, Message or step needs no mention.
    pub(super) fn numbered(&self, key: Key, number: u64) -> Self {
        if number > 1 { self.with(key, number) } else { self.without(key) }
    }

    pub(super) fn adding(mut self, key: Key, value: impl Display) -> Self {
        let field = (key, value.to_string());
        if let Err(place) = self.fields.binary_search(&field) {
            self.fields.insert(place, field);
        }
        self
    }

    pub(super) fn without(&self, key: Key) -> Self {
        let mut address = self.clone();
        address.fields.retain(|field| field.0 != key);
        address
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = (Key, &str)> {
        self.fields.iter().map(|(key, value)| (*key, value.as_str()))
    }

    pub(super) fn all(&self, key: Key) -> impl Iterator<Item = &str> {
        self.fields().filter(move |field| field.0 == key).map(|(_, value)| value)
    }

    pub(super) fn get(&self, key: Key) -> Option<&str> {
        self.all(key).next()
    }

    pub(super) fn has(&self, key: Key) -> bool {
        self.get(key).is_some()
    }

    pub(super) fn required<T: FromStr<Err: Display>>(&self, key: Key) -> Result<T> {
        let text = self.get(key).ok_or_else(|| Problem::usage(format!("this page needs \"{key}\"")))?;
        text.parse().map_err(|error| Problem::usage(format!("\"{key}\" cannot be \"{text}\": {error}")))
    }

    /// A number from 1, which is 1 if it is not given.
    pub(super) fn number(&self, key: Key) -> Result<u64> {
        if self.has(key) { self.required(key).map(std::num::NonZeroU64::get) } else { Ok(1) }
    }
}

impl Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = self.fields().map(|(key, value)| (<&str>::from(key), value));
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        write!(out, "{}{}{query}", self.screen, if query.is_empty() { "" } else { "?" })
    }
}

/// What the version that is `back` before an experiment's current one goes by.
pub(super) fn version(experiment: impl Display, back: usize) -> String {
    if back == 0 { experiment.to_string() } else { format!("{experiment}~{back}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_comes_back_from_an_address_of_plain_characters() {
        let mut random = fastrand::Rng::with_seed(19);
        let pieces =
            ["&", "=", "#", "?", "/", "..", "%41", "+", " ", "\n", "\0", "\"", "<", "é", "😀", "javascript:"];
        for _ in 0..500 {
            let mut text =
                || (0..random.usize(1..6)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
            let address = Address::new(Screen::Attempts)
                .adding(Key::Where, text())
                .with(Key::Candidate, text())
                .adding(Key::Where, text());
            let written = address.to_string();
            assert!(written.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"?&=%+-._*".contains(&byte)));
            let (page, query) = written.split_once('?').unwrap();
            assert_eq!(Address::parse(page, query).unwrap(), address);
        }
    }
}
