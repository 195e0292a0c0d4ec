//! Each limit is exact and independent, and nothing else truncates.

use super::Fixture;
use super::samples::*;
use crate::edn::Value;
use crate::record::{Message, Run, RunStatus};
use crate::{AttemptLimits, Draft, Error, Limit, Limits, NewAttachment, Result, ScorecardLimits};

/// With `limit` alone lowered, `read` passes at `size` and refuses just below it.
pub(super) fn assert_exact<L: Limits>(limit: Limit, size: u64, read: impl Fn(&L) -> Result<bool>) {
    assert_eq!(read(&L::from_map([(limit.name(), size)]).unwrap()), Ok(true), "{limit}");
    assert_eq!(read(&L::from_map([(limit.name(), size - 1)]).unwrap()), Err(Error::Over(limit)));
}

pub fn each_lowered_scorecard_limit_is_exact(fixture: &Fixture) {
    let room = fixture.room();
    // Ten entries in a matrix of thirty cells: it is the matrix that counts.
    let drafts =
        (0..5).map(|environment| plain(0, environment, 0)).chain((0..3).map(|again| plain(1, 0, again)));
    let (id, _) = scorecard(&room, drafts.chain([plain(1, 1, 0), plain(1, 2, 0)]).collect());
    let size = bytes_of(&room, id).unwrap().len() as u64;
    use Limit::*;
    for (limit, size) in [(Bytes, size), (Candidates, 2), (Environments, 5), (Repetitions, 3), (Cells, 30)] {
        assert_exact(limit, size, |limits: &ScorecardLimits| {
            Ok(room.scorecard_bounded(id, limits)?.is_some())
        });
    }
}

pub fn each_lowered_attempt_limit_is_exact(fixture: &Fixture) {
    let room = fixture.room();
    let id = room.certify(full()).unwrap();
    let size = bytes_of(&room, room.attempt(id).unwrap().unwrap().content_id()).unwrap().len() as u64;
    use Limit::*;
    for (limit, size) in [(Bytes, size), (Checks, 2), (EvidenceRuns, 2), (EvidenceMessages, 2)] {
        assert_exact(limit, size, |limits: &AttemptLimits| Ok(room.attempt_bounded(id, limits)?.is_some()));
    }
}

pub fn scorecards_at_each_ceiling_are_read_and_one_more_is_refused(fixture: &Fixture) {
    let room = fixture.room();
    let cases = [
        ([32, 1, 1], None),
        ([33, 1, 1], Some(Limit::Candidates)),
        ([1, 129, 1], Some(Limit::Environments)),
        ([1, 1, 128], None),
        ([1, 1, 129], Some(Limit::Repetitions)),
        ([7, 11, 13], None),
        ([4, 128, 8], None),
    ];
    let mut last = Vec::new();
    for ([candidates, environments, repetitions], refusal) in cases {
        let (id, members) = scorecard(&room, grid(candidates, environments, repetitions));
        let read =
            fixture.card(id).map(|card| card.unwrap().members().map(|scored| scored.id).collect::<Vec<_>>());
        assert_eq!(read, refusal.map_or(Ok(members.clone()), |limit| Err(Error::Over(limit))));
        assert_eq!(room.scorecard(id).unwrap().unwrap().entries.len(), members.len());
        last = members;
    }
    last.push(room.certify(plain(0, 0, 8)).unwrap());
    assert_eq!(fixture.card(room.store_scorecard(&last).unwrap()), Err(Error::Over(Limit::Cells)));
}

pub fn attempts_at_each_ceiling_are_read_and_one_more_is_refused(fixture: &Fixture) {
    let room = fixture.room();
    let empty = room.attempt(room.certify(padded(0)).unwrap()).unwrap().unwrap().size() as usize;
    let sized = |limit, count: usize| {
        let mut draft = plain(0, 0, 0);
        match limit {
            Limit::Bytes => return padded(count - empty),
            Limit::Checks => draft.facts.checks = (0..count).map(|index| (index.to_string(), true)).collect(),
            Limit::EvidenceMessages => draft.messages = vec![Message::new("user", "again"); count],
            Limit::EvidenceRuns => {
                draft.runs =
                    (0..count).map(|_| Run { status: RunStatus::Completed, ..Run::start(None) }).collect()
            }
            _ => {
                draft.attachments =
                    (0..count).map(|index| NewAttachment::bytes(index.to_string(), "same")).collect()
            }
        }
        draft
    };
    for limit in
        [Limit::Bytes, Limit::Checks, Limit::EvidenceMessages, Limit::EvidenceRuns, Limit::Attachments]
    {
        let [at, over] =
            [0, 1].map(|more| room.certify(sized(limit, limit.ceiling() as usize + more)).unwrap());
        assert_eq!(
            room.attempt_bounded(at, &AttemptLimits::default()),
            Ok(Some(room.attempt(at).unwrap().unwrap()))
        );
        assert_eq!(room.attempt_bounded(over, &AttemptLimits::default()), Err(Error::Over(limit)));
        assert!(room.attempt(over).unwrap().is_some());
    }
}

fn padded(length: usize) -> Draft {
    let mut draft = plain(0, 0, 0);
    draft.facts.value = Some(Value::String("x".repeat(length)).canonical().unwrap());
    draft
}

pub fn a_fitted_draft_stays_below_the_ceilings_and_loses_nothing(fixture: &Fixture) {
    let room = fixture.room();
    let mut draft = plain(0, 0, 0);
    draft.facts.checks = (0..1025).map(|index| (index.to_string(), index % 2 == 0)).collect();
    draft.messages = (0..5000).map(|index| Message::new("user", index.to_string())).collect();
    draft.messages[1].text = "é".repeat(2 << 20);
    let (checks, messages) = (serde_json::json!(draft.facts.checks), serde_json::json!(draft.messages));

    let id = room.experiment("board").unwrap().record([draft]).unwrap()[0];
    let attempt = room.attempt_bounded(id, &AttemptLimits::default()).unwrap().unwrap();
    let lines = |index: usize| {
        let bytes = bytes_of(&room, attempt.evidence.attachments[index].id).unwrap();
        serde_json::Deserializer::from_slice(&bytes)
            .into_iter()
            .map(Result::unwrap)
            .collect::<Vec<serde_json::Value>>()
    };
    assert_eq!(lines(0), [checks]);
    assert!(serde_json::json!(lines(1)) == messages);
    let kept = messages_of(&room, id).unwrap();
    assert_eq!((kept.len(), &*kept[0].text, &*kept[4095].text), (4096, "0", "4999"));
    assert!(
        kept[1].text.ends_with("overflow/transcript.jsonl]") && kept[2048].text.starts_with("[905 messages")
    );
}
