use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use scorestone::{Ledger, Room, Watcher};
use scorestone_render::numbers::{count, dollars, dollars_down};
use scorestone_render::{Table, style};
use scorestone_run::{Error, Event, Faults, Options, Plan, Report, Shard, Stopped, Suite};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::progress::Progress;
use crate::{output, print};

pub(super) const RESUME: &str = "what has finished is saved, and the same command runs the rest";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The experiment file, or a folder that holds experiment.toml
    #[arg(value_name = "EXPERIMENT.toml", default_value = "experiment.toml")]
    file: PathBuf,
    /// How many cells run at once [default: one for each core, at most 4]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Name the version that this run makes, as with a date or a commit
    #[arg(long, value_name = "TEXT")]
    label: Option<scorestone::RunLabel>,
    /// Check the experiment and show what would run
    #[arg(long)]
    dry_run: bool,
    /// Run no candidate: name each environment that passes when nothing is done, or fails its reference
    /// solution, and exit 6 if there is one
    #[arg(long, conflicts_with_all = ["dry_run", "label", "redo", "budget", "prices", "shard", "keep_worlds"])]
    check: bool,
    /// Run verdicts again: all, failed, an Attempt's id, or a glob for a CANDIDATE, an ENVIRONMENT or
    /// CANDIDATE:ENVIRONMENT; may be repeated
    #[arg(long, value_name = "WHICH")]
    redo: Vec<String>,
    /// Start no new cell once the experiment has cost this much, with all that earlier runs spent
    #[arg(long, value_name = "USD", value_parser = budget)]
    budget: Option<f64>,
    /// A price table, for candidates that report tokens and no cost
    #[arg(long, value_name = "FILE")]
    prices: Option<PathBuf>,
    /// Run one of N parts of the experiment, counting from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Keep the worlds for review
    #[arg(long)]
    keep_worlds: bool,
    /// Where to make worlds [default: the temporary folder]
    #[arg(long, value_name = "FOLDER")]
    worlds: Option<PathBuf>,
    /// Refuse to run anything unconfined
    #[arg(long)]
    require_confinement: bool,
}

pub(super) fn budget(text: &str) -> std::result::Result<f64, &'static str> {
    let usd = text.trim_start_matches('$').parse().ok().filter(|usd: &f64| usd.is_finite() && *usd >= 0.0);
    usd.ok_or("expected dollars, such as 2.50")
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let suite = Suite::load(if args.file.is_dir() { args.file.join("experiment.toml") } else { args.file })?;
    let prices = args.prices.as_deref().map(super::import::prices).transpose()?;
    let room = if args.check { Ledger::in_memory()?.room("default")? } else { context.writable_room()? };
    let progress = Progress::start(if args.check { "checking" } else { "running" });
    let watched = progress.watch(&room);
    let observer = |event: Event<'_>| show(event, &progress, watched.watcher());
    let options = Options {
        jobs: args.jobs,
        label: args.label,
        redo: args.redo,
        shard: args.shard.unwrap_or_default(),
        budget: args.budget,
        prices,
        keep_worlds: args.keep_worlds,
        worlds: args.worlds,
        require_confinement: args.require_confinement,
        observer: &observer,
        ..Options::default()
    };
    if args.dry_run {
        let plan = suite.plan(&room, &options)?;
        drop(progress);
        return if context.json { print::json(&plan) } else { print::text(&forecast(&plan)) };
    }
    let stoppable = room.watched(Signals::catch(watched.clone())?);
    if args.check {
        let checked = suite.check_environments(&stoppable, &options);
        drop(progress);
        return super::run_check::conclude(checked, context.json);
    }
    let report = suite.run(&stoppable, &options)?;
    drop(progress);
    conclude(&report, &suite, &room, context.json)
}

/// Stops a run in good order at the first Ctrl-C or SIGTERM, and the process at a second Ctrl-C.
pub(super) struct Signals {
    caught: Arc<AtomicBool>,
    watched: Room,
}

impl Signals {
    pub(super) fn catch(watched: Room) -> Result<Arc<Self>> {
        let caught = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register_conditional_default(SIGINT, caught.clone())?;
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, caught.clone())?;
        }
        Ok(Arc::new(Self { caught, watched }))
    }
}

impl Watcher for Signals {
    fn interrupted(&self) -> bool {
        self.caught.load(Ordering::Relaxed)
    }

