use scorestone::store::Version;
use scorestone::{Name, Room};
use scorestone_render::numbers::{self, count, grouped, or_dash};
use scorestone_render::style::{STRONG, Styled};
use scorestone_render::{Table, text};

use crate::absent::listed;
use crate::context::Context;
use crate::failure::Result;
use crate::{output, print};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The experiment whose versions to list
    name: Option<Name>,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = context.existing_room()?;
    match args.name {
        Some(name) => versions(&room, &name, context),
        None => experiments(&room, context),
    }
}

fn experiments(room: &Room, context: &Context) -> Result {
    let experiments = room.experiments()?;
    if context.json {
        return print::json(&experiments);
    }
    if experiments.is_empty() {
        output::note(format!("the Room \"{}\" has no experiments", room.name()));
        return context.note_other_rooms();
    }
    let mut table = Table::new(&experiments);
    table.name("experiment", |listed| Styled::new(STRONG, listed.name.as_str()));
    table.left("id", |listed| or_dash(listed.current, |version| text::short_id(version.id))).optional(1);
    table.left("updated", |listed| or_dash(listed.current, time)).optional(2);
    table.right("versions", |listed| grouped(listed.versions)).optional(0);
    if experiments.iter().any(|listed| listed.pending > 0) {
        table.right("pending", |listed| grouped(listed.pending));
    }
    print::text(&table.text(print::screen()))
}

fn versions(room: &Room, name: &Name, context: &Context) -> Result {
    let pending = listed(room, name)?.pending;
    let versions = room.experiment(name.as_str())?.log()?;
    if pending > 0 {
        output::note(format!("in no version yet: {}", count(pending, "pending Attempt")));
    }
    if context.json {
        return print::json(&versions);
    }
    let rows: Vec<_> = versions.into_iter().enumerate().collect();
    let mut table = Table::new(&rows);
    table.name("version", |&(back, _)| if back == 0 { name.to_string() } else { format!("{name}~{back}") });
    table.left("id", |(_, entry)| entry.version.id.to_string());
    if rows.iter().any(|(_, entry)| entry.label.is_some()) {
        table.name("label", |(_, entry)| or_dash(entry.label.as_ref(), ToString::to_string));
    }
    if rows.iter().any(|(_, entry)| entry.assessments.is_some()) {
        table.right("Assessments", |(_, entry)| or_dash(entry.assessments, grouped));
    }
    table.left("published", |(_, entry)| time(entry.version)).optional(0);
    print::text(&table.text(print::screen()))
}

fn time(version: Version) -> String {
    numbers::time(version.time_ms.saturating_mul(1000))
}
