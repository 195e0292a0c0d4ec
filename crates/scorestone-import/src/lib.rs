//! Imports tables and the results of other evaluation tools into a Scorestone ledger.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("smoke.csv");
//! std::fs::write(&path, "model,task,passed\nsmall,add,yes\nsmall,sort,no\n")?;
//! let room = scorestone::Ledger::in_memory()?.room("default")?;
//!
//! let report = scorestone_import::import(&room, &[path], &Default::default())?;
//! assert_eq!(report.experiments[0].name.as_str(), "smoke");
//! assert_eq!(report.experiments[0].summary.candidates[0].pass_rate, Some(0.5));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod format;
mod grouping;
mod harbor;
mod harness;
mod headline;
mod inspect;
mod intake;
mod json;
mod lm_eval;
mod options;
mod out;
mod pipeline;
mod promptfoo;
mod publish;
mod report;
mod search;
mod source;
mod table;

use std::path::Path;

pub use error::{Conflict, Error};
pub use options::{Mode, Options};
pub use report::{Headline, Imported, Location, Problem, Report, Uneven, Warning};
use scorestone::Room;
use scorestone::secrets::Redactor;
pub use table::{Field, UnknownField, read_messages};

use crate::intake::Intake;
use crate::pipeline::Pipeline;
use crate::search::Search;

/// Certifies the results in these files and folders and adds them to experiments: all of them, or none. The
/// Room's watcher follows the work and can stop it.
pub fn import(room: &Room, paths: &[impl AsRef<Path>], options: &Options) -> Result<Report, Error> {
    let Search { sources, ignored, unreadable, .. } = Search::of(room, paths, options)?;
    let redactor = Redactor::default();
    let mut intake = Intake::new(room, options, &sources);
    intake.unreadable(unreadable)?;
    Pipeline { room, options, redactor: &redactor }
        .run(&sources, |source, found| intake.take(source, found))?;

    let (mut report, yields, batch) = intake.finish()?;
    sources.iter().for_each(|source| *report.sources.entry(source.format.name()).or_default() += 1);
    (report.ignored, report.secrets_removed) = (ignored, redactor.removed());
    let Some(batch) = batch else { return Err(Error::Nothing(report.into())) };

    let mut merges = Vec::new();
    for (name, mut group) in grouping::groups(&sources, yields, options.name.as_ref()) {
        let uneven = publish::uneven(&group, &sources, options);
        let merged = publish::merge(&batch, &name, &mut group, &sources, options)?;
        merges.push((name, merged, group.scorers, group.headlines, uneven));
    }
    room.check_interrupt()?;
    batch.commit()?;

    for (name, merged, scorers, headlines, uneven) in merges {
        let mut summary = room.scorebook(merged.id)?.ok_or(scorestone::Error::NotFound)?.summary().clone();
        summary.name = Some(name.clone());
        report.experiments.push(Imported { name, merged, summary, scorers, headlines, uneven });
    }
    Ok(report)
}
