//! What the experiment files of a project say of its other files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::schema::ExperimentFile;
use super::words;

/// Paths as the experiment files spell them, from the project's folder.
#[derive(Default)]
pub(super) struct Claims {
    /// Those that a command names, or has as its `inputs`.
    pub(super) named: BTreeSet<PathBuf>,
    /// Those that define no command: environments, and what commands write.
    pub(super) left_out: BTreeSet<PathBuf>,
}

impl Claims {
    /// Adds an experiment file. A candidate that is commented out in its `text` keeps its files, so that
    /// leaving it out redoes no other.
    pub(super) fn add(&mut self, file: &ExperimentFile, text: &str, project: &Path) {
        let of_candidates =
            file.candidates.iter().flat_map(|table| [Some(&table.command), table.cleanup.as_ref()]);
        let own = [Some(&file.verifier), file.reference.as_ref(), file.cleanup.as_ref()];
        let commands = own.into_iter().chain(of_candidates).flatten().map(|script| &*script.0);
        let commented_out = text
            .lines()
            .filter_map(|line| line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("command"));
        for command in commands.chain(commented_out) {
            let (mentions, outputs) = words::mentions(command, project);
            let knows_project = command.contains("SCORESTONE_PROJECT");
            let is_named = |path: &Path| knows_project && project.join(path).is_file();
            let named = mentions.into_iter().filter(|it| it.is_explicit || is_named(&it.path));
            self.named.extend(named.map(|mention| mention.path));
            self.left_out.extend(outputs.into_iter().filter(|it| it.is_explicit).map(|it| it.path));
        }
        // A folder of environments may have helpers beside them.
        let environments = project.join(&file.environments.path);
        match environments.read_dir() {
            Ok(entries) => {
                self.left_out.extend(entries.flatten().map(|it| it.path()).filter(|it| it.is_dir()))
            }
            Err(_) => drop(self.left_out.insert(environments)),
        }
        self.left_out.extend(file.writable.iter().cloned());
        self.named.extend(file.inputs.iter().cloned());
        for table in &file.candidates {
            self.named.extend(table.inputs.iter().cloned());
            self.left_out.extend(table.writable.iter().chain(&table.home).cloned());
        }
    }
}
