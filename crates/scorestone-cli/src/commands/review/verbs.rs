//! The verbs that are one request each.

use clap::ArgGroup;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use scorestone::record::Fault;
use scorestone::review::{Act, Grade};
use scorestone::{Filter, IdPrefix};
use strum::VariantArray;

use super::proposing::{Cites, Proposing, Why};
use crate::context::Context;
use crate::failure::Result;
use crate::filter::FilterFlags;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("outcome").required(true).multiple(true).args(["pass", "fail", "reward", "fault"]))]
pub(crate) struct Overrule {
    #[command(flatten)]
    proposing: Proposing,
    /// The Attempts, by id or the start of one; or choose them with the filters
    #[arg(value_name = "ATTEMPT")]
    attempts: Vec<IdPrefix>,
    /// They pass; alone, with a reward of 1 where rewards are 0 to 1
    #[arg(long, conflicts_with = "fail")]
    pass: bool,
    /// They fail; alone, with a reward of 0 where rewards are 0 to 1
    #[arg(long)]
    fail: bool,
    /// Their reward; alone, where the board shows whether that passes or has no pass mark
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    reward: Option<f64>,
    /// They say nothing about their candidates, for this reason
    #[arg(long, value_name = "KIND", value_parser = fault(), conflicts_with_all = ["pass", "fail", "reward"])]
    fault: Option<Fault>,
    #[command(flatten)]
    why: Why,
    #[command(flatten)]
    cites: Cites,
    #[command(flatten)]
    filter: FilterFlags,
}

fn fault() -> impl TypedValueParser<Value = Fault> {
    PossibleValuesParser::new(Fault::VARIANTS.iter().map(<&str>::from)).try_map(|kind| kind.parse::<Fault>())
}

impl Overrule {
    pub(super) fn run(self, context: &Context) -> Result {
        let mut filter = Filter::from(self.filter);
        filter.attempts.extend(self.attempts);
        let passed = (self.pass || self.fail).then_some(self.pass);
        let act = Act::Overrule(Grade { passed, reward: self.reward, fault: self.fault });
        self.proposing.request(context, act, filter, self.why.reason, self.cites.numbers)
    }
}

#[derive(clap::Args)]
pub(crate) struct Exclude {
    #[command(flatten)]
    proposing: Proposing,
    #[command(flatten)]
    why: Why,
    #[command(flatten)]
    cites: Cites,
    #[command(flatten)]
    filter: FilterFlags,
}

impl Exclude {
    pub(super) fn run(self, context: &Context) -> Result {
        self.proposing.request(context, Act::Exclude, self.filter.into(), self.why.reason, self.cites.numbers)
    }
}

#[derive(clap::Args)]
#[command(group = ArgGroup::new("subject").required(true).args(["candidate", "environment"]))]
pub(crate) struct Rename {
    #[command(flatten)]
    proposing: Proposing,
    /// A candidate to rename: its name, or a glob
    #[arg(long, value_name = "NAME")]
    candidate: Vec<String>,
    /// An environment to rename: its name, or a glob
    #[arg(long, value_name = "NAME")]
    environment: Vec<String>,
    /// The new name; if the board has it already, they become one with that
    #[arg(long, value_name = "NEW")]
    to: String,
    #[command(flatten)]
    why: Why,
}

impl Rename {
    pub(super) fn run(self, context: &Context) -> Result {
        let mut filter = Filter::default();
        filter.candidates = self.candidate;
        filter.environments = self.environment;
        self.proposing.request(context, Act::Rename(self.to), filter, self.why.reason, Vec::new())
    }
}

#[derive(clap::Args)]
pub(crate) struct Tag {
    #[command(flatten)]
    proposing: Proposing,
    /// The tags; KEY= takes one away
    #[arg(value_name = "KEY=VALUE", required = true, value_parser = tag)]
    tags: Vec<(String, String)>,
    /// Why; a tag needs no reason
    #[arg(long, short = 'm', value_name = "WHY", allow_hyphen_values = true)]
    reason: Option<String>,
    #[command(flatten)]
    cites: Cites,
    #[command(flatten)]
    filter: FilterFlags,
}

fn tag(text: &str) -> std::result::Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("a tag is KEY=VALUE")
}

impl Tag {
    pub(super) fn run(self, context: &Context) -> Result {
        let reason = self.reason.unwrap_or_default();
        self.proposing.request(context, Act::Tag(self.tags), self.filter.into(), reason, self.cites.numbers)
    }
}

#[derive(clap::Args)]
pub(crate) struct Retract {
    #[command(flatten)]
    proposing: Proposing,
    /// The Assessments, by id or the start of one, as `scorestone review log` shows them
    #[arg(value_name = "ASSESSMENT", required = true)]
    assessments: Vec<IdPrefix>,
    #[command(flatten)]
    why: Why,
}

impl Retract {
    pub(super) fn run(self, context: &Context) -> Result {
        let act = Act::Retract(self.assessments);
        self.proposing.request(context, act, Filter::default(), self.why.reason, Vec::new())
    }
}
