//! Opening a connection to a server, and agreeing on its encryption.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::pin::Pin;

use scorestone::{Error, StorageFault};
use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpStream, UnixStream};
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode, SslNegotiation};
use tokio_postgres::tls::{ChannelBinding, MakeTlsConnect, TlsConnect, TlsStream};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::OpenError;
use crate::error::root_cause;

/// The message SSLRequest: its length, and the numbers 1234 and 5679.
const TLS_REQUEST: [u8; 8] = [0, 0, 0, 8, 0x04, 0xd2, 0x16, 0x2f];

type Encrypted = <MakeRustlsConnect as MakeTlsConnect<TcpStream>>::Stream;

pub(super) enum Address {
    Tcp(SocketAddr),
    Unix(PathBuf),
}

pub(super) enum Stream {
    Unix(UnixStream),
    Plain(TcpStream),
    Encrypted(Box<Encrypted>),
}

pub(super) trait Duplex: AsyncRead + AsyncWrite + Unpin {}

impl<S: AsyncRead + AsyncWrite + Unpin> Duplex for S {}

fn failure(fault: StorageFault) -> impl Fn(io::Error) -> OpenError {
    move |error| OpenError::explained(Error::Storage(fault), root_cause(&error))
}

/// Every address of one host.
pub(super) async fn addresses(host: &Config) -> Result<Vec<Address>, OpenError> {
    let port = host.get_ports().first().copied().unwrap_or_default();
    Ok(match (host.get_hostaddrs().first(), host.get_hosts().first()) {
        (Some(&address), _) => vec![Address::Tcp((address, port).into())],
        (None, Some(Host::Unix(folder))) => vec![Address::Unix(folder.join(format!(".s.PGSQL.{port}")))],
        (None, Some(Host::Tcp(name))) => {
            let found = tokio::net::lookup_host((name.as_str(), port)).await;
            found.map_err(failure(StorageFault::Connection))?.map(Address::Tcp).collect()
        }
        (None, None) => Vec::new(),
    })
}

impl Stream {
    pub(super) async fn open(
        address: &Address,
        host: &Config,
        mode: SslMode,
        connector: &MakeRustlsConnect,
    ) -> Result<Self, OpenError> {
        let lost = failure(StorageFault::Connection);
        let address = match address {
            Address::Unix(path) => return UnixStream::connect(path).await.map(Self::Unix).map_err(lost),
            Address::Tcp(address) => address,
        };
        let mut socket = open_tcp(address, host).await.map_err(&lost)?;
        let is_direct = host.get_ssl_negotiation() == SslNegotiation::Direct;
        if mode == SslMode::Disable || !(is_direct || offers_tls(&mut socket).await.map_err(&lost)?) {
            return match mode {
                SslMode::Require => {
                    Err(failure(StorageFault::Tls)(io::Error::other("server does not support TLS")))
                }
                _ => Ok(Self::Plain(socket)),
            };
        }
        let name = match host.get_hosts() {
            [Host::Tcp(name)] => name.clone(),
            _ => address.ip().to_string(),
        };
        let Ok(handshake) = MakeTlsConnect::<TcpStream>::make_tls_connect(&mut connector.clone(), &name);
        let encrypted = handshake.connect(socket).await.map_err(failure(StorageFault::Tls))?;
        Ok(Self::Encrypted(Box::new(encrypted)))
    }

    pub(super) fn is_encrypted(&self) -> bool {
        matches!(self, Self::Encrypted(_))
    }

    pub(super) fn channel_binding(&self) -> ChannelBinding {
        if let Self::Encrypted(stream) = self { stream.channel_binding() } else { ChannelBinding::none() }
    }

    pub(super) fn pinned(&mut self) -> Pin<&mut dyn Duplex> {
        Pin::new(match self {
            Self::Unix(stream) => stream as &mut dyn Duplex,
            Self::Plain(stream) => stream,
            Self::Encrypted(stream) => stream,
        })
    }
}

async fn open_tcp(address: &SocketAddr, host: &Config) -> io::Result<TcpStream> {
    let socket = TcpStream::connect(address).await?;
    socket.set_nodelay(true)?;
    if host.get_keepalives() {
        let probes = TcpKeepalive::new().with_time(host.get_keepalives_idle());
        let probes = host.get_keepalives_interval().into_iter().fold(probes, TcpKeepalive::with_interval);
        SockRef::from(&socket).set_tcp_keepalive(&probes)?;
    }
    Ok(socket)
}

async fn offers_tls(socket: &mut TcpStream) -> io::Result<bool> {
    socket.write_all(&TLS_REQUEST).await?;
    Ok(socket.read_u8().await? == b'S')
}
