//! Finding the files of a run, as the harness, the agents and the leaderboard lay them out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::summary::{has_reports, is_run_report, is_summary};
use super::trajectory::instance_of;
use crate::base::{Unreadable, entries, extension_of, file_name, folder_of, has_keys, head_of, stem};

const REPORT: &str = "report.json";
const RESULTS: &str = "results/results.json";
pub(super) const DETAILS: &str = "per_instance_details.json";
const HARNESS_LOGS: &str = "logs/run_evaluation";

/// The folders of a run that have a folder or a file for each instance.
const OF_REPORTS: [&str; 3] = ["", "logs", "eval_outputs"];
const TRAJECTORIES: &str = "trajs";

const PREDICTIONS: [&str; 7] = [
    "all_preds.jsonl",
    "preds.json",
    "all_preds.json",
    "preds.jsonl",
    "predictions.jsonl",
    "predictions.json",
    "trajs/preds.json",
];

/// What the files of one instance are.
#[derive(Default)]
pub(super) struct Instance {
    /// The harness's folder for it.
    pub(super) logs: Option<PathBuf>,
    pub(super) trajectory: Option<PathBuf>,
}

#[derive(Default)]
pub(super) struct Files {
    /// That of the run's folder or file.
    pub(super) name: String,
    /// Whether that is the harness's `MODEL.RUN`, which names the run wherever it is.
    pub(super) has_run_id: bool,
    pub(super) folder: PathBuf,
    pub(super) instances: BTreeMap<String, Instance>,
    pub(super) summaries: Vec<PathBuf>,
    /// A file with reports, or with the leaderboard's details, by instance.
    pub(super) reports: Option<PathBuf>,
    pub(super) predictions: Option<PathBuf>,
}

pub(super) fn is_predictions(head: &[u8]) -> bool {
    let is_of_patches = memchr::memmem::find(head, b"\"model_patch\"").is_some();
    let has_verdicts = has_keys(head, &[&["resolved"], &["[]/resolved"]]);
    is_of_patches && !has_verdicts && memchr::memmem::find(head, b"\"model_name_or_path\"").is_some()
}

pub(super) fn has_verdicts(file: &Path) -> bool {
    let head = head_of(file);
    is_summary(file, &head) || has_reports(&head) || file.ends_with(DETAILS)
}

fn inside(folder: &Path) -> Vec<PathBuf> {
    entries(folder).unwrap_or_default()
}

/// Whether this is the harness's folder for the instance of its name.
fn is_evaluated(folder: &Path) -> bool {
    let head = head_of(&folder.join(REPORT));
    !head.is_empty() && has_reports(&head) && has_keys(&head, &[&[&file_name(folder)], &["resolved"]])
}

fn run_reports(folder: &Path) -> Vec<PathBuf> {
    let mut files = inside(folder);
    files.retain(|file| extension_of(file) == "json" && is_run_report(&head_of(file)));
    files
}

/// The trajectory that `entry` is, or has under its own name.
fn trajectory_at(entry: &Path) -> Option<(String, PathBuf)> {
    let name = file_name(entry);
    let own = [".traj.json", ".traj"].map(|end| entry.join(format!("{name}{end}")));
    let file = [entry.to_owned()]
        .into_iter()
        .chain(own)
        .find(|file| instance_of(file).is_some() && file.is_file())?;
    Some((instance_of(&file)?, file))
}

pub(super) fn is_run(folder: &Path) -> bool {
    let has_trajectories =
        |part: &str| inside(&folder.join(part)).iter().any(|it| trajectory_at(it).is_some());
    OF_REPORTS.iter().any(|part| inside(&folder.join(part)).iter().any(|entry| is_evaluated(entry)))
        || folder.join(DETAILS).is_file()
        || (folder.join(RESULTS).is_file() && has_verdicts(&folder.join(RESULTS)))
        || (["", TRAJECTORIES].into_iter().any(has_trajectories) && !run_reports(folder).is_empty())
}

/// Whether a folder is a run with just one report, so that naming a part of it means the same run.
fn is_only_run(folder: &Path) -> bool {
    is_run(folder) && run_reports(folder).len() == 1
}

/// The folder `logs/run_evaluation/RUN/MODEL` that the harness wrote with its report `MODEL.RUN.json`.
pub(super) fn logs_of(report: &Path) -> Option<PathBuf> {
    let name = stem(report);
    let logs = report.with_file_name(HARNESS_LOGS);
    let splits = name.match_indices('.').map(|(dot, _)| (&name[..dot], &name[dot + 1..]));
    splits
        .filter(|(model, run)| !model.is_empty() && !run.is_empty())
        .map(|(model, run)| logs.join(run).join(model))
        .find(|logs| logs.is_dir())
}

