//! Users' text, set so that it is easy to read. No character of it is dropped or obeyed.

use maud::{Markup, html};

use crate::text;

/// Deeper JSON is indented no further, so that its layout stays in proportion.
const DEEPEST: usize = 8;

/// With its lines, and with what a page would obey spelled out.
pub(super) fn verbatim(content: &str) -> Markup {
    block(content, false)
}

fn block(content: &str, is_code: bool) -> Markup {
    html! { div.text.code[is_code] { (text::visible_lines(&content.replace("\r\n", "\n"))) } }
}

fn is_fence(line: &str) -> bool {
    line.trim_start().strip_prefix("```").is_some_and(|rest| !rest.trim_start_matches('`').contains('`'))
}

/// The same, with Markdown's fenced blocks set as code. One may have been opened in the text `before`.
pub(super) fn prose(content: &str, before: &str) -> Markup {
    let mut is_code = before.lines().filter(|line| is_fence(line)).count() % 2 == 1;
    let mut runs = Vec::new();
    let mut start = 0;
    let mut end = 0;
    for line in content.split_inclusive('\n') {
        end += line.len();
        if is_fence(line) {
            // Both fences belong to the code.
            let cut = if is_code { end } else { end - line.len() };
            runs.push((&content[start..cut], is_code));
            start = cut;
            is_code = !is_code;
        }
    }
    runs.push((&content[start..], is_code));
    html! { @for (run, is_code) in runs { @if !run.is_empty() { (block(run, is_code)) } } }
}

/// Whether many lines are indented or in columns. Some harnesses pass a program's output as the user's words.
pub(super) fn is_aligned(content: &str) -> bool {
    let lines: Vec<&str> = content.lines().take(200).filter(|line| !line.is_empty()).collect();
    let aligned = lines.iter().filter(|line| line.trim_end().contains("  ") || line.contains('\t')).count();
    aligned >= 2 && 3 * aligned >= lines.len()
}

/// JSON that is on one line, with a line for each value. It only adds blanks, so numbers keep their digits.
pub(super) fn indented(json: &str) -> Option<String> {
    let json = Some(json.trim()).filter(|json| !json.contains('\n'))?;
    serde_json::from_str::<serde::de::IgnoredAny>(json).ok()?;
    let new_line = |depth: usize| format!("\n{}", "  ".repeat(depth.min(DEEPEST)));
    let mut out = String::new();
    let mut depth = 0;
    let mut is_quoted = false;
    let mut characters = json.chars().peekable();
    while let Some(character) = characters.next() {
        if !is_quoted && matches!(character, '}' | ']') {
            depth -= 1;
            out += &new_line(depth);
        }
        out.push(character);
        match character {
            '"' => is_quoted = !is_quoted,
            '\\' => out.extend(characters.next()),
            _ if is_quoted => {}
            '{' | '[' => match characters.next_if(|next| matches!(next, '}' | ']')) {
                Some(end) => out.push(end),
                None => {
                    depth += 1;
                    out += &new_line(depth);
                }
            },
            ',' => out += &new_line(depth),
            ':' => out.push(' '),
            _ => {}
        }
        while !is_quoted && characters.next_if(char::is_ascii_whitespace).is_some() {}
    }
    Some(out)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_fenced_block_is_code_also_where_it_began_earlier() {
        let set = |content, before| prose(content, before).into_string().replace("</div>", "|");
        assert_eq!(
            set("run\n```sh\nls\n```\ndone", ""),
            "<div class=\"text\">run\n|<div class=\"text code\">```sh\nls\n```\n|<div class=\"text\">done|"
        );
        assert_eq!(
            set("ls\n```\n```a```", "```"),
            "<div class=\"text code\">ls\n```\n|<div class=\"text\">```a```|"
        );
    }

    fn any_value(random: &mut fastrand::Rng, depth: usize) -> Value {
        let mut text =
            || (0..4).map(|_| random.choice(b"\"\\{}[],: a".map(char::from)).unwrap()).collect::<String>();
        let key = text();
        match random.usize(..if depth == 0 { 2 } else { 5 }) {
            0 => key.into(),
            1 => random.i64(..).into(),
            2 => json!({}),
            3 => (0..random.usize(..3)).map(|_| any_value(random, depth - 1)).collect(),
            _ => json!({ key: any_value(random, depth - 1) }),
        }
    }

    #[test]
    fn json_is_indented_as_its_library_would_and_keeps_its_digits() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let value = any_value(&mut random, 5);
            assert_eq!(indented(&value.to_string()), Some(format!("{value:#}")));
        }
        assert_eq!(indented("[1.10, 1e999]").unwrap(), "[\n  1.10,\n  1e999\n]");
        assert_eq!(indented("]"), None);
    }
}
