//! Who gets nothing.

use std::net::{Ipv4Addr, TcpListener};

use scorestone_web::{Options, Server};

use crate::client::{Answer, Client, encoded};
use crate::fixture::{book, demo};

const EXCLUSION: [(&str, &str); 4] = [
    ("verb", "exclude"),
    ("subject", "environment=hard"),
    ("reason", "it is broken"),
    ("from", "board?of=demo"),
];

fn assert_gets_nothing(client: &Client, answer: &Answer) {
    assert_eq!(answer.status, 403);
    assert_eq!((answer.header("set-cookie"), answer.header("location")), (None, None));
    assert!(!["careful", "demo", &client.root].iter().any(|secret| answer.text().contains(secret)));
}

#[test]
fn the_token_is_traded_for_a_cookie_and_leaves_the_address() {
    let client =
        Client::with(&demo().0, Options { board: Some("demo".parse().unwrap()), ..Options::default() });
    let welcome = client.send("GET", &client.entrance, &[client.host()], "");
    assert_eq!(welcome.status, 303);
    assert_eq!(welcome.header("location"), Some(&*format!("{}board?of=demo", client.root)));
    let token = client.entrance.strip_prefix("/?token=").unwrap();
    let cookie = welcome.header("set-cookie").unwrap();
    assert!(token.len() == 32 && !cookie.contains(token), "{cookie}");
    assert!(cookie.ends_with("; HttpOnly; SameSite=Lax") && client.root.len() > 12, "{cookie}");
    assert!(client.page("board?of=demo").contains("careful"));
}

#[test]
fn without_the_token_or_the_cookie_there_is_nothing() {
    let (room, ids) = demo();
    let client = Client::new(&room);
    let cut = &client.entrance[..client.entrance.len() - 1];
    let pages =
        ["", "board?of=demo", "viewer.css", "nothing", &format!("download?id={}&file=fix.diff", ids[0])];
    let targets = pages.map(|page| format!("{}{page}", client.root));
    for target in targets.iter().map(String::as_str).chain(["/", "/?token=", "/board?of=demo", cut]) {
        assert_gets_nothing(&client, &client.send("GET", target, &[client.host()], ""));
        for cookie in ["Cookie: scorestone=", &client.cookie[..client.cookie.len() - 1]] {
            assert_gets_nothing(&client, &client.send("GET", target, &[client.host(), cookie.into()], ""));
        }
    }
}

#[test]
fn one_viewers_secrets_do_not_open_another() {
    let room = demo().0;
    let [ours, theirs] = [Client::new(&room), Client::new(&room)];
    assert_ne!(ours.root, theirs.root);
    assert_gets_nothing(&ours, &ours.send("GET", &theirs.entrance, &[ours.host()], ""));
    assert_gets_nothing(&ours, &ours.send("GET", &ours.root, &[ours.host(), theirs.cookie.clone()], ""));
}

#[test]
fn another_host_name_is_refused_even_with_the_secrets() {
    let client = Client::new(&demo().0);
    let port = client.port;
    let names = [
        format!("other.test:{port}"),
        format!("localhost.other.test:{port}"),
        "127.0.0.1".into(),
        format!("localhost:{port}0"),
    ];
    for target in [&client.root, &client.entrance] {
        for name in &names {
            let headers = [format!("Host: {name}"), client.cookie.clone()];
            assert_gets_nothing(&client, &client.send("GET", target, &headers, ""));
        }
        assert_gets_nothing(&client, &client.send("GET", target, std::slice::from_ref(&client.cookie), ""));
    }
    let headers = [format!("Host: localhost:{port}"), client.cookie.clone()];
    assert_eq!(client.send("GET", &client.root, &headers, "").status, 200);
}

