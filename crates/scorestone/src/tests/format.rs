//! Known answers. If one of these changes, so does the id of everything that users have stored.

use crate::codec::{self, Encoded};
use crate::conformance::assert_decoding_is_exact;
use crate::conformance::samples::*;
use crate::limits::Caps;
use crate::record::{Attempt, Ending, Messages, Outcome, Scorecard, Slot};
use crate::{ContentId, Ledger, Offer};
use crate::{Damage, Error, Field, Unsupported};

const PINNED: [(&str, &[u8]); 5] = [
    ("9db0858d-360c-84c2-9d7e-1e11cd867821", include_bytes!("../../tests/payloads/attempt.edn")),
    ("3085312e-cfa6-8ab9-9179-800488101dcf", include_bytes!("../../tests/payloads/imported-attempt.edn")),
    ("f2ffa4e5-37ff-8b06-ab46-33c3e9bc392a", include_bytes!("../../tests/payloads/messages.edn")),
    ("8b95557e-8ade-8aa4-a8ae-dc2792b7c096", include_bytes!("../../tests/payloads/scorecard.edn")),
    ("2fd162d0-4d59-8849-a16d-f1338faafb97", include_bytes!("../../tests/payloads/scorebook.edn")),
];

const PINNED_VERSION_2: [(&str, &[u8]); 2] = [
    ("df5963be-38f2-8726-83fb-34fa03c6258f", include_bytes!("../../tests/payloads/measured-attempt.edn")),
    ("dd62909e-ce91-8a97-896c-865edd10e5df", include_bytes!("../../tests/payloads/measured-scorecard.edn")),
];

#[test]
fn each_kind_of_record_has_its_pinned_payload_and_id() {
    let room = Ledger::in_memory().unwrap().room("any").unwrap();
    let sealed = seal_all([full(), plain(1, 0, 0), plain(1, 0, 1)]).unwrap();
    let [own, imported] = [0, 1].map(|index| sealed[index].id());
    let facts = plain(1, 1, 0).facts;
    let slot = Slot { origin: facts.provenance.origin, position: facts.provenance.position };
    let merged = room.writing(|batch| {
        let mut offers = batch.certify(sealed)?;
        offers.push(Offer::planned(facts.candidate.clone(), facts.environment.clone(), slot));
        offers.push(Offer::at_least(facts.candidate, facts.environment, 2));
        batch.merge(&"any".parse()?, offers, Default::default())
    });
    let [own, imported] = [own, imported].map(|id| room.attempt(id).unwrap().unwrap());
    let card = summary(&room, "any").unwrap().scorecards[0];
    let ids =
        [own.content_id(), imported.content_id(), own.evidence.messages[0].id, card, merged.unwrap().id];
    for (id, (pinned_id, pinned)) in ids.into_iter().zip(PINNED) {
        assert_eq!(String::from_utf8(bytes_of(&room, id).unwrap()), String::from_utf8(pinned.into()));
        assert_eq!(id.to_string(), pinned_id);
    }
}

#[test]
fn measured_outcomes_have_their_pinned_payloads_and_ids() {
    let room = Ledger::in_memory().unwrap().room("any").unwrap();
    let measured = |(environment, passed)| {
        let mut draft = plain(0, environment, 0);
        draft.facts.outcome = Outcome::graded(7.5, passed, true);
        draft
    };
    let drafts = [None, Some(true), Some(false)].into_iter().enumerate().map(measured);
    let (card, attempts) = scorecard(&room, drafts.collect());
    let ids = [room.attempt(attempts[0]).unwrap().unwrap().content_id(), card];
    for (id, (pinned_id, pinned)) in ids.into_iter().zip(PINNED_VERSION_2) {
        assert_eq!(String::from_utf8(bytes_of(&room, id).unwrap()), String::from_utf8(pinned.into()));
        assert_eq!(id.to_string(), pinned_id);
    }
}

