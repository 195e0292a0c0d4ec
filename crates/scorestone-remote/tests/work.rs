//! How much the server is asked to do.

use scorestone::compare::{AttemptReads, Matrix};
use scorestone::{AttemptLimits, Damage, Draft, Error, Field, Ledger, NewAttachment, OnConflict, Room};

use crate::support::*;

#[test]
#[ignore = "needs servers"]
fn round_trips_do_not_grow_with_the_members() {
    let proxy = Proxy::before(&fresh_ledger()).unwrap();
    for members in [1, 32] {
        let room = room(&proxy.ledger(&fresh_ledger()), None);
        let attachments =
            (0..members).map(|number| NewAttachment::bytes(number.to_string(), [number as u8])).collect();
        let id = room.certify(Draft { attachments, ..draft(99, 0, 5) }).unwrap();
        let trips = [
            proxy.round_trips(|| {
                drop(room.experiment("board").unwrap().record(matrix(members, members, 5)).unwrap())
            }),
            proxy.round_trips(|| {
                assert!(room.experiment("board").unwrap().publish(OnConflict::Refuse).is_ok())
            }),
            proxy.round_trips(|| assert!(current(&room).is_ok())),
            proxy.round_trips(|| {
                assert!(room.attempt_bounded(id, &AttemptLimits::default()).unwrap().is_some())
            }),
            proxy.round_trips(|| assert!(room.gc(true).is_ok())),
        ];
        let most = [18, 36, 18, 18, 60];
        assert!(
            trips.iter().zip(most).all(|(trips, most)| (2..=most).contains(trips)),
            "{members}: {trips:?}"
        );
    }
}

#[test]
#[ignore = "needs servers"]
fn reading_every_attempt_takes_a_few_round_trips() {
    let proxy = Proxy::before(&fresh_ledger()).unwrap();
    for artifacts in [None, Some(fresh_folder())] {
        let room = room(&proxy.ledger(&fresh_ledger()), artifacts.as_deref());
        let id = publish(&room, matrix(1, 120, 5)).unwrap();
        let book = room.scorebook_bounded(id, &Default::default()).unwrap().unwrap();
        let (board, reads) = (Matrix::read(&book).unwrap(), AttemptReads::Bounded(Default::default()));
        let elsewhere = Ledger::in_memory().unwrap().room("default").unwrap();
        let trips = [
            proxy.round_trips(|| assert_eq!(room.verify(id).unwrap().evidence, 120)),
            proxy.round_trips(|| assert_eq!(board.details(reads).unwrap().candidates[0].checks[0].ran, 120)),
            proxy.round_trips(|| {
                assert_eq!(room.copy_to(id, &elsewhere, &Default::default()).unwrap().copied, 120)
            }),
        ];
        assert!(trips.iter().all(|trips| (2..120).contains(trips)), "{artifacts:?}: {trips:?}");
    }
}

#[test]
#[ignore = "needs servers"]
fn many_scorecards_are_read_together_and_each_is_checked() {
    let proxy = Proxy::before(&fresh_ledger()).unwrap();
    let altered = "(SELECT min(scorecard) + 20 FROM tallies)";
    for (artifacts, damage, expected) in [
        (
            None,
            format!("UPDATE tallies SET faults = 1 WHERE scorecard = {altered}"),
            Damage::Projection(Field::Tallies),
        ),
        (
            Some(fresh_folder()),
            format!("UPDATE members SET attempt = 7 WHERE scorecard = {altered} AND place = 1"),
            Damage::ForeignChild(Field::Members),
        ),
        (
            None,
            format!(
                "INSERT INTO members SELECT scorecard, place + 9, attempt FROM members WHERE scorecard = {altered}"
            ),
            Damage::Projection(Field::Members),
        ),
    ] {
        let ledger = fresh_ledger();
        let room = room(&proxy.ledger(&ledger), artifacts.as_deref());
        let id = publish(&room, matrix(60, 2, 1)).unwrap();
        let book = room.scorebook_bounded(id, &Default::default()).unwrap().unwrap();
        let trips = [
            proxy.round_trips(|| assert_eq!(current(&room), Ok(id))),
            proxy.round_trips(|| book.for_each_cell(|_| Ok::<(), Error>(())).unwrap()),
        ];
        assert!(book.summary().scorecards.len() == 60 && trips.iter().all(|&trips| trips < 40), "{trips:?}");

        sql(&ledger, &damage);
        assert_eq!(current(&room), Err(expected.into()));
        assert_eq!(room.verify(id).unwrap().damaged.len(), 1);
    }
}

/// Rows and index entries that the server has read in a ledger's tables, once its clients are gone.
fn rows_read(ledger: &str) -> u64 {
    let clients =
        format!("SELECT count(*) FROM pg_stat_activity WHERE application_name = '{}'", schema_of(ledger));
    while sql(ledger, &clients) != "0" {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    let read = "SELECT sum(pg_stat_get_tuples_returned(oid)) FROM pg_class WHERE relnamespace = current_schema::regnamespace";
    sql(ledger, read).parse().unwrap()
}

fn work_of(preparation: &str, environments: usize) -> u64 {
    let ledger = fresh_ledger();
    let client = || room(&format!("{ledger}&application_name={}", schema_of(&ledger)), None);
    publish(&client(), matrix(1, 1, 1)).unwrap();
    sql(
        &ledger,
        &format!(
            "DO $$ DECLARE name text; BEGIN FOR name IN SELECT tablename FROM pg_tables \
        WHERE schemaname = current_schema LOOP EXECUTE format('{preparation}', name); END LOOP; END $$"
        ),
    );
    let exercise = |room: Room| {
        // The statements are planned while the tables are tiny, and the plans are kept as they grow.
        publish(&room, matrix(1, 2, 1)).unwrap();
        let experiment = room.experiment("board").unwrap();
        for environment in 0..environments {
            experiment.record((0..4).map(|candidate| draft(candidate, environment, 1))).unwrap();
        }
        assert!(room.verify(publish(&room, Vec::new()).unwrap()).unwrap().is_sound());
        room.writing(|batch| {
            batch.certify(scorestone::Sealer::default().seal_all(matrix(5, environments, 1))?)
        })
        .unwrap();
        assert_eq!(room.gc(false).unwrap().attempts, environments as u64);
    };
    exercise(client());
    rows_read(&ledger)
}

#[test]
#[ignore = "needs servers"]
fn rows_read_grow_with_the_job_whatever_the_statistics_say() {
    for preparation in ["ALTER TABLE %I SET (autovacuum_enabled = off)", "ANALYZE %I"] {
        let (small, large) = (work_of(preparation, 10), work_of(preparation, 100));
        assert!(small > 0 && large < 12 * small, "{preparation}: {small} and {large}");
    }
}
