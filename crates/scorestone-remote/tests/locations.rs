//! What users type, without a server.

use std::net::TcpListener;

use scorestone::{Error, StorageFault};
use scorestone_remote::{Location, OpenError};

use crate::support::{expected, matrix, open, publish, room};

#[test]
fn paths_open_a_file_and_a_folder_and_create_nothing_until_a_write() {
    let folder = tempfile::tempdir().unwrap();
    let [file, payloads] =
        ["run=1 at 10:30.db", "payloads"].map(|name| format!("{}/{name}", folder.path().display()));
    let room = room(&file, Some(&payloads));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    assert_eq!(publish(&room, matrix(2, 2, 5)), Ok(expected(matrix(2, 2, 5))));
    assert_eq!(std::fs::read_dir(payloads).unwrap().count(), 1);
    assert_eq!(Location::from(&file).path(), Some(file.as_ref()));
}

#[test]
fn a_location_is_shown_without_its_password() {
    for (given, shown) in [
        ("runs/ledger.db", "runs/ledger.db"),
        ("postgres://ada:secret@db:5433/evals", "postgres://ada@db:5433/evals"),
        (" POSTGRESQL://ada:se@cr:et@a,[::1]:6/evals\n", "postgresql://ada@a,[::1]:6/evals"),
        ("postgres:///evals?password=secret&schema=two", "postgres:///evals?schema=two"),
        ("s3://key:secret@bucket/folder/", "s3://bucket/folder"),
        ("postgres://ada:se/cret@db/evals", "the URL given"),
        ("postgres://ada:secret/evals", "the URL given"),
        ("postgres:/ada:secret@db", "the URL given"),
        ("postgresql+psycopg://ada:secret@db", "the URL given"),
        ("host=db password=secret", "the URL given"),
    ] {
        let location = Location::from(given);
        assert_eq!((location.to_string().as_str(), location.path().is_some()), (shown, given == shown));
        assert_eq!(format!("{location:?}"), format!("Location({shown:?})"));
    }
}

#[test]
fn no_piece_of_an_unescaped_password_is_shown() {
    let (mut random, pieces) =
        (fastrand::Rng::with_seed(1), ["Zq", "Zq", "4711", "@", ":", "/", "?", "&", "=", "#", "%", ",", "["]);
    for _ in 0..5000 {
        let password: String = (0..random.usize(1..7)).map(|_| random.choice(pieces).unwrap()).collect();
        for url in [
            format!("postgres://ada:{password}@db/evals"),
            format!("postgres://db/evals?password={password}"),
        ] {
            let shown = Location::from(&url).to_string();
            assert!(!shown.contains("Zq") && !shown.contains("4711"), "{url} as {shown}");
        }
    }
}

#[test]
fn a_mistyped_location_is_refused_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let file = format!("{}/ledger.db", folder.path().display());
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let with = |parameters: &str| format!("postgres://ada:secret@{address}/evals?{parameters}");
    let bucket = |rest: &str| Some(format!("s3://{rest}endpoint=http://{address}"));
    for (ledger, artifacts, cause) in [
        (format!("mysql://ada:secret@{address}"), None, "postgres:// URL"),
        ("s3://bucket".into(), None, "postgres:// URL"),
        (format!("postgres://ada:secret/2@{address}"), None, "%2F"),
        (with("sslmod=require"), None, "unknown parameter \"sslmod\""),
        (with("password=a&secret=b"), None, "unknown parameter;"),
        (with("sslmode=on"), None, "sslmode must be"),
        (with("sslmode=verify-ca&sslrootcert=system"), None, "verify-full"),
        (with("sslmode=require&sslrootcert=absent.crt"), None, "absent.crt"),
        (with("schema=a%22b"), None, "schema must be"),
        (with("timeout=soon"), None, "seconds"),
        (with("channel_binding=always"), None, "channel_binding"),
        (file.clone(), Some("gs://bucket".into()), "s3:// URL"),
        (file.clone(), bucket("key:secret@bucket?"), "AWS_ACCESS_KEY_ID"),
        (file.clone(), bucket("bucket:9000?"), "s3://BUCKET/FOLDER"),
        (file.clone(), bucket("bucket/a/../b?"), "folder"),
        (file.clone(), bucket("bucket?credentials=all&"), "instance or none"),
        (file.clone(), Some(format!("s3://bucket?endpoint={address}")), "https://HOST"),
    ] {
        let Err(OpenError::Invalid(message)) = open(&ledger, artifacts.as_deref()) else { panic!("{cause}") };
        assert!(message.contains(cause) && !message.contains("secret"), "{message}");
    }
}

#[test]
fn a_server_that_never_answers_times_out_at_opening() {
    let (server, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
    let (address, file) = (server.local_addr().unwrap(), format!("{}/ledger.db", folder.path().display()));
    let bucket = format!("s3://bucket?endpoint=http://{address}&credentials=none&timeout=1");
    for opened in [open(&format!("postgres://{address}?timeout=1"), None), open(&file, Some(&bucket))] {
        assert_eq!(opened.unwrap_err().error(), Some(Error::Storage(StorageFault::Timeout)));
    }
}
