//! The rows of a JSON file: its lines, the items of an array or the values of an object.

use std::cell::Cell;
use std::io::{self, BufRead, Read};

use super::{Scanner, mend_surrogates};
use crate::base::{MAX_RESULT_BYTES, Unreadable, too_large};

type Step = Result<(), Unreadable>;

/// A row's text, which is not yet known to be well formed. After an error that leaves the rest of the file in
/// doubt there are no more rows.
pub(crate) type RowText = Result<Vec<u8>, Unreadable>;

/// Gives `visit` each line that is not blank, with its number.
pub(crate) fn each_line(mut text: impl BufRead, mut visit: impl FnMut(u64, RowText) -> Step) -> Step {
    for line in 1.. {
        let mut json = Vec::new();
        match text.by_ref().take(MAX_RESULT_BYTES as u64 + 1).read_until(b'\n', &mut json)? {
            0 => break,
            length if length > MAX_RESULT_BYTES => return visit(line, Err(too_large())),
            _ if json.trim_ascii().is_empty() => {}
            _ if json.trim_ascii() == b"{" => {
                let cause = "this is not a log of a known tool, and a table in JSON has an array of results, an object \
                             of them by task, or an object a line";
                return visit(line, Err(cause.into()));
            }
            _ => {
                mend_surrogates(&mut json);
                visit(line, Ok(json))?;
            }
        }
    }
    Ok(())
}

/// Gives `visit` each member of the array or object that `keys` lead to, with its first line and any key.
pub(crate) fn each_member(
    text: impl BufRead,
    keys: &[impl AsRef<str>],
    mut visit: impl FnMut(u64, Option<&str>, RowText) -> Step,
) -> Step {
    let line = Cell::new(1);
    let mut json = Scanner::new(Counting { text, line: &line });
    let mut member = |json: &mut Scanner<_>, key: Option<&str>| {
        json.peek()?;
        let first = line.get();
        let member = json.take_within_limit().inspect_err(|_| line.set(first))?;
        visit(first, key, member.ok_or_else(too_large))
    };
    let read = within(&mut json, keys, &mut |json| match json.peek()? {
        b'{' => json.fields(|json, key| member(json, Some(key))),
        _ => json.items(|json| member(json, None)),
    });
    read.and_then(|()| json.finish()).or_else(|cause| visit(line.get(), None, Err(cause)))
}

/// Goes through a value, and has `read` take the part that `keys` lead to.
pub(crate) fn within<R: BufRead>(
    json: &mut Scanner<R>,
    keys: &[impl AsRef<str>],
    read: &mut impl FnMut(&mut Scanner<R>) -> Step,
) -> Step {
    let [first, rest @ ..] = keys else { return read(json) };
    json.fields(|json, key| if key == first.as_ref() { within(json, rest, read) } else { json.skip() })
}

/// Text that knows which line it is on.
struct Counting<'a, R> {
    text: R,
    line: &'a Cell<u64>,
}

impl<R: BufRead> BufRead for Counting<'_, R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.text.fill_buf()
    }

    fn consume(&mut self, length: usize) {
        let used = self.text.fill_buf().map_or(&[][..], |buffer| &buffer[..length]);
        self.line.update(|line| line + memchr::memchr_iter(b'\n', used).count() as u64);
        self.text.consume(length);
    }
}

impl<R: BufRead> Read for Counting<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}
