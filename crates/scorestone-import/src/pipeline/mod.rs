//! An import from end to end: search the paths, read the sources, certify, group and merge.

mod grouping;
mod headline;
mod intake;
mod publish;
mod search;
mod threads;

use std::path::Path;

use scorestone::secrets::Redactor;
use scorestone::{Room, Sealer};

use self::intake::Intake;
use self::search::Search;
use self::threads::Threads;
use crate::{Error, Imported, Options, Report};

/// Certifies the results in these files and folders and adds them to experiments: all of them, or none. The
/// Room's watcher follows the work and can stop it.
pub fn import(room: &Room, paths: &[impl AsRef<Path>], options: &Options) -> Result<Report, Error> {
    let Search { sources, ignored, unreadable, .. } = Search::of(room, paths, options)?;
    let sealer = Sealer::new(Redactor::default(), options.prices.clone());
    let mut intake = Intake::new(room, options, &sources);
    intake.unreadable(unreadable)?;
    Threads { room, options, sealer: &sealer }.run(&sources, |source, found| intake.take(source, found))?;

    let (mut report, gathered, batch) = intake.finish()?;
    sources.iter().for_each(|source| *report.sources.entry(source.format.name).or_default() += 1);
    report.ignored = ignored;
    report.secrets_removed = sealer.redactor().removed();
    report.unpriced_models = sealer.unpriced_models().clone();
    let Some(batch) = batch else { return Err(Error::Nothing(report.into())) };

    let mut merges = Vec::new();
    for (name, mut group) in grouping::groups(&sources, gathered, options.name.as_ref()) {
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
