//! What can be told from a command's text: the project files that it names, and its first program.

use std::path::{Component, Path, PathBuf};

pub(super) use crate::syntax::{PROJECT, split};
use crate::syntax::{commands, parts_paths};

/// A path that a command mentions, relative to the project.
#[derive(Debug, PartialEq)]
pub(super) struct Mention {
    pub(super) path: PathBuf,
    /// Whether it was spelt from the project's folder. If not, it may as well mean a file in the world.
    pub(super) is_explicit: bool,
}

/// Every word that could be a path in `project`, also within a quoted script; and apart from those, the ones
/// that output is sent to.
pub(super) fn mentions(command: &str, project: &Path) -> (Vec<Mention>, Vec<Mention>) {
    let mut found = Vec::new();
    let mut targets = Vec::new();
    let mut is_target = false;
    for word in split(command) {
        // A quoted path may hold spaces.
        let whole = &word[word.find(PROJECT).unwrap_or(0)..];
        let is_file = |mention: Mention| project.join(mention.path).is_file();
        let is_one_path = !word.contains('>') && mention(whole, project).is_some_and(is_file);
        for piece in if is_one_path { vec![whole] } else { word.split_inclusive(parts_paths).collect() } {
            let text = piece.trim_end_matches(parts_paths);
            if !text.is_empty() {
                let list = if std::mem::take(&mut is_target) { &mut targets } else { &mut found };
                list.extend(mention(text, project));
            }
            is_target |= piece.ends_with('>');
        }
    }
    found.retain(|mention| !targets.contains(mention));
    (found, targets)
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

/// The program that a command starts with, if it is plainly an installed one or one of the project's.
pub(super) fn first_program(command: &str, project: &Path) -> Option<String> {
    let word = commands(command).into_iter().next()?.words.into_iter().next();
    let word = word.filter(|_| !command.contains("||"))?;
    let is_plain = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    match word.strip_prefix(PROJECT) {
        Some(rest) => is_plain(rest).then(|| format!("{}{rest}", project.display())),
        None => (is_plain(&word) && (word.starts_with('/') || !word.contains('/'))).then_some(word),
    }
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
                mentions(command, Path::new("/p")).0.into_iter().filter(|mention| mention.is_explicit);
            let paths: Vec<PathBuf> = explicit.map(|mention| mention.path).collect();
            assert_eq!(paths, expected.iter().map(PathBuf::from).collect::<Vec<_>>(), "{command}");
        }
    }

    #[test]
    fn only_a_program_that_is_surely_needed_is_named() {
        for (command, expected) in [
            ("pytest -q", Some("pytest")),
            ("\"${SCORESTONE_PROJECT}\"/check && ./built", Some("/p/check")),
            ("./built", None),
            ("PATH=x pytest", None),
            ("new-tool || old-tool", None),
            ("x=$(cat a); $x", None),
        ] {
            assert_eq!(first_program(command, Path::new("/p")).as_deref(), expected, "{command}");
        }
    }
}
