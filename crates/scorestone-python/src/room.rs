//! The Room: every read, and the care of a ledger.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use scorestone::{CopyOptions, Error, Ledger, OnConflict, PurgeReach, PurgeTarget, Reference, compare};
use scorestone_import::{Mode, Options};

use crate::arguments;
use crate::attempt::Attempt;
use crate::book::{Scorebook, Scorecard};
use crate::calls::{self, long, short};
use crate::evidence::{Content, Transcript};
use crate::failure::{Failure, Result};
use crate::import::{self, ImportReport, Paths};
use crate::json::to_python;
use crate::record::{Experiment, Loops};
use crate::terms::{self, Allow};
use crate::view::Viewer;
use crate::views::{History, Verification};
use crate::{run, signing};

type Any<'py> = Bound<'py, PyAny>;
type Keywords<'py> = Bound<'py, PyDict>;

/// The owner of Attempts, Scorecards and experiments. Nothing is visible across Rooms, even by exact id.
#[pyclass(module = "scorestone", frozen)]
pub(crate) struct Room {
    pub(crate) room: scorestone::Room,
    pub(crate) ledger: Ledger,
    /// The object whose `room` method makes it again when it is unpickled.
    pub(crate) parent: Py<PyAny>,
    pub(crate) loops: Loops,
}

impl Room {
    fn shown(&self, raw: bool) -> scorestone::Room {
        if raw { self.room.raw() } else { self.room.clone() }
    }
}

#[pymethods]
impl Room {
    /// The Room's name.
    #[getter]
    fn name(&self) -> &str {
        self.room.name().as_str()
    }

    /// Reads an experiment (`"name"`, `"name~1"`) or a Scorebook or Scorecard id, verified and within the limits.
    ///
    /// Returns None if nothing in this Room goes by `reference`. Limits can only be lowered. With `raw` the board is
    /// as it was certified, without what its Review changed.
    #[pyo3(signature = (reference, *, raw = false, **limits))]
    fn scorebook_bounded(
        &self,
        reference: &Any<'_>,
        raw: bool,
        limits: Option<&Keywords<'_>>,
    ) -> Result<Option<Scorebook>> {
        let wanted: Reference = arguments::id(reference)?;
        let limits = arguments::limits(limits)?;
        Ok(short(reference.py(), || self.shown(raw).scorebook_bounded(wanted, &limits))?.map(Scorebook))
    }

    /// Starts the viewer on 127.0.0.1 and opens a browser, as `scorestone view` does. It returns at once.
    #[pyo3(signature = (reference = None, *, port = 0, open = true, read_only = false, author = None))]
    fn view(
        &self,
        py: Python<'_>,
        reference: Option<&Any<'_>>,
        port: u16,
        open: bool,
        read_only: bool,
        author: Option<String>,
    ) -> Result<Viewer> {
        let board = reference.map(arguments::id).transpose()?;
        Viewer::start(py, &self.room, scorestone_web::Options { board, port, read_only, author }, open)
    }

    /// Reads one Scorecard, verified and within the limits. Returns None if this Room does not own it.
    #[pyo3(signature = (id, **limits))]
    fn scorecard_bounded(&self, id: &Any<'_>, limits: Option<&Keywords<'_>>) -> Result<Option<Scorecard>> {
        let wanted = arguments::id(id)?;
        let limits = arguments::limits(limits)?;
        Ok(short(id.py(), || self.room.scorecard_bounded(wanted, &limits))?.map(Scorecard))
    }

    /// Reads one Attempt, verified and within the limits. Returns None if this Room does not own it.
    #[pyo3(signature = (id, **limits))]
    fn attempt_bounded(&self, id: &Any<'_>, limits: Option<&Keywords<'_>>) -> Result<Option<Attempt>> {
        let wanted = arguments::id(id)?;
        let limits = arguments::limits(limits)?;
        let attempt = short(id.py(), || self.room.attempt_bounded(wanted, &limits))?;
        Ok(attempt.map(|attempt| Attempt { attempt, room: self.room.clone() }))
    }

