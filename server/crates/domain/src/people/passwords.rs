use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::Semaphore;

use crate::{Error, Result};

const MIN_CHARS: usize = 10;
const MAX_CHARS: usize = 1000;

/// Each hash takes 19 MB and a core for a moment, so a flood of logins has to queue.
static HASHERS: Semaphore = Semaphore::const_new(2);

pub(super) async fn hash(password: SecretString) -> Result<String> {
    if !(MIN_CHARS..=MAX_CHARS).contains(&password.expose_secret().chars().count()) {
        return Err(Error::invalid("password", format!("A password has {MIN_CHARS} to {MAX_CHARS} characters.")));
    }
    off_thread(move || hash_now(&password)).await?
}

/// Without a hash to compare with, it does the same work and says no.
pub(super) async fn verify(password: SecretString, hash: Option<String>) -> Result<bool> {
    off_thread(move || match hash {
        Some(hash) => {
            let hash = PasswordHash::new(&hash).map_err(Error::internal)?;
            Ok(Argon2::default().verify_password(password.expose_secret().as_bytes(), &hash).is_ok())
        }
        None => hash_now(&password).map(|_| false),
    })
    .await?
}

fn hash_now(password: &SecretString) -> Result<String> {
    Ok(Argon2::default().hash_password(password.expose_secret().as_bytes()).map_err(Error::internal)?.to_string())
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let permit = HASHERS.acquire().await.map_err(Error::internal)?;
    // The permit goes along, since the work goes on if the caller hangs up.
    let work = move || {
        let _permit = permit;
        work()
    };
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)
}
