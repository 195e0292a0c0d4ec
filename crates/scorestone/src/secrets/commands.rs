//! Passwords that are arguments of a command. What `-p` or `-u` means depends on the program.

use std::ops::Range;

use memchr::memmem;

use super::labels::Label;
use super::syntax::Quote;
use super::text::{leading, starts_word};
use super::values::{self, Evidence, SURELY_SECRET};

/// Whether `before` ends among the arguments of one of `programs`.
pub(super) fn runs(before: &[u8], programs: &[&str]) -> bool {
    programs.iter().any(|program| {
        memmem::rfind_iter(before, program).any(|start| {
            let lead = &before[..start];
            let arguments = &before[start + program.len()..];
            let is_folder = lead.ends_with(b"/") && !lead.ends_with(b"bin/") && !lead.ends_with(b"./");
            matches!(arguments, [] | [b' ', ..])
                && starts_word(lead)
                && !is_folder
                && is_one_command(arguments)
        })
    })
}

fn is_one_command(arguments: &[u8]) -> bool {
    let mut is_quoted = false;
    let mut backslashes = 0;
    for (at, &byte) in arguments.iter().enumerate() {
        let ends_command = match byte {
            b'|' | b';' => true,
            b'&' => matches!(arguments.get(at + 1), None | Some(b'&' | b' ')),
            // A line goes on after a backslash. Escaped, that and the line's end make three.
            b'\n' => backslashes == 0 && !arguments[..at].ends_with(b"\\\r"),
            b'n' => backslashes % 3 != 0 && !arguments[..at - backslashes].ends_with(br"\\\r"),
            _ => false,
        };
        if ends_command && !is_quoted {
            return false;
        }
        is_quoted ^= byte == b'\'';
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
    }
    true
}

/// The argument after `opening`, which may end in a quote.
pub(super) fn argument(bytes: &[u8], opening: Range<usize>) -> Option<Range<usize>> {
    let start = opening.end;
    if let Some(quote) = Quote::at_end_of(&bytes[opening]) {
        return quote.value(bytes, start);
    }
    let rest = &bytes[start..bytes.len().min(start + SURELY_SECRET)];
    let word = leading(rest, |byte| byte.is_ascii_graphic() && !br#""'`\"#.contains(byte));
    Some(start..start + word.iter().rposition(|byte| !b";,.)".contains(byte))? + 1)
}

pub(super) fn is_password(argument: &[u8]) -> bool {
    !argument.starts_with(b"-")
        && !is_pair_of_numbers(argument)
        && values::is_secret(argument, Label::Password, Evidence::Literal)
}

/// Docker's `-p 3306:3306`, after a container that has a program's name.
fn is_pair_of_numbers(argument: &[u8]) -> bool {
    argument.contains(&b':') && argument.iter().all(|byte| byte.is_ascii_digit() || b":.".contains(byte))
}
