//! The limit on the members of one array or object, each of which takes more memory than its text.

use jiter::{Jiter, JiterError, Peek};

use crate::base::Unreadable;

/// Above the longest context window, since a result may list its tokens.
const MOST_MEMBERS: usize = 1_250_000;

pub(super) fn could_be_over(json: &[u8]) -> bool {
    json.len() > 2 * MOST_MEMBERS && memchr::memchr_iter(b',', json).count() >= MOST_MEMBERS
}

/// Refuses well-formed JSON in which an array or an object has too many members.
pub(super) fn check(json: &[u8]) -> Result<(), Unreadable> {
    if could_be_over(json) && widest(&mut Jiter::new(json).with_allow_inf_nan())? > MOST_MEMBERS {
        return Err(
            format!("an array or object in it has more members than the limit of {MOST_MEMBERS}").into()
        );
    }
    Ok(())
}

// Recursion is safe because parsing has bounded the depth.
fn widest(jiter: &mut Jiter<'_>) -> Result<usize, JiterError> {
    let start = jiter.peek()?;
    let mut has_next = match start {
        Peek::Array => jiter.known_array()?.is_some(),
        Peek::Object => jiter.next_object_bytes()?.is_some(),
        _ => return jiter.known_skip(start).map(|()| 0),
    };
    let mut members = 0;
    let mut most = 0;
    while has_next {
        members += 1;
        most = widest(jiter)?.max(most).max(members);
        has_next = if start == Peek::Array {
            jiter.array_step()?.is_some()
        } else {
            jiter.next_key_bytes()?.is_some()
        };
    }
    Ok(most)
}
