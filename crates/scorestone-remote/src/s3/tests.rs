//! What is asked of whom, against a loopback mock that plays both the bucket and the metadata service.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;

use object_store::aws::AmazonS3ConfigKey;
use scorestone::store::ArtifactStore;
use scorestone::{Error, StorageFault};

use super::{Bucket, Settings};
use crate::OpenError;

const ROLE: &str = r#"{"AccessKeyId": "role-key", "SecretAccessKey": "made-up", "Token": "made-up",
    "Expiration": "2999-01-01T00:00:00Z"}"#;

const NO_SUCH_KEY: (u16, &str) = (404, "<Code>NoSuchKey</Code>");

const KEYS: [(&str, &str); 2] = [("AWS_ACCESS_KEY_ID", "own-key"), ("AWS_SECRET_ACCESS_KEY", "made-up\r")];

/// Starts a server that answers the head of each request, and returns its URL and the heads that it has seen.
fn serve(answer: impl Fn(&str) -> (u16, &'static str) + Send + 'static) -> (String, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (seen, heads) = mpsc::channel();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut request = BufReader::new(&stream);
            let lines = request.by_ref().lines().map_while(Result::ok);
            let lines: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let length = lines.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            request.read_exact(&mut vec![0; length.unwrap_or(0)]).unwrap();
            let head = lines.concat();
            let (status, body) = answer(&head);
            seen.send(head).unwrap();
            let length = body.len();
            write!(
                stream,
                "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}"
            )
            .unwrap();
        }
    });
    (url, heads)
}

fn lookup(variables: &[(&str, &str)], wanted: &str) -> Option<String> {
    variables.iter().find(|(name, _)| *name == wanted).map(|(_, value)| (*value).into())
}

/// Opens a bucket, and returns the head of each request that this made.
fn requests(parameters: &str, variables: &[(&str, &str)]) -> (Result<(), OpenError>, Vec<String>) {
    let (mock, heads) = serve(|head| match head.split(' ').nth(1) {
        Some("/latest/api/token" | "/latest/meta-data/iam/security-credentials/") => (200, "role"),
        Some("/latest/meta-data/iam/security-credentials/role") => (200, ROLE),
        _ if head.contains("wrong-key") => (403, "<Code>InvalidAccessKeyId</Code><Key>wrong-key</Key>"),
        _ => NO_SUCH_KEY,
    });
    let lookup = |wanted: &str| match wanted {
        "AWS_ENDPOINT_URL" | "AWS_METADATA_ENDPOINT" => Some(mock.clone()),
        _ => lookup(variables, wanted),
    };
    let opened =
        Settings::new(&format!("s3://bucket/folder?{parameters}"), &lookup).and_then(|mut settings| {
            // Were the client to ask for a role when it should not, it is the mock that it would ask.
            settings.builder = settings.builder.with_config(AmazonS3ConfigKey::MetadataEndpoint, &mock);
            Bucket::with_settings(settings).map(drop)
        });
    (opened, heads.try_iter().collect())
}

#[test]
fn without_keys_nothing_is_contacted() {
    for variables in [&[], &KEYS[..1]] {
        let (opened, heads) = requests("", variables);
        assert!(opened.unwrap_err().to_string().contains("credentials=instance"));
        assert_eq!(heads, [""; 0]);
    }
}

#[test]
fn keys_and_public_buckets_reach_only_the_bucket() {
    for (parameters, is_signed) in [("", true), ("credentials=none", false)] {
        let (Ok(()), heads) = requests(parameters, &KEYS) else { panic!("{parameters}") };
        assert!(matches!(&heads[..], [head] if head.starts_with("GET /bucket/folder/")), "{heads:?}");
        assert_eq!(heads[0].contains("Credential=own-key/"), is_signed);
    }
}

