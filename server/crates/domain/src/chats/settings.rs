//! The settings of the chat platforms: entered in the dashboard and sealed, or given by variables, which win.

use std::collections::HashMap;
use std::sync::Arc;

use record::{Entity, Model};
use sea_orm::{EntityTrait, IntoActiveModel};
use secrecy::{ExposeSecret, SecretString};

use super::{Health, Service, ServiceHealth};
use crate::events::{self, About};
use crate::input::Field;
use crate::jobs::{self, Change};
use crate::models::Variables;
use crate::{Actor, Error, Result, Right, Store, Tx};

const MAX_CHARS: usize = 2000;

/// The connections to the services, which the chat crate keeps.
#[async_trait::async_trait]
pub trait Switchboard: Send + Sync {
    fn health(&self) -> &Health;

    fn environment(&self) -> &Variables;

    fn guide(&self, service: Service) -> Guide;

    /// Tries these settings, and gives the name that the service knows Muster by.
    async fn probe(&self, service: Service, settings: Variables) -> Result<String>;

    /// Connects anew, with the settings as they are now.
    async fn reconnect(&self, service: Service) -> Result<()>;
}

pub struct Guide {
    /// In Markdown.
    pub steps: String,
    pub settings: &'static [Setting],
}

#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// That of its variable.
    pub name: &'static str,
    pub label: &'static str,
    /// How it must be written, going on from "It must be".
    pub rule: &'static str,
    pub kind: SettingKind,
    pub required: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingKind {
    Plain,
    Secret,
    /// Where the secrets are sent.
    Server,
}

/// All that can be read back: never a secret.
pub struct Setup {
    pub service: Service,
    pub steps: String,
    pub settings: Vec<SettingState>,
    pub health: ServiceHealth,
}

pub struct SettingState {
    pub setting: Setting,
    pub is_set: bool,
    pub value: Option<String>,
    /// It cannot be changed in the dashboard, because of a variable.
    pub locked: bool,
}

type Stored = HashMap<String, SecretString>;

/// The settings that count: the variables, and then what is stored.
pub async fn in_force(store: &Store, environment: &Variables) -> Result<Variables> {
    Ok(layered(environment, stored(store).await?))
}

pub async fn list(store: &Store, board: &dyn Switchboard, actor: &Actor) -> Result<Vec<Setup>> {
    actor.require(Right::Administer)?;
    let settings = in_force(store, board.environment()).await?;
    Ok(Service::all().map(|service| describe(board, service, &settings)).collect())
}

/// Changes the settings that are named, if the service accepts them all. A blank value clears one.
pub async fn save(
    store: &Store,
    board: &dyn Switchboard,
    actor: &Actor,
    service: Service,
    changes: Vec<(String, SecretString)>,
) -> Result<Setup> {
    actor.require(Right::Administer)?;
    let (known, mut values) = (board.guide(service).settings, stored(store).await?);
    let mut entered = Vec::new();
    for (name, value) in changes {
        let setting = known.iter().find(|setting| setting.name == name);
        let setting = setting.ok_or_else(|| Error::invalid("settings", format!("{service} has no such setting.")))?;
        if is_locked(board, known, setting) {
            return Err(Error::invalid(setting.name, "That is fixed by a variable, so it cannot be changed here."));
        }
        let value =
            Field { name: setting.name, label: "setting", max_chars: MAX_CHARS }.or_empty(value.expose_secret())?;
        // A secret only ever goes to the server that it was given for.
        if setting.kind == SettingKind::Server && values.get(&name).is_none_or(|old| old.expose_secret() != value) {
            values.retain(|name, _| known.iter().all(|other| other.name != name || other.kind != SettingKind::Secret));
        }
        entered.push((name, value.into()));
    }
    values.extend(entered);
    values.retain(|_, value| !value.expose_secret().is_empty());
    let name = board.probe(service, layered(board.environment(), values.clone())).await?;
    let setup = replace(store, board, actor, service, &values, format!("set up {service}")).await?;
    Ok(Setup { health: ServiceHealth { bot_name: Some(name), ..setup.health }, ..setup })
}

