//! tau-bench: an array of results, whose set-up only the file's name tells.

use std::path::Path;

use scorestone::Digest;
use scorestone::record::Ending;

use super::described::{Description, Header, Listing, Paths, Plan, Rows, Subject, Trial};
use super::table::plain_origin;
use crate::base::{Claim, Format, Object, Out, Probe, Setup, Unreadable, compact, file_name, has_keys, stem};

const TOOL: &str = "tau-bench";
const STRATEGIES: [&str; 4] = ["tool-calling", "act", "react", "few-shot"];

pub(super) const FORMAT: Format = Format {
    name: TOOL,
    numbers_are_positions: true,
    is_table_too: true,
    claims_folder: |_| false,
    claims_file,
    read: |path, source| DESCRIPTION.read(path, source),
};

const DESCRIPTION: Description = Description {
    open,
    task: |row| row.get("task_id").name(),
    repetition: Some(|row| row.get("trial").count()),
    paths: Paths {
        definition: &["info.task.instruction"],
        identity: &["traj"],
        reward: &["reward"],
        messages: &[("traj", "user")],
        ..Paths::NONE
    },
    particular,
};

fn claims_file(file: &Probe<'_>) -> Claim {
    Claim::source_if(has_keys(file.head, &[&["[]/task_id", "[]/reward", "[]/info", "[]/traj"]]))
}

fn open(path: &Path) -> Result<(Header, Listing), Unreadable> {
    let rows = Rows::Array(path.into(), Vec::new());
    let name = name_of(path);
    let domain = domain(&rows)?;
    // The tool's own name has the time in it, and stays while the file grows.
    let (subject, key) = match subject(&name) {
        Some(subject) => (subject, Digest::of([&name])),
        None => {
            let bare = domain.as_ref().and_then(|domain| name.strip_suffix(&format!("-{domain}")));
            (Subject::unknown(TOOL, bare.unwrap_or(&name)), content(&rows)?)
        }
    };
    let benchmark = domain.map(|domain| format!("tau-{domain}").into());
    Ok((
        Header { benchmark, ..Header::new(TOOL, "reward", key, subject) },
        Listing::of([rows], Plan::default()),
    ))
}

/// A slash in the simulated user's model puts the start of the tool's own name into a folder's.
fn name_of(path: &Path) -> String {
    let folders = path.ancestors().skip(1).take(2).map(file_name);
    let mut name = stem(path);
    for folder in folders.filter(|_| subject(&stem(path)).is_none()) {
        name = format!("{folder}/{name}");
        if subject(&name).is_some() {
            return name;
        }
    }
    stem(path)
}

/// From `STRATEGY-MODEL-TEMPERATURE_range_FROM-TO_user-MODEL-STRATEGY_TIME`.
fn subject(name: &str) -> Option<Subject> {
    let (agent, rest) = name.split_once("_range_")?;
    let strategy = STRATEGIES.into_iter().find(|strategy| agent.starts_with(&format!("{strategy}-")))?;
    let (model, temperature) = agent[strategy.len() + 1..].rsplit_once('-')?;
    let (user, _) = rest.split_once("_user-")?.1.rsplit_once('_')?;
    let mut setup = Setup::default();
    if strategy != STRATEGIES[0] {
        setup.set_text("strategy", strategy);
    }
    setup.set_text("temperature", &temperature.parse::<f64>().ok()?.to_string());
    setup.set_text("simulator", user.strip_suffix("-llm").unwrap_or(user));
    Some(Subject::new(TOOL, model, Some(model.into()), &setup))
}

/// The policy that starts each conversation has a title such as "# Airline Agent Policy".
fn domain(rows: &Rows) -> Result<Option<String>, Unreadable> {
    let policy = rows.find(|row| row.get("traj").items().next()?.get("content").name())?;
    let title = policy.unwrap_or_default().trim_start().lines().next().unwrap_or_default().to_lowercase();
    Ok(title.strip_prefix("# ").and_then(|title| title.strip_suffix(" agent policy")).map(str::to_owned))
}

/// A file that someone has renamed is finished, so its results tell it from others.
fn content(rows: &Rows) -> Result<Digest, Unreadable> {
    let mut digest = Digest::of([TOOL]);
    rows.each(|_, row| {
        digest = Digest::of([digest.as_ref(), &compact(&row.unwrap_or_default())]);
        Ok(())
    })?;
    Ok(digest)
}

fn particular(row: &Object<'_>, _: &Header, trial: &mut Trial, out: &mut Out<'_>) {
    // Release 0.1.0 read these files as tables, given a candidate.
    if let Some((candidate, number)) = out.candidate().zip(row.get("trial").count()) {
        trial.former_origins.push(plain_origin(candidate, &row.get("task_id").text(), number));
    }
    let info = row.get("info").object();
    if let Some(error) = info.get("error").name() {
        return trial.raised("", format!("{error}\n\n{}", info.get("traceback").text()).trim_end().into());
    }
    // The reward is worked out when the conversation ends, and not at the limit of steps.
    let grading = info.get("reward_info");
    if info.keys().any(|key| key == "reward_info") {
        trial.ending = Some(if grading.is_null() { Ending::Limit } else { Ending::Finished });
    }
    let grading = grading.get("info").object();
    for (key, name) in [("r_actions", "actions"), ("r_outputs", "outputs")] {
        grading.get(key).figure().into_iter().for_each(|figure| trial.check(name, figure == 1.0));
    }
}
