//! Whom to trust: the public authorities, the user's `ca_file`, and the system's store.

use std::io;
use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, ClientConnection, DigitallySignedStruct, RootCertStore, SignatureScheme};

use kit::{Error, Kind, Result};

/// A TLS session with `host`, ready for its handshake.
pub fn session(host: &str, ca_file: Option<&Path>, pin: Option<String>) -> Result<ClientConnection> {
    let failed = |cause: &dyn std::fmt::Display| Kind::Failed.error(format!("cannot set up TLS: {cause}"));
    let own = ca_file.map(read_certificates).transpose()?.unwrap_or_default();
    let public = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
    let trust = Trust { pin, ..Trust::new(public, own).map_err(|error| failed(&error))? };
    let config = ClientConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .map_err(|error| failed(&error))?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(trust))
        .with_no_client_auth();
    let name = ServerName::try_from(host.to_owned()).map_err(|error| failed(&error))?;
    ClientConnection::new(Arc::new(config), name).map_err(|error| failed(&error))
}

/// What to try after a failed handshake; `None` if the fault was not one of TLS.
pub fn hint(error: &io::Error) -> Option<&'static str> {
    Some(match error.get_ref()?.downcast_ref()? {
        rustls::Error::InvalidCertificate(_) => {
            "use the name on the certificate; for a private authority, name its PEM file in `ca_file` or SSL_CERT_FILE"
        }
        _ => "if the server does not speak HTTPS, begin its address with http://",
    })
}

fn provider() -> Arc<CryptoProvider> {
    Arc::new(aws_lc_rs::default_provider())
}

fn read_certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let unusable =
        |cause: &dyn std::fmt::Display| Error { kind: Kind::Usage, ..Error::file("use ca_file", path, cause) };
    let found: Vec<_> = CertificateDer::pem_file_iter(path).and_then(Iterator::collect).map_err(|e| unusable(&e))?;
    if found.is_empty() { Err(unusable(&"it holds no PEM certificate")) } else { Ok(found) }
}

#[derive(Debug)]
struct Trust {
    chains: Arc<WebPkiServerVerifier>,
    own: Vec<CertificateDer<'static>>,
    pin: Option<String>,
}

impl Trust {
    fn new(
        mut roots: RootCertStore,
        own: Vec<CertificateDer<'static>>,
    ) -> Result<Self, rustls::client::VerifierBuilderError> {
        roots.add_parsable_certificates(own.iter().cloned());
        Ok(Self {
            chains: WebPkiServerVerifier::builder_with_provider(Arc::new(roots), provider()).build()?,
            own,
            pin: None,
        })
    }

    fn check(
        &self,
        leaf: &CertificateDer<'_>,
        rest: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        self.chains.verify_server_cert(leaf, rest, name, &[], now).or_else(|error| {
            // A self-signed certificate usually calls itself an authority, which no chain may end in.
            // The user has vouched for this very one, so its name is all that is left to check.
            if !self.own.iter().any(|own| own == leaf) {
                return Err(error);
            }
            verify_server_name(&ParsedCertificate::try_from(leaf)?, name).map(|()| ServerCertVerified::assertion())
        })
    }
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        rest: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.pin.as_ref().is_some_and(|pin| kit::secret::sha256(leaf).starts_with(pin)) {
            return Ok(ServerCertVerified::assertion());
        }
        // Reading the system's store costs more than a whole command, so it is asked last.
        self.check(leaf, rest, name, now).or_else(|error| {
            let system = Self::new(RootCertStore::empty(), rustls_native_certs::load_native_certs().certs);
            system.ok().and_then(|system| system.check(leaf, rest, name, now).ok()).ok_or(error)
        })
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.chains.verify_tls12_signature(message, certificate, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.chains.verify_tls13_signature(message, certificate, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chains.supported_verify_schemes()
    }
}