#[test]
fn the_machines_role_is_used_when_asked_for() {
    let (opened, heads) = requests("credentials=instance", &KEYS);
    assert_eq!(opened, Ok(()));
    assert!(
        heads[0].starts_with("PUT /latest/api/token") && heads[3].contains("Credential=role-key/"),
        "{heads:?}"
    );
}

#[test]
fn a_refused_key_is_reported_and_not_shown() {
    let refused = requests("", &[("AWS_ACCESS_KEY_ID", "wrong-key"), KEYS[1]]).0.unwrap_err();
    assert_eq!(
        refused,
        OpenError::explained(Error::Storage(StorageFault::Authentication), "the bucket: InvalidAccessKeyId")
    );
}

#[test]
fn the_client_knows_every_variable_that_is_passed_on() {
    let every = |name: &str| (name.starts_with("AWS_")).then(|| "http://127.0.0.1".into());
    let settings = Settings::new("s3://bucket?credentials=instance", &every).unwrap();
    assert_eq!(settings.builder.get_config_value(&AmazonS3ConfigKey::MetadataEndpoint), every("AWS_"));
}

#[test]
fn a_virtual_hosted_request_names_the_bucket_once() {
    for (bucket, endpoint, style, expected) in [
        ("data", "store.invalid:9000", "true", "data.store.invalid:9000/folder"),
        ("data", "store.invalid/under/", "ON", "data.store.invalid/under/folder"),
        ("data", "data.store.invalid", "true", "data.store.invalid/folder"),
        ("store", "store.invalid", "true", "store.store.invalid/folder"),
        ("data", "127.0.0.1:9", "true", "127.0.0.1:9/data/folder"),
        ("data", "store.invalid", "false", "store.invalid/data/folder"),
    ] {
        let expected = format!("GET http://{expected}/probe ");
        let wanted = expected.clone();
        // As a proxy, the mock gets every request, and no name is looked up.
        let (proxy, heads) =
            serve(
                move |head| {
                    if head.starts_with(&wanted) { NO_SUCH_KEY } else { (404, "<Code>NoSuchBucket</Code>") }
                },
            );
        let variables = [KEYS[0], KEYS[1], ("AWS_VIRTUAL_HOSTED_STYLE_REQUEST", style)];
        let url = format!("s3://{bucket}/folder?endpoint=http://{endpoint}");
        let mut settings = Settings::new(&url, &|name| lookup(&variables, name)).unwrap();
        settings.builder = settings.builder.with_proxy_url(proxy);
        let opened = Bucket::with_settings(settings).map(drop);
        assert_eq!(opened, Ok(()), "{expected}: {:?}", heads.try_iter().collect::<Vec<_>>());
    }
}

#[test]
fn objects_are_deleted_one_by_one_where_bulk_deletes_fail() {
    for refusal in
        [(400, "<Code>InvalidArgument</Code>"), (404, ""), (405, ""), (501, "<Code>NotImplemented</Code>")]
    {
        let (mock, heads) = serve(move |head| match head.split(' ').take(2).collect::<Vec<_>>()[..] {
            ["POST", _] => refusal,
            ["DELETE", "/bucket/a/locked"] => (403, "<Code>AccessDenied</Code>"),
            ["DELETE", "/bucket/a/there"] => (204, ""),
            _ => NO_SUCH_KEY,
        });
        let settings =
            Settings::new(&format!("s3://bucket?endpoint={mock}&timeout=1"), &|name| lookup(&KEYS, name));
        let bucket = Bucket::with_settings(settings.unwrap()).unwrap();
        assert_eq!(bucket.delete(&["a/gone".into(), "a/there".into()]), Ok(()));
        assert_eq!(heads.try_iter().filter(|head| head.starts_with("DELETE")).count(), 2);
        assert_eq!(bucket.delete(&["a/locked".into()]), Err(Error::Storage(StorageFault::Denied)));
        assert!(heads.try_iter().all(|head| head.starts_with("DELETE")));
    }
}
