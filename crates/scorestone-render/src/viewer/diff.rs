//! A unified diff, in colours.

use maud::{Markup, html};

use crate::text;

pub(super) fn is_diff(name: &str) -> bool {
    name.ends_with(".diff") || name.ends_with(".patch")
}

/// Every line stays as it is. The first of a page that `starts_midway` may be the rest of a line, so it is plain.
pub(super) fn markup(diff: &str, starts_midway: bool) -> Markup {
    let lines: Vec<&str> = diff.lines().collect();
    let starts = |index: usize, mark: &str| lines.get(index).is_some_and(|line| line.starts_with(mark));
    // A removed line may start with `--` too, but then no `+++` and hunk follow it.
    let names_files =
        |index: usize| starts(index, "--- ") && starts(index + 1, "+++ ") && starts(index + 2, "@@");
    let kind = |index: usize| match lines[index].as_bytes().first() {
        _ if index == 0 && starts_midway => None,
        _ if starts(index, "diff ")
            || names_files(index)
            || index.checked_sub(1).is_some_and(names_files) =>
        {
            Some("names")
        }
        Some(b'@') => Some("hunk"),
        Some(b'+') => Some("added"),
        Some(b'-') => Some("removed"),
        _ => None,
    };
    let indexes: Vec<usize> = (0..lines.len()).collect();
    html! {
        div.file.diff {
            @for run in indexes.chunk_by(|&left, &right| kind(left) == kind(right)) {
                div.text data-lines=[kind(run[0])] { @for &index in run { (text::visible_lines(lines[index])) "\n" } }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_removed_comment_is_not_taken_for_the_name_of_a_file() {
        let page =
            super::markup("--- a/q.sql\n+++ b/q.sql\n@@ -1 +1 @@\n--- old\n+-- new\n", false).into_string();
        assert!(page.contains("\"names\">--- a/q.sql\n+++ b/q.sql\n<"), "{page}");
        assert!(page.contains("\"removed\">--- old\n<") && page.contains("\"added\">+-- new\n<"), "{page}");
    }
}