#[test]
fn an_ending_is_in_the_attempt_its_entry_and_the_summary() {
    let room = Ledger::in_memory().unwrap().room("any").unwrap();
    let endings = [Some(Ending::Timeout), None, Some(Ending::Finished), Some(Ending::Timeout)];
    let ended = |(environment, ending)| {
        let mut draft = plain(0, environment, 0);
        draft.facts.ending = ending;
        draft
    };
    let (card, attempts) = scorecard(&room, endings.into_iter().enumerate().map(ended).collect());
    let attempts: Vec<_> = attempts.into_iter().map(|id| room.attempt(id).unwrap().unwrap()).collect();
    assert!(attempts.iter().map(|attempt| attempt.facts.ending).eq(endings));
    let counts = summary(&room, &card.to_string()).unwrap().candidates[0].endings;
    assert_eq!([counts.finished, counts.timeout, counts.limit, counts.crashed], [1, 2, 0, 0]);

    let text = |id| String::from_utf8(bytes_of(&room, id).unwrap()).unwrap();
    let timed_out = text(attempts[0].content_id());
    assert!(timed_out.starts_with("[:scorestone/attempt 2 "));
    assert!(timed_out.contains(":duration-us nil :ending :timeout :environment"));
    assert!(text(attempts[1].content_id()).starts_with("[:scorestone/attempt 1 "));
    let card = text(card);
    assert!(card.starts_with("[:scorestone/scorecard 2 ") && card.contains("} nil :timeout] [0 1 0 0 "));
    let decode = |text: &str| codec::decode::<Scorecard>(text.as_bytes(), &Caps::CEILINGS).err();
    assert_eq!(decode(&card.replace("scorecard 2", "scorecard 1")), Some(Damage::NotCanonical.into()));
    assert_eq!(decode(&card.replace(":timeout", ":late")), Some(Damage::Invalid(Field::Outcome).into()));
}

#[test]
fn a_record_has_one_version_and_an_outcome_one_spelling() {
    let edited = |payload: &[u8], from, to| String::from_utf8(payload.into()).unwrap().replacen(from, to, 1);
    let attempt = |text: String| codec::decode::<Attempt>(text.as_bytes(), &Caps::CEILINGS).err();
    let card = |text: String| codec::decode::<Scorecard>(text.as_bytes(), &Caps::CEILINGS).err();
    let [(_, measured_attempt), (_, measured_card)] = PINNED_VERSION_2;
    let not_canonical = Some(Damage::NotCanonical.into());
    assert_eq!(attempt(edited(PINNED[0].1, "attempt 1", "attempt 2")), not_canonical);
    assert_eq!(attempt(edited(measured_attempt, "attempt 2", "attempt 1")), not_canonical);
    assert_eq!(card(edited(measured_card, "scorecard 2", "scorecard 1")), not_canonical);
    let invalid = |field| Some(Damage::Invalid(field).into());
    assert_eq!(attempt(edited(measured_attempt, "nil :lower", "true :higher")), invalid(Field::Outcome));
    assert_eq!(card(edited(measured_card, "nil :lower", "nil :higher")), invalid(Field::Direction));
}

#[test]
fn a_content_id_is_the_start_of_the_blake3_hash() {
    // BLAKE3's published hash of no bytes starts af1349b9f5f9a1a6a0404dea36dcc949.
    assert_eq!(ContentId::of(b"").to_string(), "af1349b9-f5f9-81a6-a040-4dea36dcc949");
}

#[test]
fn no_edit_of_a_payload_decodes_to_something_else() {
    let mut rng = fastrand::Rng::with_seed(4);
    for (_, payload) in PINNED.into_iter().chain(PINNED_VERSION_2) {
        assert_decoding_is_exact(payload);
        for _ in 0..1500 {
            let (mut bytes, at, from) =
                (payload.to_vec(), rng.usize(..payload.len()), rng.usize(..payload.len()));
            let (end, donor) = ((at + rng.usize(..3)).min(bytes.len()), &payload[from..]);
            bytes.splice(at..end, donor.iter().copied().take(rng.usize(..3)));
            assert_decoding_is_exact(&bytes);
        }
    }
}

#[test]
fn an_annex_has_its_pinned_payload() {
    let annex = crate::conformance::annexes::label(uuid::Uuid::max(), "nightly");
    let pinned = include_bytes!("../../tests/payloads/annex.edn");
    assert_eq!(String::from_utf8(Encoded::new(annex).unwrap().bytes), String::from_utf8(pinned.into()));
    assert_decoding_is_exact(pinned);
}

#[test]
fn a_version_is_known_or_not_for_its_own_kind_alone() {
    let newer = String::from_utf8(PINNED[2].1.into()).unwrap().replacen(" 1 ", " 2 ", 1);
    let decoded = codec::decode::<Messages>(newer.as_bytes(), &Caps::CEILINGS);
    assert_eq!(decoded.err(), Some(Error::Unsupported(Unsupported::Format)));
}
