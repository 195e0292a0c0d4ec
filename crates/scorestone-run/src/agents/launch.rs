//! Where a shell script starts an agent, as far as its text shows that.

/// Words that may stand before the program of a command, as may variables, options and numbers.
const LAUNCHERS: [&str; 14] = [
    "exec", "env", "command", "time", "timeout", "nice", "nohup", "stdbuf", "if", "then", "else", "do", "{",
    "export",
];

/// Commands that do no work of their own.
const CLOSERS: [&str; 7] = ["fi", "esac", "}", ")", "exit", "true", "wait"];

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
        let statements = statements(script);
        let mut paths = Vec::new();
        for (index, statement) in statements.iter().enumerate() {
            for command in statement.split(['|', '(', ')', '`']) {
                if let Some(program) = program(command, name, &mut paths) {
                    return Some(Self { program, paths, goes_on: index + 1 < statements.len() });
                }
            }
        }
        None
    }

    /// Whether `command` does anything after the statement that names the file `name`.
    pub(crate) fn goes_on_after(command: &str, name: &str) -> bool {
        statements(command).last().is_some_and(|last| !last.contains(name))
    }

    /// A script that prints the program's path and then its version.
    pub(super) fn question(&self) -> String {
        let paths: String = self.paths.iter().map(|path| format!("PATH=\"{path}\"; ")).collect();
        format!("{paths}command -v \"{0}\"; \"{0}\" --version", self.program)
    }
}

/// The pipelines of a script. A quoted argument may be split too, which leaves its command's first words whole.
fn statements(script: &str) -> Vec<String> {
    let script = script.replace("\\\n", " ").replace(">&", ">").replace("&>", ">");
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    let does_work =
        |text: &&str| text.split_whitespace().next().is_some_and(|first| !CLOSERS.contains(&first));
    lines.flat_map(|line| line.split([';', '&'])).filter(does_work).map(String::from).collect()
}

/// The program of a simple command if it is called `name`. Values that the command gives `PATH` join `paths`.
fn program(command: &str, name: &str, paths: &mut Vec<String>) -> Option<String> {
    for word in shlex::Shlex::new(command) {
        let is_plain = !word.contains(['"', '\\']) && !word.ends_with('$');
        if let Some((variable, value)) = word.split_once('=') {
            if variable == "PATH" && is_plain {
                paths.push(value.into());
            }
        } else if is_plain && word.rsplit('/').next() == Some(name) {
            return Some(word.strip_prefix("~/").map_or(word.clone(), |rest| format!("$HOME/{rest}")));
        } else if !LAUNCHERS.contains(&&*word)
            && !word.starts_with(|it: char| it == '-' || it.is_ascii_digit())
        {
            break;
        }
    }
    None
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
