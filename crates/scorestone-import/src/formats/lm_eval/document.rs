//! One document as an Attempt. It has a line for each filter of its one response.

use std::collections::BTreeMap;

use scorestone::record::{Facts, Grader, Message};
use scorestone::{Digest, Draft, NewAttachment};

use super::task::{TOOL, Task};
use crate::base::{
    Basis, Json, Object, Out, Unreadable, check_names, compact, is_score, mend_surrogates, outcome_of,
    prompt_messages, transcript,
};

pub(super) fn read(
    task: &Task,
    id: u64,
    mut lines: Vec<Vec<u8>>,
    out: &mut Out<'_>,
) -> Result<(), Unreadable> {
    for line in &mut lines {
        mend_surrogates(line);
        *line = compact(line);
    }
    // Where lines name no filter, their order does.
    let mut by_filter: BTreeMap<String, (&[u8], Object<'_>)> = BTreeMap::new();
    for (bytes, in_order) in lines.iter().zip(task.filters.iter().cycle()) {
        let line = Object::parse(bytes)?;
        let filter = line.get("filter").name().unwrap_or_else(|| in_order.clone());
        if by_filter.insert(filter, (bytes, line)).is_some_and(|(other, _)| other != bytes) {
            return Err(format!("document {id} is in the file twice, with different results").into());
        }
    }
    let mut scores = BTreeMap::new();
    let mut checks = BTreeMap::new();
    for (filter, (_, line)) in &by_filter {
        for metric in &task.metrics {
            let name = format!("{metric},{filter}");
            let value = line.get(metric);
            check_names("checks", value.items().filter_map(Json::flag).map(|_| name.len()))?;
            let flags = (1..).zip(value.items()).filter_map(|(number, item)| Some((number, item.flag()?)));
            checks.extend(flags.map(|(number, passed)| (format!("{name} #{number}"), passed)));
            checks.extend(value.flag().map(|passed| (name.clone(), passed)));
            scores.extend(value.figure().filter(is_score).map(|figure| (name, figure)));
        }
    }
    let scorer = task.metric.as_ref().map(|metric| metric.name.clone());
    let reward = scorer.as_ref().and_then(|scorer| scores.remove(scorer));
    let (first_bytes, first) = by_filter.values().next().ok_or("it has no line")?;
    let version = task.version.as_ref().map(|version| format!("version {version}"));
    let digest = first.get("doc_hash").name().map(|hash| Digest::of([hash].into_iter().chain(version)));
    let basis = Basis {
        has_verdict: scorer.as_ref().is_some_and(|scorer| checks.contains_key(scorer)),
        better: task.metric.as_ref().map(|metric| metric.better).unwrap_or_default(),
        lacks_model: task.run.lacks_model,
        has_drawn_folder: task.run.has_drawn_folder,
        has_new_figures: task.has_new_metric,
        ..Basis::default()
    };
    let grader = Grader::Tool { name: TOOL.into(), version: task.run.version.clone(), scorer };
    // A file that was cut lacks later filters, and the whole file wins over it.
    let revision = by_filter.len() as i64;
    let facts = task.execution(id, digest).facts(outcome_of(None, reward), grader, revision);
    let messages = transcript::gather(messages(first), first_bytes.len());
    let mut draft = Draft { messages, ..Draft::new(Facts { checks, scores, ..facts }) };
    let record = by_filter.values().flat_map(|(bytes, _)| [*bytes, b"\n"]).collect::<Vec<_>>().concat();
    draft.attachments.extend([task.run.profile.attachment(), NewAttachment::json("source.jsonl", record)]);
    out.attempt(draft, basis)
}

/// The prompt, and then each generated text, or each continuation with its log-likelihood.
fn messages<'a>(line: &Object<'a>) -> impl Iterator<Item = Message> + use<'a> {
    let mut asked = None;
    let exchanges = line.get("arguments").values().into_iter().zip(line.get("resps").items());
    exchanges.flat_map(move |(request, responses)| {
        let arguments = request.values();
        let [prompt, continuation] = [0, 1].map(|index| arguments.get(index).copied().unwrap_or(Json::NULL));
        // A conversation for a chat API is written as a list of one string.
        let prompt = prompt.items().next().filter(|first| !first.is_object()).unwrap_or(prompt).text();
        let question = if asked.as_ref() == Some(&prompt) { Vec::new() } else { prompt_messages(&prompt) };
        asked = Some(prompt);
        question.into_iter().chain(responses.items().map(move |response| answer(response, continuation)))
    })
}

fn answer(response: Json<'_>, continuation: Json<'_>) -> Message {
    let text = match (response.items().next(), continuation.string()) {
        (Some(likelihood), Some(text)) => format!("{text}\n[log-likelihood {}]", likelihood.text()),
        _ => response.text().into_owned(),
    };
    Message::new("assistant", text)
}
