//! What a judge says of one Attempt.

use scorestone::record::MAX_CITES;
use serde::Deserialize;

use crate::Verdict;
use crate::verdict::Unusable;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Answer {
    pub(super) reward: Option<f64>,
    pub(super) passed: Option<bool>,
    pub(super) explanation: String,
    /// Messages, counted from 0.
    pub(super) cites: Vec<u32>,
}

/// What an answer may have besides a verifier's verdict.
#[derive(Default, Deserialize)]
struct Grounds {
    explanation: Option<String>,
    cites: Option<Vec<u32>>,
}

impl Answer {
    /// Reads a verdict, a number, `true` or `false`, for a transcript of this many `messages`. Nothing is picked out
    /// of other text, where a number could mean anything.
    pub(super) fn parse(bytes: &[u8], messages: u64) -> Result<Self, String> {
        let text =
            str::from_utf8(bytes).map_err(|_| "it is not UTF-8")?.trim_start_matches('\u{feff}').trim();
        let (verdict, grounds) = if let Ok(reward) = text.parse() {
            (Ok(Verdict { reward: Some(reward), ..Verdict::default() }), Grounds::default())
        } else if let Ok(passed) = text.to_ascii_lowercase().parse() {
            (Ok(Verdict::passed(passed)), Grounds::default())
        } else if text.starts_with('{') {
            (Verdict::parse(text.as_bytes()), serde_json::from_str(text).map_err(|error| error.to_string())?)
        } else {
            return Err("expected a number, true, false or a JSON object, and nothing else".into());
        };
        let checked = verdict.and_then(|verdict| verdict.check_numbers().map(|()| verdict));
        let Verdict { reward, passed, checks, .. } = checked.map_err(|why| match why {
            Unusable::Unreadable(why) => why,
            Unusable::Undecided(key) => format!("it has `{key}`, but no value for `passed` or `reward`"),
        })?;
        let by_checks =
            (reward.is_none() && !checks.is_empty()).then(|| checks.values().all(|passed| *passed));
        let passed = passed.or(by_checks);
        if reward.is_none() && passed.is_none() {
            return Err("it has no value for `passed` or `reward`".into());
        }
        let mut cites = Vec::new();
        for number in grounds.cites.unwrap_or_default() {
            if !(1..=messages).contains(&number.into()) {
                return Err(format!("it cites Message {number}, and there are {messages}, counted from 1"));
            } else if cites.len() < MAX_CITES && !cites.contains(&(number - 1)) {
                cites.push(number - 1);
            }
        }
        Ok(Self { reward, passed, explanation: grounds.explanation.unwrap_or_default(), cites })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_read_whole_or_not_at_all() {
        let read = |text: &str| Answer::parse(text.as_bytes(), 3).map(|it| (it.reward, it.passed, it.cites));
        assert_eq!(read(" .5\n"), Ok((Some(0.5), None, vec![])));
        assert_eq!(read("False\n"), Ok((None, Some(false), vec![])));
        assert_eq!(read(r#"{"checks": {"a": true, "b": false}}"#), Ok((None, Some(false), vec![])));
        assert_eq!(
            read(r#"{"reward": 7, "cites": [3, 1, 3], "mine": 1}"#),
            Ok((Some(7.0), None, vec![2, 0]))
        );
        for malformed in [
            "nan",
            "inf",
            "1e101",
            "1\n0",
            "Score: 1",
            "[1]",
            "null",
            "{}",
            r#"{"score": 1}"#,
            r#"{"reward": null}"#,
            r#"{"reward": "1"}"#,
            r#"{"reward": 1, "reward": 0}"#,
            r#"{"reward": 1} {"reward": 0}"#,
            r#"{"reward": 1, "cites": [0]}"#,
            r#"{"reward": 1, "cites": [4]}"#,
        ] {
            assert!(read(malformed).is_err(), "{malformed}");
        }
    }
}
