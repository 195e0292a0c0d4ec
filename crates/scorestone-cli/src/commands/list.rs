//! `list`

use indicatif::HumanCount;
use scorestone::store::Version;
use scorestone::{Name, Room};

use crate::absent::listed;
use crate::context::Context;
use crate::failure::Result;
use crate::output::table::{Cell, Column, Table};
use crate::output::text::{self, count};
use crate::output::{self, Screen, style};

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
        return output::json(&experiments);
    }
    if experiments.is_empty() {
        output::note(format!("the Room \"{}\" has no experiments", room.name()));
        return context.note_other_rooms();
    }
    let columns = [
        Column::name("experiment"),
        Column::left("id").optional(1),
        Column::left("updated").optional(2),
        Column::right("versions").optional(0),
    ];
    let any_pending = experiments.iter().any(|listed| listed.pending > 0);
    let mut table = Table::new(columns.into_iter().chain(any_pending.then(|| Column::right("pending"))));
    for listed in &experiments {
        table.row([
            Cell::styled(style::STRONG, listed.name.as_str()),
            listed.current.map_or("-".into(), |version| text::short_id(version.id)).into(),
            listed.current.map_or("-".into(), time).into(),
            HumanCount(listed.versions).to_string().into(),
            HumanCount(listed.pending).to_string().into(),
        ]);
    }
    output::print(&table.text(Screen::stdout()))
}

fn versions(room: &Room, name: &Name, context: &Context) -> Result {
    let pending = listed(room, name)?.pending;
    let versions = room.experiment(name.as_str())?.versions()?;
    if pending > 0 {
        output::note(format!("in no version yet: {}", count(pending, "pending Attempt")));
    }
    if context.json {
        return output::json(&versions);
    }
    let mut table =
        Table::new([Column::name("version"), Column::left("id"), Column::left("published").optional(0)]);
    for (back, version) in versions.into_iter().enumerate() {
        let reference = if back == 0 { name.to_string() } else { format!("{name}~{back}") };
        table.row([reference, version.id.to_string(), time(version)]);
    }
    output::print(&table.text(Screen::stdout()))
}

fn time(version: Version) -> String {
    text::time(version.time_ms.saturating_mul(1000))
}
