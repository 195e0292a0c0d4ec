//! OpenSSH's lists of patterns, as `ssh_config(5)` defines them.

/// Whether `text` matches a pattern of the comma-separated `list`, and none that starts with `!`.
pub(crate) fn list_matches(list: &str, text: &str) -> bool {
    let mut is_matched = false;
    for pattern in list.split(',') {
        match pattern.strip_prefix('!') {
            Some(negated) if matches(negated.as_bytes(), text.as_bytes()) => return false,
            Some(_) => {}
            None => is_matched |= matches(pattern.as_bytes(), text.as_bytes()),
        }
    }
    is_matched
}

/// Only `*` and `?` are special, unlike in a glob.
fn matches(pattern: &[u8], text: &[u8]) -> bool {
    // For each length, whether the pattern so far matches that much of the text.
    let mut reached = vec![false; text.len() + 1];
    reached[0] = true;
    for &symbol in pattern {
        if symbol == b'*' {
            for length in 1..=text.len() {
                reached[length] |= reached[length - 1];
            }
        } else {
            for length in (1..=text.len()).rev() {
                reached[length] = reached[length - 1] && (symbol == b'?' || symbol == text[length - 1]);
            }
            reached[0] = false;
        }
    }
    reached[text.len()]
}
