//! What each `sslmode` asks of a connection and of the server's certificate.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::OpenError;

/// The parameters `sslmode`, `sslrootcert`, `sslcert` and `sslkey`.
pub(super) struct TlsParameters<'a> {
    pub(super) mode: Option<&'a str>,
    pub(super) roots: Option<PathBuf>,
    pub(super) certificate: Option<PathBuf>,
    pub(super) key: Option<PathBuf>,
}

pub(super) struct Tls {
    /// The ways to connect, in order.
    pub(super) modes: &'static [SslMode],
    pub(super) connector: MakeRustlsConnect,
}

impl Tls {
    pub(super) fn new(parameters: TlsParameters<'_>) -> Result<Self, OpenError> {
        let asks_for_system = parameters.roots.as_ref().is_some_and(|roots| roots.as_os_str() == "system");
        let mode = parameters.mode.unwrap_or(if asks_for_system { "verify-full" } else { "prefer" });
        let modes: &[SslMode] = match mode {
            "disable" => &[SslMode::Disable],
            "allow" => &[SslMode::Disable, SslMode::Require],
            "prefer" => &[SslMode::Prefer, SslMode::Disable],
            "require" | "verify-ca" | "verify-full" => &[SslMode::Require],
            _ => {
                let modes = "disable, allow, prefer, require, verify-ca or verify-full";
                return Err(OpenError::invalid(format!("sslmode must be {modes}")));
            }
        };
        let trusted = match (mode, parameters.roots.filter(|_| !asks_for_system)) {
            ("disable", _) => None,
            (_, Some(file)) => Some(certificates("sslrootcert", &file)?),
            ("verify-full", None) => Some(rustls_native_certs::load_native_certs().certs),
            // A public authority signs for anyone, so its word means nothing without the name.
            (_, None) if mode == "verify-ca" || asks_for_system => {
                return Err(OpenError::invalid("give sslrootcert=FILE, or use sslmode=verify-full"));
            }
            (_, None) => None,
        };

        let provider = Arc::new(crate::crypto::provider());
        let algorithms = provider.signature_verification_algorithms;
        let verifier =
            Verifier { trust: trusted.map(Trust::new), checks_name: mode == "verify-full", algorithms };
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let builder = builder.map_err(unusable("TLS"))?.dangerous();
        let builder = builder.with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match parameters.certificate.filter(|_| mode != "disable") {
            None => builder.with_no_client_auth(),
            Some(file) => {
                let chain = certificates("sslcert", &file)?;
                // The parser's own message may quote a line of the key.
                let key = PrivateKeyDer::from_pem_file(parameters.key.unwrap_or(file))
                    .map_err(|_| unusable("sslkey")("it is not a readable, unencrypted PEM key"))?;
                builder.with_client_auth_cert(chain, key).map_err(unusable("sslcert"))?
            }
        };
        config.alpn_protocols = vec![b"postgresql".into()];
        Ok(Self { modes, connector: MakeRustlsConnect::new(config) })
    }
}

fn unusable<E: Display>(what: &str) -> impl Fn(E) -> OpenError {
    move |why| OpenError::invalid(format!("{what} cannot be used: {why}"))
}

fn certificates(parameter: &str, file: &Path) -> Result<Vec<CertificateDer<'static>>, OpenError> {
    let what = format!("{parameter} {}", file.display());
    let bytes = std::fs::read(file).map_err(unusable(&what))?;
    let found = CertificateDer::pem_slice_iter(&bytes).collect::<Result<Vec<_>, _>>().ok();
    found.filter(|found| !found.is_empty()).ok_or("it holds no PEM certificate").map_err(unusable(&what))
}

#[derive(Debug)]
struct Trust {
    certificates: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
}

impl Trust {
    fn new(certificates: Vec<CertificateDer<'static>>) -> Self {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        Self { certificates, roots }
    }
}

#[derive(Debug)]
struct Verifier {
    /// `None` accepts any certificate.
    trust: Option<Trust>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(Trust { certificates, roots }) = &self.trust {
            let parsed = ParsedCertificate::try_from(certificate)?;
            let algorithms = self.algorithms.all;
            match verify_server_cert_signed_by_trust_anchor(&parsed, roots, intermediates, now, algorithms) {
                // A self-signed certificate is usually marked as an authority, which rustls has no named error
                // for. It finds that after checking the dates, and the user has named this very certificate.
                Err(rustls::Error::InvalidCertificate(rustls::CertificateError::Other(_)))
                    if certificates.contains(certificate) => {}
                verified => verified?,
            }
            if self.checks_name {
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
