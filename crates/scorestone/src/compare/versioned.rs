//! An agent's name without its version.

/// `name` without the version of its agent, as in Harbor's `terminus-2 2.0.0 + gpt-5`. The number in
/// `Claude 3.5` is a model's, so unless a model follows, a version has a `v` or three parts.
pub(super) fn without_version(name: &str) -> String {
    // Some agents state a remark with their version, as in `2.1.0 (Claude Code)`.
    let end = name.find(" + ").or_else(|| name.find(" (")).unwrap_or(name.len());
    let (subject, rest) = name.split_at(end);
    let subject = subject.split(" (").next().unwrap_or(subject);
    let Some((agent, version)) = subject.rsplit_once([' ', '@']) else { return name.into() };
    let is_commit = version.len() >= 7 && version.bytes().all(|byte| byte.is_ascii_hexdigit());
    let number = version.strip_prefix('v').unwrap_or(version);
    let is_number = number.starts_with(|first: char| first.is_ascii_digit());
    let is_version = if rest.starts_with(" + ") {
        is_number || is_commit
    } else {
        is_number && (number != version || number.matches('.').count() >= 2)
    };
    if is_version { format!("{agent}{rest}") } else { name.into() }
}
