//! The text of a key: `homeai_SECRET_PIN`.
//!
//! The pin is the start of the hash of our own certificate. So a client needs nothing but the address and the key to
//! know that it talks to this daemon, and a key that was made for loopback still works once the listener uses TLS.

use kit::Result;
use kit::keys::KeyStore;
use kit::secret::Secret;
use kit::settings::Settings;

use super::address::ListenAddress;
use super::certificate::own_fingerprint;

const SECRET_BYTES: usize = 20;
/// In hexadecimal digits.
const PIN_LENGTH: usize = 32;

/// Makes a key, and stores its hash under `name`.
pub fn new_key(settings: &Settings, name: &str) -> Result<Secret> {
    let env = settings.env();
    let fingerprint = own_fingerprint(env, ListenAddress::load(settings)?.as_ref())?;
    let key = Secret::new(&format!("homeai_{}_{}", Secret::random(SECRET_BYTES)?.expose(), &fingerprint[..PIN_LENGTH]));
    KeyStore::of(env).add(name, &key, env.now())?;
    Ok(key)
}

/// The pin in a key; `None` if it has none of the right length.
pub(super) fn pin_of(key: &Secret) -> Option<String> {
    key.expose().rsplit('_').next().filter(|pin| pin.len() == PIN_LENGTH).map(str::to_owned)
}
