//! Telling what people write from what machines draw.

/// What stands where a secret was. It needs no escape in JSON.
pub const REDACTED: &str = "[redacted]";

/// No word of a name or a sentence is longer.
const LONGEST_WORD: usize = 18;

/// The same, for a part of a name in which words run together.
const LONGEST_COMPOUND: usize = 28;

/// Numbers that are parts of names, as in `sha256` and `x509`.
const NAMED_NUMBERS: [&[u8]; 8] = [b"32", b"64", b"128", b"256", b"384", b"509", b"512", b"25519"];

/// The words and numbers of `some_name`, `some-name` or `someName2`.
pub(super) fn words(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    let continues = |left: &u8, right: &u8| match left {
        b'0'..=b'9' => right.is_ascii_digit(),
        b'a'..=b'z' => right.is_ascii_lowercase(),
        b'A'..=b'Z' => right.is_ascii_alphabetic(),
        _ => false,
    };
    text.chunk_by(continues).filter(|word| word[0].is_ascii_alphanumeric())
}

/// Whether `word` is one of `list`, in any case.
pub(super) fn is_among(word: &[u8], list: &[&str]) -> bool {
    list.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()))
}

/// Whether `text` could be a name in code or a phrase: few digits, and words that can be spoken.
pub(super) fn reads_as_words(text: &[u8]) -> bool {
    let mut digits = 0;
    let mut numbers = 0;
    let is_joined = text.iter().any(|byte| b"_.".contains(byte)) && !text.iter().any(u8::is_ascii_digit);
    let longest = if is_joined { LONGEST_COMPOUND } else { LONGEST_WORD };
    for word in words(text) {
        if word[0].is_ascii_digit() {
            numbers += 1;
            digits += if NAMED_NUMBERS.contains(&word) { 0 } else { word.len() };
        } else if word.len() > longest || !can_be_spoken(word) {
            return false;
        }
    }
    digits <= 2 && numbers <= 2 && !is_jumbled(text)
}

/// Whether letters of both cases come in no order. Drawn ones have two oddities in five; `getUserIdByXpath` has few.
pub(super) fn is_jumbled(text: &[u8]) -> bool {
    let is_mixed = |run: &&[u8]| {
        run.iter().skip(1).any(u8::is_ascii_uppercase) && run.iter().any(u8::is_ascii_lowercase)
    };
    let mut oddities = 0;
    for word in text.split(|byte| !byte.is_ascii_alphanumeric()).filter(is_mixed).flat_map(words) {
        let has_two_capitals = word.get(1).is_some_and(u8::is_ascii_uppercase);
        oddities += usize::from(word.len() <= 2) + usize::from(has_two_capitals);
        oddities += usize::from(word.len() > 2 && !word.iter().any(is_vowel));
        oddities += word.iter().filter(|letter| b"jqxz".contains(&letter.to_ascii_lowercase())).count();
    }
    oddities >= 4 && 6 * oddities >= text.len()
}

fn is_vowel(letter: &u8) -> bool {
    b"aeiouy".contains(&letter.to_ascii_lowercase())
}

fn can_be_spoken(word: &[u8]) -> bool {
    let is_acronym = word.len() <= 7 && word.iter().all(u8::is_ascii_uppercase);
    is_acronym || word.split(is_vowel).all(|consonants| consonants.len() <= 5)
}

/// Tells a key's body from words that are joined by dashes. It asks less than [`reads_as_words`], and so needs a
/// telling prefix.
pub(super) fn is_random(key: &[u8]) -> bool {
    let longest = key.split(|byte| !byte.is_ascii_alphanumeric()).map(<[u8]>::len).max().unwrap_or(0);
    let is_turn = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && (pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
    };
    longest >= 20 || longest >= 10 && key.windows(2).filter(is_turn).count() >= 4
}

/// Whether a word starts after `before`. An escape or a colour code ends in a letter or digit, and is no word.
pub(super) fn starts_word(before: &[u8]) -> bool {
    starts_word_by_first_rules(before) || ends_in_terminal_code(before)
}

/// Whether `text` ends in a code that clears a line, moves the cursor or the like.
fn ends_in_terminal_code(text: &[u8]) -> bool {
    let [code @ .., b'A'..=b'Z' | b'a'..=b'z'] = text else { return false };
    let parameters =
        code.iter().rev().take_while(|byte| byte.is_ascii_digit() || b";?".contains(byte)).count();
    let [lead @ .., b'[' | b'('] = &code[..code.len() - parameters] else { return false };
    ["\x1b", r"\u001b", r"\u001B", r"\x1b", r"\033", "^["]
        .iter()
        .any(|escape| lead.ends_with(escape.as_bytes()))
}

/// Those knew no terminal codes but colours.
pub(super) fn starts_word_by_first_rules(before: &[u8]) -> bool {
    match before {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'\\', b'u', _, _, _, _] | [.., b'%', _, _] => true,
        [code @ .., b'm'] => {
            code.iter().rfind(|byte| !byte.is_ascii_digit() && **byte != b';') == Some(&b'[')
        }
        [.., last] => !is_word(last),
        [] => true,
    }
}

pub(super) fn leading(bytes: &[u8], kind: impl Fn(&u8) -> bool) -> &[u8] {
    &bytes[..bytes.iter().take_while(|byte| kind(byte)).count()]
}

pub(super) fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_".contains(byte)
}

pub(super) fn is_base64(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(byte)
}
