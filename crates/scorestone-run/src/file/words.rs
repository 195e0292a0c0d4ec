//! What can be told from a command's text: the project files that it names, and the programs that it starts.

use std::path::{Component, Path, PathBuf};

const PROJECT: &str = "$SCORESTONE_PROJECT";

/// Words after which nothing can be said about the programs that follow.
const OPAQUE: [&str; 17] = [
    "||", ".", "source", "export", "eval", "if", "for", "while", "until", "case", "{", "!", "function",
    "alias", "command", "trap", "exit",
];

/// A path that a command mentions, relative to the project.
#[derive(Debug, PartialEq)]
pub(super) struct Mention {
    pub(super) path: PathBuf,
    /// Whether it was spelt from the project's folder. If not, it may as well mean a file in the world.
    pub(super) is_explicit: bool,
}

fn split(command: &str) -> Vec<String> {
    let command = command.replace("${SCORESTONE_PROJECT}", PROJECT);
    shlex::split(&command).unwrap_or_else(|| command.split_whitespace().map(String::from).collect())
}

/// Every word that could be a path in `project`, also within a quoted script, except those that output is
/// sent to.
pub(super) fn mentions(command: &str, project: &Path) -> Vec<Mention> {
    let mut found = Vec::new();
    let mut targets = Vec::new();
    let mut is_target = false;
    let is_break = |c: char| c.is_whitespace() || ";|&<>()=:,`'\"".contains(c);
    for word in split(command) {
        // A quoted path may hold spaces.
        let whole = &word[word.find(PROJECT).unwrap_or(0)..];
        let is_file = |mention: Mention| project.join(mention.path).is_file();
        let is_one_path = !word.contains('>') && mention(whole, project).is_some_and(is_file);
        for piece in if is_one_path { vec![whole] } else { word.split_inclusive(is_break).collect() } {
            let text = piece.trim_end_matches(is_break);
            if !text.is_empty() {
                let list = if std::mem::take(&mut is_target) { &mut targets } else { &mut found };
                list.extend(mention(text, project));
            }
            is_target |= piece.ends_with('>');
        }
    }
    found.retain(|mention| !targets.contains(mention));
    found
}

fn mention(word: &str, project: &Path) -> Option<Mention> {
    let explicit = word.strip_prefix(PROJECT).and_then(|rest| rest.strip_prefix('/')).map(Path::new);
    let explicit = explicit.or_else(|| Path::new(word).strip_prefix(project).ok());
    // Of a path with a variable or a glob, the folder before that counts.
    let is_literal =
        |part: &Component| !part.as_os_str().to_string_lossy().contains(['$', '*', '?', '[', '{']);
    let parts = explicit.unwrap_or(Path::new(word)).components().filter(|part| *part != Component::CurDir);
    let path: PathBuf = parts.take_while(is_literal).collect();
    (path.is_relative() && path.file_name().is_some())
        .then_some(Mention { path, is_explicit: explicit.is_some() })
}

/// The programs that a command is sure to need, with `$SCORESTONE_PROJECT` filled in. Those in the world, and
/// those that depend on other variables, are left out.
pub(super) fn programs(command: &str, project: &Path) -> Vec<String> {
    let mut found = Vec::new();
    for line in command.replace("\\\n", " ").lines() {
        let mut is_first = true;
        if shlex::split(line).is_none() || line.contains("||") {
            return found;
        }
        for word in split(line) {
            let ends = word.ends_with(';') && !line.contains(['"', '\'', '\\']);
            let word = word.trim_end_matches(';');
            if is_first && (OPAQUE.contains(&word) || word.starts_with("PATH=") || word.contains(['(', '`']))
            {
                return found;
            } else if is_first && !word.contains('=') && !["exec", "time", "env"].contains(&word) {
                let is_plain = |text: &str| !text.is_empty() && !text.contains(|c| "$~<>|&;*?".contains(c));
                match word.strip_prefix(PROJECT) {
                    Some(rest) if is_plain(rest) => found.push(format!("{}{rest}", project.display())),
                    None if is_plain(word)
                        && !word.starts_with('-')
                        && (word.starts_with('/') || !word.contains('/')) =>
                    {
                        found.push(word.into());
                    }
                    _ => {}
                }
                is_first = false;
            }
            is_first |= ends || ["&&", "|"].contains(&word) && !line.contains(['"', '\'']) || word == "&&";
        }
        if line.contains("<<") {
            break;
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_found_however_they_are_quoted() {
        for (command, expected) in [
            ("python3 $SCORESTONE_PROJECT/a.py", &["a.py"][..]),
            (r#"x --config="${SCORESTONE_PROJECT}"/b.toml;/p/c"#, &["b.toml", "c"]),
            (
                "sh -c 'cat $SCORESTONE_PROJECT/log $SCORESTONE_PROJECT/d|wc >$SCORESTONE_PROJECT/log' >> $SCORESTONE_PROJECT/log",
                &["d"],
            ),
            (
                "diff $SCORESTONE_PROJECT/answers/$SCORESTONE_TASK.txt 2>&1 $SCORESTONE_PROJECT/e",
                &["answers", "e"],
            ),
            ("cd $SCORESTONE_PROJECT/ && /elsewhere/f", &[]),
        ] {
            let explicit =
                mentions(command, Path::new("/p")).into_iter().filter(|mention| mention.is_explicit);
            let paths: Vec<PathBuf> = explicit.map(|mention| mention.path).collect();
            assert_eq!(paths, expected.iter().map(PathBuf::from).collect::<Vec<_>>(), "{command}");
        }
    }

    #[test]
    fn only_programs_that_are_surely_needed_are_listed() {
        for (command, expected) in [
            ("A=1 pytest -q", &["pytest"][..]),
            ("cd x && exec $SCORESTONE_PROJECT/check; ./built | wc", &["cd", "/p/check", "wc"]),
            ("python3 -c 'a; b'\n# note\nnode x", &["python3", "node"]),
            ("python3 - <<END\nimport os\nEND", &["python3"]),
            ("python3 -c '\nimport os\n'", &[]),
            (". venv/bin/activate && pytest", &[]),
            ("new-tool || old-tool", &[]),
            ("x=$(cat a); $x", &[]),
        ] {
            assert_eq!(programs(command, Path::new("/p")), expected, "{command}");
        }
    }
}
