//! `muster init` and `muster reset-password`. Whoever can open the data folder needs no other proof.

use std::io::{self, IsTerminal};

use anyhow::ensure;
use muster_domain::people::{self, Credentials, tokens};
use muster_domain::{Scope, Store};
use secrecy::{ExposeSecret, SecretString};

use crate::cli::{self, Account};

/// Only the token goes to stdout, so that a script can capture it.
pub(crate) async fn init(Account { username, storage }: Account) -> anyhow::Result<()> {
    let store = Store::open(storage.options()?).await?;
    ensure!(!people::has_owner(store.db()).await?, "This Muster already has an owner. Sign in instead.");
    let owner = people::create_owner(&store, Credentials { username, password: password()? }).await?;
    let token =
        store.write(async move |tx| tokens::create(&tx, &owner, "muster init", None, Scope::default()).await).await?;
    println!("{}", token.expose_secret());
    Ok(())
}

pub(crate) async fn reset_password(Account { username, storage }: Account) -> anyhow::Result<()> {
    let store = Store::open_beside_server(storage.options()?).await?;
    people::reset_password(&store, Credentials { username, password: password()? }).await?;
    println!("The password is changed, and their logins have ended. Their tokens and paired chats still work.");
    Ok(())
}

fn password() -> anyhow::Result<SecretString> {
    if let Some(given) = cli::secret_variable("MUSTER_PASSWORD") {
        return Ok(given);
    }
    ensure!(io::stdin().is_terminal(), "There is no terminal to ask for a password on. Set MUSTER_PASSWORD.");
    let password = rpassword::prompt_password("Password: ")?;
    ensure!(password == rpassword::prompt_password("Once more: ")?, "The two passwords differ.");
    Ok(password.into())
}
