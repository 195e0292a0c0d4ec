//! Objects that are lost, altered or large.

use std::io::{Read, Write};

use scorestone::store::ArtifactStore;
use scorestone::{
    AttachmentData, AttemptLimits, Damage, Draft, Error, ErrorKind, LedgerFault, Limit, NewAttachment,
};
use scorestone_remote::Bucket;

use crate::support::*;

/// The keys of the objects that match a condition on their rows.
fn keys(ledger: &str, condition: &str) -> Vec<String> {
    let query = format!(
        "SELECT concat_ws('/', artifact_store, room, object) FROM ledger, payloads WHERE {condition}"
    );
    sql(ledger, &query).lines().map(String::from).collect()
}

#[test]
#[ignore = "needs servers"]
fn every_deleted_or_altered_object_is_found_and_a_copy_repairs_it() {
    let (ledger, folder) = (fresh_ledger(), fresh_folder());
    let (shared, sound, bucket) =
        (room(&ledger, Some(&folder)), room(&fresh_ledger(), None), Bucket::connect(&folder).unwrap());
    let id = publish(&shared, matrix(1, 1, 50)).unwrap();
    publish(&sound, matrix(1, 1, 50)).unwrap();
    let payloads = sql(&ledger, "SELECT id FROM payloads");
    assert_eq!(payloads.lines().count(), 4);
    for payload in payloads.lines() {
        for bytes in [None, Some(&b""[..]), Some(b"something else")] {
            let key = keys(&ledger, &format!("id = '{payload}'")).remove(0);
            match bytes {
                Some(bytes) => bucket.put(&[(key, bytes)]).unwrap(),
                None => bucket.delete(&[key]).unwrap(),
            }
            let refusal = shared.content(payload.parse().unwrap()).unwrap_err();
            assert_eq!(
                (refusal.kind(), refusal == Damage::PayloadMissing.into()),
                (ErrorKind::Corrupt, bytes.is_none())
            );
            assert!(!shared.verify(id).unwrap().is_sound());
            sound
                .copy_to(sound.experiment("board").unwrap().current(), &shared, &Default::default())
                .unwrap();
            assert!(shared.verify(id).unwrap().is_sound());
        }
    }
}

#[test]
#[ignore = "needs servers"]
fn a_swollen_payload_is_cut_by_its_server() {
    let (swollen, limits) = (vec![7; 8 << 20], AttemptLimits::default().max_bytes(10_000).unwrap());
    let check = |proxy: &Proxy, room: &scorestone::Room, swell: &dyn Fn()| {
        let id = room.certify(draft(0, 0, 5)).unwrap();
        swell();
        let bytes = proxy
            .answer_bytes(|| assert_eq!(room.attempt_bounded(id, &limits), Err(Error::Over(Limit::Bytes))));
        assert!((10_001..20_000).contains(&bytes), "{bytes}");
    };
    let (ledger, proxy) = (fresh_ledger(), Proxy::before(&fresh_ledger()).unwrap());
    let swell = || drop(sql(&ledger, "UPDATE payloads SET bytes = repeat('x', 8000000)::bytea"));
    check(&proxy, &room(&proxy.ledger(&ledger), None), &swell);

    let (ledger, folder, proxy) =
        (fresh_ledger(), fresh_folder(), Proxy::before(&variable("AWS_ENDPOINT_URL")).unwrap());
    let swell = || {
        Bucket::connect(&folder).unwrap().put(&[(keys(&ledger, "class = 1").remove(0), &swollen)]).unwrap()
    };
    check(
        &proxy,
        &room(&ledger, Some(&format!("{folder}?endpoint=http://127.0.0.1:{}", proxy.port))),
        &swell,
    );
}

#[test]
#[ignore = "needs servers"]
fn a_large_attachment_goes_both_ways_in_parts_and_a_purge_deletes_them() {
    let mut bytes = vec![0; (20 << 20) + 1];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(&bytes).unwrap();
    for folder in [None, Some(fresh_folder())] {
        let ledger = fresh_ledger();
        let room = room(&ledger, folder.as_deref());
        let attachment =
            NewAttachment { name: "world".into(), data: AttachmentData::File(file.try_clone().unwrap()) };
        let id = room.certify(Draft { attachments: vec![attachment], ..draft(0, 0, 5) }).unwrap();
        let (attempt, mut read) = (room.attempt(id).unwrap().unwrap(), Vec::new());
        room.attachment(&attempt.evidence.attachments[0]).unwrap().read_to_end(&mut read).unwrap();
        assert!(read == bytes);
        assert_eq!(sql(&ledger, "SELECT count(*), max(size) FROM payloads WHERE class = 3"), "21|1048576");

        assert!(!room.purge(id).unwrap().erased, "the server's log may still hold them");
        if let Some(folder) = folder {
            let record = keys(&ledger, "class = 1");
            assert_eq!(
                Bucket::connect(&folder).unwrap().list(record[0].rsplit_once('/').unwrap().0).unwrap(),
                record
            );
        }
    }
}

#[test]
#[ignore = "needs servers"]
fn a_ledger_accepts_only_its_own_folder() {
    let (ledger, folder) = (fresh_ledger(), format!("{} é%25+", fresh_folder()));
    let id = publish(&room(&ledger, Some(&folder)), matrix(1, 1, 5)).unwrap();
    assert_eq!(current(&room(&ledger, Some(&format!("{folder}/")))), Ok(id));
    assert_eq!(current(&room(&ledger, None)), Err(Error::Ledger(LedgerFault::ArtifactStoreNeeded)));
    let elsewhere = room(&ledger, Some(&fresh_folder()));
    assert_eq!(publish(&elsewhere, matrix(1, 2, 5)), Err(Error::Ledger(LedgerFault::WrongArtifactStore)));
    assert_eq!(
        open(&ledger, Some("s3://absent")).unwrap_err().to_string(),
        "there is no bucket of that name"
    );
}
