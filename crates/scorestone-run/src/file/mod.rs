//! Experiment files.

mod agent;
mod answers;
mod claims;
mod credentials;
mod expected;
mod judge;
mod listing;
mod mentioned;
mod project;
mod reach;
mod schema;
mod unnamed;
mod words;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use scorestone::record::Scale;

use self::answers::Answers;
use self::credentials::{Credentials, Handed};
pub use self::judge::JudgeCommand;
pub(crate) use self::judge::LoadedJudge;
use self::project::Project;
use self::schema::{CandidateTable, Environments, ExperimentFile};
use self::unnamed::Unnamed;
use crate::error::{at, refuse};
use crate::patterns::Patterns;
use crate::scripts::Scripts;
use crate::sources::Sources;
use crate::suite::{Action, CandidateCommand, CandidateSpec, Command, Program, definition};
use crate::{Error, Result, Suite, Task, task};

impl Suite {
    /// Reads an experiment file, its environments and the project files that it names. A verifier that could
    /// not be started is refused here.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = parse(path)?;
        let name = file.name.parse().or_else(|error| refuse!("{}: `name`: {error}", path.display()))?;
        let folder = std::path::absolute(path).and_then(|path| path.with_file_name(".").canonicalize());
        let mut project = Project::new(folder.map_err(at(path))?);

        let Environments { path: source, id, prompt } = &file.environments;
        let environments = project.existing("environments", source)?;
        let mut tasks = task::load(&project.locate(source), id.as_deref(), prompt.as_deref())?;
        if let Some(tests) = &file.junit {
            expected::assign(tests, &mut tasks, &file.verifier.0, &project.folder)?;
        }
        project.hide_environments(&environments, &tasks);
        project.hidden.extend(path.canonicalize());
        for path in &file.hidden {
            project.hidden.insert(project.existing("hidden", path)?);
        }

        let mut credentials = Credentials::find(&project.folder, &project.hidden);
        credentials.add_linked(&tasks);
        let verifier = trusted("the verifier", &file.verifier.0, &file, &project, &credentials)?;
        project.check_programs("the verifier", &verifier)?;
        let mut unnamed = Unnamed::new(path, &file)?;
        let (mut sources, verifier_paths) = project.sources("the verifier", &verifier, None, &file.inputs)?;
        let hinted = add_unnamed(&mut unnamed, &project, &verifier, &tasks, &mut sources)?;
        let digest = definition(&verifier, &sources, &[]);
        let candidates = file
            .candidates
            .iter()
            .map(|table| candidate(&mut project, &mut unnamed, &credentials, &file, table));
        let (candidates, shared): (Vec<_>, Vec<_>) = candidates.collect::<Result<_>>()?;
        let shared = shared.concat();
        project.hide_verifier(verifier_paths, &shared);
        let own = file.candidates.iter().flat_map(|table| table.readable.iter().chain(&table.writable));
        let mut handed = project.all_existing("readable", own.chain(&file.readable).chain(&file.writable))?;
        handed.extend(shared.iter().cloned());
        let answers = Answers { project: &project.folder, verifier: &verifier, sources: &sources, hinted };
        let answers = answers.kept_from(&candidates, &tasks, &handed);
        project.hide_verifier(answers, &shared);
        let reference = reference(&mut project, &credentials, &file, &shared)?;

        let suite = Self::empty(name, Program { action: Action::Command(verifier), digest, sources });
        let suite = Self {
            candidates,
            tasks,
            submit: file.submit.as_ref().map(|globs| Patterns::new("submit", globs)).transpose()?,
            reference,
            git_history: file.git_history,
            scale: Scale { pass_at: file.pass_at, lower_is_better: file.lower_is_better },
            repetitions: file.repetitions.map_or(suite.repetitions, Into::into),
            timeout: file.timeout.map_or(suite.timeout, |time| time.0),
            max_capture: file.max_capture.unwrap_or(suite.max_capture),
            max_output: file.max_output.map_or(suite.max_output, |bytes| bytes as usize),
            keep_processes: file.keep_processes,
            project: project.folder,
            hidden: project.hidden,
            notes: project.notes,
            ..suite
        };
        suite.capture(&file.capture)
    }
}

fn parse(path: &Path) -> Result<ExperimentFile> {
    let text = task::read_text(path)?;
    toml::from_str(&text).map_err(|error| {
        let before = error.span().filter(|span| span.end > 0).and_then(|span| text.get(..span.start));
        let line = before.map(|before| format!(", line {}", before.matches('\n').count() + 1));
        Error::Invalid(format!("{}{}: {}", path.display(), line.unwrap_or_default(), error.message()))
    })
}

