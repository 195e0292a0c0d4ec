//! One instance as an Attempt, from whichever of its files there are.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use scorestone::record::Fault;
use scorestone::{Digest, NewAttachment};

use super::summary::Status;
use super::trajectory::{self, Exit, Subjects};
use crate::base::{
    Execution, Json, Object, Out, Unreadable, metadata_attachment, nanodollars, quoted, read_file,
};
use crate::formats::described::{Header, Trial};

/// The most bytes that are kept of a patch or a log.
const MOST_BYTES: u64 = 256 << 20;

const DID_NOT_APPLY: &[u8] = b">>>>> Patch Apply Failed";

/// The harness's folder for an instance, with those of its files that are always read.
pub(super) struct Logs {
    folder: PathBuf,
    report: Option<PathBuf>,
    patch: Option<PathBuf>,
    test_output: Option<PathBuf>,
    bytes: u64,
}

impl Logs {
    pub(super) fn in_folder(folder: PathBuf) -> Self {
        let mut bytes = 0;
        let [report, patch, test_output] = ["report.json", "patch.diff", "test_output.txt"].map(|name| {
            let file = folder.join(name);
            bytes += file.metadata().ok().filter(Metadata::is_file)?.len();
            Some(file)
        });
        Self { folder, report, patch, test_output, bytes }
    }
}

/// All that a run has of one instance.
#[derive(Default)]
pub(super) struct Entry {
    pub(super) id: String,
    pub(super) logs: Option<Logs>,
    pub(super) trajectory: Option<PathBuf>,
    /// As the run's summary lists it.
    pub(super) status: Option<Status>,
    /// Whether the summary is a published one, which no report overrides.
    pub(super) is_published: bool,
    /// Its part of a file that has many.
    pub(super) report: Option<Vec<u8>>,
    /// From the predictions.
    pub(super) patch: Option<String>,
    pub(super) fingerprint: Option<Digest>,
    pub(super) former_origins: Vec<Digest>,
}

impl Entry {
    /// The size of its files.
    pub(super) fn bytes(&self) -> usize {
        let trajectory = self.trajectory.as_ref().and_then(|file| file.metadata().ok());
        let files = self.logs.as_ref().map_or(0, |logs| logs.bytes) + trajectory.map_or(0, |file| file.len());
        files as usize + self.patch.as_ref().map_or(0, String::len)
    }

    /// Where to look if it cannot be read.
    pub(super) fn file(&self) -> Option<PathBuf> {
        self.logs.as_ref()?.report.clone()
    }

    pub(super) fn read(
        mut self,
        execution: Execution,
        header: &Header,
        subjects: &Subjects,
        out: &mut Out<'_>,
    ) -> Result<(), Unreadable> {
        let former_origins = std::mem::take(&mut self.former_origins);
        let mut trial = Trial { fingerprint: self.fingerprint, former_origins, ..Trial::default() };
        let mut header = header.clone();
        let exit = self.add_trajectory(&mut trial, &mut header, subjects, out);
        let record = match self.record() {
            // The harness itself counts a damaged report as an error.
            Err(_) if self.status == Some(Status::Errored) => None,
            record => record?,
        };
        let report = Json::parse(record.as_deref().unwrap_or(b"null"))?.object();
        let details = Json::parse(self.report.as_deref().unwrap_or(b"null"))?;
        trial.usage.nanodollars = trial.usage.nanodollars.or(nanodollars(details.get("cost")));
        add_checks(&report, &mut trial);

        let patch = self.logs.as_ref().and_then(|logs| kept(logs.patch.as_ref()?, out));
        let patch = patch.or(self.patch.take().or(exit.patch).map(String::into_bytes));
        let is_empty = patch.as_ref().is_some_and(|patch| patch.trim_ascii().is_empty());
        let reported = report.get("resolved").flag();
        let Some(graded) = self.grade(reported, is_empty, out) else {
            out.planned(execution);
            return Ok(());
        };
        trial.passed = Some(graded == Ok(true));
        let is_broken = report.get("infra_failure").flag() == Some(true);
        trial.fault =
            exit.fault.or(is_broken.then_some(Fault::Setup)).or(graded.err()).filter(|_| graded != Ok(true));

        let metadata = [("repo", repository(&self.id)), ("exit_status", exit.status)];
        let metadata: Vec<_> =
            metadata.into_iter().filter_map(|(key, text)| Some((key, quoted(&text?)))).collect();
        let metadata =
            metadata.iter().filter_map(|(key, json)| Some((*key, Json::parse(json.as_bytes()).ok()?)));
        trial.attachments.extend(metadata_attachment(metadata));
        trial
            .attachments
            .extend(patch.filter(|_| !is_empty).map(|patch| NewAttachment::bytes("agent/patch.diff", patch)));
        let output = self.logs.as_ref().and_then(|logs| kept(logs.test_output.as_ref()?, out));
        trial
            .attachments
            .extend(output.map(|output| NewAttachment::bytes("verifier/test_output.txt", output)));
        trial.attachments.extend(record.map(|record| NewAttachment::json("source.json", record)));
        trial.certify(execution, &header, out)
    }

