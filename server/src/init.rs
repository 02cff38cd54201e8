//! `muster init`. Only the token goes to stdout, so that a script can capture it.

use std::io::{self, IsTerminal};

use anyhow::ensure;
use muster_domain::people::{self, Credentials, tokens};
use muster_domain::{Scope, Store};
use secrecy::{ExposeSecret, SecretString};

use crate::cli::{self, Init};

pub(crate) async fn run(Init { username, storage }: Init) -> anyhow::Result<()> {
    let store = Store::open(storage.options()?).await?;
    ensure!(!people::has_owner(store.db()).await?, "This Muster already has an owner. Sign in instead.");
    let password = cli::secret_variable("MUSTER_PASSWORD").map_or_else(ask_for_password, Ok)?;
    let owner = people::create_owner(&store, Credentials { username, password }).await?;
    let token =
        store.write(async move |tx| tokens::create(&tx, &owner, "muster init", None, Scope::default()).await).await?;
    println!("{}", token.expose_secret());
    Ok(())
}

fn ask_for_password() -> anyhow::Result<SecretString> {
    ensure!(io::stdin().is_terminal(), "There is no terminal to ask for a password on. Set MUSTER_PASSWORD.");
    let password = rpassword::prompt_password("Password: ")?;
    ensure!(password == rpassword::prompt_password("Once more: ")?, "The two passwords differ.");
    Ok(password.into())
}
