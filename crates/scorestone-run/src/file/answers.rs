//! The project's files that the verifier reads without its command naming them, and that are no candidate's.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::Task;
use crate::scripts::{Scripts, file_name, has_ending, has_word};
use crate::sources::Sources;
use crate::suite::{CandidateSpec, Command};

/// What answers are kept in.
const DATA: [&str; 7] = ["csv", "json", "jsonl", "out", "parquet", "tsv", "txt"];

/// Parts of the names of files that tools load unasked.
const SETTINGS: [&str; 4] = ["config", "package", "requirements", "CMakeLists"];

pub(super) struct Answers<'a> {
    pub(super) project: &'a Path,
    pub(super) verifier: &'a Command,
    pub(super) sources: &'a Sources,
    /// Those of its files that count only because it hints at them.
    pub(super) hinted: BTreeSet<PathBuf>,
}

impl Answers<'_> {
    /// Those to hide, free of links. What a prompt names, or is beneath a `handed` path, stays readable.
    pub(super) fn kept_from(
        &self,
        candidates: &[CandidateSpec],
        tasks: &[Task],
        handed: &[PathBuf],
    ) -> Vec<PathBuf> {
        let scripts = |command: &Command, sources: &Sources| {
            Scripts::of(&command.text, self.project, None).followed(sources.paths())
        };
        let own = scripts(self.verifier, self.sources);
        let programs = candidates.iter().map(|candidate| &candidate.program);
        let counted: BTreeSet<&Path> = programs.clone().flat_map(|it| it.sources.paths()).collect();
        let theirs: Vec<Scripts> =
            programs.filter_map(|it| Some(scripts(&it.command()?.command, &it.sources))).collect();
        // Any `.txt` counts for a candidate that has a `prompt.txt`, so a file's own name outweighs its extension.
        let is_named_by_verifier_alone = |path: &Path| {
            let name = file_name(path);
            has_ending(path, &DATA)
                && !SETTINGS.iter().any(|part| name.contains(part))
                && own.mention(name)
                && !theirs.iter().any(|scripts| scripts.mention(name))
        };
        let is_path_letter = |letter: char| letter.is_alphanumeric() || "._-".contains(letter);
        let prompts = tasks.iter().map(|task| &task.prompt).filter(|it| has_word(it, "SCORESTONE_PROJECT"));
        let prompted: BTreeSet<&str> = prompts
            .flat_map(|it| it.split(|letter| !is_path_letter(letter)))
            .map(|it| it.trim_end_matches('.'))
            .collect();
        let is_prompted = |path: &Path| {
            let own = path.strip_prefix(self.project).unwrap_or(path);
            own.iter().any(|part| part.to_str().is_some_and(|part| prompted.contains(part)))
        };
        self.sources
            .paths()
            .filter(|path| {
                self.hinted.contains(*path) && !counted.contains(path) || is_named_by_verifier_alone(path)
            })
            .filter(|path| !is_prompted(path))
            .flat_map(Path::canonicalize)
            .filter(|path| !handed.iter().any(|place| path.starts_with(place)))
            .collect()
    }
}