/// Adds the files that the verifier may read without naming them. Returns those that count only by its own hints.
fn add_unnamed(
    unnamed: &mut Unnamed<'_>,
    project: &Project,
    verifier: &Command,
    tasks: &[Task],
    sources: &mut Sources,
) -> Result<BTreeSet<PathBuf>> {
    let named: BTreeSet<PathBuf> = sources.paths().map(Into::into).collect();
    unnamed.add_to_verifier(project, verifier, tasks, sources)?;
    let mut added: BTreeSet<PathBuf> =
        sources.paths().filter(|it| !named.contains(*it)).map(Into::into).collect();
    if !added.is_empty() {
        // What counts for a command that only points at the project may be any installed program's.
        let mut common = Sources::default();
        let bare = Command { text: words::PROJECT.into(), ..Command::default() };
        unnamed.add_to_candidate(project, &bare, &mut common)?;
        for path in common.paths() {
            added.remove(path);
        }
    }
    Ok(added)
}

/// The verifier or the reference, which may read the answers.
fn trusted(
    who: &str,
    text: &str,
    file: &ExperimentFile,
    project: &Project,
    credentials: &Credentials,
) -> Result<Command> {
    let mut command = Command {
        text: text.into(),
        env: file.verifier_env.clone(),
        confine: file.confine.unwrap_or(true),
        writable: project.all_existing("writable", &file.writable)?,
        reads_answers: true,
        ..Command::default()
    };
    let paths = project.all_existing("verifier_readable", &file.verifier_readable)?;
    let scripts = Scripts::of(text, &project.folder, None);
    credentials.withhold(
        who,
        &mut command,
        Handed { paths, scripts: Some(&scripts), key: "verifier_readable" },
    )?;
    Ok(command)
}

/// The reference solution. Its files are hidden, but for those `shared` with a candidate.
fn reference(
    project: &mut Project,
    credentials: &Credentials,
    file: &ExperimentFile,
    shared: &[PathBuf],
) -> Result<Option<CandidateCommand>> {
    const WHO: &str = "the reference";
    let Some(script) = &file.reference else { return Ok(None) };
    let command = trusted(WHO, &script.0, file, project, credentials)?;
    let (_, paths) = project.sources(WHO, &command, None, &[])?;
    project.hide_verifier(paths, shared);
    let cleanup = file.cleanup.as_ref().map(|script| script.0.clone());
    Ok(Some(CandidateCommand { command, cleanup, ..CandidateCommand::default() }))
}

/// A candidate, and the project's paths that it names.
fn candidate(
    project: &mut Project,
    unnamed: &mut Unnamed<'_>,
    credentials: &Credentials,
    file: &ExperimentFile,
    table: &CandidateTable,
) -> Result<(CandidateSpec, Vec<PathBuf>)> {
    let who = format!("the candidate `{}`", table.name);
    let mut command = Command {
        text: table.command.0.clone(),
        env: table.env.clone(),
        confine: table.confine.or(file.confine).unwrap_or(true),
        writable: project.all_existing("writable", file.writable.iter().chain(&table.writable))?,
        ..Command::default()
    };
    let cleanup = table.cleanup.as_ref().or(file.cleanup.as_ref()).map(|script| script.0.clone());
    let (mut sources, mut paths) = project.sources(&who, &command, cleanup.as_deref(), &table.inputs)?;
    unnamed.add_to_candidate(project, &command, &mut sources)?;
    paths.extend(project.all_existing("inputs", &table.inputs)?);
    if let Some(path) =
        paths.iter().find(|path| command.confine && path.ancestors().any(|it| project.hidden.contains(it)))
    {
        project.notes.push(format!("{who} names {}, which is hidden from it", path.display()));
    }
    let home: Vec<_> = table.home.iter().filter_map(|path| project.home_copy(&who, path)).collect();
    let mut handed = project.all_existing("readable", file.readable.iter().chain(&table.readable))?;
    handed.extend(home.iter().flat_map(|(source, _)| source.canonicalize()));
    credentials.withhold(&who, &mut command, Handed { paths: handed, scripts: None, key: "readable" })?;
    let mut settings = vec![table.model.as_deref(), table.usage.map(Into::into), cleanup.as_deref()];
    settings.extend(table.home.iter().map(|path| path.file_name().and_then(|name| name.to_str())));
    let launch = agent::launch(table, &paths);
    let version = agent::version(project, table, launch.as_ref())?;
    settings.extend(version.iter().map(|version| Some(&*version.text)));
    let digest = definition(&command, &sources, &settings);
    let action = Action::Command(CandidateCommand {
        command,
        cleanup,
        home,
        usage: table.usage,
        model: table.model.clone(),
        version,
        goes_on: launch.is_some_and(|launch| launch.goes_on),
    });
    let program = Program { action, digest, sources };
    Ok((CandidateSpec { name: table.name.clone(), model: table.model.clone(), program }, paths))
}
