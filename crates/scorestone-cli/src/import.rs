//! What an import says on stderr.

use std::collections::BTreeMap;
use std::ffi::OsString;

use scorestone::Merged;
use scorestone_import::{Ambiguity, Flag, Headline, Imported, Options, Report, Uneven};
use scorestone_render::numbers::{count, figure};
use scorestone_render::text::{elide, listed};

use crate::output::{note, warn};

const NOT_THE_SCORE: &str = "\nours is over one source's verdicts; the board's score is the mean reward of all its cells, \
                             with faults and missing ones as failures";

pub(crate) fn tell(report: &Report, options: &Options) {
    for imported in &report.experiments {
        note(counts(imported, options));
        let Imported { name, scorers, headlines, .. } = imported;
        if !scorers.is_empty() {
            let has_choice = options.scorer.is_none() && imported.has_other_scorers;
            let choice = if has_choice { "; --scorer picks another" } else { "" };
            note(format!("{name}: the reward is from {}{choice}", listed(scorers, ", ")));
        }
        if !headlines.is_empty() {
            let lines = listed(headline_lines(headlines), "\n");
            let are_scores = headlines.iter().all(|headline| is_score(headline, imported));
            note(format!(
                "{name}: the sources' own figures\n{lines}{}",
                if are_scores { "" } else { NOT_THE_SCORE }
            ));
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
    let dry = if options.dry_run { " (a dry run: nothing was written)" } else { "" };
    format!("{name}: {}; {effect}{dry}", parts.join(", "))
}

/// A few figures get a line each. Of many, each reason for a difference gets one, with an example.
fn headline_lines(headlines: &[Headline]) -> Vec<String> {
    const FEW: usize = 4;
    let (agreeing, differing): (Vec<_>, Vec<_>) = headlines.iter().partition(|one| one.reason.is_none());
    if headlines.len() <= FEW {
        return differing.into_iter().chain(agreeing).map(headline).collect();
    }
    let mut by_kind = BTreeMap::<String, Vec<&Headline>>::new();
    for one in differing {
        let kind =
            one.reason.iter().flat_map(|reason| reason.chars()).filter(|letter| !letter.is_ascii_digit());
        by_kind.entry(kind.collect()).or_default().push(one);
    }
    let line = |alike: &Vec<&Headline>| match alike.len() {
        1 => headline(alike[0]),
        all => format!("{all} differ as this one does: {}", headline(alike[0])),
    };
    let agreement = format!("{} of {} agree with ours", agreeing.len(), headlines.len());
    [agreement].into_iter().chain(by_kind.values().map(line)).collect()
}

/// Whether our figure reads as the score does that the leaderboard gives its candidate.
fn is_score(headline: &Headline, imported: &Imported) -> bool {
    let row = imported.summary.candidates.iter().find(|row| row.name == headline.candidate);
    row.is_some_and(|row| headline.ours.map(figure) == Some(figure(row.strict_reward_mean)))
}

fn headline(headline: &Headline) -> String {
    let Headline { candidate, benchmark, metric, theirs, ours, faults, missing, reason, .. } = headline;
    let on = benchmark.as_ref().map_or_else(String::new, |benchmark| format!(" on {benchmark}"));
    let ours = ours.map_or("none".into(), figure);
    let without = match (count(*faults, "fault"), count(*missing, "missing result")) {
        _ if faults + missing == 0 => String::new(),
        (only, _) if *missing == 0 => format!(" without {only}"),
        (_, only) if *faults == 0 => format!(" without {only}"),
        (faults, missing) => format!(" without {faults} and {missing}"),
    };
    let why = reason.as_ref().map_or_else(String::new, |reason| format!(": {reason}"));
    format!("{}{on}: {metric} {}, ours {ours}{without}{why}", elide(candidate, 60), figure(*theirs))
}

/// The user's command with the flags of each likeliest reading, if those need no word of the user's own.
pub(crate) fn likeliest_command(arguments: &[OsString], ambiguities: &[Ambiguity]) -> Option<String> {
    let mut words = vec!["scorestone".to_owned()];
    for argument in arguments.iter().skip(1) {
        // A ledger's URL may hold a password.
        let text = argument.to_str().filter(|text| !text.contains("://"))?;
        words.push(shlex::try_quote(text).ok()?.into());
    }
    for ambiguity in ambiguities {
        // Flags can only be added here.
        let (_, flags) = ambiguity
            .readings
            .first()
            .filter(|(text, flags)| !flags.is_empty() && !text.contains("leave out"))?;
        let is_given = |flag: &Flag| {
            let dashed = format!("--{}", flag.name);
            // These two say something else each time.
            !["column", "scorer"].contains(&flag.name)
                && arguments
                    .iter()
                    .filter_map(|word| word.to_str()?.split('=').next())
                    .any(|word| word == dashed)
        };
        if flags.iter().any(is_given) {
            return None;
        }
        let flags: Vec<String> = flags.iter().map(Flag::to_string).collect();
        if flags.iter().any(|flag| flag.ends_with(" NAME") || flag.ends_with(" X")) {
            return None;
        }
        let flags = flags.join(" ");
        if !words.contains(&flags) {
            words.push(flags);
        }
    }
    Some(format!("nothing was imported; the first reading is `{}`", words.join(" ")))
}
