//! Who may ask: the browser that was given the token, from the viewer's own pages.

use constant_time_eq::constant_time_eq;
use hyper::Method;
use hyper::header::{COOKIE, HOST, ORIGIN};
use hyper::http::request::Parts;
use uuid::Uuid;

const COOKIE_NAME: &str = "scorestone";

pub(crate) struct Guard {
    port: u16,
    token: String,
    cookie: String,
    /// Every page is under this random path, and the cookie is for it alone. Browsers send a host's cookies to
    /// all its ports, so one for `/` would reach any server that another user of the machine runs.
    root: String,
}

/// What becomes of a request.
pub(crate) enum Admission<'a> {
    /// It may have the page of this name.
    Page(&'a str),
    /// It is trusted, and is to be given the cookie and sent to the first page.
    Welcome,
    Refused(&'static str),
}

impl Guard {
    pub(crate) fn new(port: u16) -> Self {
        let secret = || Uuid::new_v4().simple().to_string();
        Self { port, token: secret(), cookie: secret(), root: format!("/{}/", &secret()[..12]) }
    }

    /// The address that lets a browser in.
    pub(crate) fn url(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }

    pub(crate) fn root(&self) -> &str {
        &self.root
    }

    /// `Strict` would keep the cookie from the very first page, which is reached from a file or a notebook.
    pub(crate) fn cookie(&self) -> String {
        format!("{COOKIE_NAME}={}; Path={}; HttpOnly; SameSite=Lax", self.cookie, self.root)
    }

    pub(crate) fn admit<'a>(&self, request: &'a Parts) -> Admission<'a> {
        // A page whose name has been pointed at 127.0.0.1 still sends that name.
        let Some(host) = self.own_host(request) else {
            return Admission::Refused(
                "This viewer answers only at 127.0.0.1 and localhost, on its own port.",
            );
        };
        let is_from_here = match request.headers.get(ORIGIN) {
            Some(origin) => *origin == format!("http://{host}"),
            None => matches!(request.method, Method::GET | Method::HEAD),
        };
        if !is_from_here {
            return Admission::Refused("This viewer takes requests only from its own pages.");
        }
        let has_cookie = self.has_cookie(request);
        match request.uri.path().strip_prefix(&self.root) {
            Some(page) if has_cookie => Admission::Page(page),
            _ if has_cookie || self.has_token(request) => Admission::Welcome,
            _ => Admission::Refused(
                "Open the address that the viewer printed when it started, with its token.",
            ),
        }
    }

    fn own_host<'a>(&self, request: &'a Parts) -> Option<&'a str> {
        let host = request.headers.get(HOST)?.to_str().ok()?;
        let (name, port) = host.rsplit_once(':').unwrap_or((host, "80"));
        (matches!(name, "127.0.0.1" | "localhost") && port == self.port.to_string()).then_some(host)
    }

    fn has_cookie(&self, request: &Parts) -> bool {
        let own = format!("{COOKIE_NAME}={}", self.cookie);
        let headers = request.headers.get_all(COOKIE).into_iter();
        let mut cookies = headers.flat_map(|header| header.as_bytes().split(|&byte| byte == b';'));
        cookies.any(|cookie| constant_time_eq(cookie.trim_ascii(), own.as_bytes()))
    }

    fn has_token(&self, request: &Parts) -> bool {
        let mut fields = form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
        fields.any(|(key, value)| key == "token" && constant_time_eq(value.as_bytes(), self.token.as_bytes()))
    }
}
