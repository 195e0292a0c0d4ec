//! One run: who ran, on which instances, and how many there are.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use scorestone::Digest;

use super::instance::{Entry, Logs};
use super::layout::{DETAILS, Files};
use super::summary::{Status, Summary};
use super::trajectory::{Subjects, TOOL};
use crate::base::{
    Json, Object, Place, Source, Unreadable, check_plan, extension_of, file_name, folder_of, has_keys,
    head_of, read_file, stem, unnamed_place, unnamed_task,
};
use crate::formats::described::{Figure, Header, Rows, Subject, is_submission, read_beside};

/// The leaderboard's folders, each with the split that it is scored on and the size of that.
const SPLITS: [(&str, &str, Option<u64>); 6] = [
    ("verified", "swe-bench-verified", Some(500)),
    ("bash-only", "swe-bench-verified", Some(500)),
    ("lite", "swe-bench-lite", Some(300)),
    ("test", "swe-bench-full", Some(2294)),
    ("multilingual", "swe-bench-multilingual", Some(300)),
    ("multimodal", "swe-bench-multimodal", None),
];

struct Run {
    header: Arc<Header>,
    subjects: Arc<Subjects>,
    /// The same without the user's name for the candidate, where that is a part of the run's key.
    unstated: Option<Header>,
    fingerprint: Option<Digest>,
    files: Files,
    summary: Summary,
    reports: BTreeMap<String, Vec<u8>>,
    /// Whether the summary names all its instances, so that a prediction or a trajectory adds none.
    is_closed: bool,
    queued: BTreeSet<String>,
    /// Whether each resolved instance so far has a file or a prediction.
    has_files: Option<bool>,
}

pub(super) fn read(files: Files, source: &mut Source<'_>) -> Result<(), Unreadable> {
    let mut run = Run::open(files, source)?;
    run.header.announce(source)?;
    if let Some(file) = run.files.predictions.clone() {
        run.queue_predicted(&file, source)?;
    }
    let listed = run.summary.statuses.keys().chain(run.reports.keys()).chain(run.files.instances.keys());
    for id in listed.cloned().collect::<BTreeSet<_>>() {
        run.queue(id, None, source)?;
    }
    run.queue_unnamed(source).inspect_err(|_| source.discard())
}

impl Run {
    fn open(files: Files, source: &mut Source<'_>) -> Result<Self, Unreadable> {
        let mut summary = Summary::default();
        files.summaries.iter().try_for_each(|file| summary.add(file))?;
        let reports = files.reports.as_deref().map(reports_in).transpose()?.unwrap_or_default();
        if files.summaries.is_empty() && files.reports.as_ref().is_some_and(|file| file.ends_with(DETAILS)) {
            for (id, details) in &reports {
                let is_resolved = Json::parse(details)?.get("resolved").flag() == Some(true);
                summary.set(
                    id.clone(),
                    if is_resolved { Status::Resolved } else { Status::Failed },
                    DETAILS,
                )?;
            }
        }
        let is_submitted = is_submission(&files.name);
        let above = stem(&folder_of(&files.folder));
        // Other benchmarks borrow these folders' names.
        let fits = |size: &Option<u64>| size.zip(summary.size).is_none_or(|(usual, stated)| usual == stated);
        let split =
            SPLITS.into_iter().find(|(folder, _, size)| is_submitted && *folder == above && fits(size));
        summary.size = summary.size.or(split.and_then(|(.., size)| size));

        let trajectories = || files.instances.values().filter_map(|instance| instance.trajectory.as_deref());
        let subjects = Arc::<Subjects>::default();
        let by_name = Subject::unknown(TOOL, &files.name);
        let subject = if is_submitted {
            by_name.submitted_as(&files.name)
        } else {
            match trajectories()
                .filter_map(|file| subjects.in_file(file))
                .dedup_by(|a, b| a.candidate() == b.candidate())
                .at_most_one()
            {
                Ok(subject) => subject.unwrap_or(by_name),
                Err(_) => {
                    source.warn(
                        "a run's trajectories differ in their set-ups, so it is named after its folder",
                    );
                    by_name
                }
            }
        };
        let has_id = is_submitted || files.has_run_id;
        let size = summary.size.filter(|_| is_submitted).unwrap_or(0);
        let first = trajectories().find_map(|file| read_file(file).ok()).filter(|_| !has_id);
        let key = first
            .as_ref()
            .map_or_else(|| Digest::of([files.name.as_bytes(), &size.to_le_bytes()]), |it| Digest::of([it]));
        let share =
            |size: u64| Figure { metric: "resolved", value: summary.resolved().count() as f64 / size as f64 };
        let mut header = Header {
            benchmark: Some(split.map_or("swe-bench", |(_, benchmark, _)| benchmark).into()),
            figure: summary.size.filter(|_| !summary.statuses.is_empty()).map(share),
            ..Header::new(TOOL, "resolved", key, subject)
        };

        // Only a folder's name tells such a run, and many are called `results`.
        let is_anonymous = !has_id && first.is_none();
        let unstated = source.candidate().filter(|_| is_anonymous).map(|candidate| {
            let unstated = header.clone();
            header.key = Digest::of([key.as_ref(), candidate.as_bytes()]);
            unstated
        });
        let fingerprint = is_anonymous.then(|| fingerprint(&files, &summary, &reports));
        let is_closed = summary.size.is_some_and(|size| summary.statuses.len() as u64 >= size);
        Ok(Self {
            header: header.into(),
            subjects,
            unstated,
            fingerprint,
            files,
            summary,
            reports,
            is_closed,
            queued: BTreeSet::new(),
            has_files: None,
        })
    }

