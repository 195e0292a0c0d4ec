//! Made-up Attempts.

use std::io::Read;

use crate::edn::Value;
use crate::record::*;
use crate::summary::Summary;
use crate::{
    AttemptId, ContentId, Digest, Draft, MergeOptions, Merged, NewAttachment, Reference, Result, Room,
    ScorebookLimits,
};

/// The same arguments always give the same Attempt. Its outcome and spend vary with them.
pub(crate) fn plain(candidate: usize, environment: usize, repetition: usize) -> Draft {
    let origin = Digest::of([format!("{candidate}/{environment}/{repetition}")]);
    let dice = origin.0.as_bytes().map(u64::from);
    let outcome = match dice[0] % 8 {
        0 => Outcome::Fault(Fault::RateLimit),
        side => Outcome::Verdict { passed: side > 4, reward: dice[1] as f64 / 255.0 },
    };
    let usage =
        Usage { nanodollars: (dice[2] > 9).then_some(dice[2]), input: Some(dice[3]), ..Usage::default() };
    let (candidate, environment) = (format!("agent-{candidate:04}"), format!("task-{environment:04}"));
    Draft::new(Facts {
        spend: Spend::of(Some(["small", "large"][dice[4] as usize % 2]), usage),
        provenance: Provenance {
            origin,
            revision: 0,
            position: Position { series: 0, ordinal: repetition as i64 },
        },
        ..Facts::new(Candidate::named(&candidate), Environment::named(&environment), outcome)
    })
}

/// An Attempt with a transcript and an Attachment of its own.
pub(crate) fn with_evidence(candidate: usize, environment: usize) -> Draft {
    let text = format!("what {candidate} said of {environment} ").repeat(20);
    Draft {
        messages: vec![Message::new("user", "go"), Message::new("assistant", &text)],
        attachments: vec![NewAttachment::bytes("log", text)],
        ..plain(candidate, environment, 0)
    }
}

/// No Scorecard has room for three of these.
pub(crate) fn with_vast_spend(mut draft: Draft) -> Draft {
    draft.facts.spend = Spend::from_iter((0..400).map(|model| (format!("{model:04000}"), Usage::default())));
    draft
}

/// An Attempt in which every field is used, with two of each kind of evidence.
pub(crate) fn full() -> Draft {
    let id = |number: u128| crate::RunId(uuid::Builder::from_random_bytes(number.to_be_bytes()).into_uuid());
    let root = Run { id: id(1), parent: None, status: RunStatus::Completed, world: World::Live };
    let child =
        |number| Run { id: id(number), parent: Some(root.id), status: RunStatus::Failed, world: World::None };
    let usage = |count| Usage {
        nanodollars: Some(count),
        input: Some(count + 1),
        output: Some(count + 2),
        cache_read: Some(0),
        cache_write: None,
        reasoning: Some(3),
    };
    let facts = Facts {
        environment: Environment {
            benchmark: Some("bench".into()),
            name: "tâche \"1\"\r\n".into(),
            digest: Some(Digest::of(["task"])),
        },
        outcome: Outcome::Verdict { passed: true, reward: 0.75 },
        checks: [("builds".into(), true), ("builds twice".into(), false)].into(),
        scores: [("style".into(), -1.5e-7)].into(),
        spend: Spend::from_iter([("model", usage(10)), ("model large", usage(20)), ("", usage(30))]),
        prices: Some(Digest::of(["prices"])),
        retries: Some(Retries { count: 2, nanodollars: None }),
        timing: Timing { started_us: Some(-5), duration_us: Some(1_500_000) },
        grader: Grader::Verifier { confined: true },
        value: Some(Value::read(b"{:tags #{:b :a} \"n\" [1 2.5 nil]}").unwrap().canonical().unwrap()),
        ..plain(0, 0, 0).facts
    };
    let answer = Message {
        reasoning: "think \\ again".into(),
        tool_calls: vec![ToolCall { id: "1".into(), name: "sh".into(), arguments: "{\"c\": \"ls\"}".into() }],
        tool_results: vec![ToolResult {
            call: "1".into(), text: "\u{1b}[0m\0 日本語".into(), failed: true
        }],
        ..Message::new("assistant", "done")
    };
    Draft {
        messages: vec![Message::new("user", "go"), answer],
        attachments: vec![
            NewAttachment::bytes("out/b.bin", [0, 255, 128]),
            NewAttachment::bytes("empty", []),
        ],
        root: Some(root),
        runs: vec![child(2), child(3)],
        ..Draft::new(facts)
    }
}

pub(crate) fn grid(candidates: usize, environments: usize, repetitions: usize) -> Vec<Draft> {
    let cell = |index| {
        plain(index / repetitions / environments, index / repetitions % environments, index % repetitions)
    };
    (0..candidates * environments * repetitions).map(cell).collect()
}

pub(crate) fn scorecard(room: &Room, drafts: Vec<Draft>) -> (ContentId, Vec<AttemptId>) {
    let ids = room.certify_all(drafts).unwrap();
    (room.store_scorecard(&ids).unwrap(), ids)
}

pub(crate) fn import_with(
    room: &Room,
    name: &str,
    drafts: Vec<Draft>,
    options: MergeOptions,
) -> Result<Merged> {
    let sealed = seal_all(drafts)?;
    room.writing(|batch| batch.merge(&name.parse()?, batch.certify(sealed)?, options))
}

pub(crate) fn import(room: &Room, name: &str, drafts: Vec<Draft>) -> Merged {
    import_with(room, name, drafts, MergeOptions::default()).unwrap()
}

pub(crate) fn named(text: &str) -> Reference {
    text.parse().unwrap()
}

pub(crate) fn summary(room: &Room, reference: &str) -> Option<Summary> {
    Some(room.scorebook_bounded(named(reference), &ScorebookLimits::default()).unwrap()?.summary().clone())
}

pub(crate) fn bytes_of(room: &Room, id: ContentId) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    room.content(id)?.unwrap().read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn messages_of(room: &Room, id: AttemptId) -> Result<Vec<Message>> {
    room.transcript(&room.attempt(id)?.unwrap())?.collect()
}

/// Bytes that do not compress.
pub(crate) fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    blake3::Hasher::new().finalize_xof().fill(&mut bytes);
    bytes
}

pub(crate) fn seal_all(drafts: impl IntoIterator<Item = Draft>) -> Result<Vec<crate::Sealed>> {
    crate::parallel::map_many(drafts.into_iter().collect(), Draft::encode)
}
