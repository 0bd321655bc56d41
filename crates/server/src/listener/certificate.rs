//! The listener's certificate: the owner's, or one that we make and that every key pins.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kit::env::Env;
use kit::{Error, Kind, Result, store};
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::address::ListenAddress;

/// The names in our own certificate. homeai's client goes by the pin, so only other clients need them.
const NAMES: [&str; 5] = ["localhost", "127.0.0.1", "::1", "host.docker.internal", "host.containers.internal"];

/// The file of our own certificate, which holds no secret.
pub fn own_certificate_path(env: &Env) -> PathBuf {
    env.data_dir().join("listener/certificate.pem")
}

/// The SHA-256 hash of our own certificate.
pub(super) fn own_fingerprint(env: &Env, address: Option<&ListenAddress>) -> Result<String> {
    let (certificate, _) = own_files(env, address)?;
    let first = CertificateDer::from_pem_file(&certificate).map_err(|error| unusable(&certificate, error))?;
    Ok(kit::secret::sha256(&first))
}

pub(super) fn tls_config(env: &Env, address: &ListenAddress) -> Result<Arc<ServerConfig>> {
    let (chain_file, key_file) = address.certificate.clone().map_or_else(|| own_files(env, Some(address)), Ok)?;
    let chain = CertificateDer::pem_file_iter(&chain_file).and_then(Iterator::collect);
    let chain = chain.map_err(|error| unusable(&chain_file, error))?;
    let key = PrivateKeyDer::from_pem_file(&key_file).map_err(|error| unusable(&key_file, error))?;
    let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()))
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key));
    config.map(Arc::new).map_err(|error| unusable(&chain_file, error))
}

/// Our certificate and its private key, which are made when they are first needed.
fn own_files(env: &Env, address: Option<&ListenAddress>) -> Result<(PathBuf, PathBuf)> {
    let certificate = own_certificate_path(env);
    let private_key = certificate.with_file_name("private-key.pem");
    let _lock = store::lock(&certificate)?;
    if !certificate.exists() {
        let mut names = NAMES.map(String::from).to_vec();
        names.extend(address.map(|it| it.socket.ip()).filter(|ip| !ip.is_unspecified()).map(|ip| ip.to_string()));
        let made =
            rcgen::generate_simple_self_signed(names).map_err(|error| Error::file("make", &certificate, error))?;
        store::replace(&private_key, made.signing_key.serialize_pem().as_bytes())?;
        store::replace(&certificate, made.cert.pem().as_bytes())?;
    }
    Ok((certificate, private_key))
}

fn unusable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error { kind: Kind::Usage, ..Error::file("use", path, cause) }
}
