//! One module for each command.

mod attempt;
mod cat;
mod cells;
mod check;
mod compare;
mod completions;
mod copy;
mod details;
mod environments;
mod export;
mod gc;
mod history;
mod import;
mod init;
mod list;
mod power;
mod publish;
mod purge;
mod report;
mod restore;
mod review;
mod rm;
mod run;
mod run_check;
mod search;
mod sign;
mod signatures;
mod summary;
mod take_over;
mod transcript;
mod verify;
mod view;

use clap::CommandFactory;

use crate::context::Context;
use crate::failure::Result;

/// A ledger for evaluations of AI agents: certified results, verified on every read.
#[derive(clap::Parser)]
#[command(name = "scorestone", bin_name = "scorestone", version, max_term_width = 110)]
pub(crate) struct Cli {
    #[command(flatten)]
    pub(crate) context: Context,
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Certify results from tables and other tools' logs, and show their leaderboards
    Import(import::Args),
    /// Run candidates in disposable worlds, certify what they did, and show the leaderboard
    Run(run::Args),
    /// Write a small experiment to start from
    Init(init::Args),
    /// List the experiments, newest first, or the versions of one
    List(list::Args),
    /// Show a leaderboard, read and verified within the limits
    Summary(summary::Args),
    /// Test which candidate is better, or what changed from one experiment or version to another
    Compare(compare::Args),
    /// Show each version with its scores, each candidate's trend, and what flipped or is flaky
    History(history::Args),
    /// Show pass@k, times, other scores, faults, failing checks and the environments worth a look
    Details(details::Args),
    /// List the environments, hardest first, or those where two candidates disagree
    Environments(environments::Args),
    /// Work out how many environments and repetitions it takes to detect a difference
    Power(power::Args),
    /// Browse boards, transcripts and Assessments in a web browser
    View(view::Args),
    /// Write one self-contained HTML page, or the pages of the viewer as a site
    Report(report::Args),
    /// Show one Attempt, read and verified within the limits
    Attempt(attempt::Args),
    /// List an experiment's entries, one row each
    Cells(cells::Args),
    /// Write the cells and all Messages as Parquet or JSON Lines, for DuckDB and other tools
    Export(export::Args),
    /// Show an Attempt's Messages
    Transcript(transcript::Args),
    /// Find a pattern in every transcript, and see how the Attempts that match fared
    Search(search::Args),
    /// Write the exact bytes of a record or an Attachment
    Cat(cat::Args),
    /// Correct a board without touching its evidence
    #[command(subcommand)]
    Review(review::Verb),
    /// Rehash and cross-check everything beneath a reference, or in the Room
    Verify(verify::Args),
    /// Verify a version, and sign it with an OpenSSH key
    Sign(sign::Args),
    /// List a version's signatures without checking them, or write them out as files
    Signatures(signatures::Args),
    /// Copy an experiment to another ledger or Room, or repair one from this
    Copy(copy::Args),
    /// Show which candidates break a board's rules
    Check(check::Args),
    /// Fold pending Attempts into a new version
    Publish(publish::Args),
    /// Make an earlier version of an experiment its current one
    Restore(restore::Args),
    /// Remove an experiment, an old version or a candidate
    Rm(rm::Args),
    /// Erase an Attempt's evidence or an Assessment's reason for good; what others share needs a yes
    Purge(purge::Args),
    /// Free what nothing reaches any more, and shrink the ledger
    Gc(gc::Args),
    /// Make this copy of a ledger the owner of its folder or bucket
    TakeOver(take_over::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result {
        match self {
            Self::Import(args) => import::run(args, context),
            Self::Run(args) => run::run(args, context),
            Self::Init(args) => init::run(args, context),
            Self::List(args) => list::run(args, context),
            Self::Summary(args) => summary::run(args, context),
            Self::Compare(args) => compare::run(args, context),
            Self::History(args) => history::run(args, context),
            Self::Details(args) => details::run(args, context),
            Self::Environments(args) => environments::run(args, context),
            Self::Power(args) => power::run(args, context),
            Self::View(args) => view::run(args, context),
            Self::Report(args) => report::run(args, context),
            Self::Attempt(args) => attempt::run(args, context),
            Self::Cells(args) => cells::run(args, context),
            Self::Export(args) => export::run(args, context),
            Self::Transcript(args) => transcript::run(args, context),
            Self::Search(args) => search::run(args, context),
            Self::Cat(args) => cat::run(args, context),
            Self::Review(verb) => verb.run(context),
            Self::Verify(args) => verify::run(args, context),
            Self::Sign(args) => sign::run(args, context),
            Self::Signatures(args) => signatures::run(args, context),
            Self::Copy(args) => copy::run(args, context),
            Self::Check(args) => check::run(args, context),
            Self::Publish(args) => publish::run(args, context),
            Self::Restore(args) => restore::run(args, context),
            Self::Rm(args) => rm::run(args, context),
            Self::Purge(args) => purge::run(args, context),
            Self::Gc(args) => gc::run(args, context),
            Self::TakeOver(args) => take_over::run(args, context),
            Self::Completions(args) => completions::run(args, Cli::command()),
        }
    }
}