#[test]
fn another_origin_can_neither_read_nor_assess() {
    let room = demo().0;
    let client = Client::new(&room);
    let form = format!("{}assess", client.root);
    for origin in
        ["Origin: http://other.test", "Origin: null", "Origin: http://127.0.0.1", &(client.origin() + "0")]
    {
        let headers = [client.host(), client.cookie.clone(), origin.into()];
        assert_gets_nothing(&client, &client.send("GET", &client.root, &headers, ""));
        assert_gets_nothing(&client, &client.send("POST", &form, &headers, &encoded(&EXCLUSION)));
    }
    for headers in [[client.host(), client.cookie.clone()], [client.host(), client.origin()]] {
        assert_gets_nothing(&client, &client.send("POST", &form, &headers, &encoded(&EXCLUSION)));
    }
    assert_eq!(client.get(&format!("assess?{}", encoded(&EXCLUSION))).status, 405);
    assert_eq!(book(&room).summary().review, None);
    assert_eq!(client.assess(&EXCLUSION).status, 303);
    assert_eq!(book(&room).summary().environments, 2);
}

#[test]
fn a_read_only_viewer_has_no_forms_and_takes_none() {
    let (room, ids) = demo();
    let client = Client::with(&room, Options { read_only: true, ..Options::default() });
    let address = format!("attempt?of=demo&id={}", ids[0]);
    assert!(!client.page(&address).contains("<form") && Client::new(&room).page(&address).contains("<form"));
    assert_eq!(client.assess(&EXCLUSION).status, 403);
    assert_eq!(book(&room).summary().review, None);
}

#[test]
fn a_form_over_the_limit_is_refused() {
    let client = Client::new(&demo().0);
    let over = "x".repeat((4 << 20) + 1 - "reason=".len());
    assert_eq!(client.assess(&[("reason", &over)]).status, 413);
}

#[test]
fn every_answer_has_the_strict_headers() {
    let (room, ids) = demo();
    let client = Client::new(&room);
    let download = format!("download?id={}&file=fix.diff", ids[0]);
    let answers = ["board?of=demo", "nothing", "viewer.js", &download].map(|address| client.get(address));
    for answer in answers.into_iter().chain([client.send("GET", "/", &[client.host()], "")]) {
        let policy: Vec<&str> = answer.header("content-security-policy").unwrap().split("; ").collect();
        for rule in
            ["default-src 'none'", "script-src 'self'", "form-action 'self'", "frame-ancestors 'none'"]
        {
            assert!(policy.contains(&rule), "{policy:?}");
        }
        assert_eq!(answer.header("x-content-type-options"), Some("nosniff"));
        assert_eq!(answer.header("cache-control"), Some("no-store"));
        assert_eq!(answer.header("cross-origin-resource-policy"), Some("same-origin"));
        assert_eq!(answer.header("access-control-allow-origin"), None);
    }
}

/// Linux lists a process's listening sockets with the address that each is bound to.
#[cfg(target_os = "linux")]
#[test]
fn it_listens_on_loopback_alone() {
    let client = Client::new(&demo().0);
    let sockets = std::fs::read_to_string("/proc/self/net/tcp").unwrap();
    let rows = sockets.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let listening = rows.filter(|row| row[3] == "0A" && row[1].ends_with(&format!(":{:04X}", client.port)));
    let loopback = format!("{:08X}", u32::from_ne_bytes(Ipv4Addr::LOCALHOST.octets()));
    assert_eq!(listening.map(|row| row[1][..8].to_owned()).collect::<Vec<_>>(), [loopback]);
}

#[test]
fn a_port_in_use_and_a_board_that_is_not_there_are_refused() {
    let room = demo().0;
    let taken = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let refusal = |options| Server::start(&room, options).err().unwrap().kind();
    let port = taken.local_addr().unwrap().port();
    assert_eq!(refusal(Options { port, ..Options::default() }), std::io::ErrorKind::AddrInUse);
    let board = Some("demo~1".parse().unwrap());
    assert_eq!(refusal(Options { board, ..Options::default() }), std::io::ErrorKind::NotFound);
}
