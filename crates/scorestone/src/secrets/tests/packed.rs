//! Secrets inside gzip and tar.

use std::io::{Read, Seek, Write};

use flate2::read::MultiGzDecoder;
use flate2::{Compression, GzBuilder};

use super::key;
use crate::record::{Candidate, Environment, Facts, Outcome};
use crate::secrets::Redactor;
use crate::{AttachmentData, Draft, Error, NewAttachment, Unsearchable};

fn gzip_named(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzBuilder::new().filename(name).mtime(7).write(Vec::new(), Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    gzip_named("log", bytes.as_ref())
}

fn gunzip(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    MultiGzDecoder::new(bytes).read_to_end(&mut plain).map(|_| plain).unwrap()
}

fn tar(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in entries {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

fn untar(bytes: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut entries = Vec::new();
    for entry in tar::Archive::new(bytes).entries().unwrap() {
        let mut entry = entry.unwrap();
        let mut contents = Vec::new();
        entry.read_to_end(&mut contents).unwrap();
        entries.push((entry.path().unwrap().display().to_string(), contents));
    }
    entries
}

/// The clean copy, and the number of secrets removed.
fn copy(bytes: &[u8]) -> Result<(Vec<u8>, u64), Option<Unsearchable>> {
    let redactor = Redactor::default();
    let clean = redactor.copy(bytes, Vec::new()).map_err(|error| Unsearchable::of(&error))?;
    Ok((clean, redactor.removed()))
}

fn line() -> String {
    format!("API_KEY={}\n", key("", 32))
}

#[test]
fn a_file_without_secrets_keeps_its_bytes() {
    let whole = gzip("some words ".repeat(999));
    let files = [
        whole.clone(),
        whole[..whole.len() - 12].to_vec(),
        [&whole[..], &whole, &[0; 700], b"a note"].concat(),
        gzip(tar(&[("a.gz", &whole), ("b", b"API_KEY=[redacted]")])),
    ];
    for file in files {
        assert_eq!(copy(&file), Ok((file, 0)));
    }
}

#[test]
fn secrets_go_from_members_their_names_and_what_follows_them() {
    let line = line();
    let (start, rest) = line.split_at(14);
    let whole = gzip(&line);
    let files = [
        whole.clone(),
        whole[..whole.len() - 8].to_vec(),
        [gzip(start), gzip(rest)].concat(),
        [gzip(""), vec![0; 9], gzip(&line)].concat(),
        [gzip(start), rest.into()].concat(),
        gzip_named(&key("sk-", 40), b"API_KEY=[redacted]\n"),
    ];
    for file in files {
        let (clean, count) = copy(&file).unwrap();
        assert_eq!((gunzip(&clean), count), (b"API_KEY=[redacted]\n".to_vec(), 1));
        assert!(!String::from_utf8_lossy(&clean).contains("sk-"));
        assert_eq!(copy(&clean), Ok((clean, 0)));
    }
}

#[test]
fn an_archive_still_unpacks() {
    let harmless = gzip("harmless");
    let [short, long] = [40, 140].map(|length| format!("logs/{}", key("sk-", length)));
    let entries: [(&str, &[u8]); _] = [
        (".env", &line().into_bytes()),
        ("a.gz", &gzip(line())),
        ("b.gz", &harmless),
        (&short, b""),
        (&long, b"z"),
    ];
    let (clean, _) = copy(&gzip(tar(&entries))).unwrap();
    let clean = untar(&gunzip(&clean));
    assert_eq!(clean[0], (".env".into(), b"API_KEY=[redacted]\n".into()));
    assert_eq!(gunzip(&clean[1].1), clean[0].1);
    assert_eq!(clean[2].1, harmless);
    assert_eq!(clean[3].0, format!("logs/{}", "*".repeat(43)));
    assert_eq!(clean[4], (format!("logs/{}", "*".repeat(143)), b"z".into()));
}

#[test]
fn what_cannot_be_searched_is_refused() {
    let mut damaged = gzip(line());
    damaged[14] = 0xff;
    let hidden = [gzip("a"), b"junk".into(), gzip(line())].concat();
    let bomb = gzip(gzip(gzip(vec![0; 1 << 18]).repeat(4000)));
    let empties = gzip(gzip("").repeat(20_000));
    let deep = (0..9).fold(line().into_bytes(), |bytes, _| gzip(bytes));
    for (file, cause) in [
        (damaged, Unsearchable::Damaged),
        (hidden, Unsearchable::Damaged),
        (bomb, Unsearchable::TooLarge),
        (empties, Unsearchable::TooLarge),
        (deep, Unsearchable::TooDeep),
    ] {
        assert_eq!(copy(&file), Err(Some(cause)));
    }
}

#[test]
fn attachments_are_unpacked_in_memory_and_in_files() {
    let redacted = |bytes: &[u8]| {
        let facts = Facts::new(Candidate::named("a"), Environment::named("t"), Outcome::passed(true));
        let mut draft = Draft::new(facts);
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(bytes).unwrap();
        draft.attachments.push(NewAttachment { name: "file".into(), data: AttachmentData::File(file) });
        draft.attachments.push(NewAttachment::bytes("bytes", bytes));
        draft.redact(&Redactor::default()).map(|()| draft.attachments)
    };
    for attachment in redacted(&gzip(line())).unwrap() {
        let mut bytes = Vec::new();
        match attachment.data {
            AttachmentData::Bytes(clean) => bytes = clean,
            AttachmentData::File(mut file) => drop(file.rewind().and_then(|()| file.read_to_end(&mut bytes))),
        }
        assert_eq!(gunzip(&bytes), b"API_KEY=[redacted]\n");
    }
    let refusal = redacted(&[&gzip("")[..14], &[0xff; 30]].concat()).unwrap_err();
    assert_eq!(refusal, Error::Unsearchable(Unsearchable::Damaged));
}
