//! Responses, and the headers that every one of them has.

use std::io::{self, BufRead};

use http_body_util::channel::Channel;
use http_body_util::{Either, Full};
use hyper::StatusCode;
use hyper::body::Bytes;
use hyper::header::{self, HeaderName, HeaderValue};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use scorestone::Content;
use scorestone_render::viewer::POLICY;
use tokio::runtime::Handle;

pub(crate) type Response = hyper::Response<Either<Full<Bytes>, Channel<Bytes, io::Error>>>;

pub(crate) const HTML: &str = "text/html; charset=utf-8";

pub(crate) fn whole(status: StatusCode, media_type: &str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Either::Left(Full::new(body.into())));
    *response.status_mut() = status;
    guarded(response, media_type)
}

/// Our own words, for someone who may not be shown a page.
pub(crate) fn plain(status: StatusCode, words: &str) -> Response {
    whole(status, "text/plain; charset=utf-8", format!("{words}\n"))
}

pub(crate) fn redirect(target: &str) -> Response {
    with(plain(StatusCode::SEE_OTHER, "See the page that this leads to."), header::LOCATION, target)
}

/// An Attachment, as bytes that a browser saves and never shows. If a part fails its check, the download breaks off.
pub(crate) fn download(name: &str, mut content: Content) -> Response {
    let size = content.size().to_string();
    let (mut sender, body) = Channel::new(1);
    let runtime = Handle::current();
    // A thread of its own, so that a stalled download keeps no page waiting.
    std::thread::spawn(move || {
        loop {
            let part = match content.fill_buf() {
                Ok([]) => return,
                Ok(part) => Bytes::copy_from_slice(part),
                Err(error) => return sender.abort(error),
            };
            content.consume(part.len());
            if runtime.block_on(sender.send_data(part)).is_err() {
                return;
            }
        }
    });
    let disposition = format!("attachment; filename*=UTF-8''{}", utf8_percent_encode(name, NON_ALPHANUMERIC));
    let response = guarded(Response::new(Either::Right(body)), "application/octet-stream");
    with(with(response, header::CONTENT_LENGTH, &size), header::CONTENT_DISPOSITION, &disposition)
}

pub(crate) fn with(mut response: Response, name: HeaderName, value: &str) -> Response {
    let value = HeaderValue::from_str(value).expect("users' text reaches a header only percent-encoded");
    response.headers_mut().insert(name, value);
    response
}

fn guarded(response: Response, media_type: &str) -> Response {
    let policy = format!("{POLICY}; frame-ancestors 'none'");
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_SECURITY_POLICY, &policy),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // With `no-referrer`, a browser would not name the origin of our own forms.
        (header::REFERRER_POLICY, "same-origin"),
        // Evidence that is purged must not live on in a browser's cache.
        (header::CACHE_CONTROL, "no-store"),
        (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
        (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
    ];
    headers.into_iter().fold(response, |response, (name, value)| with(response, name, value))
}