    fn queue_predicted(&mut self, file: &Path, source: &mut Source<'_>) -> Result<(), Unreadable> {
        let is_of_lines = extension_of(file) == "jsonl" || has_keys(&head_of(file), &[&["instance_id"]]);
        let rows = if is_of_lines { Rows::Lines(file.into()) } else { Rows::Array(file.into(), Vec::new()) };
        rows.each(|place, row| {
            let prediction = row.and_then(|row| {
                let row = Object::parse(&row)?;
                Ok((row.get("instance_id").name(), row.get("model_patch").text().into_owned()))
            });
            match prediction {
                Ok((Some(id), patch)) => self.queue(id, Some(patch), source),
                Ok((None, _)) => Ok(()),
                Err(cause) => source.work(place, 0, move |_| Err(cause)),
            }
        })
    }

    fn queue(
        &mut self,
        id: String,
        patch: Option<String>,
        source: &mut Source<'_>,
    ) -> Result<(), Unreadable> {
        let files = self.files.instances.remove(&id).unwrap_or_default();
        let status = self.summary.statuses.get(&id).copied();
        if (self.is_closed && status.is_none() && files.logs.is_none()) || !self.queued.insert(id.clone()) {
            return Ok(());
        }
        if status == Some(Status::Resolved) {
            let has_any = patch.is_some()
                || files.logs.is_some()
                || files.trajectory.is_some()
                || self.reports.contains_key(&id);
            *self.has_files.get_or_insert(true) &= has_any;
        }
        // An id is its instance's whole definition, in every split.
        let definition = unnamed_place(&id).is_none().then(|| Digest::of([TOOL, &id]));
        let execution = self.header.execution(&id, definition, 0);
        let entry = Entry {
            logs: files.logs.map(Logs::in_folder),
            trajectory: files.trajectory,
            status: status.or(self.summary.rest_failed.then_some(Status::Failed)),
            is_published: self.summary.rest_failed,
            report: self.reports.remove(&id),
            patch,
            fingerprint: self.fingerprint,
            former_origins: self
                .unstated
                .iter()
                .map(|header| header.execution(&id, None, 0).slot.origin)
                .collect(),
            id,
        };
        let place = entry
            .file()
            .map_or_else(|| Place::Part(entry.id.as_str().into()), |file| Place::File(file.into(), None));
        let (header, subjects) = (self.header.clone(), self.subjects.clone());
        source.work(place, entry.bytes(), move |out| entry.read(execution, &header, &subjects, out))
    }

    /// The instances that the run counts, and that none of its files names.
    fn queue_unnamed(&mut self, source: &mut Source<'_>) -> Result<(), Unreadable> {
        let Some(size) = self.summary.size else {
            // Predictions and logs that have every resolved instance are taken to have the others too.
            let is_whole = !self.summary.rest_failed || self.has_files == Some(true);
            let cause = "its results list neither the failed instances nor how many there are; keep the submission's \
                         resolved_by_repo.json beside them, or its logs or predictions in the folder above";
            return if is_whole { Ok(()) } else { Err(cause.into()) };
        };
        check_plan(size, self.queued.len())?;
        if self.queued.len() as u64 > size && !self.is_closed {
            return Err(format!(
                "it is scored on {size} instances, and its files name {}",
                self.queued.len()
            )
            .into());
        }
        let named = source.named_tasks();
        let named =
            named.iter().filter(|id| !self.queued.contains(&***id)).map(|id| id.to_string()).collect_vec();
        let places = (self.queued.len() + named.len()) as u64 + 1..=size;
        self.is_closed = false;
        for id in named.into_iter().chain(places.map(|place| unnamed_task(place, size))) {
            if !self.summary.rest_failed {
                self.summary.statuses.insert(id.clone(), Status::NotSubmitted);
            }
            self.queue(id, None, source)?;
        }
        Ok(())
    }
}

/// The reports in a file, by instance.
fn reports_in(file: &Path) -> Result<BTreeMap<String, Vec<u8>>, Unreadable> {
    let json = read_beside(file)?;
    let reports = Object::parse(&json)?;
    if reports.get("resolved").flag().is_some() {
        return Err(format!(
            "{} does not name its instance; keep it in a folder of that name, as report.json",
            file_name(file)
        )
        .into());
    }
    Ok(reports.iter().map(|(id, report)| (id.to_owned(), report.bytes().into())).collect())
}

/// What tells two runs of one name apart, and not two copies of a run.
fn fingerprint(files: &Files, summary: &Summary, reports: &BTreeMap<String, Vec<u8>>) -> Digest {
    let logs = files.instances.values().filter_map(|instance| instance.logs.as_ref());
    let logs = logs
        .flat_map(|logs| ["report.json", "patch.diff"].map(|name| Digest::of([head_of(&logs.join(name))])));
    Digest::of(logs.chain([Digest::of(summary.resolved()), Digest::of(reports.values())]))
}
