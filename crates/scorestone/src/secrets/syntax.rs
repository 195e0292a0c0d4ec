//! What links a name to its value, and where a value ends. Each round of escaping for JSON doubles the
//! backslashes, so any number of them is taken for one.

use std::ops::Range;

use super::labels::Place;
use super::pattern::{CONTEXT, LONGEST, Pattern};
use super::text::{is_word, leading};
use super::values::{SHORTEST_NEAR, SURELY_SECRET};

/// `=`, `:` and their like, with what may stand around them.
static SIGN: Pattern = Pattern::new(
    r#"(?x)
    (?: \\*["'] \]? | \*\* | ` )?
    (?: [\ \t] | \\+t | (?: \x1b | \\+u001[bB] ) \[ [0-9;]* [mK] )*     # spaces and colour codes
    (?: : \ ? &? \w+ (?: [\[<] [\w,\ ]+ [\]>] )? (?: \ \|\ None )? \ =  # a type, then the value
      | := | => | = | : | %3[dD] | \\+u003[dD] )
    (?: \*\* \  )?
    (?: [\ \t] | \\+t | (?: \x1b | \\+u001[bB] ) \[ [0-9;]* [mK] )*
    (?: \[ (?: \s | \\+[nrt] )* \\*["'] | b? \\*["'] )?"#,
);

/// The rest of `{"name": "API_KEY", "value": `, in JSON or YAML.
static PAIR: Pattern =
    Pattern::new(r#"(?:\\*["'])?,?(?:\s|\\+[nrt])*(?:\\*["'])?[vV]alue(?:\\*["'])?: ?(?:\\*["'])?"#);

/// From a name in a section's heading to the end of the line, or to a comment.
static HEADING_END: Pattern = Pattern::new(r"(?:\.[\w-]+)*\]\]?[ \t]*[#\r\n\\]");

/// What picks one entry of a map.
static ENTRY: Pattern = Pattern::new(r#"\[\\*["'][\w .-]+\\*["']\]|\.[\w-]+"#);

/// From one string of a list into the next.
static COMMA: Pattern = Pattern::new(r#"\\*["'],(?:\s|\\+[nrt])*b?\\*["']"#);

/// A shell's line goes on after a backslash. Escaped, that and the line's end make three.
static SPACE: Pattern = Pattern::new(
    r#"[ \t]+(?:is:? |provided: |(?:\\\r?\n|(?:\\{3})+(?:r\\+)?n)(?:[ \t]|\\+t)*)?(?:\\*["']|`)?"#,
);

/// From a sign into the first string in brackets, as in `SecretStr("`.
static CALL: Pattern = Pattern::new(r#"(?:new )?[\w.:]*\((?:\s|\\+[nrt])*b?\\*["']"#);

/// What makes a value of a string, and does not look one up by it.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "AzureKeyCredential", "Secret", "Secret.from_token", "Secret::new", "SecretBytes", "SecretStr", "SecretString",
    "SecretString::from", "SecretString::new", "Some", "String", "String::from", "str",
];

/// What makes a list of its arguments.
const COLLECTORS: &[&str] = &["Arrays.asList", "List.of", "Set.of", "array", "listOf"];

/// From a sign to the text of the next line.
static BREAK: Pattern =
    Pattern::new(r#"(?:[|>][+-]?|\\)?(?:\r?\n|(?:\\+r)?\\+n)(?:[ \t]|\\+t)*(?:\\*["'])?"#);

/// Printable ASCII up to a delimiter, with escaped slashes and the letters of European alphabets. A full stop after
/// it is no part of it.
static WORD: Pattern = Pattern::new(
    r#"(?x)
    (?: [.:*]*
        (?: [!-~ && [^.:*"'`\\,;&()\[\]{}<>]] | \\+/ | \\+u003[dD]
          | [\xC3-\xD3][\x80-\xBF] | \\+u0(?: 0[c-fC-F] | [1-4][[:xdigit:]] )[[:xdigit:]] )
    )+ (?: \.\.\. | \*\*\* )?"#,
);

/// What stands between a name and its value.
#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    /// Where the value starts.
    pub(super) end: usize,
    pub(super) quote: Option<Quote>,
    /// Whether the name is in quotes or has a type. A value without quotes is then a number or code.
    pub(super) is_code: bool,
    /// `name=value`, without spaces.
    pub(super) is_tight: bool,
    pub(super) is_colon: bool,
    /// `<name>value`
    pub(super) is_element: bool,
    /// `[name]`, with its settings on the lines below.
    pub(super) is_section: bool,
    /// `name: ["value", …`
    pub(super) is_list: bool,
    /// `name = ("value", …`
    pub(super) is_tuple: bool,
    /// Only a space or a comma, after a name that is no flag; or a call that may look the value up.
    pub(super) is_loose: bool,
    pub(super) line: Line,
}

/// The line that a value is on.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Line {
    /// That of its name.
    #[default]
    Same,
    Next,
    NextIndented,
}

/// Whether a [`Link`] and a value could be at the start of `after`. Most names in code and prose end here.
pub(super) fn may_link(after: &[u8], place: Place) -> bool {
    match after {
        [b' ', next, ..] if next.is_ascii_alphanumeric() && place != Place::Flag => {
            let lead = [" is: ", " is ", " provided: ", " "].map(str::as_bytes);
            let value = lead.iter().find_map(|lead| after.strip_prefix(*lead)).unwrap_or(after);
            value.first_chunk::<SHORTEST_NEAR>().is_some_and(|word| word.iter().all(u8::is_ascii_graphic))
        }
        [b'"' | b'\'', b')' | b'}', ..] => false,
        [first, _, _, _, _, ..] => b"=: \t\"'\\%*`>\x1b\n\r".contains(first),
        _ => false,
    }
}

impl Link {
    /// The link after a name that ends at `start`.
    pub(super) fn at(bytes: &[u8], start: usize, place: Place) -> Option<Self> {
        let bytes = up_to_near(bytes, start);
        if bytes[start] == b'>' {
            return Some(Self { end: start + 1, is_element: true, ..Self::default() });
        }
        let signed = SIGN.end(bytes, start).or_else(|| PAIR.end(bytes, start));
        let mut end = signed.or_else(|| COMMA.end(bytes, start)).or_else(|| SPACE.end(bytes, start))?;
        let text = &bytes[start..end];
        let quote = Quote::at_end_of(text);
        let has_quoted_name = matches!(text.iter().find(|byte| **byte != b'\\'), Some(b'"' | b'\''))
            || text.windows(2).any(|pair| pair == b"\":");
        let has_type = text.starts_with(b":") && text.get(2..).is_some_and(|rest| rest.contains(&b'='));
        // Markdown's emphasis and code.
        if quote.is_none() && text.ends_with(b" ") {
            end += [&b"**"[..], b"`"]
                .iter()
                .find(|mark| bytes[end..].starts_with(mark))
                .map_or(0, |it| it.len());
        }
        let link = Self {
            end,
            quote,
            is_code: has_quoted_name || has_type,
            is_tight: text == b"=",
            is_colon: text.trim_ascii_end().ends_with(b":"),
            is_element: false,
            is_section: false,
            is_list: quote.is_some() && text.contains(&b'['),
            is_tuple: false,
            is_loose: signed.is_none() && place != Place::Flag,
            line: Line::Same,
        };
        let may_go_on = signed.is_some() && quote.is_none();
        Some(if may_go_on {
            link.in_brackets(bytes).or_else(|| link.below(bytes)).unwrap_or(link)
        } else {
            link
        })
    }

    /// The link after a name that ends at `end`, if that is the heading of a section.
    pub(super) fn of_section(before: &[u8], bytes: &[u8], end: usize) -> Option<Self> {
        if !b"].".contains(&bytes[end]) {
            return None;
        }
        let path = before.iter().rev().take_while(|byte| is_word(byte) || **byte == b'.').count();
        let line = before[..before.len() - path].strip_suffix(b"[")?;
        let is_heading = starts_indented_line(line.strip_suffix(b"[").unwrap_or(line));
        let end = is_heading.then(|| HEADING_END.end(up_to_near(bytes, end), end))??;
        Some(Self { end, is_section: true, ..Self::default() })
    }

    /// The link to a string in brackets, if those follow.
    fn in_brackets(self, bytes: &[u8]) -> Option<Self> {
        let rest = &bytes[self.end..];
        let rest = rest.strip_prefix(b"new ").unwrap_or(rest);
        let called = leading(rest, |byte| byte.is_ascii_alphanumeric() || b"_.:".contains(byte));
        if rest.get(called.len()) != Some(&b'(') {
            return None;
        }
        let end = CALL.end(bytes, self.end)?;
        let is_called =
            |name: &&str| matches!(called.strip_suffix(name.as_bytes()), Some([] | [.., b'.' | b':']));
        let is_tuple = called.is_empty() || COLLECTORS.iter().any(is_called);
        let is_loose = !is_tuple && !WRAPPERS.iter().any(is_called);
        Some(Self { end, quote: Quote::at_end_of(&bytes[self.end..end]), is_tuple, is_loose, ..self })
    }

    /// The link to the next line, if this one has no value. After `NAME=` that means an empty one.
    fn below(self, bytes: &[u8]) -> Option<Self> {
        if self.is_tight || !b"|>\\\r\n".contains(bytes.get(self.end)?) {
            return None;
        }
        let end = BREAK.end(bytes, self.end)?;
        let text = &bytes[self.end..end];
        let line =
            if text.iter().any(|byte| b" \tt".contains(byte)) { Line::NextIndented } else { Line::Next };
        let is_loose = line == Line::Next && !self.is_code;
        Some(Self { end, quote: Quote::at_end_of(text), is_loose, line, ..self })
    }
}

/// An opening quote, as it is spelled at its depth of escaping.
#[derive(Clone, Copy)]
pub(super) struct Quote {
    mark: u8,
    backslashes: usize,
}

impl Quote {
    pub(super) fn at_end_of(text: &[u8]) -> Option<Self> {
        let [before @ .., mark @ (b'"' | b'\'')] = text else { return None };
        Some(Self {
            mark: *mark,
            backslashes: before.iter().rev().take_while(|byte| **byte == b'\\').count(),
        })
    }

    /// The quote at `start`, and where what it encloses starts.
    pub(super) fn at(bytes: &[u8], start: usize) -> Option<(Self, usize)> {
        let start = start + usize::from(bytes.get(start) == Some(&b'b'));
        let end = start + leading(&bytes[start..], |byte| *byte == b'\\').len() + 1;
        Some((Self::at_end_of(bytes.get(start..end)?)?, end))
    }

    /// Where a string ends whose text ends at `end`: after its quote, if it has one.
    pub(super) fn end(self, bytes: &[u8], end: usize) -> usize {
        self.past(&bytes[end..]).map_or(end, |rest| bytes.len() - rest.len())
    }

    /// What follows this quote, if `text` starts with it.
    fn past(self, text: &[u8]) -> Option<&[u8]> {
        let (escapes, rest) = text.split_at_checked(self.backslashes)?;
        rest.strip_prefix(&[self.mark]).filter(|_| escapes.iter().all(|byte| *byte == b'\\'))
    }

    /// What it encloses from `start` on; only the first word if it does not close on that line.
    pub(super) fn value(self, bytes: &[u8], start: usize) -> Option<Range<usize>> {
        // Then the quote ended a string, such as "Password: ".
        if b" \t,:)]}".contains(bytes.get(start)?) {
            return None;
        }
        let step = self.backslashes + 1;
        let mut backslashes = 0;
        for (at, &byte) in bytes.iter().enumerate().skip(start).take(LONGEST) {
            if byte == self.mark && backslashes % (2 * step) == self.backslashes {
                return Some(start..at - self.backslashes);
            }
            let is_escaped = byte == self.mark && backslashes % (2 * step) == 2 * step - 1;
            let is_other_quote = (byte == b'"' || byte == self.mark) && !is_escaped;
            if is_other_quote || byte.is_ascii_control() || byte == b'n' && backslashes > 0 {
                break;
            }
            backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
        }
        word(bytes, start)
    }

    /// Whether the string that ends at the start of `after` is the name of a field.
    pub(super) fn closes_name(self, after: &[u8]) -> bool {
        self.past(after).is_some_and(|rest| rest.starts_with(b":"))
    }
}

/// The text as far as a link from `start` may go.
pub(super) fn up_to_near(bytes: &[u8], start: usize) -> &[u8] {
    &bytes[..bytes.len().min(start + CONTEXT / 2)]
}

/// Where `["entry"]` or `.entry` ends, if that is at `start`.
pub(super) fn entry_end(bytes: &[u8], start: usize) -> Option<usize> {
    let may_be_entry = matches!(bytes[start..], [b'[' | b'.', _, ..]);
    may_be_entry.then(|| ENTRY.end(up_to_near(bytes, start), start))?
}

/// Where the next string of a list starts, after one that ends at `end`.
pub(super) fn next_item(bytes: &[u8], end: usize) -> Option<usize> {
    COMMA.end(up_to_near(bytes, end), end)
}

/// A value without quotes. `a == b` and `a::b` have none.
pub(super) fn word(bytes: &[u8], start: usize) -> Option<Range<usize>> {
    if b"=:".contains(bytes.get(start)?) { None } else { Some(start..WORD.end(bytes, start)?) }
}

/// Where a password without quotes ends. It may hold delimiters, but not the next setting or closing punctuation.
pub(super) fn password_end(bytes: &[u8], start: usize) -> usize {
    let is_part = |byte: &&u8| byte.is_ascii_graphic() && !br#""'`\<"#.contains(byte);
    let mut text =
        &bytes[start..start + bytes[start..].iter().take(SURELY_SECRET).take_while(is_part).count()];
    let starts_setting = |&at: &usize| {
        let next = text[at + 1..].iter().find(|byte| !byte.is_ascii_alphanumeric() && !b"_-".contains(byte));
        b",;&".contains(&text[at]) && matches!(next, Some(b'=' | b':'))
            || text[at..].starts_with(b"[redacted]")
    };
    text = &text[..(0..text.len()).find(starts_setting).unwrap_or(text.len())];
    start + text.iter().rposition(|byte| !b".,;:&*()[]{}>".contains(byte)).map_or(0, |last| last + 1)
}

/// Whether a parameter of a URL starts after `before`.
pub(super) fn starts_parameter(before: &[u8]) -> bool {
    ["?", "&", "&amp;", r"\u0026", "%3F", "%26"].iter().any(|sign| before.ends_with(sign.as_bytes()))
}

/// A string is as good as a line.
pub(super) fn starts_line(before: &[u8]) -> bool {
    matches!(before, [] | [.., b'\n' | b'"'] | [.., b'\\', b'n'])
}

pub(super) fn starts_indented_line(before: &[u8]) -> bool {
    starts_line(&before[..before.iter().rposition(|byte| !b" \t".contains(byte)).map_or(0, |last| last + 1)])
}

pub(super) fn ends_line(after: &[u8]) -> bool {
    matches!(after, [] | [b'\n' | b'\r' | b'"' | b'\'' | b'\\', ..])
}
