//! A server, and a client that sends it exactly the bytes that a test asks for.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};

use scorestone::Room;
use scorestone_web::{Options, Server};

pub(crate) struct Client {
    server: Option<Server>,
    pub(crate) port: u16,
    /// The path and query that the server printed.
    pub(crate) entrance: String,
    /// The path that all pages are under.
    pub(crate) root: String,
    pub(crate) cookie: String,
}

pub(crate) struct Answer {
    pub(crate) status: u16,
    head: String,
    pub(crate) bytes: Vec<u8>,
}

impl Answer {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    /// Where the page goes on, if it is not finished.
    pub(crate) fn onward(&self) -> Option<String> {
        Some(self.text().split_once("\" data-onward")?.0.rsplit('"').next()?.replace("&amp;", "&"))
    }

    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into()
    }
}

impl Client {
    pub(crate) fn new(room: &Room) -> Self {
        Self::with(room, Options { author: Some("ada".into()), ..Options::default() })
    }

    /// Starts a server, and trades its token for the cookie.
    pub(crate) fn with(room: &Room, options: Options) -> Self {
        let server = Server::start(room, options).unwrap();
        let (port, query) = server.url().strip_prefix("http://127.0.0.1:").unwrap().split_once('/').unwrap();
        let (port, entrance) = (port.parse().unwrap(), format!("/{query}"));
        let mut client =
            Self { server: Some(server), port, entrance, root: String::new(), cookie: String::new() };
        let welcome = client.send("GET", &client.entrance, &[client.host()], "");
        let mut attributes = welcome.header("set-cookie").unwrap().split("; ");
        client.cookie = format!("Cookie: {}", attributes.next().unwrap());
        client.root = attributes.find_map(|attribute| attribute.strip_prefix("Path=")).unwrap().into();
        client
    }

    pub(crate) fn host(&self) -> String {
        format!("Host: 127.0.0.1:{}", self.port)
    }

    pub(crate) fn origin(&self) -> String {
        format!("Origin: http://127.0.0.1:{}", self.port)
    }

    pub(crate) fn send(&self, method: &str, target: &str, headers: &[String], body: &str) -> Answer {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        let length = body.len();
        let request = format!(
            "{method} {target} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        let end = answer.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap();
        let head = String::from_utf8(answer[..end].into()).unwrap();
        Answer { status: head[9..12].parse().unwrap(), head, bytes: answer[end + 4..].into() }
    }

    pub(crate) fn get(&self, address: &str) -> Answer {
        self.send("GET", &format!("{}{address}", self.root), &[self.host(), self.cookie.clone()], "")
    }

    /// The answer for each stretch of a page, as a browser without the script would ask for them.
    pub(crate) fn stretches(&self, address: &str) -> impl Iterator<Item = Answer> {
        std::iter::successors(Some(self.get(address)), |last| Some(self.get(&last.onward()?)))
    }

    /// A page that must be there, once it is finished.
    pub(crate) fn page(&self, address: &str) -> String {
        let answer = self.stretches(address).last().unwrap();
        assert_eq!(answer.status, 200, "{address}: {}", answer.text());
        answer.text()
    }

    pub(crate) fn assess(&self, fields: &[(&str, &str)]) -> Answer {
        let headers = [self.host(), self.cookie.clone(), self.origin()];
        self.send("POST", &format!("{}assess", self.root), &headers, &encoded(fields))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.take().unwrap().stop();
    }
}

pub(crate) fn encoded(fields: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

/// Where a page's links and parts lead, without fragments.
pub(crate) fn links(page: &str) -> Vec<String> {
    let values =
        ["href=\"", " src=\"", " data-load=\""].into_iter().flat_map(|start| page.split(start).skip(1));
    let targets = values.map(|rest| rest.split(['"', '#']).next().unwrap().replace("&amp;", "&"));
    targets.filter(|target| !target.is_empty() && target != "data:,").collect()
}