/// Forgets what is stored. Accounts stay paired, and their messages wait.
pub async fn clear(store: &Store, board: &dyn Switchboard, actor: &Actor, service: Service) -> Result<Setup> {
    actor.require(Right::Administer)?;
    replace(store, board, actor, service, &Stored::new(), format!("removed the settings of {service}")).await
}

/// Asks the service whether it accepts the settings, and gives Muster's name there. If so, what has waited goes on.
pub async fn test(store: &Store, board: &dyn Switchboard, actor: &Actor, service: Service) -> Result<String> {
    actor.require(Right::Administer)?;
    let name = board.probe(service, in_force(store, board.environment()).await?).await?;
    if board.health().of(service).problem.is_some() {
        board.reconnect(service).await?;
        store.write(async |tx| jobs::announce(&tx, Change::Settings).await).await?;
    }
    Ok(name)
}

async fn replace(
    store: &Store,
    board: &dyn Switchboard,
    actor: &Actor,
    service: Service,
    values: &Stored,
    summary: String,
) -> Result<Setup> {
    let seal =
        |setting: &Setting| Ok((setting.name, values.get(setting.name).map(|it| store.vault().seal(it)).transpose()?));
    let (rows, by) = (board.guide(service).settings.iter().map(seal).collect::<Result<Vec<_>>>()?, actor.clone());
    let save = async move |tx: Tx| {
        for (name, sealed) in rows {
            Entity::delete_by_id(name).exec(tx.db()).await?;
            if let Some(sealed) = sealed {
                Entity::insert(Model { name: name.into(), sealed }.into_active_model())
                    .exec_without_returning(tx.db())
                    .await?;
            }
        }
        events::record(&tx, About::Installation, "chat.changed", &by, summary).await
    };
    store.write(save).await?;
    board.reconnect(service).await?;
    store.write(async |tx| jobs::announce(&tx, Change::Settings).await).await?;
    Ok(describe(board, service, &in_force(store, board.environment()).await?))
}

fn describe(board: &dyn Switchboard, service: Service, values: &Variables) -> Setup {
    let Guide { steps, settings } = board.guide(service);
    let state = |setting: &Setting| {
        let value = values(setting.name);
        let (is_set, value) = (value.is_some(), value.filter(|_| setting.kind != SettingKind::Secret));
        SettingState { setting: *setting, is_set, value, locked: is_locked(board, settings, setting) }
    };
    Setup { service, steps, settings: settings.iter().map(state).collect(), health: board.health().of(service) }
}

/// Whoever may change the server could have a secret from a variable sent to themselves.
fn is_locked(board: &dyn Switchboard, all: &[Setting], setting: &Setting) -> bool {
    let is_given = |setting: &Setting| given(board.environment(), setting.name).is_some();
    is_given(setting)
        || (setting.kind == SettingKind::Server && all.iter().any(|it| it.kind == SettingKind::Secret && is_given(it)))
}

fn layered(environment: &Variables, stored: Stored) -> Variables {
    let environment = environment.clone();
    Arc::new(move |name| given(&environment, name).or_else(|| Some(stored.get(name)?.expose_secret().into())))
}

fn given(environment: &Variables, name: &str) -> Option<String> {
    environment(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// With the encryption key lost, so are these. The platform is then not set up, and they can be entered again.
async fn stored(store: &Store) -> Result<Stored> {
    let unseal = |Model { name, sealed }| {
        let value = store.vault().unseal(&sealed).inspect_err(|error| tracing::error!(%error, name, "a chat setting"));
        Some((name.clone(), value.ok()?))
    };
    Ok(Entity::find().all(store.db()).await?.into_iter().filter_map(unseal).collect())
}

mod record {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "chat_settings")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub name: String,
        pub sealed: String,
    }
    crate::store::entity!();
}