impl Files {
    pub(super) fn of_folder(folder: &Path) -> Result<Self, Unreadable> {
        let above = folder_of(folder);
        if OF_REPORTS.contains(&&*stem(folder)) && is_run(&above) {
            return Self::of_folder(&above);
        }
        let mut files = Self { name: stem(folder), folder: folder.into(), ..Self::default() };
        files.summaries = run_reports(folder);
        let all_logs = folder_of(&above);
        if stem(&all_logs) == "run_evaluation" {
            let workspace = folder_of(&folder_of(&all_logs));
            files.name = format!("{}.{}", files.name, stem(&above));
            files.has_run_id = true;
            let report = workspace.join(format!("{}.json", files.name));
            if report.is_file() && is_only_run(&workspace) {
                return Self::of_folder(&workspace);
            }
            files.summaries.extend(Some(report).filter(|report| report.is_file()));
        }
        // What the leaderboard has published overrides the submitter's own evaluation.
        if has_verdicts(&folder.join(RESULTS)) {
            files.summaries = vec![folder.join(RESULTS)];
        }
        files.reports = Some(folder.join(DETAILS)).filter(|file| file.is_file());
        files.add_beside(folder)?;
        files.add_harness_logs()?;
        Ok(files)
    }

    pub(super) fn of_file(file: &Path) -> Result<Self, Unreadable> {
        let folder = folder_of(file);
        if stem(&folder) == "results" && file.ends_with("results.json") {
            return Self::of_folder(&folder_of(&folder));
        }
        let is_plain = ["report", "results", "per_instance_details"].contains(&&*stem(file));
        let name = if is_plain { stem(&folder) } else { stem(file) };
        let mut files = Self { has_run_id: !is_plain && name.contains('.'), name, folder, ..Self::default() };
        if is_summary(file, &head_of(file)) {
            if is_only_run(&files.folder) {
                return Self::of_folder(&files.folder);
            }
            files.summaries.push(file.into());
            files.add_harness_logs()?;
            // Where a folder has the reports of several runs, nothing tells whose its other files are.
            if run_reports(&files.folder).len() <= 1 {
                let folder = files.folder.clone();
                files.add_beside(&folder)?;
            }
        } else if file.ends_with(REPORT) && is_evaluated(&files.folder) {
            let own = files.folder.clone();
            files = Self::of_folder(&folder_of(&own))?;
            files.instances.retain(|id, _| *id == stem(&own));
            files = Self { summaries: Vec::new(), reports: None, predictions: None, ..files };
        } else if file.ends_with(DETAILS) {
            return Self::of_folder(&files.folder);
        } else {
            files.reports = Some(file.into());
        }
        Ok(files)
    }

    fn add_harness_logs(&mut self) -> Result<(), Unreadable> {
        let logs: Vec<_> = self.summaries.iter().filter_map(|report| logs_of(report)).collect();
        logs.iter().try_for_each(|logs| self.add_instances(logs))
    }

    fn add_beside(&mut self, folder: &Path) -> Result<(), Unreadable> {
        let parts = OF_REPORTS.into_iter().chain([TRAJECTORIES]).map(|part| folder.join(part));
        parts.filter(|part| part.is_dir()).try_for_each(|part| self.add_instances(&part))?;
        self.predictions = PREDICTIONS.into_iter().map(|name| folder.join(name)).find(|file| file.is_file());
        Ok(())
    }

    fn add_instances(&mut self, folder: &Path) -> Result<(), Unreadable> {
        for entry in entries(folder)? {
            if let Some((id, file)) = trajectory_at(&entry) {
                self.instances.entry(id).or_default().trajectory = Some(file);
            }
            let name = file_name(&entry);
            let has = |file: &str| entry.join(file).is_file();
            // A damaged report still belongs to the run, but other folders have files of that name too.
            let is_instance =
                name.contains("__") && [REPORT, "patch.diff", "run_instance.log"].into_iter().any(has);
            if is_instance || is_evaluated(&entry) {
                let logs = &mut self.instances.entry(name).or_default().logs;
                if logs.is_none() || has(REPORT) {
                    *logs = Some(entry);
                }
            }
        }
        Ok(())
    }
}
