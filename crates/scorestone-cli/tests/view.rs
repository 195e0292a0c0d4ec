//! The command around the viewer, and `report --site`. The pages and the guards are tested in `scorestone-web`.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::Command;

use scorestone::record::{Message, Outcome};

use crate::sandbox::{Ran, Sandbox, assert_has, draft};

fn with_board() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut only = draft("agent", "task", Outcome::passed(true));
    only.messages.push(Message::new("user", "private words"));
    sandbox.publish("board", [only]);
    sandbox
}

#[test]
fn it_listens_once_it_has_printed_its_address_and_ends_well_on_a_signal() {
    let sandbox = with_board();
    let mut viewer = sandbox.command(&["view", "board", "--no-open", "--json"]).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(viewer.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    let printed: serde_json::Value = serde_json::from_str(&line).unwrap();
    let (host, query) =
        printed["url"].as_str().unwrap().trim_start_matches("http://").split_once('/').unwrap();

    let mut stream = TcpStream::connect(host).unwrap();
    write!(stream, "GET /{query} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    Command::new("sh").args(["-c", &format!("kill -INT {}", viewer.id())]).status().unwrap();
    Ran::from(viewer.wait_with_output().unwrap()).exits(0);
    assert_has(&answer, "/board?of=board\r\n");
}

#[test]
fn what_keeps_it_from_starting_is_named() {
    let empty = Sandbox::new();
    assert_has(&empty.fails(3, &["view", "--no-open"]), "scorestone.db");
    assert!(!empty.path("scorestone.db").exists());

    let sandbox = with_board();
    assert_has(&sandbox.fails(3, &["view", "absent", "--no-open"]), "absent");
    let taken = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    assert_has(&sandbox.fails(1, &["view", "--no-open", "--port", &port]), &format!("port {port}"));
}

#[test]
fn a_site_has_transcripts_only_when_asked() {
    let sandbox = with_board();
    let has_transcript = || {
        let mut files = fs::read_dir(sandbox.path("public")).unwrap();
        files.any(|file| fs::read_to_string(file.unwrap().path()).unwrap().contains("private words"))
    };
    assert_has(&sandbox.ok(&["report", "board", "--site", "public", "--with-evidence"]), "with transcripts");
    assert!(has_transcript());
    assert_has(&sandbox.ok(&["report", "board", "--site", "public"]), "without transcripts");
    assert!(!has_transcript() && sandbox.path("public/index.html").exists());
    assert_has(&sandbox.fails(2, &["report", "board", "--with-evidence"]), "--site");
}
