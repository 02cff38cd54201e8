//! What a program signs in with: variables, and files in its home folder. They are sealed, and cannot be read back.

use std::collections::BTreeMap;

use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, EntityTrait};
use secrecy::{ExposeSecret, SecretString};

use super::Program;
use super::presets::RENEWED;
use super::record::{ActiveModel, Entity};
use crate::{Json, ProgramId, Result, Store, Tx};

/// Starts the name of a file. Any other name is a variable's.
const HOME: &str = "~/";

#[derive(Clone, Debug, Default)]
pub struct Login(pub(super) BTreeMap<String, SecretString>);

impl Login {
    pub fn of(store: &Store, program: &Program) -> Result<Self> {
        let unseal = |(name, sealed): (&String, &String)| Ok((name.clone(), store.vault().unseal(sealed)?));
        program.sealed_login.iter().map(unseal).collect::<Result<_>>().map(Self)
    }

    pub fn variables(&self) -> impl Iterator<Item = (String, SecretString)> {
        self.0.clone().into_iter().filter(|(name, _)| !name.starts_with(HOME))
    }

    /// By their path in the home folder.
    pub fn files(&self) -> impl Iterator<Item = (String, SecretString)> {
        self.0.iter().filter_map(|(name, value)| Some((name.strip_prefix(HOME)?.to_owned(), value.clone())))
    }

    /// The paths of those of its files that [`renew`](Self::renew) is for.
    pub fn renewable(&self) -> Vec<&'static str> {
        RENEWED.into_iter().filter(|name| self.0.contains_key(*name)).filter_map(|it| it.strip_prefix(HOME)).collect()
    }

    /// Keeps what a program has made of one of these files, unless the stored one has changed meanwhile.
    pub async fn renew(&self, store: &Store, id: ProgramId, path: &str, renewed: SecretString) -> Result<()> {
        let name = format!("{HOME}{path}");
        let Some(given) = self.0.get(&name).cloned() else { return Ok(()) };
        // One that the program was killed in the middle of writing must not replace the old.
        let is_whole = serde_json::from_str::<serde_json::Value>(renewed.expose_secret()).is_ok();
        if !is_whole || renewed.expose_secret() == given.expose_secret() {
            return Ok(());
        }
        let (sealed, own) = (store.vault().seal(&renewed)?, store.clone());
        let save = async move |tx: Tx| {
            let Some(program) = Entity::find_by_id(id).one(tx.db()).await? else { return Ok(()) };
            let mut login = program.sealed_login.0;
            let stored = login.insert(name, sealed).map(|stored| own.vault().unseal(&stored)).transpose()?;
            if stored.is_some_and(|stored| stored.expose_secret() == given.expose_secret()) {
                ActiveModel { id: Set(id), sealed_login: Set(Json(login)), ..Default::default() }
                    .update(tx.db())
                    .await?;
            }
            Ok(())
        };
        store.write(save).await
    }
}
