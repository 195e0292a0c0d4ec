//! `review judge`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use scorestone::rulings::Agreement;
use scorestone::{Name, Watcher};
use scorestone_render::numbers::{count, dollars, grouped};
use scorestone_render::text::{first_few, shell_word, short_id, visible};
use scorestone_render::{Table, style};
use scorestone_run::{Judge, JudgeCommand, JudgeEvent, JudgeOptions, JudgePlan, JudgeProgress, JudgeReport};

use crate::absent::no_such;
use crate::commands::{import, run};
use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::filter::FilterFlags;
use crate::progress::Progress;
use crate::{output, print};

const NAMED_FILES: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The experiment
    name: Name,
    /// The name of the score
    #[arg(long = "as", value_name = "SCORE")]
    score: String,
    /// A shell command that reads a transcript on stdin, or the files around it, and prints a number, true, false
    /// or a verdict as JSON
    #[arg(long, value_name = "CMD")]
    command: String,
    /// Give the judge this variable, with your value or the one stated; may be repeated
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// A file or folder that defines the judge, besides those that it names; may be repeated
    #[arg(long, value_name = "PATH")]
    input: Vec<PathBuf>,
    /// Let the judge write here, such as in a cache; may be repeated
    #[arg(long, value_name = "PATH")]
    writable: Vec<PathBuf>,
    /// Keep from the judge the candidate's name, the certified verdict and the Attachments that tell them
    #[arg(long)]
    blind: bool,
    /// How many Attempts are judged at once [default: one for each core, at most 4]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The time for one Attempt
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = scorestone_run::parse_time)]
    timeout: Duration,
    /// Start no judgment once this score has cost this much, with all that earlier runs spent
    #[arg(long, value_name = "USD", value_parser = run::budget)]
    budget: Option<f64>,
    /// A price table, for a judge that reports tokens and no cost
    #[arg(long, value_name = "FILE")]
    prices: Option<PathBuf>,
    /// Score again what this judge has scored
    #[arg(long)]
    redo: bool,
    /// Judge faults of every kind, and not only `unscored` and `verifier`
    #[arg(long)]
    all_faults: bool,
    /// Check the judge and show what it would score
    #[arg(long)]
    dry_run: bool,
    /// Where to make worlds [default: the temporary folder]
    #[arg(long, value_name = "FOLDER")]
    worlds: Option<PathBuf>,
    /// Read the board and its Attempts without the ceilings
    #[arg(long)]
    unbounded: bool,
    #[command(flatten)]
    filter: FilterFlags,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = context.existing_room()?;
    let experiment = room.experiment(args.name.as_str())?;
    if experiment.versions()?.is_empty() {
        return Err(no_such(&room, &experiment.current()));
    }
    let mut command = JudgeCommand::new(args.command);
    command.env = args.env;
    command.inputs = args.input;
    command.writable = args.writable;
    command.timeout = args.timeout;
    let judge = Judge::command(&args.score, command)?.blind(args.blind);
    let progress = Progress::start("judging");
    let watched = progress.watch(&room);
    let observer = |event: JudgeEvent<'_>| show(event, &progress, watched.watcher());
    let options = JudgeOptions {
        filter: args.filter.into(),
        all_faults: args.all_faults,
        redo: args.redo,
        jobs: args.jobs,
        budget: args.budget,
        prices: args.prices.as_deref().map(import::prices).transpose()?,
        worlds: args.worlds,
        unbounded: args.unbounded,
        observer: &observer,
    };
    if args.dry_run {
        let plan = judge.plan(&room, args.name.as_str(), &options)?;
        drop(progress);
        warn_of(&plan);
        return if context.json { print::json(&plan) } else { print::text(&forecast(&plan)) };
    }
    let stoppable = room.watched(run::Signals::catch(watched.clone())?);
    let report = judge.run(&stoppable, args.name.as_str(), &options)?;
    drop(progress);
    if context.json {
        print::json(&report)?;
    } else {
        print::text(&results(&report, &args.name, &args.score))?;
    }
    conclude(&report, &args.name, &args.score)
}

fn show(event: JudgeEvent<'_>, progress: &Progress, watcher: &dyn Watcher) {
    match event {
        JudgeEvent::Planned(plan) => {
            progress.bar().suspend(|| {
                output::note(outline(plan));
                warn_of(plan);
            });
            watcher.expect(plan.to_judge());
        }
        JudgeEvent::Progress(so_far) => {
            progress.bar().set_message(standing(&so_far));
            watcher.advance(1);
        }
        JudgeEvent::Note(note) => progress.bar().suspend(|| output::note(note)),
        _ => {}
    }
}

fn warn_of(plan: &JudgePlan) {
    if plan.without_transcript > 0 {
        let attempts = count(plan.without_transcript, "Attempt");
        output::warn(format!("the judge gets an empty transcript for {attempts} without Messages"));
    }
    if plan.adopted && plan.to_judge() > 0 {
        output::warn(
            "this score is adopted, so new ones change the board; another name for --as leaves it as it is",
        );
    }
}

