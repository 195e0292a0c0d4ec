//! The cryptography of every TLS connection.

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is much the lighter to build")]
pub(crate) fn provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}
