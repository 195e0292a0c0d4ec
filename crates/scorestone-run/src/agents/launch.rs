//! Where a shell script starts an agent, as far as its text shows that.

use crate::syntax::{self, Simple};

/// Commands that do no work of their own.
const CLOSERS: [&str; 6] = ["fi", "esac", "}", "exit", "true", "wait"];

#[derive(Debug, PartialEq)]
pub(crate) struct Launch {
    /// The agent's program, as the script spells it.
    program: String,
    /// The values that it gives `PATH` before that.
    paths: Vec<String>,
    /// Whether another command follows the agent's pipeline.
    pub(crate) goes_on: bool,
}

impl Launch {
    /// The first command of `script` whose program is called `name`.
    pub(crate) fn find(script: &str, name: &str) -> Option<Self> {
        let commands = syntax::commands(script);
        let mut paths = Vec::new();
        for command in &commands {
            let prefix = &command.words[..command.words.len() - command.invocation().len()];
            paths.extend(
                prefix.iter().filter(|word| is_plain(word)).filter_map(|word| word.strip_prefix("PATH=")),
            );
            let direct =
                program(command, name).map(|program| Self { program, paths: Vec::new(), goes_on: false });
            if let Some(mut launch) = direct.or_else(|| Self::find(command.inner_script()?, name)) {
                launch.paths.splice(..0, paths.into_iter().map(String::from));
                launch.goes_on |= last_at_work(&commands) > Some(command.statement);
                return Some(launch);
            }
        }
        None
    }

    /// Whether `command` does anything after the statement that names the file `name`.
    pub(crate) fn goes_on_after(command: &str, name: &str) -> bool {
        let commands = syntax::commands(command);
        let naming = commands.iter().filter(|it| it.words.iter().any(|word| word.contains(name)));
        last_at_work(&commands) > naming.map(|it| it.statement).max()
    }

    /// A script that prints the program's path and then its version.
    pub(super) fn question(&self) -> String {
        let paths: String = self.paths.iter().map(|path| format!("PATH=\"{path}\"; ")).collect();
        format!("{paths}command -v \"{0}\"; \"{0}\" --version", self.program)
    }
}

/// The last statement that does any work.
fn last_at_work(commands: &[Simple]) -> Option<usize> {
    let does_work = |first: &&Simple| !CLOSERS.contains(&&*first.words[0]) && !first.words[0].contains('>');
    let statements = commands.chunk_by(|one, next| one.statement == next.statement);
    statements.map(|statement| &statement[0]).filter(does_work).map(|first| first.statement).max()
}

/// The program of `command` if it is called `name`.
fn program(command: &Simple, name: &str) -> Option<String> {
    let word =
        command.invocation().first().filter(|it| is_plain(it) && it.rsplit('/').next() == Some(name))?;
    Some(word.strip_prefix("~/").map_or(word.clone(), |rest| format!("$HOME/{rest}")))
}

/// Whether `word` means the same between double quotes, and has lost no command that was substituted in it.
fn is_plain(word: &str) -> bool {
    !word.contains(['"', '\\']) && !word.ends_with('$') && !word.contains("$/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_program_that_the_script_starts_is_found() {
        for (script, expected) in [
            (r#"A="$B c" codex exec "$(cat)" 2>&1 | tee log || true"#, Some(("codex", false))),
            ("cat | timeout -k 1 5m /opt/codex exec && make", Some(("/opt/codex", true))),
            ("# codex\nif cd x; then\n exec \"$A\"/codex \\\n exec\nfi\nexit 0\n", Some(("$A/codex", false))),
            ("for n in 1 2; do codex; done", Some(("codex", true))),
            (r#"codex exec "Do it; then stop" 'a & b' c\;d # e; f"#, Some(("codex", false))),
            ("codex exec \"Do it.\nThen $(cat a; cat b)\"", Some(("codex", false))),
            ("codex exec - <<'END'\nDon't stop; go on\nEND\n", Some(("codex", false))),
            ("out=\"$(codex exec 'a;b')\"; make", Some(("codex", true))),
            ("bash -lc 'cd x; codex exec; make'", Some(("codex", true))),
            ("echo 'a; codex'", None),
            ("docker run image codex exec", None),
            ("DIR=/a/codex cat logs/codex", None),
        ] {
            let launch = Launch::find(script, "codex");
            assert_eq!(launch.as_ref().map(|it| (&*it.program, it.goes_on)), expected, "{script}");
        }
        let question = Launch::find("export PATH=/x:$PATH; codex", "codex").unwrap().question();
        assert_eq!(question, r#"PATH="/x:$PATH"; command -v "codex"; "codex" --version"#);
    }
}
