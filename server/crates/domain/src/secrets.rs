//! Secrets that must be read back are sealed. Those that need only be recognised are stored as fingerprints.

use chacha20poly1305::aead::{Aead, KeyInit};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// 256 random bits in hex.
pub fn random_token() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}

/// A fast hash will do, since these are random and not chosen by people.
pub(crate) fn fingerprint(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}

/// Encrypts with a key that is kept outside the database.
pub(crate) struct Vault(XChaCha20Poly1305);

impl Vault {
    /// Takes 64 hex digits.
    pub fn new(key: &SecretString) -> Option<Self> {
        let key = hex::decode(key.expose_secret().trim()).ok()?;
        XChaCha20Poly1305::new_from_slice(&key).ok().map(Self)
    }

    pub fn seal(&self, secret: &SecretString) -> Result<String> {
        let nonce = XNonce::from(rand::random::<[u8; 24]>());
        let sealed = self.0.encrypt(&nonce, secret.expose_secret().as_bytes());
        let sealed = sealed.map_err(|_| Error::internal(anyhow::anyhow!("a secret could not be encrypted")))?;
        Ok(hex::encode([nonce.as_slice(), &sealed].concat()))
    }

    pub fn unseal(&self, sealed: &str) -> Result<SecretString> {
        let open = || {
            let bytes = hex::decode(sealed).ok()?;
            let (nonce, sealed) = bytes.split_first_chunk::<24>()?;
            String::from_utf8(self.0.decrypt(&XNonce::from(*nonce), sealed).ok()?).ok()
        };
        open().map(SecretString::from).ok_or_else(|| {
            Error::Conflict(
                "A stored secret was encrypted with another key. Restore secret.key or MUSTER_SECRET_KEY, \
                 or enter the secret again."
                    .into(),
            )
        })
    }
}
