//! The flags that lower a reader's limits, and the reads that obey them.

use clap::{Arg, ArgAction, ArgMatches, Command};
use scorestone::compare::{AttemptReads, CompareError, History};
use scorestone::record::Attempt;
use scorestone::{
    AttemptLimits, Error, Experiment, IdPrefix, Limit, Limits, Reference, Room, Scorebook, ScorebookLimits,
    Verified,
};

use crate::absent::{no_attempt, no_such};
use crate::failure::{Failure, Result};

/// `--max-bytes` and the other limits of reader `L`, and `--unbounded`. Parsing refuses an invalid one.
#[derive(Clone, Default)]
pub(crate) struct LimitFlags<L> {
    limits: L,
    lowered: Vec<(Limit, u64)>,
    pub(crate) unbounded: bool,
}

pub(crate) type BookFlags = LimitFlags<ScorebookLimits>;
pub(crate) type AttemptFlags = LimitFlags<AttemptLimits>;

impl BookFlags {
    /// Reads a REF, which must be there.
    pub(crate) fn read(&self, room: &Room, reference: &Reference) -> Result<Scorebook> {
        let book = if self.unbounded {
            room.scorebook(reference)
        } else {
            room.scorebook_bounded(reference, &self.limits)
        };
        book.map_err(|error| self.refusal(error))?.ok_or_else(|| no_such(room, reference))
    }

    /// Reads all versions of an experiment.
    pub(crate) fn history(&self, experiment: &Experiment) -> Result<Option<History>> {
        let history = if self.unbounded {
            History::read(experiment)
        } else {
            History::bounded(experiment, &self.limits)
        };
        history.map_err(|error| match error {
            CompareError::Read(error) => self.refusal(error),
            error => Failure::bare(&error),
        })
    }

    /// How the Attempts beneath it are read.
    pub(crate) fn attempt_reads(&self) -> AttemptReads {
        if self.unbounded { AttemptReads::Ordinary } else { AttemptReads::Bounded(AttemptLimits::default()) }
    }
}

impl AttemptFlags {
    /// Reads an Attempt, which must be there.
    pub(crate) fn read(&self, room: &Room, prefix: IdPrefix) -> Result<Verified<Attempt>> {
        let id = room.find_attempt(prefix)?.ok_or_else(|| no_attempt(room))?;
        let attempt = if self.unbounded { room.attempt(id) } else { room.attempt_bounded(id, &self.limits) };
        attempt.map_err(|error| self.refusal(error))?.ok_or_else(|| no_attempt(room))
    }
}

impl<L> LimitFlags<L> {
    fn refusal(&self, error: Error) -> Failure {
        let Error::Over(limit) = error else { return error.into() };
        let ceiling = limit.ceiling();
        let lowered = self.lowered.iter().find(|(other, value)| *other == limit && *value < ceiling);
        Failure::bare(&error).hint(match lowered {
            Some((_, value)) => {
                format!("--{} is {value}; raise it, to at most {ceiling}, or leave it out", flag(limit))
            }
            None if self.unbounded || limit == Limit::Depth => "no reader accepts this record".into(),
            None => format!("the ceiling is {ceiling}; --unbounded reads it without the ceilings"),
        })
    }
}

/// `--unbounded` alone, for the commands that have no limit to lower.
#[derive(clap::Args)]
pub(crate) struct Ceilings {
    /// Also read records that are over the ceilings; only for a ledger that you trust
    #[arg(long)]
    unbounded: bool,
}

impl Ceilings {
    pub(crate) fn apply(&self, room: Room) -> Room {
        if self.unbounded { room.unbounded() } else { room.within_ceilings() }
    }

    pub(crate) fn explain(&self, error: Error) -> Failure {
        match error {
            Error::Over(limit) if self.unbounded || limit == Limit::Depth => {
                Failure::bare(&error).hint("no reader accepts this record")
            }
            Error::Over(_) => Failure::bare(&error).hint(Self::HINT),
            _ => error.into(),
        }
    }

    pub(crate) const HINT: &str = "if you trust the ledger, --unbounded reads without the ceilings";
}

fn flag(limit: Limit) -> String {
    limit.name().replace('_', "-")
}

fn meaning(limit: Limit) -> &'static str {
    match limit {
        Limit::Bytes => "Bytes of one payload",
        Limit::Candidates => "Candidates of one Scorecard",
        Limit::Environments => "Environments of one Scorecard",
        Limit::Repetitions => "Repetitions of one pair",
        Limit::Cells => "Cells of one Scorecard",
        Limit::Checks => "Checks",
        Limit::EvidenceRuns => "Evidence Runs",
        Limit::EvidenceMessages => "Messages",
        Limit::ListBytes => "Bytes of the Scorebook's list",
        Limit::Scorecards => "Scorecards of the Scorebook",
        Limit::BookCandidates => "Candidates of the Scorebook",
        Limit::Models => "Models in the Scorebook's spend",
        Limit::TotalBytes => "Bytes of the list and all its Scorecards",
        other => other.name(),
    }
}

const HEADING: &str = "Limits, which can only be lowered";

impl<L: Limits + 'static> clap::Args for LimitFlags<L> {
    fn augment_args(command: Command) -> Command {
        let flags = L::LOWERABLE.iter().map(|&limit| {
            let parse = move |text: &str| {
                let value: u64 = text.parse().map_err(|_| Error::InvalidLimit(limit))?;
                L::default().with(limit.name(), value).map(|_| value)
            };
            Arg::new(limit.name())
                .long(flag(limit))
                .value_name("N")
                .value_parser(parse)
                .allow_negative_numbers(true)
                .conflicts_with("unbounded")
                .help(format!("{} [ceiling: {}]", meaning(limit), limit.ceiling()))
                .help_heading(HEADING)
        });
        let unbounded = Arg::new("unbounded").long("unbounded").action(ArgAction::SetTrue);
        let help = "Use the ordinary reader: the same checks, without the ceilings";
        command.args(flags).arg(unbounded.help(help).help_heading(HEADING))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<L: Limits> clap::FromArgMatches for LimitFlags<L> {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let given = |&limit: &Limit| Some((limit, *matches.get_one::<u64>(limit.name())?));
        let lowered: Vec<_> = L::LOWERABLE.iter().filter_map(given).collect();
        let limits = L::from_map(lowered.iter().map(|(limit, value)| (limit.name(), *value)))
            .map_err(|error| clap::Error::raw(clap::error::ErrorKind::ValueValidation, error))?;
        Ok(Self { limits, lowered, unbounded: matches.get_flag("unbounded") })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
