//! Where credentials come from, against a loopback mock that plays both the bucket and the metadata service.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc;

use object_store::aws::AmazonS3ConfigKey;
use scorestone::{Error, StorageFault};

use super::{Bucket, Settings};
use crate::OpenError;

const ROLE: &str = r#"{"AccessKeyId": "role-key", "SecretAccessKey": "made-up", "Token": "made-up",
    "Expiration": "2999-01-01T00:00:00Z"}"#;

const KEYS: [(&str, &str); 2] = [("AWS_ACCESS_KEY_ID", "own-key"), ("AWS_SECRET_ACCESS_KEY", "made-up\r")];

/// Opens a bucket, and returns the head of each request that this made.
fn requests(parameters: &str, variables: &[(&str, &str)]) -> (Result<(), OpenError>, Vec<String>) {
    let (listener, (seen, heads)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let mock = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: String = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let (status, body) = match head.split(' ').nth(1) {
                Some("/latest/api/token" | "/latest/meta-data/iam/security-credentials/") => (200, "role"),
                Some("/latest/meta-data/iam/security-credentials/role") => (200, ROLE),
                _ if head.contains("wrong-key") => {
                    (403, "<Code>InvalidAccessKeyId</Code><Key>wrong-key</Key>")
                }
                _ => (404, "<Code>NoSuchKey</Code>"),
            };
            seen.send(head).unwrap();
            write!(
                stream,
                "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                body.len()
            )
            .unwrap();
        }
    });
    let lookup = |wanted: &str| match wanted {
        "AWS_ENDPOINT_URL" | "AWS_METADATA_ENDPOINT" => Some(mock.clone()),
        _ => variables.iter().find(|(name, _)| *name == wanted).map(|(_, value)| (*value).into()),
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
