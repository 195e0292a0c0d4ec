//! What each `sslmode` and the other TLS parameters ask of a connection.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use rustls::version::{TLS12, TLS13};
use rustls::{ClientConfig, SupportedProtocolVersion};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::parameters::Parameters;
use super::verifier::{Trust, Verifier};
use crate::OpenError;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

const MODES: [(&str, Mode); 6] = [
    ("disable", Mode::Disable),
    ("allow", Mode::Allow),
    ("prefer", Mode::Prefer),
    ("require", Mode::Require),
    ("verify-ca", Mode::VerifyCa),
    ("verify-full", Mode::VerifyFull),
];

/// Each with its minor version.
const VERSIONS: [(&str, u8); 4] = [("TLSv1", 0), ("TLSv1.1", 1), ("TLSv1.2", 2), ("TLSv1.3", 3)];

pub(super) struct Tls {
    /// The ways to connect, in order.
    pub(super) modes: &'static [SslMode],
    /// Whether a failed handshake leads on to the next way. It must not undo a check that the user has set up.
    pub(super) falls_back: bool,
    pub(super) connector: MakeRustlsConnect,
}

impl Tls {
    pub(super) fn new(parameters: &Parameters) -> Result<Self, OpenError> {
        let default =
            if parameters.get("sslrootcert") == Some("system") { Mode::VerifyFull } else { Mode::Prefer };
        let mode = parameters.choice("sslmode", &MODES)?.unwrap_or(default);
        if parameters.get("sslnegotiation") == Some("direct") && mode < Mode::Require {
            return Err(OpenError::invalid("sslnegotiation=direct needs sslmode=require or stricter"));
        }
        let provider = Arc::new(crate::crypto::provider());
        let trust = if mode == Mode::Disable { None } else { trust(parameters, mode, &provider)? };
        let versions = versions(parameters)?;
        let falls_back = trust.is_none() && versions.len() > 1;

        let algorithms = provider.signature_verification_algorithms;
        let verifier = Verifier { trust, checks_name: mode == Mode::VerifyFull, algorithms };
        let builder = ClientConfig::builder_with_provider(provider).with_protocol_versions(&versions);
        let builder = builder.map_err(unusable("TLS"))?.dangerous();
        let builder = builder.with_custom_certificate_verifier(Arc::new(verifier));
        let may_identify = parameters.choice("sslcertmode", &[("disable", false), ("allow", true)])?;
        let certificate = parameters.file("sslcert", ".postgresql/postgresql.crt");
        let mut config = match certificate.filter(|_| mode != Mode::Disable && may_identify != Some(false)) {
            None => builder.with_no_client_auth(),
            Some(file) => {
                let chain = read_pem("sslcert", &file, "certificate")?;
                let key = parameters.file("sslkey", ".postgresql/postgresql.key").unwrap_or(file);
                // The parser's own message may quote a line of the key.
                let key = PrivateKeyDer::from_pem_file(key)
                    .map_err(|_| unusable("sslkey")("it is not a readable, unencrypted PEM key"))?;
                builder.with_client_auth_cert(chain, key).map_err(unusable("sslcert"))?
            }
        };
        config.alpn_protocols = vec![b"postgresql".into()];
        config.enable_sni = parameters.choice("sslsni", &[("0", false), ("1", true)])?.unwrap_or(true);
        let modes: &[SslMode] = match mode {
            Mode::Disable => &[SslMode::Disable],
            Mode::Allow => &[SslMode::Disable, SslMode::Require],
            Mode::Prefer => &[SslMode::Prefer, SslMode::Disable],
            Mode::Require | Mode::VerifyCa | Mode::VerifyFull => &[SslMode::Require],
        };
        Ok(Self { modes, falls_back, connector: MakeRustlsConnect::new(config) })
    }

    /// Whether the user has said that nothing is to be encrypted.
    pub(super) fn is_disabled(&self) -> bool {
        self.modes == [SslMode::Disable]
    }
}

/// `None` accepts any certificate.
fn trust(
    parameters: &Parameters,
    mode: Mode,
    provider: &Arc<CryptoProvider>,
) -> Result<Option<Trust>, OpenError> {
    let asks_for_system = parameters.get("sslrootcert") == Some("system");
    let roots = parameters.file("sslrootcert", ".postgresql/root.crt").filter(|_| !asks_for_system);
    let mut trust = match roots {
        Some(file) => Some(Trust::new(read_pem("sslrootcert", &file, "certificate")?)),
        None if mode == Mode::VerifyFull => Some(Trust::new(rustls_native_certs::load_native_certs().certs)),
        // A public authority signs for anyone, so its word means nothing without the name.
        None if mode == Mode::VerifyCa || asks_for_system => {
            return Err(OpenError::invalid("give sslrootcert=FILE, or use sslmode=verify-full"));
        }
        None => None,
    };
    if let Some(file) = parameters.file("sslcrl", ".postgresql/root.crl") {
        let what = format!("sslcrl {}", file.display());
        let lists = read_pem("sslcrl", &file, "revocation list")?;
        let trust = trust.as_mut().ok_or("it needs the authority's certificate, in sslrootcert");
        trust.map_err(unusable(&what))?.revoke(lists, provider).map_err(unusable(&what))?;
    }
    Ok(trust)
}

fn versions(parameters: &Parameters) -> Result<Vec<&'static SupportedProtocolVersion>, OpenError> {
    let lowest = parameters.choice("ssl_min_protocol_version", &VERSIONS)?.unwrap_or(u8::MIN);
    let highest = parameters.choice("ssl_max_protocol_version", &VERSIONS)?.unwrap_or(u8::MAX);
    let allowed =
        [(3, &TLS13), (2, &TLS12)].into_iter().filter(|(minor, _)| (lowest..=highest).contains(minor));
    let allowed: Vec<_> = allowed.map(|(_, version)| version).collect();
    if allowed.is_empty() {
        return Err(OpenError::invalid(
            "ssl_min_protocol_version and ssl_max_protocol_version must allow TLSv1.2 or TLSv1.3",
        ));
    }
    Ok(allowed)
}

fn unusable<E: Display>(what: &str) -> impl Fn(E) -> OpenError {
    move |why| OpenError::invalid(format!("{what} cannot be used: {why}"))
}

fn read_pem<T: PemObject>(parameter: &str, file: &Path, kind: &str) -> Result<Vec<T>, OpenError> {
    let what = format!("{parameter} {}", file.display());
    let bytes = std::fs::read(file).map_err(unusable(&what))?;
    let found = T::pem_slice_iter(&bytes).collect::<Result<Vec<_>, _>>().ok();
    found.filter(|found| !found.is_empty()).ok_or_else(|| unusable(&what)(format!("it holds no PEM {kind}")))
}
