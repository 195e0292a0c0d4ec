//! How a secret is known by its shape.

use std::ops::Range;

use super::labels::Label;
use super::pattern::{CONTEXT, Pattern};
use super::text::{is_base64, is_random, reads_as_words, starts_word, starts_word_by_first_rules};
use super::values::{self, Evidence};
use super::{Rules, commands, urls};

pub(super) struct Shape {
    pub(super) prefixes: &'static [&'static str],
    /// What follows a prefix.
    pub(super) body: Pattern,
    kind: Kind,
}

/// Which part of a match is the secret, and what else must hold.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// All of it, where a word starts.
    Key,
    /// The same, if its body [is random](is_random).
    RandomKey,
    /// The same, if its body does not [read as words](reads_as_words): the prefix also starts names in code.
    UnreadableKey,
    /// A key of fixed length, whose prefix also occurs in base64 data.
    FixedKey,
    /// The body, if it is random.
    RandomBody,
    /// The body, if it does not read as words.
    UnreadableBody,
    /// The pattern's group.
    Group,
    /// The pattern's group, before the host of a URL.
    UrlPassword,
    /// The same, if it is no port and path: it holds `/`, `?` or `#`.
    UnescapedUrlPassword,
    /// The pattern's group, if it is a key in the place of a web address's user.
    UrlUser,
    /// The pattern's group, in a command that runs curl.
    CurlPassword,
    /// The pattern's group, in a line of a cookie jar.
    Cookie,
    /// The argument after the body.
    Password,
    /// The same, in a command that runs one of these programs.
    PasswordOf(&'static [&'static str]),
}

pub(super) const fn shape(prefixes: &'static [&'static str], body: &'static str, kind: Kind) -> Shape {
    Shape { prefixes, body: Pattern::new(body), kind }
}

/// What a shape matches. Neither it nor any part of it need be tried again.
pub(super) struct Match {
    pub(super) range: Range<usize>,
    pub(super) is_secret: bool,
}

impl Shape {
    /// Its match, if one of its prefixes is at `prefix`.
    pub(super) fn at(&self, bytes: &[u8], prefix: Range<usize>, rules: Rules) -> Option<Match> {
        let before = &bytes[prefix.start.saturating_sub(CONTEXT)..prefix.start];
        if !self.may_lie_between(before, &bytes[prefix.end..], rules) {
            return None;
        }
        let body = match self.kind {
            Kind::Group
            | Kind::UrlPassword
            | Kind::UnescapedUrlPassword
            | Kind::UrlUser
            | Kind::CurlPassword
            | Kind::Cookie => self.body.group(bytes, prefix.end)?,
            Kind::Password | Kind::PasswordOf(_) => {
                commands::argument(bytes, prefix.end..self.body.end(bytes, prefix.end)?)?
            }
            _ => prefix.end..self.body.end(bytes, prefix.end)?,
        };
        let text = &bytes[body.clone()];
        let is_secret = match self.kind {
            Kind::Key | Kind::Group => true,
            Kind::UrlPassword => rules == Rules::First || !urls::is_digest(&bytes[body.end..]),
            Kind::UnescapedUrlPassword => {
                urls::is_unescaped_password(&bytes[prefix.end..body.start], text)
                    && !urls::is_digest(&bytes[body.end..])
            }
            Kind::UrlUser => values::is_key(text),
            Kind::Cookie => values::is_secret(text, Label::Key, Evidence::Literal),
            Kind::Password | Kind::PasswordOf(_) => commands::is_password(text),
            Kind::RandomKey | Kind::RandomBody => is_random(text),
            Kind::UnreadableKey | Kind::UnreadableBody => !reads_as_words(text) && !values::is_masked(text),
            Kind::FixedKey => {
                !is_data(before) && bytes.get(body.end).is_none_or(|next| !next.is_ascii_alphanumeric())
            }
            Kind::CurlPassword => !values::is_placeholder(text) && !text.starts_with(b"//"),
        };
        Some(Match { range: if self.is_key() { prefix.start..body.end } else { body }, is_secret })
    }

    /// Whether the prefix is part of the secret, as in the random keys that services issue.
    pub(super) fn is_key(&self) -> bool {
        matches!(self.kind, Kind::Key | Kind::RandomKey | Kind::UnreadableKey | Kind::FixedKey)
    }

    /// Spares ordinary text the pattern, and most commands its compilation.
    fn may_lie_between(&self, before: &[u8], after: &[u8], rules: Rules) -> bool {
        match self.kind {
            Kind::CurlPassword => commands::runs(before, &["curl"]),
            Kind::PasswordOf(programs) => commands::runs(before, programs),
            Kind::UrlPassword => urls::has_user(after),
            Kind::UnescapedUrlPassword => urls::may_have_password(after),
            Kind::UrlUser => {
                (before.ends_with(b"https") || before.ends_with(b"http")) && urls::has_user(after)
            }
            Kind::Cookie => {
                matches!(before, [.., b'T', b'R', b'U'] | [.., b'A', b'L', b'S'] | [.., b'E' | b'\\'])
            }
            Kind::Group | Kind::Password => true,
            _ => {
                let is_long = after.first_chunk::<12>().is_some_and(|start| start.iter().all(is_of_key));
                let starts_word =
                    if rules == Rules::First { starts_word_by_first_rules } else { starts_word };
                is_long && (!self.is_key() || starts_word(before))
            }
        }
    }
}

fn is_of_key(byte: &u8) -> bool {
    is_base64(byte) || br"-_.~%|\".contains(byte)
}

/// Whether `before` ends in the middle of base64 data.
fn is_data(before: &[u8]) -> bool {
    before.last_chunk::<48>().is_some_and(|last| last.iter().all(is_base64) && !last.ends_with(b"="))
}
