//! What defines a sample as a task: what is asked, what counts as right, and the version of the task around it.

use itertools::Itertools;
use scorestone::Digest;

use super::transcript::Transcript;
use crate::base::{Json, Object, quoted};

/// It depends on neither the sample's id nor the order of its choices, since a shuffle changes those.
pub(super) fn digest(
    sample: &Object<'_>,
    transcript: &Transcript<'_, '_>,
    version: Option<&str>,
) -> Option<Digest> {
    let [target, choices] = ["target", "choices"].map(|key| sample.get(key));
    let answers = in_order(target, choices).unwrap_or_else(|| [target.canonical(), choices.canonical()]);
    let version = version.map(|version| format!("version {version}"));
    Some(Digest::of(transcript.input()?.into_iter().chain(answers).chain(version)))
}

/// The target and the choices as they would be with the choices sorted, if the target names choices by letter.
fn in_order(target: Json<'_>, choices: Json<'_>) -> Option<[String; 2]> {
    let choices: Vec<_> = choices.items().map(Json::canonical).collect();
    let sorted: Vec<_> = choices.iter().sorted().collect();
    let moved = |letter: Json<'_>| {
        let letter = letter.string()?.chars().exactly_one().ok()?;
        let choice = choices.get(('A'..='Z').position(|it| it == letter)?)?;
        let letter = ('A'..='Z').nth(sorted.iter().position(|it| *it == choice)?)?;
        Some(quoted(&letter.to_string()))
    };
    let target = if target.is_array() && !choices.is_empty() {
        let letters: Vec<_> = target.items().map(moved).collect::<Option<_>>()?;
        format!("[{}]", letters.iter().sorted().join(","))
    } else {
        moved(target)?
    };
    Some([target, format!("[{}]", sorted.iter().join(","))])
}
