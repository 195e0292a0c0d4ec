//! Saying why something that was asked for is not there.

use scorestone::{Listed, Name, Reference, Room};
use scorestone_render::numbers::count;
use scorestone_render::text::shell_word;

use crate::failure::{Exit, Failure, Result};

const LISTING: &str = "`scorestone list` shows the experiments";

pub(crate) fn lacks(room: &Room, what: &str) -> Failure {
    Failure::new(Exit::NotFound, format!("the Room \"{}\" has no {what}", room.name()))
}

pub(crate) fn no_attempt(room: &Room) -> Failure {
    lacks(room, "Attempt with that id")
        .hint("`scorestone cells REF` lists the ids of an experiment's Attempts")
}

/// The experiment called `name`, which must be there.
pub(crate) fn listed(room: &Room, name: &Name) -> Result<Listed> {
    let found = room.experiments()?.into_iter().find(|listed| listed.name == *name);
    found.ok_or_else(|| lacks(room, &format!("experiment \"{name}\"")).hint(LISTING))
}

/// Says why nothing in the Room goes by `reference`.
pub(crate) fn no_such(room: &Room, reference: &Reference) -> Failure {
    let Reference::Version { name, .. } = reference else {
        return lacks(room, "Scorebook or Scorecard with that id").hint(LISTING);
    };
    let absent = |why: String| Failure::new(Exit::NotFound, format!("\"{name}\" has {why}"));
    let word = shell_word(name.as_str());
    match listed(room, name) {
        Err(failure) => failure,
        Ok(Listed { versions: 0, pending, .. }) => {
            absent(format!("no version yet, and {}", count(pending, "pending Attempt")))
                .hint(format!("`scorestone publish {word}` makes a version of what has been recorded"))
        }
        Ok(Listed { versions, .. }) => absent(format!("only {}", count(versions, "version")))
            .hint(format!("`scorestone list {word}` shows its log")),
    }
}
