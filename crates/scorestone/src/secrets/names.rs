//! Removing secrets from the names of candidates and environments, and keeping those names apart.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::shapes::SHAPES;
use super::text::reads_as_words;
use super::{Redactor, Rules};
use crate::Digest;
use crate::record::{Candidate, Environment};

/// A value that reads as no words is past guessing from this length on.
const UNGUESSABLE: usize = 20;

/// What a name is the name of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Subject {
    /// A password in its name is somebody's, and could be guessed from a digest.
    Candidate,
    /// It may be about a password, as in "Rate this password: …", and then that is all that tells it from the next.
    Task,
}

/// A short digest of the keys in a task's text, and of the passwords that it names as such, if it has any.
pub fn key_digest(text: &str) -> Option<String> {
    digest(text, Subject::Task)
}

fn digest(text: &str, subject: Subject) -> Option<String> {
    let text = text.as_bytes();
    // Besides keys, the first rules found the passwords of URLs and HTTP's credentials, which go into no digest.
    let of_first_rules = Redactor::of_first_rules().find(text);
    let is_telling = |secret: &Range<usize>| {
        let value = &text[secret.clone()];
        let is_basic =
            text[..secret.start].last_chunk::<6>().is_some_and(|it| it.eq_ignore_ascii_case(b"basic "));
        let is_unguessable = value.len() >= UNGUESSABLE && !reads_as_words(value) && !is_basic;
        let is_named = of_first_rules.binary_search_by_key(&secret.end, |first| first.end).is_err();
        is_issued_key(value) || is_named && (is_unguessable || subject == Subject::Task)
    };
    let secrets = Redactor::default().find(text).into_iter().filter(is_telling);
    let keys: Vec<&[u8]> = secrets.map(|secret| &text[secret]).collect();
    (!keys.is_empty()).then(|| format!("{:012x}", Digest::of(keys).short().cast_unsigned() >> 16))
}

/// Whether a secret is known by its own prefix, as the random keys are that services issue.
fn is_issued_key(secret: &[u8]) -> bool {
    SHAPES.iter().filter(|shape| shape.is_key()).any(|shape| {
        let prefixes = shape.prefixes.iter().filter(|prefix| secret.starts_with(prefix.as_bytes()));
        let mut matches = prefixes.filter_map(|prefix| shape.at(secret, 0..prefix.len(), Rules::Current));
        matches.any(|matched| matched.is_secret && matched.range.end == secret.len())
    })
}

impl Redactor {
    /// A candidate's name without secrets. A short digest of its keys follows, so that names which differ only in a
    /// key stay different.
    pub fn name<'a>(&self, name: &'a str) -> Cow<'a, str> {
        self.name_of(name, Subject::Candidate)
    }

    /// An environment's name without secrets. Its [`key_digest`] follows.
    pub fn task_name<'a>(&self, name: &'a str) -> Cow<'a, str> {
        self.name_of(name, Subject::Task)
    }

    fn name_of<'a>(&self, name: &'a str, subject: Subject) -> Cow<'a, str> {
        let Cow::Owned(clean) = self.text(name) else { return name.into() };
        digest(name, subject).map_or(clean.clone(), |digest| format!("{clean} #{digest}")).into()
    }

    /// Removes secrets from the names of a candidate and an environment.
    pub fn pair(&self, candidate: &mut Candidate, environment: &mut Environment) {
        if let Cow::Owned(name) = self.name(&candidate.name) {
            let named = Candidate::named(&name);
            let hashes_name = *candidate == Candidate::named(&candidate.name);
            *candidate = if hashes_name { named } else { Candidate { digest: candidate.digest, ..named } };
        }
        for name in environment.benchmark.iter_mut().chain([&mut environment.name]) {
            if let Cow::Owned(clean) = self.task_name(name) {
                *name = Arc::from(clean);
            }
        }
    }
}
