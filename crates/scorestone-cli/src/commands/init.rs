use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use scorestone_render::text::shell_word;

use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::print;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder to write in
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// Evaluate this agent, and not two small scripts
    #[arg(long, value_enum)]
    agent: Option<Agent>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Agent {
    ClaudeCode,
    Codex,
    Gemini,
}

const EXPERIMENT: &str = r#"name = "first-steps"
environments = "tasks"   # a folder each: instruction.md, workspace/, and files for the verifier alone
repetitions = 1
timeout = "5m"
capture = ["sorted.txt"]
submit = ["sorted.txt"]   # only these files of the candidate's are graded, in a fresh workspace
junit = ["written", "in_order"]   # the tests that must run and pass
reference = 'cp "$SCORESTONE_ENVIRONMENT/expected.txt" sorted.txt'   # a solution, for `run --check`

# A test runner would write this report for you, as in: pytest --junitxml="$SCORESTONE_JUNIT"
verifier = '''
check() {
    printf '<testcase name="%s">' "$1"
    shift
    "$@" >&2 || printf '<failure/>'
    echo '</testcase>'
}
{
    echo '<testsuite>'
    check written test -f sorted.txt
    check in_order diff sorted.txt "$SCORESTONE_ENVIRONMENT/expected.txt"
    echo '</testsuite>'
} > "$SCORESTONE_JUNIT"
'''
"#;

const SCRIPTS: &str = r#"
[[candidates]]
name = "careful"
command = "if grep -q numbers; then sort -n input.txt; else sort input.txt; fi > sorted.txt"

[[candidates]]
name = "hasty"
command = "sort input.txt > sorted.txt"
"#;

const CLAUDE_CODE: &str = r#"
[[candidates]]
name = "claude-code"
command = 'CLAUDE_CODE_TMPDIR="$TMPDIR" claude --print --output-format stream-json --verbose ${SCORESTONE_MODEL:+--model "$SCORESTONE_MODEL"} --allowedTools Bash,Read,Edit,Write'
usage = "claude-code"
env = ["ANTHROPIC_API_KEY"]
# home = ["~/.claude/.credentials.json"]   # to use your login in place of a key
# model = "..."                            # in place of its default
"#;

const CODEX: &str = r#"
[[candidates]]
name = "codex"
# Scorestone confines it, so its own sandbox is off. Nobody is there to approve a command.
command = 'codex exec --json --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox ${SCORESTONE_MODEL:+--model "$SCORESTONE_MODEL"} -'
usage = "codex"
env = ["CODEX_API_KEY"]
# home = ["~/.codex/auth.json"]   # to use your login in place of a key
# model = "..."                   # in place of its default
"#;

const GEMINI: &str = r#"
[[candidates]]
name = "gemini"
# Each world is a new folder, which nobody has marked as trusted.
command = 'gemini --output-format stream-json --yolo --skip-trust ${SCORESTONE_MODEL:+--model "$SCORESTONE_MODEL"}'
usage = "gemini"
env = ["GEMINI_API_KEY"]
# home = ["~/.gemini/oauth_creds.json", "~/.gemini/settings.json"]   # to use your login in place of a key
# model = "..."                                                      # in place of its default
"#;

const TASKS: [(&str, &str); 6] = [
    (
        "tasks/words/instruction.md",
        "Write the words of input.txt to sorted.txt in alphabetical order, one a line.\n",
    ),
    ("tasks/words/workspace/input.txt", "pear\napple\nfig\n"),
    ("tasks/words/expected.txt", "apple\nfig\npear\n"),
    (
        "tasks/numbers/instruction.md",
        "Write the numbers of input.txt to sorted.txt from least to greatest, one a line.\n",
    ),
    ("tasks/numbers/workspace/input.txt", "10\n9\n200\n"),
    ("tasks/numbers/expected.txt", "9\n10\n200\n"),
];

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let candidates = match args.agent {
        None => SCRIPTS,
        Some(Agent::ClaudeCode) => CLAUDE_CODE,
        Some(Agent::Codex) => CODEX,
        Some(Agent::Gemini) => GEMINI,
    };
    let file = args.folder.join("experiment.toml");
    let experiment = [EXPERIMENT, candidates].concat();
    let taken =
        [file.clone(), args.folder.join("tasks")].into_iter().find(|path| path.symlink_metadata().is_ok());
    if let Some(path) = taken {
        let failure =
            Failure::new(Exit::Failed, "exists already, so nothing was written").about(path.display());
        return Err(failure.hint("`scorestone init FOLDER` writes in another folder"));
    }
    let mut written = Vec::new();
    for (name, content) in [("experiment.toml", &*experiment)].into_iter().chain(TASKS) {
        let path = args.folder.join(name);
        let created = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create_new(&path));
        let done = created.and_then(|mut file| file.write_all(content.as_bytes()));
        if let Err(error) = done {
            // Half a project would stand in the way of the next try. What another process made stays.
            if error.kind() != std::io::ErrorKind::AlreadyExists {
                let _ = (fs::remove_file(&file), fs::remove_dir_all(args.folder.join("tasks")));
            }
            return Err(Failure::from(error).about(path.display()));
        }
        written.push(path.display().to_string());
    }
    if context.json {
        return print::json(&serde_json::json!({ "written": written }));
    }
    let file = file.strip_prefix(".").unwrap_or(&file).to_string_lossy();
    print::sentences(&[format!("Wrote {file} and two tasks. Next: scorestone run {}", shell_word(&file))])
}
