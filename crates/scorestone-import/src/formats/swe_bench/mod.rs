//! SWE-bench. A run's verdicts, patches and trajectories are files of their own, which are joined by instance.

mod instance;
mod layout;
mod run;
mod summary;
mod trajectory;

use std::path::Path;

use self::layout::Files;
use crate::base::{Claim, Format, Probe, Source, Unreadable, folder_of};

pub(super) const FORMAT: Format = Format {
    name: trajectory::TOOL,
    numbers_are_positions: false,
    is_table_too: true,
    claims_folder: layout::is_run,
    claims_file,
    read,
};

fn claims_file(file: &Probe<'_>) -> Claim {
    if summary::is_summary(file.path, file.head) || summary::has_reports(file.head) {
        // The search comes to the run's logs too, and reads the report with them.
        let has_logs = layout::logs_of(file.path).is_some_and(|logs| layout::is_run(&logs));
        if has_logs && !file.named { Claim::Companion } else { Claim::Source }
    } else if file.named
        && (layout::is_predictions(file.head) || trajectory::instance_of(file.path).is_some())
    {
        Claim::Source
    } else {
        Claim::No
    }
}

fn read(path: &Path, source: &mut Source<'_>) -> Result<(), Unreadable> {
    let files = match path {
        _ if path.is_dir() => Files::of_folder(path)?,
        _ if layout::has_verdicts(path) => Files::of_file(path)?,
        _ if layout::is_run(&folder_of(path)) => Files::of_folder(&folder_of(path))?,
        _ => {
            let cause = "predictions and trajectories have no verdicts; evaluate them with SWE-bench's harness, and \
                         import the folder that has its reports too";
            return Err(cause.into());
        }
    };
    if path.is_dir() {
        source.left_behind(
            "the files of SWE-bench's runs, but for reports, patches, test output and trajectories",
        );
    }
    run::read(files, source)
}
