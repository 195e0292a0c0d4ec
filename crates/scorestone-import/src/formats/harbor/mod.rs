//! Harbor's jobs and trials. Each is a folder that is claimed whole, so what an agent left in it is never
//! taken for a result.

mod evidence;
mod job;
mod layout;
mod outcome;
mod plan;
mod scorer;
mod subject;
mod trajectory;
mod trial;

use std::path::Path;

use self::layout::{Kind, RESULT, is_bare_job_result, kind_of_folder, kind_of_result};
use crate::base::{Claim, Format, Probe, Source, Unreadable, head_of};

pub(super) const FORMAT: Format = Format {
    name: "Harbor",
    numbers_are_positions: false,
    is_table_too: false,
    claims_folder,
    claims_file,
    read,
};

fn claims_folder(folder: &Path) -> bool {
    kind_of_folder(folder).is_some()
}

fn claims_file(file: &Probe<'_>) -> Claim {
    if file.extension == "json" && kind_of_result(file.head).is_some() {
        Claim::Source
    } else if file.path.ends_with(RESULT) && is_bare_job_result(file.head) {
        Claim::Companion
    } else {
        Claim::No
    }
}

fn read(path: &Path, source: &mut Source<'_>) -> Result<(), Unreadable> {
    let kind = if path.is_dir() { kind_of_folder(path) } else { kind_of_result(&head_of(path)) };
    let result = if path.is_dir() { path.join(RESULT) } else { path.to_owned() };
    match kind {
        Some(Kind::Job) => job::read(&result, source),
        _ => job::read_lone_trial(&result, source),
    }
}
