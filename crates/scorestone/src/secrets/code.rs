//! Whether what follows a credential's name is code that works its value out.

use super::text::{leading, reads_as_words, words};

/// Whether `text` starts with code that gives `name` its value: a call, a look-up, `None` or a namesake.
pub(super) fn is_expression(name: &[u8], text: &[u8]) -> bool {
    let path = leading(text, |byte| byte.is_ascii_alphanumeric() || b"_.:!".contains(byte));
    let last = path.rsplit(|byte| *byte == b'.').next().unwrap_or(path);
    let is_name = path.first().is_some_and(|first| !first.is_ascii_digit());
    match text.get(path.len()) {
        Some(b'(' | b'[' | b'<' | b'{') => is_name && (path.contains(&b'_') || reads_as_words(path)),
        None | Some(b')') => path == b"None" || last.eq_ignore_ascii_case(name),
        Some(_) => false,
    }
}

/// `hunter2` could be one too, but more likely is not.
pub(super) fn is_variable_name(value: &[u8]) -> bool {
    let is_plain = |byte: &u8| byte.is_ascii_alphabetic() || b"/'-:".contains(byte);
    let is_of_path = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.:?".contains(byte);
    let is_joined = value.iter().any(|byte| b"_.:".contains(byte));
    // `s3cret` and `8-character`
    let is_inner_digit = |three: &[u8]| matches!(three, [b'a'..=b'z', b'0'..=b'9', b'a'..=b'z']);
    let is_measure = matches!(value, [b'0'..=b'9', b'-', ..] | [b'0'..=b'9', b'0'..=b'9', b'-', ..]);
    let value = value.strip_prefix(b"*").or(value.strip_prefix(b"!")).unwrap_or(value);
    let is_path = is_joined && value.iter().all(is_of_path) && !value.windows(3).any(is_inner_digit);
    (value.iter().all(is_plain) || is_path || is_measure) && reads_as_words(value)
}

/// Whether `value` reaches into an object, as `conf->pass1` and `this.#password` do.
pub(super) fn is_member(value: &[u8]) -> bool {
    value.windows(2).any(|pair| matches!(pair, b"->" | b".#" | b"?.")) && is_made_of_names(value)
}

/// Whether `value` is `input1+input2`, or a name that an operator follows at the start of `after`.
pub(super) fn is_operation(value: &[u8], after: &[u8]) -> bool {
    let operators = [" + ", " || ", " ?? ", " or ", " if "];
    let has_operator = value.contains(&b'+') || operators.iter().any(|it| after.starts_with(it.as_bytes()));
    has_operator && is_made_of_names(value)
}

fn is_made_of_names(value: &[u8]) -> bool {
    let is_name = |name: &[u8]| {
        let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let stem = &name[..name.len() - digits];
        matches!(stem, [b'a'..=b'z' | b'_', ..])
            && stem.iter().all(|byte| byte.is_ascii_alphabetic() || *byte == b'_')
            && (stem.len() == 1 || words(stem).all(|word| word.len() > 1))
            && reads_as_words(name)
    };
    value.split(|byte| b"->.#?+$".contains(byte)).filter(|name| !name.is_empty()).all(is_name)
}

/// Whether `name:value` is a line of grep's, in which `name` is a file's.
pub(super) fn is_line_of_file(before: &[u8], name: &[u8], value: &[u8]) -> bool {
    let is_in_folder = before.ends_with(b"/");
    let number = leading(value, u8::is_ascii_digit);
    let is_numbered = !number.is_empty() && value.get(number.len()) == Some(&b':');
    let is_account = value.split(|byte| *byte == b':').count() >= 5;
    is_in_folder && is_numbered || matches!(name, b"passwd" | b"passwd-") && (is_in_folder || is_account)
}
