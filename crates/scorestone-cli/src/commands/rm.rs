use scorestone::{ContentId, Error, Field, IdPrefix, Listed, Name, Reference, Room};
use scorestone_render::numbers::count;
use serde::Serialize;

use crate::absent::{listed, no_such};
use crate::confirm::Consent;
use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::limits::Ceilings;
use crate::print;

const WHOLE: &str = "`scorestone rm NAME` removes the whole experiment";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).args(["target", "all"]))]
pub(crate) struct Args {
    /// An experiment with all its versions, one old version (NAME~1 or its id), or the id of a record that is
    /// in no experiment
    #[arg(value_name = "NAME|ID", value_parser = Target::parse)]
    target: Option<Target>,
    /// Instead, publish a version of the experiment without this candidate
    #[arg(long, value_name = "NAME", conflicts_with = "all")]
    candidate: Option<String>,
    /// Remove everything in the Room
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    ceilings: Ceilings,
}

#[derive(Clone)]
enum Target {
    /// An experiment, or else the prefix of an id.
    Name(Name),
    Version(Name, u32),
    Id(IdPrefix),
}

impl Target {
    /// To a read, `NAME~0` is `NAME`. Here it must not come to mean every version.
    fn parse(text: &str) -> std::result::Result<Self, Error> {
        Ok(match text.parse()? {
            Reference::Version { name, .. } if name.as_str() == text => Self::Name(name),
            Reference::Version { name, back } => Self::Version(name, back),
            Reference::Id(id) => Self::Id(id),
        })
    }
}

#[derive(Serialize)]
struct Removed {
    removed: String,
    /// The new version, where a candidate was removed.
    id: Option<ContentId>,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = args.ceilings.apply(context.written_room()?);
    let removal = Removal { room, consent: args.consent, ceilings: args.ceilings };
    let removed = match (args.target, args.candidate) {
        (None, _) => removal.everything(),
        (Some(Target::Name(name)), Some(label)) => removal.candidate(&name, &label),
        (Some(_), Some(_)) => {
            Err(Failure::new(Exit::Usage, "--candidate takes an experiment's name, not a version"))
        }
        (Some(Target::Name(name)), None) => match (listed(&removal.room, &name), name.as_str().parse()) {
            (Err(_), Ok(prefix)) => removal.id(prefix),
            (experiment, _) => removal.experiment(&experiment?),
        },
        (Some(Target::Version(name, back)), None) => removal.version(name, back),
        (Some(Target::Id(id)), None) => removal.id(id),
    }?;
    if context.json {
        return print::json(&removed);
    }
    let next = match removed.id {
        Some(id) => format!("The current version is now {id}. Earlier ones still have the candidate."),
        None => "`scorestone gc` frees the space.".into(),
    };
    print::sentences(&[format!("Removed {}.", removed.removed), next])
}

struct Removal {
    room: Room,
    consent: Consent,
    ceilings: Ceilings,
}

impl Removal {
    fn remove(
        &self,
        what: String,
        remove: impl FnOnce() -> scorestone::Result<Option<ContentId>>,
    ) -> Result<Removed> {
        self.consent.require(&format!("remove {what}"))?;
        let id = remove().map_err(|error| match error {
            Error::CurrentVersion => Failure::bare(&error).hint(WHOLE),
            Error::NotFound => Failure::bare(&error).about(&what),
            Error::Invalid(Field::Entries) => {
                Failure::new(Exit::Failed, "that is the experiment's only candidate").hint(WHOLE)
            }
            _ => self.ceilings.explain(error),
        })?;
        Ok(Removed { removed: what, id })
    }

    fn everything(&self) -> Result<Removed> {
        let experiments = count(self.room.experiments()?.len() as u64, "experiment");
        let what = format!("everything in the Room \"{}\" ({experiments})", self.room.name());
        self.remove(what, || self.room.remove_all().map(|()| None))
    }

    fn experiment(&self, Listed { name, versions, pending, .. }: &Listed) -> Result<Removed> {
        let pending =
            if *pending > 0 { format!(" and {}", count(*pending, "pending Attempt")) } else { String::new() };
        let what = format!("the experiment \"{name}\" with {}{pending}", count(*versions, "version"));
        self.remove(what, || self.room.experiment(name.as_str())?.remove().map(|()| None))
    }

    fn version(&self, name: Name, back: u32) -> Result<Removed> {
        let experiment = self.room.experiment(name.as_str())?;
        let Some(&version) = experiment.versions()?.get(back as usize) else {
            return Err(no_such(&self.room, &Reference::Version { name, back }));
        };
        self.remove(format!("the version {} of \"{name}\"", version.id), || {
            // The log may have grown while the user was thinking.
            let back =
                experiment.versions()?.iter().position(|other| *other == version).ok_or(Error::NotFound)?;
            experiment.remove_version(back as u32).map(|()| None)
        })
    }

    fn candidate(&self, name: &Name, label: &str) -> Result<Removed> {
        listed(&self.room, name)?;
        let what = format!("the candidate \"{label}\" from \"{name}\"");
        self.remove(what, || self.room.experiment(name.as_str())?.remove_candidate(label).map(Some))
    }

    fn id(&self, prefix: IdPrefix) -> Result<Removed> {
        let content = self.room.find_content(prefix)?.map(|id| id.0);
        let attempt = self.room.find_attempt(prefix)?.map(|id| id.0);
        let id = match (content, attempt) {
            (Some(content), Some(attempt)) if content != attempt => return Err(Error::AmbiguousId.into()),
            (Some(id), _) | (_, Some(id)) => id,
            (None, None) => return Err(no_such(&self.room, &Reference::Id(prefix))),
        };
        self.remove(format!("the old version or loose record {id}"), || self.room.remove(id).map(|()| None))
    }
}
