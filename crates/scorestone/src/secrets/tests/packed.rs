//! Secrets inside packed files and UTF-16.

use std::io::{Cursor, Read, Seek, Write};

use flate2::read::MultiGzDecoder;
use flate2::{Compression, GzBuilder};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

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

fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn unzip(bytes: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut entries = Vec::new();
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).unwrap();
        let mut contents = Vec::new();
        entry.read_to_end(&mut contents).unwrap();
        entries.push((entry.name().unwrap().into_owned(), contents));
    }
    entries
}

fn zstd(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    zstd::encode_all(bytes.as_ref(), 1).unwrap()
}

fn utf16(text: &str, spell: fn(u16) -> [u8; 2]) -> Vec<u8> {
    [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(spell).collect()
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
        zip(&[("a.gz", &whole), ("b.zst", &zstd("words")), ("c/", b"")]),
        zstd("some words ".repeat(99))[..20].to_vec(),
        [utf16("words", u16::to_le_bytes), vec![0, 0xd8, 7]].concat(),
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
fn a_zip_archive_still_unpacks() {
    let [first, second] = [40, 41].map(|length| format!("logs/{}", key("sk-", length)));
    let inner = zip(&[(".env", line().as_bytes())]);
    let harmless = zip(&[("a", b"words")]);
    let file = zip(&[("a.whl", &inner), ("b.jar", &harmless), (&first, b"y"), (&second, b"z")]);
    let (clean, _) = copy(&file).unwrap();
    let entries = unzip(&clean);
    assert_eq!(unzip(&entries[0].1), [(".env".into(), b"API_KEY=[redacted]\n".into())]);
    assert_eq!(entries[1].1, harmless);
    assert_eq!(
        entries[2..],
        [("logs/[redacted]".into(), b"y".into()), ("logs/[redacted] 3".into(), b"z".into())]
    );
    assert_eq!(copy(&clean), Ok((clean, 0)));
    let (clean, count) = copy(&[harmless.clone(), b"\n".into(), line().into()].concat()).unwrap();
    assert!(count == 1 && unzip(&clean) == unzip(&harmless) && !clean.ends_with(line().as_bytes()));
}

#[test]
fn secrets_go_from_zstd_frames() {
    let line = line();
    let (start, rest) = line.split_at(14);
    for file in [zstd(&line), [zstd(start), zstd(rest)].concat()] {
        let (clean, count) = copy(&file).unwrap();
        assert_eq!((zstd::decode_all(&clean[..]).unwrap(), count), (b"API_KEY=[redacted]\n".to_vec(), 1));
    }
}

#[test]
fn utf16_stays_utf16() {
    let lead = "é😀\r\n".repeat(50_001);
    for spell in [u16::to_le_bytes, u16::to_be_bytes] {
        let clean = utf16(&format!("{lead}API_KEY=[redacted]\n"), spell);
        assert!(copy(&utf16(&format!("{lead}{}", line()), spell)) == Ok((clean, 1)));
    }
    let appended = |line: &str| [b"\xff\xfe\0\xd8\n", line.as_bytes()].concat();
    assert_eq!(copy(&appended(&line())), Ok((appended("API_KEY=[redacted]\n"), 1)));
}

#[test]
fn what_cannot_be_searched_is_refused() {
    let mut damaged = gzip(line());
    damaged[14] = 0xff;
    let hidden = [gzip("a"), b"junk".into(), gzip(line())].concat();
    let bomb = gzip(gzip(gzip(vec![0; 1 << 18]).repeat(4000)));
    let empties = gzip(gzip("").repeat(20_000));
    let deep = (0..9).fold(line().into_bytes(), |bytes, _| gzip(bytes));
    let mut namesakes = zip(&[("one", line().as_bytes()), ("two", b"")]);
    while let Some(at) = memchr::memmem::find(&namesakes, b"two") {
        namesakes[at..at + 3].copy_from_slice(b"one");
    }
    for (file, cause) in [
        (namesakes, Unsearchable::HiddenEntry),
        (zip(&[("a", line().as_bytes())])[..60].to_vec(), Unsearchable::Damaged),
        ([zstd("a"), line().into()].concat(), Unsearchable::Damaged),
        (zip(&[("a", &zstd(vec![0; 1 << 23]))]), Unsearchable::TooLarge),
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
            AttachmentData::Bytes(clean) | AttachmentData::Json(clean) => bytes = clean,
            AttachmentData::File(mut file) => drop(file.rewind().and_then(|()| file.read_to_end(&mut bytes))),
        }
        assert_eq!(gunzip(&bytes), b"API_KEY=[redacted]\n");
    }
    let refusal = redacted(&[&gzip("")[..14], &[0xff; 30]].concat()).unwrap_err();
    assert_eq!(refusal, Error::Unsearchable(Unsearchable::Damaged));
}