    fn expect(&self, total: u64) {
        self.watched.watcher().expect(total);
    }

    fn advance(&self, steps: u64) {
        self.watched.watcher().advance(steps);
    }

    fn waiting(&self) {
        self.watched.watcher().waiting();
    }
}

fn show(event: Event<'_>, progress: &Progress, watcher: &dyn Watcher) {
    match event {
        Event::Planned(plan) => {
            progress.bar().suspend(|| output::note(outline(plan)));
            watcher.expect(plan.to_run());
        }
        Event::Progress(so_far) => {
            progress.bar().set_message(standing(&so_far));
            watcher.advance(1);
        }
        Event::Stopped(Stopped { candidate, reason, stderr, .. }) => progress.bar().suspend(|| {
            output::warn(format!("{candidate} is stopped: {reason}"));
            stderr.lines().for_each(|line| output::labelled("  stderr", style::FAINT, line));
        }),
        Event::Note(note) => progress.bar().suspend(|| output::note(note)),
        _ => {}
    }
}

fn outline(plan: &Plan) -> String {
    match (count(plan.to_run(), "cell"), plan.reused()) {
        (cells, 0) => format!("{cells} to run"),
        (cells, reused) => format!("{cells} to run, {} reused", count(reused, "verdict")),
    }
}

/// What work has cost, of which `priced` of `all` pieces have a known cost.
pub(super) fn cost(usd: f64, priced: u64, all: u64) -> String {
    match priced {
        0 => "cost unknown".into(),
        priced if priced < all => format!("at least {}", dollars_down(usd)),
        _ => dollars(usd),
    }
}

fn standing(so_far: &scorestone_run::Progress) -> String {
    let spend = cost(so_far.usd, so_far.priced, so_far.ran);
    let graded = match so_far.unmarked {
        0 => format!("{} passed", so_far.passed),
        _ => format!("{} graded", so_far.ran - so_far.faults),
    };
    format!("{graded}, {}, {spend}", count(so_far.faults, "fault"))
}

fn forecast(plan: &Plan) -> String {
    let mut table = Table::new(&plan.candidates);
    table.name("candidate", |cells| &cells.name);
    table.right("new", |cells| cells.new.to_string());
    table.right("faults to retry", |cells| cells.retried.to_string());
    table.right("to redo", |cells| cells.redone.to_string());
    table.right("reused", |cells| cells.reused.to_string());
    format!("{}\n{}. Nothing was run.\n", table.text(print::screen()), outline(plan))
}

fn conclude(report: &Report, suite: &Suite, room: &Room, json: bool) -> Result {
    let experiment = suite.name().clone();
    let book = room.scorebook_bounded(experiment, &Default::default())?;
    print::summaries([book.ok_or(scorestone::Error::NotFound)?.summary()], json)?;
    let left = count(report.plan.to_run() - report.progress.ran, "cell");
    if report.over_budget {
        let spent = dollars(report.plan.spent_usd + report.progress.usd);
        output::warn(format!(
            "the budget is reached at {spent}, earlier runs included, and {left} did not start"
        ));
    }
    let is_stopped = |name: &str| report.stopped.iter().any(|stopped| stopped.candidate == name);
    for Faults { candidate, kind, count: faults, reason, .. } in &report.faults {
        output::warn(format!("{candidate} had {} of kind `{kind}`", count(*faults, "fault")));
        if !is_stopped(candidate) {
            reason.lines().for_each(|line| output::labelled("  why", style::FAINT, line));
        }
    }
    if !report.stopped.is_empty() {
        let stopped = count(report.stopped.len() as u64, "candidate");
        let message = format!("{stopped} stopped, and {left} did not start");
        return Err(Failure::new(Exit::Failed, message).hint(RESUME));
    } else if report.has_only_faults() {
        let failure = Failure::new(Exit::Failed, "every cell ended in a fault, so nothing was graded");
        return Err(failure.hint("mend the cause, and the same command tries again"));
    } else if report.progress.faults > 0 {
        let faults = count(report.progress.faults, "cell");
        output::note(format!("{faults} ended in a fault; the same command tries again"));
    }
    Ok(())
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Ledger(error @ scorestone::Error::Interrupted) => Self::bare(&error).hint(RESUME),
            Error::Ledger(error) => error.into(),
            Error::Selection(error) => error.into(),
            _ => Self::bare(&error),
        }
    }
}