fn outline(plan: &JudgePlan) -> String {
    let mut text = format!("{} to judge", count(plan.to_judge(), "Attempt"));
    if plan.outdated > 0 {
        text += &format!(" ({} again, since the judge or the Attempt has changed)", grouped(plan.outdated));
    }
    if plan.reused > 0 {
        text += &format!(", {} reused", count(plan.reused, "score"));
    }
    text
}

fn standing(&JudgeProgress { scored, failed, priced, usd, .. }: &JudgeProgress) -> String {
    let mut text = format!("{} scored, {} failed", grouped(scored), grouped(failed));
    if scored + failed > 0 {
        text += &format!(", {}", run::cost(usd, priced, scored + failed));
    }
    text
}

fn forecast(plan: &JudgePlan) -> String {
    let mut rows = vec![
        ("new", plan.new),
        ("to retry", plan.retried),
        ("outdated", plan.outdated),
        ("to redo", plan.redone),
        ("reused", plan.reused),
        ("skipped: faults", plan.faults),
        ("skipped: evidence withheld", plan.withheld),
    ];
    rows.retain(|(_, attempts)| *attempts > 0);
    let mut table = Table::new(&rows);
    table.left("score", |(kind, _)| (*kind).to_owned());
    table.right("Attempts", |(_, attempts)| grouped(*attempts));
    let spent =
        if plan.spent_usd > 0.0 { format!(", {} spent so far", dollars(plan.spent_usd)) } else { "".into() };
    let files = first_few(plan.files.iter().map(|file| visible(file).into_owned()), NAMED_FILES);
    let files = if files.is_empty() { files } else { format!("The judge's files: {files}.\n") };
    format!("{}\n{files}{}{spent}. Nothing was run.\n", table.text(print::screen()), outline(plan))
}

fn results(report: &JudgeReport, name: &Name, score: &str) -> String {
    let JudgeReport { plan, progress, .. } = report;
    let mut text = format!("{name}, score {}: {}", visible(score), standing(progress));
    if plan.reused > 0 {
        text += &format!("; {} reused", grouped(plan.reused));
    }
    if plan.spent_usd > 0.0 {
        text += &format!("; {} with earlier runs", dollars(plan.spent_usd + progress.usd));
    }
    let agreement = scorestone_render::agreement(&report.agreement, print::screen());
    let gap = if agreement.is_empty() { "" } else { "\n" };
    format!("{text}\n{gap}{agreement}{gap}id {}\n", report.id)
}

fn conclude(report: &JudgeReport, name: &Name, score: &str) -> Result {
    let JudgeReport { plan, progress, .. } = report;
    let attempts = |number| count(number, "Attempt");
    for failure in &report.failures {
        let example = short_id(failure.attempt);
        output::warn(format!(
            "no score for {}, such as {example}: {}",
            attempts(failure.count),
            failure.reason
        ));
        failure.words.lines().for_each(|line| output::labelled("  why", style::FAINT, line));
    }
    if plan.withheld > 0 {
        output::warn(format!("no score for {} whose evidence is omitted or purged", attempts(plan.withheld)));
    }
    if report.outdated > 0 {
        let kept = attempts(report.outdated);
        output::warn(format!("the score of an earlier judge or revision still stands for {kept}"));
    }
    if plan.faults > 0 {
        let faults = count(plan.faults, "fault");
        output::note(format!(
            "{faults} skipped, as faults other than `unscored` and `verifier` are without --all-faults"
        ));
    }
    let left = attempts(report.left());
    if report.over_budget {
        let spent = dollars(plan.spent_usd + progress.usd);
        output::warn(format!("the budget is reached at {spent}, earlier runs included, with {left} left"));
    }
    if let Some(reason) = &report.stopped {
        let message = format!("the judge is stopped with {left} left: {reason}");
        return Err(Failure::new(Exit::Failed, message).hint(run::RESUME));
    } else if report.has_scored_nothing() {
        return Err(Failure::new(Exit::Failed, "nothing was scored"));
    } else if progress.failed > 0 {
        output::note("the same command tries again where the judge failed");
    }
    if progress.scored > 0 && plan.adopted {
        let [before, now] = [format!("{name}~1"), name.to_string()];
        let compare = format!("scorestone compare {} {}", shell_word(&before), shell_word(&now));
        output::note(format!(
            "where this score is adopted, these are the rewards now; `{compare}` shows what moved"
        ));
    } else if progress.scored > 0 {
        output::note(how_to_adopt(&report.agreement.certified, name, score));
    }
    Ok(())
}

/// The command that it shows turns no failure into a pass.
fn how_to_adopt(certified: &Agreement, name: &Name, score: &str) -> String {
    let adopt = format!("scorestone review adopt {} {}", shell_word(name.as_str()), shell_word(score));
    let mut risk = "a failure with a good score becomes a pass".to_owned();
    if certified.only_judge_passed > 0 {
        risk +=
            &format!(", and this judge passes {}", count(certified.only_judge_passed, "certified failure"));
    }
    if certified.both_passed + certified.only_judge_failed > 0 {
        format!(
            "no verdict has changed; `{adopt} --passed -m WHY` makes these scores the rewards of the passes alone\n\
             without --passed {risk}"
        )
    } else {
        format!(
            "no verdict has changed; `{adopt} --dry-run -m WHY` shows the board with these scores as the rewards\n\
             once they are adopted, {risk}"
        )
    }
}
