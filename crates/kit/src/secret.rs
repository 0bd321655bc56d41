//! Tokens and keys, in a type that cannot be printed by accident.

use std::fmt;

use data_encoding::HEXLOWER;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::{Kind, Result};

/// What is shown in place of a secret.
pub const REDACTED: &str = "[redacted]";

/// A token or key. Debug output and JSON show [`REDACTED`].
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    /// Wraps a secret, without the white space that pasting brings along.
    pub fn new(text: &str) -> Self {
        Self(text.trim().to_owned())
    }

    /// A new secret of `bytes` random bytes, in hexadecimal.
    pub fn random(bytes: usize) -> Result<Self> {
        let mut random = vec![0; bytes];
        getrandom::fill(&mut random)
            .map_err(|error| Kind::Failed.error(format!("cannot get random bytes: {error}")))?;
        Ok(Self(HEXLOWER.encode(&random)))
    }

    /// What may be stored in its place. A plain hash is enough for a secret that is random.
    pub fn digest(&self) -> String {
        sha256(self.0.as_bytes())
    }

    /// Whether `digest` is its [`digest`](Self::digest). The comparison takes the same time wherever they differ.
    pub fn has_digest(&self, digest: &str) -> bool {
        self.digest().as_bytes().ct_eq(digest.as_bytes()).into()
    }

    /// The secret itself, for the request that needs it.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

/// The SHA-256 hash of `bytes`, in hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    HEXLOWER.encode(&Sha256::digest(bytes))
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(REDACTED)
    }
}

impl Serialize for Secret {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(REDACTED)
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Serde's own message would quote the value.
        let text =
            String::deserialize(deserializer).map_err(|_| serde::de::Error::custom("expected text in quotes"))?;
        Ok(Self::new(&text))
    }
}
