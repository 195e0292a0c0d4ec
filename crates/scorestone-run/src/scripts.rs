//! What a verifier's author has written: its command, and the scripts that this names.

use std::fs::File;
use std::io::Read;
use std::path::Path;

const MAX_SCRIPT_BYTES: u64 = 1 << 20;

pub(crate) struct Scripts(String);

impl Scripts {
    /// Reads the files that `command` spells from the `project`'s folder or from the `environment`'s.
    pub(crate) fn of(command: &str, project: &Path, environment: Option<&Path>) -> Self {
        let mut text = command.to_owned();
        let unquoted = command.replace(['"', '\'', '{', '}'], "");
        for word in unquoted.split(|c: char| c.is_whitespace() || ";&|<>()=".contains(c)) {
            let within = |variable: &str, folder: &Path| Some(folder.join(word.strip_prefix(variable)?));
            let path = within("$SCORESTONE_PROJECT/", project)
                .or_else(|| within("$SCORESTONE_ENVIRONMENT/", environment?))
                .or_else(|| Path::new(word).starts_with(project).then(|| word.into()));
            if let Some(Ok(file)) = path.filter(|path| path.is_file()).map(File::open) {
                text.push('\n');
                // What is no text adds nothing.
                let _ = file.take(MAX_SCRIPT_BYTES).read_to_string(&mut text);
            }
        }
        Self(text)
    }

    /// Whether they may exit with 75 on purpose, to ask for another try.
    pub(crate) fn may_ask_for_retry(&self) -> bool {
        let mut numbers = self.0.split(|c: char| !(c.is_alphanumeric() || c == '.'));
        numbers.any(|number| number == "75") || self.mention("EX_TEMPFAIL")
    }

    /// Whether they have `word`, and not only as a part of a longer one.
    pub(crate) fn mention(&self, word: &str) -> bool {
        let is_letter = |c: char| c.is_alphanumeric() || c == '_';
        self.0.match_indices(word).any(|(start, _)| {
            !self.0[..start].ends_with(is_letter) && !self.0[start + word.len()..].starts_with(is_letter)
        })
    }
}