    /// Its report without the wrapper.
    fn record(&self) -> Result<Option<Vec<u8>>, Unreadable> {
        let Some(json) =
            self.file().map(|file| read_file(&file)).transpose()?.or_else(|| self.report.clone())
        else {
            return Ok(None);
        };
        let whole = Json::parse(&json)?;
        let report = whole.get(&self.id).or(whole);
        report.get("resolved").flag().ok_or("its report does not say whether it is resolved")?;
        Ok(Some(report.bytes().into()))
    }

    /// Whether it is resolved, or why nobody knows. `None` if it was not submitted.
    fn grade(
        &self,
        reported: Option<bool>,
        has_empty_patch: bool,
        out: &mut Out<'_>,
    ) -> Option<Result<bool, Fault>> {
        let listed = match self.status {
            Some(Status::Resolved) => Some(true),
            Some(Status::Failed | Status::EmptyPatch) => Some(false),
            _ => (self.is_published && reported.is_some()).then_some(false),
        };
        if listed.zip(reported).is_some_and(|(listed, reported)| listed != reported) {
            out.warn("an instance's report disagrees with the run's list of resolved instances, and the list counts");
        }
        if let Some(resolved) = listed.or(reported) {
            return Some(Ok(resolved));
        }
        let log = self.logs.as_ref().map(|logs| logs.folder.join("run_instance.log"));
        let log = log.filter(|file| file.is_file()).and_then(|file| kept(&file, out)).unwrap_or_default();
        if has_empty_patch || memchr::memmem::find(&log, DID_NOT_APPLY).is_some() {
            return Some(Ok(false));
        }
        match self.status {
            Some(Status::NotSubmitted) => None,
            None if self.logs.is_none() => Some(Err(Fault::Unscored)),
            _ => Some(Err(Fault::Verifier)),
        }
    }

    /// A trajectory that cannot be read does not cost the verdict.
    fn add_trajectory(
        &self,
        trial: &mut Trial,
        header: &mut Header,
        subjects: &Subjects,
        out: &mut Out<'_>,
    ) -> Exit {
        let Some(file) = &self.trajectory else { return Exit::default() };
        let read = read_file(file).and_then(|json| {
            let exit = Object::parse(&json).and_then(|parsed| {
                if let Some(own) = subjects.of(&parsed) {
                    header.subject = own.counted_as(&header.subject);
                }
                trajectory::read(&parsed, json.len(), trial)
            });
            trial.attachments.push(NewAttachment::json("agent/trajectory.json", json));
            exit
        });
        read.inspect_err(|cause| out.warn(format!("a trajectory is not in the transcript: {}", cause.0)))
            .unwrap_or_default()
    }
}

fn kept(file: &Path, out: &mut Out<'_>) -> Option<Vec<u8>> {
    if file.metadata().is_ok_and(|file| file.len() > MOST_BYTES) {
        out.left_behind("patches and logs over 256 MiB");
        return None;
    }
    fs::read(file).inspect_err(|cause| out.warn(format!("a patch or a log is left out: {cause}"))).ok()
}

/// The two other groups of tests have no say in the verdict.
fn add_checks(report: &Object<'_>, trial: &mut Trial) {
    let groups = report.get("tests_status").object();
    for group in ["FAIL_TO_PASS", "PASS_TO_PASS"] {
        for (list, passed) in [("success", true), ("failure", false)] {
            for test in groups.get(group).get(list).items() {
                trial.check(format!("{group} {}", test.text()), passed);
            }
        }
    }
}

/// `owner/name` from `owner__name-123`.
fn repository(id: &str) -> Option<String> {
    let (owner, rest) = id.split_once("__")?;
    let (name, number) = rest.rsplit_once('-')?;
    number.parse::<u64>().is_ok().then(|| format!("{owner}/{name}"))
}
