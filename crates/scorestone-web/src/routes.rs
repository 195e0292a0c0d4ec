//! From a request to the page that answers it.

use std::convert::Infallible;
use std::sync::Arc;

use http_body_util::{BodyExt, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{ALLOW, SET_COOKIE};
use hyper::{Method, Request, StatusCode};
use scorestone::{Classify, ErrorKind};
use scorestone_render::viewer::{ASSESS, Address, Problem, Reply, Viewer};
use tokio::runtime::Handle;

use crate::guard::{Admission, Guard};
use crate::response::{self, HTML, Response};
use crate::work;

/// Room for the longest reason, with each byte of it percent-encoded.
const MOST_FORM_BYTES: usize = 4 << 20;

pub(crate) struct Routes {
    pub(crate) guard: Guard,
    pub(crate) viewer: Viewer,
    /// Where the token leads.
    pub(crate) first_page: Address,
    /// The thread for work that holds a whole board.
    pub(crate) boards: Handle,
}

impl Routes {
    pub(crate) async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Result<Response, Infallible> {
        let (request, body) = request.into_parts();
        let page = match self.guard.admit(&request) {
            Admission::Page(page) => page.to_owned(),
            Admission::Welcome => {
                let redirect = self.redirect(&self.first_page);
                return Ok(response::with(redirect, SET_COOKIE, &self.guard.cookie()));
            }
            Admission::Refused(why) => return Ok(response::plain(StatusCode::FORBIDDEN, why)),
        };
        Ok(match (request.method, page == ASSESS) {
            (Method::GET | Method::HEAD, false) => {
                match Address::parse(&page, request.uri.query().unwrap_or_default()) {
                    Ok(address) => self.show(address).await,
                    Err(problem) => self.refuse(&problem, None),
                }
            }
            (Method::POST, true) if self.viewer.is_read_only() => {
                response::plain(StatusCode::FORBIDDEN, "This viewer is read-only.")
            }
            (Method::POST, true) => match Limited::new(body, MOST_FORM_BYTES).collect().await {
                Ok(form) => self.assess(form.to_bytes()).await,
                Err(_) => {
                    response::plain(StatusCode::PAYLOAD_TOO_LARGE, "The form is over 4 MiB, or broke off.")
                }
            },
            (_, is_form) => {
                let refusal =
                    response::plain(StatusCode::METHOD_NOT_ALLOWED, "That method is not for this page.");
                response::with(refusal, ALLOW, if is_form { "POST" } else { "GET, HEAD" })
            }
        })
    }

    async fn show(self: Arc<Self>, address: Address) -> Response {
        let threads = if address.holds_board() { self.boards.clone() } else { Handle::current() };
        let made = work::on(&threads, move |watcher| match self.viewer.watched(watcher).show(&address) {
            Ok(Reply::Page(page)) => response::whole(StatusCode::OK, HTML, page),
            Ok(Reply::Asset { media_type, text }) => response::whole(StatusCode::OK, media_type, text),
            Ok(Reply::Download { name, content }) => response::download(&name, content),
            Err(problem) => self.refuse(&problem, Some(&address)),
        });
        made.await.unwrap_or_else(failure)
    }

    /// An Assessment that has been begun is made, even if the browser does not wait for it.
    async fn assess(self: Arc<Self>, form: Bytes) -> Response {
        let threads = Handle::current();
        let made = work::on(&threads, move |_| match self.viewer.assess(&form) {
            Ok(next) => self.redirect(&next),
            Err(problem) => self.refuse(&problem, None),
        });
        made.await.unwrap_or_else(failure)
    }

    fn redirect(&self, address: &Address) -> Response {
        response::redirect(&format!("{}{address}", self.guard.root()))
    }

    fn refuse(&self, problem: &Problem, address: Option<&Address>) -> Response {
        let class = problem.class();
        let status = match class.kind {
            ErrorKind::Usage => StatusCode::BAD_REQUEST,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Corrupt => StatusCode::INTERNAL_SERVER_ERROR,
            ErrorKind::Failed if class.tag == "storage" => StatusCode::SERVICE_UNAVAILABLE,
            ErrorKind::Refused | ErrorKind::Failed => StatusCode::UNPROCESSABLE_ENTITY,
        };
        response::whole(status, HTML, self.viewer.explain(problem, address))
    }
}

fn failure() -> Response {
    response::plain(StatusCode::INTERNAL_SERVER_ERROR, "The viewer failed on this page.")
}