    /// The ordinary reader of Scorebooks: the same checks, without the ceilings.
    #[pyo3(signature = (reference, *, raw = false))]
    fn scorebook(&self, reference: &Any<'_>, raw: bool) -> Result<Option<Scorebook>> {
        let wanted: Reference = arguments::id(reference)?;
        Ok(short(reference.py(), || self.shown(raw).scorebook(wanted))?.map(Scorebook))
    }

    /// The ordinary reader of Scorecards: the same checks, without the ceilings.
    fn scorecard(&self, id: &Any<'_>) -> Result<Option<Scorecard>> {
        let wanted = arguments::id(id)?;
        Ok(short(id.py(), || self.room.scorecard(wanted))?.map(Scorecard))
    }

    /// The ordinary reader of Attempts: the same checks, without the ceilings.
    fn attempt(&self, id: &Any<'_>) -> Result<Option<Attempt>> {
        let wanted = arguments::id(id)?;
        let attempt = short(id.py(), || self.room.attempt(wanted))?;
        Ok(attempt.map(|attempt| Attempt { attempt, room: self.room.clone() }))
    }

    /// The whole id of the one Attempt whose id starts with `prefix`, as the command's tables show it.
    fn find_attempt(&self, prefix: &Any<'_>) -> Result<Option<String>> {
        let wanted = arguments::id(prefix)?;
        Ok(short(prefix.py(), || self.room.find_attempt(wanted))?.map(|id| id.to_string()))
    }

    /// Iterates over an Attempt's Messages, all of which are verified before this returns.
    fn transcript(&self, py: Python<'_>, attempt: &Attempt) -> Result<Transcript> {
        short(py, || Transcript::open(&self.room, &attempt.attempt))
    }

