//! What a server is told when it asks for a password, and which of several servers is taken.

use std::io::{Read, Write};
use std::net::TcpListener;

use scorestone::{Error, StorageFault};

use crate::support::*;

const UNSAFE: Option<Error> = Some(Error::Storage(StorageFault::UnsafeLogin));

fn refusal(url: &str) -> Option<Error> {
    open(url, None).err().map(|error| error.error().unwrap())
}

/// All that a client sends to a server that declines TLS and asks for the password, a byte at a time.
fn sent_when_asked_in_clear(parameters: &str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url =
        format!("postgres://ada:made-up@{}/evals?timeout=1&{parameters}", listener.local_addr().unwrap());
    let client = std::thread::spawn(move || refusal(&url));
    let (mut socket, _) = listener.accept().unwrap();
    let mut start = [0; 8];
    socket.read_exact(&mut start).unwrap();
    let declines: &[u8] = if start[3] == 8 { b"N" } else { b"" };
    socket.set_nodelay(true).unwrap();
    for byte in [declines, b"R\0\0\0\x08\0\0\0\x03"].concat() {
        let _ = socket.write_all(&[byte]);
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    let mut sent = Vec::new();
    let _ = socket.read_to_end(&mut sent);
    assert!(client.join().unwrap().is_some());
    String::from_utf8_lossy(&sent).into()
}

#[test]
fn only_sslmode_disable_lets_a_password_go_in_clear() {
    for parameters in ["", "sslmode=allow", "sslmode=require", "require_auth=password"] {
        assert!(!sent_when_asked_in_clear(parameters).contains("made-up"), "{parameters}");
    }
    assert!(sent_when_asked_in_clear("sslmode=disable").contains("made-up"));
    assert!(!sent_when_asked_in_clear("sslmode=disable&require_auth=!password").contains("made-up"));
}

#[test]
#[ignore = "needs servers"]
fn each_way_of_logging_in_works_where_it_is_safe_and_allowed() {
    let server = OwnServer::start();
    let admin = &server.ledger;
    let [clear, hashed] = ["by_password", "by_md5"].map(|role| as_role(admin, role));
    sql(admin, "SET password_encryption = md5; ALTER ROLE by_md5 PASSWORD 'made-up/@ too'");
    let socket = format!("host={}", server.file(""));
    let check = |ledger: &str, parameters: &str, expected| {
        assert_eq!(refusal(&format!("{ledger}&{parameters}")), expected, "{parameters}");
    };
    check(&clear, "sslmode=prefer", None);
    check(&clear, "sslmode=allow", None);
    check(&clear, &socket, UNSAFE);
    check(&clear, &format!("{socket}&sslmode=disable"), None);
    check(&clear, "require_auth=scram-sha-256,md5", UNSAFE);
    check(&hashed, "require_auth=!md5", UNSAFE);
    check(admin, "require_auth=scram-sha-256&channel_binding=require", None);
    check(admin, &format!("{socket}&require_auth=none"), UNSAFE);

    server.shell("control_postgres restart -o '-c ssl=off'");
    check(&clear, "sslmode=prefer", UNSAFE);
    check(&clear, "sslmode=disable", None);
    check(&hashed, "sslmode=prefer", None);
}

#[test]
#[ignore = "needs servers"]
fn target_session_attrs_picks_among_a_primary_and_a_standby() {
    let [primary, standby] = [(); 2].map(|()| OwnServer::start());
    publish(&room(&primary.ledger, None), matrix(1, 1, 5)).unwrap();
    standby
        .shell("touch \"$SCORESTONE_TEST_SERVERS/postgres/data/standby.signal\"; control_postgres restart");
    let reaches_primary = |servers: &[&OwnServer], target: &str| {
        let ports: Vec<String> = servers.iter().map(|server| sql(&server.ledger, "SHOW port")).collect();
        let hosts = vec!["127.0.0.1"; ports.len()].join(",");
        let url =
            format!("{}&host={hosts}&port={}&target_session_attrs={target}", primary.ledger, ports.join(","));
        open(&url, None).map(|ledger| !ledger.rooms().unwrap().is_empty()).map_err(|error| error.to_string())
    };
    for target in ["primary", "read-write"] {
        assert_eq!(reaches_primary(&[&standby, &primary], target), Ok(true));
        assert!(reaches_primary(&[&standby], target).unwrap_err().contains("target_session_attrs"));
    }
    for target in ["standby", "read-only", "prefer-standby"] {
        assert_eq!(reaches_primary(&[&primary, &standby], target), Ok(false));
        assert_eq!(reaches_primary(&[&primary], target).is_ok(), target == "prefer-standby");
    }
    assert_eq!(reaches_primary(&[&standby, &primary], "any"), Ok(false));
}
