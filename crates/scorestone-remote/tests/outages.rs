//! Servers that stall, drop connections or restart.

use std::net::TcpListener;

use scorestone::StorageFault;

use crate::support::*;

#[test]
#[ignore = "needs servers"]
fn a_stalled_database_times_out_and_the_ledger_recovers() {
    let (ledger, proxy) = (fresh_ledger(), Proxy::before(&fresh_ledger()).unwrap());
    let id = publish(&room(&ledger, None), matrix(1, 2, 5)).unwrap();
    let room = room(&format!("{}&timeout=3", proxy.ledger(&ledger)), None);
    let batch = room.begin().unwrap();
    batch
        .record(&"board".parse().unwrap(), scorestone::Sealer::default().seal_all(matrix(2, 2, 5)).unwrap())
        .unwrap();
    assert_eq!(current(&room), Ok(id));

    proxy.stall(true);
    assert_eq!(current(&room), fault(StorageFault::Timeout));
    assert_eq!(batch.commit(), fault(StorageFault::Timeout));
    proxy.stall(false);
    assert_eq!(publish(&room, matrix(1, 3, 5)), Ok(expected(matrix(1, 3, 5))));
}

#[test]
#[ignore = "needs servers"]
fn a_stalled_bucket_times_out_and_certifies_nothing() {
    let proxy = Proxy::before(&variable("AWS_ENDPOINT_URL")).unwrap();
    let (ledger, folder) = (fresh_ledger(), fresh_folder());
    let id = publish(&room(&ledger, Some(&folder)), matrix(1, 2, 5)).unwrap();
    let room = room(&ledger, Some(&format!("{folder}?endpoint=http://127.0.0.1:{}&timeout=3", proxy.port)));
    assert_eq!(current(&room), Ok(id));

    proxy.stall(true);
    assert_eq!(current(&room), fault(StorageFault::Timeout));
    assert_eq!(publish(&room, matrix(2, 2, 5)), fault(StorageFault::Timeout));
    proxy.stall(false);
    proxy.cut();
    assert_eq!(publish(&room, matrix(1, 3, 5)), Ok(expected(matrix(1, 3, 5))));
}

#[test]
#[ignore = "needs servers"]
fn an_idle_connection_is_replaced_but_a_write_in_progress_is_not_resumed() {
    let proxy = Proxy::before(&fresh_ledger()).unwrap();
    let room = room(&proxy.ledger(&fresh_ledger()), None);
    proxy.cut();
    publish(&room, matrix(1, 1, 5)).unwrap();
    proxy.cut();
    let id = publish(&room, matrix(1, 2, 5)).unwrap();
    proxy.cut();
    assert_eq!(current(&room), Ok(id));

    let batch = room.begin().unwrap();
    batch
        .record(&"board".parse().unwrap(), scorestone::Sealer::default().seal_all(matrix(2, 2, 5)).unwrap())
        .unwrap();
    proxy.cut();
    assert_eq!(batch.commit(), fault(StorageFault::Connection));
    assert_eq!(publish(&room, Vec::new()), Ok(id));
}

#[test]
#[ignore = "needs servers"]
fn a_write_that_was_refused_without_waiting_fails_its_commit() {
    let ledger = fresh_ledger();
    let room = room(&ledger, None);
    let id = publish(&room, matrix(1, 1, 5)).unwrap();
    sql(&ledger, "ALTER TABLE holds ADD CHECK (false)");
    assert!(room.experiment("board").unwrap().record(matrix(1, 2, 5)).is_err());
    assert_eq!((current(&room), sql(&ledger, "SELECT count(*) FROM attempts")), (Ok(id), "1".into()));
}

#[test]
#[ignore = "needs servers"]
fn the_next_host_is_tried_when_one_is_down() {
    let (ledger, down) = (fresh_ledger(), TcpListener::bind("127.0.0.1:0").unwrap());
    let ledger = ledger.replace("@", &format!("@{},", down.local_addr().unwrap()));
    std::thread::spawn(move || down.incoming().for_each(drop));
    assert_eq!(publish(&room(&ledger, None), matrix(1, 1, 5)), Ok(expected(matrix(1, 1, 5))));
}

#[test]
#[ignore = "needs servers"]
fn a_commit_survives_a_crash_of_a_server_that_does_not_wait_for_its_log() {
    let server = OwnServer::start();
    server.shell("control_postgres restart -o '-c synchronous_commit=off -c wal_writer_delay=10s'");
    let room = room(&server.ledger, None);
    let id = publish(&room, matrix(2, 2, 5)).unwrap();
    server.shell("control_postgres restart -m immediate");
    assert_eq!(current(&room), Ok(id));
}
