//! What an import says on stderr.

use scorestone::Merged;
use scorestone_import::{Headline, Imported, Options, Report, Uneven};
use scorestone_render::numbers::{count, figure};
use scorestone_render::text::{elide, listed};

use crate::output::{note, warn};

pub(crate) fn tell(report: &Report, options: &Options) {
    for imported in &report.experiments {
        note(counts(imported, options));
        let Imported { name, scorers, headlines, .. } = imported;
        if !scorers.is_empty() {
            let choice = if options.scorer.is_none() { "; --scorer picks another" } else { "" };
            note(format!("{name}: the reward is from {}{choice}", listed(scorers, ", ")));
        }
        if !headlines.is_empty() {
            let mut headlines: Vec<&Headline> = headlines.iter().collect();
            headlines.sort_by_key(|headline| headline.reason.is_none());
            let headlines = listed(headlines.into_iter().map(headline), "\n");
            note(format!("{name}: the sources' own figures\n{headlines}"));
        }
        if let Some(Uneven { fewest, most, short_pairs, .. }) = imported.uneven {
            warn(format!(
                "{name}: repetitions are uneven, from {fewest} to {most}, and {} of a candidate and an environment \
                 fell short; with --repetitions {most} the absent ones count as missing",
                count(short_pairs, "pair")
            ));
        }
    }
    if report.secrets_removed > 0 {
        note(format!("removed {}", count(report.secrets_removed, "secret")));
    }
    let mut left_behind: Vec<&str> = report.left_behind.iter().copied().collect();
    if options.scores_only {
        left_behind.insert(0, "transcripts and source records (--scores-only)");
    }
    if !left_behind.is_empty() {
        note(format!("left behind: {}", left_behind.join("; ")));
    }
    ignored(report).into_iter().for_each(note);
    troubles(report).into_iter().for_each(warn);
}

/// What was skipped or went wrong.
pub(crate) fn troubles(report: &Report) -> Vec<String> {
    scorestone_render::import_warnings(&report.warnings, &report.unpriced_models, &report.unreadable)
}

pub(crate) fn ignored(report: &Report) -> Option<String> {
    let files = count(report.ignored.len() as u64, "file");
    let names = listed(&report.ignored, "\n");
    (!report.ignored.is_empty())
        .then(|| format!("found no results in {files}; importing one by name says why\n{names}"))
}

fn counts(Imported { name, merged, .. }: &Imported, options: &Options) -> String {
    let Merged { added, further_repetitions, present, replaced, outdated, pending, .. } = *merged;
    let mut parts = vec![count(added, "new Attempt")];
    if further_repetitions > 0 {
        parts[0] += &format!(" ({further_repetitions} as further repetitions of cells that it had)");
    }
    parts.push(format!("{present} already present"));
    let others = [
        (replaced, "replaced an earlier one"),
        (outdated, "superseded by a later one"),
        (pending, "pending folded in"),
    ];
    parts.extend(
        others.iter().filter(|(number, _)| *number > 0).map(|(number, what)| format!("{number} {what}")),
    );
    let effect = match merged.previous {
        None => "a new experiment",
        Some(previous) if previous == merged.id => "nothing changed",
        Some(_) if options.fresh => "a new version with these results alone",
        Some(_) => "added to the existing experiment (--fresh keeps these results alone)",
    };
    format!("{name}: {}; {effect}", parts.join(", "))
}

fn headline(headline: &Headline) -> String {
    let Headline { candidate, benchmark, metric, theirs, ours, reason, .. } = headline;
    let on = benchmark.as_ref().map_or_else(String::new, |benchmark| format!(" on {benchmark}"));
    let ours = ours.map_or("none".into(), figure);
    let why = reason.as_ref().map_or_else(String::new, |reason| format!(": {reason}"));
    format!("{}{on}: {metric} {}, ours {ours}{why}", elide(candidate, 60), figure(*theirs))
}