    /// Opens the Attachment called `name` as a binary stream. All of it is verified before this returns.
    fn attachment<'py>(&self, py: Python<'py>, attempt: &Attempt, name: &str) -> Result<Any<'py>> {
        let found = attempt.attempt.evidence.attachments.iter().find(|attachment| attachment.name == name);
        let found =
            found.ok_or_else(|| Failure::from(Error::NotFound).about(format!("Attachment {name:?}")))?;
        Content::stream(py, long(py, &self.room, |room| Ok(room.attachment(found)?))?)
    }

    /// Opens the exact bytes of a payload or an Attachment as a binary stream. Returns None if there is none.
    #[pyo3(signature = (id, *, unbounded = false))]
    fn content<'py>(&self, id: &Any<'py>, unbounded: bool) -> Result<Option<Any<'py>>> {
        let wanted = arguments::id(id)?;
        let content = long(id.py(), &arguments::ceilings(&self.room, unbounded), |room| {
            room.content(wanted).map_err(Failure::of_care)
        })?;
        content.map(|content| Content::stream(id.py(), content)).transpose()
    }

    /// The experiments, newest first.
    fn experiments<'py>(&self, py: Python<'py>) -> Result<Any<'py>> {
        Ok(to_python(py, &short(py, || self.room.experiments())?)?)
    }

    /// The experiment called `name`, to record into. The first write creates it.
    ///
    /// `prices` is the path of LiteLLM's price table, for Attempts that have tokens and no cost.
    /// `label` names this run and the version that it publishes.
    #[pyo3(signature = (name, prices = None, label = None))]
    fn experiment(
        this: &Bound<'_, Self>,
        name: &str,
        prices: Option<PathBuf>,
        label: Option<&str>,
    ) -> Result<Experiment> {
        let Self { room, loops, .. } = this.get();
        Experiment::new(this.as_any(), room.clone(), loops, name, prices, arguments::label(label)?)
    }

    /// An experiment's versions, its candidates' trends, and the environments that flipped or are flaky.
    ///
    /// Each version is read within the limits. Returns None if nothing is published under `name`. With `raw`
    /// each is as it was certified.
    #[pyo3(signature = (name, *, raw = false, **limits))]
    fn history(
        &self,
        py: Python<'_>,
        name: &str,
        raw: bool,
        limits: Option<&Keywords<'_>>,
    ) -> Result<Option<History>> {
        let limits = arguments::limits(limits)?;
        long(py, &self.shown(raw), |room| {
            Ok(compare::History::bounded(&room.experiment(name)?, &limits)?.map(History))
        })
    }

    /// Certifies the results in files and folders and adds them to experiments: all of them, or none.
    ///
    /// The keywords are the flags of `scorestone import`. What it would warn of is a `scorestone.ResultsWarning`.
    #[pyo3(signature = (
        paths, *, name = None, fresh = false, replace = false, append = false, repetitions = None, scorer = None,
        prices = None, scores_only = false, restore_purged = false, skip_unreadable = false, columns = None,
        candidate = None, candidate_per_folder = false, benchmark = None, pass_at = None, lower_is_better = false,
        dry_run = false, label = None,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn import_results(
        &self,
        py: Python<'_>,
        paths: Paths,
        name: Option<&str>,
        fresh: bool,
        replace: bool,
        append: bool,
        repetitions: Option<&Any<'_>>,
        scorer: Option<import::Scorer>,
        prices: Option<PathBuf>,
        scores_only: bool,
        restore_purged: bool,
        skip_unreadable: bool,
        columns: Option<BTreeMap<String, String>>,
        candidate: Option<String>,
        candidate_per_folder: bool,
        benchmark: Option<String>,
        pass_at: Option<f64>,
        lower_is_better: bool,
        dry_run: bool,
        label: Option<&str>,
    ) -> Result<ImportReport> {
        let (scorer, scorers) = match scorer {
            Some(import::Scorer::ForAll(scorer)) => (Some(scorer), BTreeMap::new()),
            Some(import::Scorer::ByTask(scorers)) => (None, scorers),
            None => Default::default(),
        };
        let options = Options {
            name: arguments::name(name)?,
            label: arguments::label(label)?,
            fresh,
            mode: match (replace, append) {
                (true, true) => return Err(Failure::usage("choose one of replace and append")),
                (true, _) => Mode::Replace,
                (_, true) => Mode::Append,
                _ => Mode::Merge,
            },
            repetitions: arguments::positive("repetitions", repetitions)?,
            scorer,
            scorers,
            prices: short(py, || arguments::prices(prices.as_deref()))?,
            scores_only,
            restore_purged,
            skip_unreadable,
            columns: import::columns(columns.unwrap_or_default())?,
            candidate,
            candidate_per_folder,
            benchmark,
            pass_at,
            lower_is_better,
            dry_run,
        };
        import::import(py, &self.room, &paths, &options)
    }

    /// Runs the cells of an experiment file that lack a verdict, and publishes the experiment.
    ///
    /// The keywords are the flags of `scorestone run`. After Ctrl-C, what has finished is published. With
    /// `check=True` no candidate runs and nothing is recorded: it returns what is wrong with the environments.
    #[pyo3(signature = (
        file, *, jobs = None, redo = None, budget = None, prices = None, shard = None, keep_worlds = false,
        worlds = None, require_confinement = false, label = None, check = false,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn run<'py>(
        &self,
        py: Python<'py>,
        file: PathBuf,
        jobs: Option<&Any<'_>>,
        redo: Option<Vec<String>>,
        budget: Option<f64>,
        prices: Option<PathBuf>,
        shard: Option<&str>,
        keep_worlds: bool,
        worlds: Option<PathBuf>,
        require_confinement: bool,
        label: Option<&str>,
        check: bool,
    ) -> Result<Any<'py>> {
        if check
            && (label.is_some()
                || redo.is_some()
                || budget.is_some()
                || prices.is_some()
                || shard.is_some()
                || keep_worlds)
        {
            return Err(Failure::usage("check goes only with jobs, worlds and require_confinement"));
        }
        if budget.is_some_and(|usd| !(0.0..f64::INFINITY).contains(&usd)) {
            return Err(Failure::usage("budget must be dollars from 0 up"));
        }
        let options = scorestone_run::Options {
            jobs: arguments::positive("jobs", jobs)?.and_then(|jobs| NonZeroUsize::try_from(jobs).ok()),
            label: arguments::label(label)?,
            redo: redo.unwrap_or_default(),
            shard: shard.map(str::parse).transpose().map_err(Failure::usage)?.unwrap_or_default(),
            budget,
            prices: short(py, || arguments::prices(prices.as_deref()))?,
            keep_worlds,
            worlds,
            require_confinement,
            ..Default::default()
        };
        if check {
            return run::check(py, &self.room, file, options);
        }
        Ok(Bound::new(py, run::run(py, &self.room, file, options)?)?.into_any())
    }

    /// Rehashes everything beneath `reference`, or in the whole Room. Damage is reported, not raised.
    ///
    /// So are records over the ceilings, which are checked only with `unbounded`. With `signers`, the path of an
    /// allowed-signers file, it raises unless the version is sound and one of those keys has signed it.
    #[pyo3(signature = (reference = None, *, signers = None, identity = None, at = None, unbounded = false))]
    fn verify(
        &self,
        py: Python<'_>,
        reference: Option<&Any<'_>>,
        signers: Option<PathBuf>,
        identity: Option<&str>,
        at: Option<&str>,
        unbounded: bool,
    ) -> Result<Verification> {
        let reference: Option<Reference> = reference.map(arguments::id).transpose()?;
        if signers.is_none() && identity.or(at).is_some() {
            return Err(Failure::usage("identity and at need signers"));
        }
        long(py, &arguments::ceilings(&self.room, unbounded), |room| match reference {
            Some(reference) => match &signers {
                Some(signers) => signing::verify(room, &reference, signers, identity, at),
                None => Ok(Verification(room.verify(reference)?, None)),
            },
            None if signers.is_some() => Err(Failure::usage("signers needs a reference")),
            // A mistyped path or name is not to pass for a sound, empty Room.
            None if !self.ledger.clone().existing()?.rooms()?.contains(room.name()) => {
                Err(Failure::from(Error::NotFound).about(format!("the Room \"{}\"", room.name())))
            }
            None => Ok(Verification(room.verify_all()?, None)),
        })
    }

    /// Verifies a version, and signs it with the OpenSSH private key in the file `key`.
    ///
    /// If the key has a passphrase and none is given, it is asked for at the terminal.
    #[pyo3(signature = (reference, key, *, passphrase = None, unbounded = false))]
    fn sign<'py>(
        &self,
        reference: &Any<'py>,
        key: PathBuf,
        passphrase: Option<String>,
        unbounded: bool,
    ) -> Result<Any<'py>> {
        let room = arguments::ceilings(&self.room, unbounded);
        signing::sign(reference.py(), &room, &arguments::id(reference)?, &key, passphrase)
    }

    /// A version's signatures, not checked. `export` is a folder to write them to, for `ssh-keygen -Y verify`.
    #[pyo3(signature = (reference, *, export = None, unbounded = false))]
    fn signatures<'py>(
        &self,
        reference: &Any<'py>,
        export: Option<PathBuf>,
        unbounded: bool,
    ) -> Result<Any<'py>> {
        let wanted = arguments::id(reference)?;
        let found = long(reference.py(), &arguments::ceilings(&self.room, unbounded), |room| {
            let found = scorestone_sign::signatures(room, &wanted)?;
            if let Some(folder) = &export {
                found.iter().try_for_each(|signature| signature.export(folder).map(drop))?;
            }
            Ok(found)
        })?;
        Ok(to_python(reference.py(), &found)?)
    }

    /// Copies an experiment, Scorebook or Scorecard and all beneath it into the Room `to`, with ids unchanged.
    ///
    /// The keywords are the flags of `scorestone copy`, with `name` for `--as`. With `dry_run` it returns what the
    /// merge would do, and the leaderboard under `board`.
    #[pyo3(signature = (
        reference, to, *, name = None, merge = false, replace = false, scores_only = false, restore_purged = false,
        unbounded = false, allow = None, candidate = None, author = None, rules = None, dry_run = false,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn copy<'py>(
        &self,
        reference: &Any<'py>,
        to: &Self,
        name: Option<&str>,
        merge: bool,
        replace: bool,
        scores_only: bool,
        restore_purged: bool,
        unbounded: bool,
        allow: Option<Allow>,
        candidate: Option<String>,
        author: Option<String>,
        rules: Option<PathBuf>,
        dry_run: bool,
    ) -> Result<Any<'py>> {
        let py = reference.py();
        let reference: Reference = arguments::id(reference)?;
        if !merge && (allow.is_some() || candidate.is_some() || rules.is_some() || dry_run) {
            return Err(Failure::usage("allow, candidate, rules and dry_run need merge"));
        }
        let terms = terms::terms(allow, candidate, author, rules.as_deref())?;
        let merge = match (merge, replace) {
            (true, true) => Some(OnConflict::Replace),
            (true, false) => Some(OnConflict::Refuse),
            (false, true) => return Err(Failure::usage("replace needs merge")),
            (false, false) => None,
        };
        let options = CopyOptions { name: arguments::name(name)?, merge, scores_only, restore_purged };
        let from = arguments::ceilings(&self.room, unbounded);
        if dry_run {
            let preview =
                long(py, &from, |from| Ok(from.preview_submission(reference, &to.room, &options, &terms)?))?;
            return Ok(to_python(py, &preview)?);
        }
        let copied = calls::watched(py, |watcher| {
            let [from, to] = [&from, &to.room].map(|room| room.watched(watcher.clone()));
            match merge {
                Some(_) => Ok(from.submit_to(reference, &to, &options, &terms)?),
                None => from.copy_to(reference, &to, &options).map_err(Failure::of_care),
            }
        })?;
        if let Some(name) =
            copied.name.as_ref().filter(|_| merge.is_none() && copied.current != Some(copied.id))
        {
            let id = copied.id;
            let warning = format!(
                "\"{name}\" was not changed: it has moved on from {id}; its experiment's restore(\"{id}\") goes back"
            );
            import::warn(py, [warning])?;
        }
        Ok(to_python(py, &copied)?)
    }

    /// Removes for good an Assessment's reason, or an Attempt's evidence and the reasons of Assessments about it.
    ///
    /// Every id stays as it is. What others share stays, with a `ResultsWarning`, unless `shared` is true.
    #[pyo3(signature = (id, *, shared = false, unbounded = false))]
    fn purge<'py>(&self, id: &Any<'py>, shared: bool, unbounded: bool) -> Result<Any<'py>> {
        let py = id.py();
        let wanted = arguments::id(id)?;
        let reach = if shared { PurgeReach::SharedToo } else { PurgeReach::Own };
        let room = arguments::ceilings(&self.room, unbounded);
        let purged = long(py, &room, |room| {
            purge_target(room, wanted)
                .and_then(|target| room.purge_target(target, reach))
                .map_err(Failure::of_care)
        })?;
        let kept = purged.kept.iter().map(scorestone_render::shared_evidence);
        let warning = |kept| format!("it shares {kept}; that stays unless you pass shared=True");
        import::warn(py, kept.map(warning))?;
        Ok(to_python(py, &purged)?)
    }

    /// What of an Attempt's or an Assessment's evidence others have too, and who those are.
    #[pyo3(signature = (id, *, unbounded = false))]
    fn shared_evidence<'py>(&self, id: &Any<'py>, unbounded: bool) -> Result<Any<'py>> {
        let wanted = arguments::id(id)?;
        let room = arguments::ceilings(&self.room, unbounded);
        let shared = long(id.py(), &room, |room| {
            purge_target(room, wanted).and_then(|target| room.shared_by(target)).map_err(Failure::of_care)
        })?;
        Ok(to_python(id.py(), &shared)?)
    }

    /// Frees whatever no experiment, version or pending Attempt keeps.
    #[pyo3(signature = (*, dry_run = false, unbounded = false))]
    fn gc<'py>(&self, py: Python<'py>, dry_run: bool, unbounded: bool) -> Result<Any<'py>> {
        let room = arguments::ceilings(&self.room, unbounded);
        Ok(to_python(py, &long(py, &room, |room| room.gc(dry_run).map_err(Failure::of_care))?)?)
    }

    fn __repr__(&self) -> String {
        format!("<scorestone.Room {:?}>", self.name())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (self.parent.getattr(py, "room")?, (self.name(),)).into_pyobject(py)
    }
}

fn purge_target(room: &scorestone::Room, id: scorestone::ContentId) -> scorestone::Result<PurgeTarget> {
    room.find_purge_target(id.0.into())?.ok_or(Error::NotFound)
}
