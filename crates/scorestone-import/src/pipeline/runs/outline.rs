//! What is said of an import's runs before its tables are read, and after they are merged.

use itertools::Itertools;
use scorestone::{Merged, Room, RunLabel};

use super::correction::NO_LABEL;
use super::known::unlabelled;
use crate::base::{Run, Settled, file_name, stem};
use crate::pipeline::grouping::{Group, valid_name};
use crate::pipeline::search::Claimed;
use crate::{Mode, Options};

/// Settles the likeliest runs before anything is read, which spares most imports a second reading.
pub(crate) fn foresee(room: &Room, sources: &[Claimed], options: &Options, settled: &mut [Settled]) {
    let tables = sources.iter().zip(settled).filter(|(source, _)| source.is_table());
    let name_of = |source: &Claimed| options.name.clone().unwrap_or_else(|| valid_name(&stem(&source.path)));
    for (name, tables) in &tables.chunk_by(|(source, _)| name_of(source)) {
        // Whatever fails here fails again when the experiment is read in earnest.
        let held = room.experiment(name.as_str()).and_then(|experiment| experiment.tables());
        let (previous, log) = held.unwrap_or_default();
        let run = match &options.label {
            Some(label) => Some(Run::labelled(label)),
            None if options.mode == Mode::Append => None,
            None if options.fresh => Some(Run::default().after(previous)),
            None => Some(unlabelled(&log)),
        };
        tables.for_each(|(_, settled)| settled.run.clone_from(&run));
    }
}

/// The user's label. Without one, a version that one appended file or one named run has made is called after that.
pub(crate) fn version_label(
    group: &Group,
    merged: &Merged,
    sources: &[Claimed],
    options: &Options,
) -> Option<RunLabel> {
    let is_correction = options.mode == Mode::Replace;
    match (&options.label, &group.tables[..]) {
        (Some(label), [_, ..]) if is_correction && label.as_str() == NO_LABEL => None,
        (Some(label), _) => Some(label.clone()),
        _ if merged.previous == Some(merged.id) => None,
        (None, [(source, rows)]) if options.mode == Mode::Append && !rows.name_their_runs => {
            Some(RunLabel::nearest(&file_name(&sources[*source].path)))
        }
        (None, tables) => tables.iter().map(|(_, rows)| &rows.only_name).all_equal_value().ok()?.clone(),
    }
}
