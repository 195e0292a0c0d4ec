//! The ways of logging in that a server may ask for. The driver would answer any, so the request is checked
//! before the driver sees it.

use std::convert::Infallible;
use std::future::Ready;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_postgres::tls::{ChannelBinding, TlsConnect, TlsStream};

use super::parameters::Parameters;
use super::socket::Stream;
use crate::OpenError;

const PASSWORD: &str = "password";

/// The names of `require_auth`, each with the number of the server's request. The driver refuses any other.
const METHODS: [(&str, Option<u32>); 7] = [
    ("none", Some(0)),
    (PASSWORD, Some(3)),
    ("md5", Some(5)),
    ("gss", Some(7)),
    ("sspi", Some(9)),
    ("scram-sha-256", Some(10)),
    ("oauth", None),
];

/// The server's request is its first message: the letter R, a length and the number.
const REQUEST_BYTES: usize = 9;

#[derive(Debug, thiserror::Error)]
pub(super) enum UnsafeLogin {
    #[error(
        "it asked for the password in clear over an unencrypted connection, and was not sent it; turn on TLS or \
         scram-sha-256 there, or allow this with sslmode=disable"
    )]
    InClear,
    #[error("it asked for the method {0}, which require_auth does not allow")]
    NotRequired(&'static str),
}

/// What `require_auth` allows.
#[derive(Clone)]
pub(super) struct Methods(Vec<&'static str>);

impl Methods {
    pub(super) fn new(parameters: &Parameters) -> Result<Self, OpenError> {
        let every = METHODS.map(|(name, _)| name);
        if parameters.get("require_auth").is_none() {
            return Ok(Self(every.into()));
        }
        let given = parameters.list("require_auth");
        let is_negated = given.iter().any(|name| name.starts_with('!'));
        let known = |name: &&str| {
            let name = if is_negated { name.strip_prefix('!')? } else { name };
            every.into_iter().find(|known| *known == name)
        };
        let Some(listed) = given.iter().map(known).collect::<Option<Vec<_>>>() else {
            return Err(OpenError::invalid(format!(
                "require_auth (PGREQUIREAUTH) lists some of {}, with a ! before each or before none",
                every.join(", ")
            )));
        };
        Ok(Self(every.into_iter().filter(|name| listed.contains(name) != is_negated).collect()))
    }

    /// `stream`, which fails if the server asks for another method.
    pub(super) fn guard(&self, stream: Stream, may_send_password: bool) -> Guarded {
        Guarded { stream, methods: self.clone(), may_send_password, start: Vec::new() }
    }
}

pub(super) struct Guarded {
    stream: Stream,
    methods: Methods,
    may_send_password: bool,
    /// The first bytes from the server.
    start: Vec<u8>,
}

impl Guarded {
    fn check(&self) -> Result<(), UnsafeLogin> {
        let [b'R', _, _, _, _, number @ ..] = &self.start[..] else { return Ok(()) };
        let Ok(number) = number.try_into().map(u32::from_be_bytes) else { return Ok(()) };
        match METHODS.into_iter().find(|(_, known)| *known == Some(number)) {
            Some((method, _)) if !self.methods.0.contains(&method) => Err(UnsafeLogin::NotRequired(method)),
            Some((PASSWORD, _)) if !self.may_send_password => Err(UnsafeLogin::InClear),
            _ => Ok(()),
        }
    }
}

impl AsyncRead for Guarded {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        ready!(self.stream.pinned().poll_read(context, buffer))?;
        let lacking = REQUEST_BYTES - self.start.len();
        if lacking > 0 {
            self.start.extend(buffer.filled()[before..].iter().take(lacking));
            if let Err(refusal) = self.check() {
                buffer.set_filled(before);
                return Poll::Ready(Err(io::Error::other(refusal)));
            }
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Guarded {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.stream.pinned().poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.stream.pinned().poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.stream.pinned().poll_shutdown(context)
    }
}

impl TlsStream for Guarded {
    fn channel_binding(&self) -> ChannelBinding {
        self.stream.channel_binding()
    }
}

/// Hands the driver its stream back, for it to take as encrypted already.
pub(super) struct Negotiated;

impl TlsConnect<Guarded> for Negotiated {
    type Stream = Guarded;
    type Error = Infallible;
    type Future = Ready<Result<Guarded, Infallible>>;

    fn connect(self, stream: Guarded) -> Self::Future {
        std::future::ready(Ok(stream))
    }
}
