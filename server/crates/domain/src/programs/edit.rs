//! Adding, changing and removing programs.

use std::ops::RangeInclusive;

use sea_orm::ActiveValue::NotSet;
use sea_orm::{ActiveModelTrait, EntityTrait, IntoActiveModel};
use secrecy::{ExposeSecret, SecretString};

use super::record::{ActiveModel, Entity};
use super::{Login, PRESETS, Program, ProgramProbe, changed, get};
use crate::input::{Field, within_limit};
use crate::{Actor, Error, Json, ProgramId, Result, Right, Store, Tx, agents};

const NAME: Field = Field { name: "name", label: "program's name", max_chars: 60 };
const COMMAND: Field = Field { name: "command", label: "command", max_chars: 4000 };
const FOLDER: Field = Field { name: "folders", label: "folder's path", max_chars: 1000 };
const LOGIN: Field = Field { name: "login", label: "name of the variable or file", max_chars: 250 };
const MAX_PROGRAMS: usize = 100;
/// Of hosts, of folders, and of the parts of a login.
const MAX_LISTED: usize = 100;
const MAX_VALUE_BYTES: usize = 100_000;
const TIME_LIMITS: RangeInclusive<i32> = 1..=24 * 3600;
pub const USUAL_TIME_LIMIT_SECONDS: i32 = 3600;

#[derive(Clone, Debug, Default)]
pub struct ProgramChoice {
    pub name: String,
    pub preset: Option<String>,
    pub command: String,
    pub hosts: Vec<String>,
    pub folders: Vec<String>,
    pub time_limit_seconds: i32,
    /// Each replaces the one of its name, or without a value removes it. The others stay.
    pub login: Vec<(String, Option<SecretString>)>,
    pub revision: Option<String>,
}

/// Changes the program with this id or, without one, adds another.
pub async fn save(
    store: &Store,
    probe: &dyn ProgramProbe,
    actor: &Actor,
    id: Option<ProgramId>,
    choice: ProgramChoice,
) -> Result<Program> {
    actor.require(Right::Administer)?;
    let mut program = choice.checked()?;
    let (mut given, mut edits) = (Login::default(), Vec::new());
    for (name, value) in choice.login {
        let (name, value) = (LOGIN.required(&name)?, value.as_ref().map(trimmed).transpose()?);
        edits.push((name.clone(), value.as_ref().map(|value| store.vault().seal(value)).transpose()?));
        given.0.extend(value.map(|value| (name, value)));
    }
    program.hosts = Json(probe.check(&program, &given)?);

    let (actor, seen) = (actor.clone(), choice.revision);
    let save = async move |tx: Tx| {
        let others = Entity::find().all(tx.db()).await?;
        if others.iter().any(|other| Some(other.id) != id && other.name.to_lowercase() == program.name.to_lowercase()) {
            return Err(Error::invalid("name", format!("There is already a program called {}.", program.name)));
        }
        if let Some(id) = id {
            let old = get(&tx, id).await?;
            old.revision().admit(seen.as_deref(), &old.name)?;
            (program.id, program.sealed_login) = (id, old.sealed_login);
        } else {
            within_limit("programs", others.len() + 1, MAX_PROGRAMS)?;
        }
        for (name, sealed) in edits {
            match sealed {
                Some(sealed) => program.sealed_login.0.insert(name, sealed),
                None => program.sealed_login.0.remove(&name),
            };
        }
        within_limit("login", program.sealed_login.len(), MAX_LISTED)?;
        let row = program.into_active_model().reset_all();
        let saved = match id {
            Some(_) => row.update(tx.db()).await?,
            None => ActiveModel { id: NotSet, ..row }.insert(tx.db()).await?,
        };
        changed(&tx, &actor, format!("saved the program {}", saved.name)).await.map(|()| saved)
    };
    store.write(save).await
}

/// Its agents go back to their models.
pub async fn remove(tx: &Tx, actor: &Actor, id: ProgramId) -> Result<()> {
    actor.require(Right::Administer)?;
    let name = get(tx, id).await?.name;
    agents::program::forget(tx, id).await?;
    Entity::delete_by_id(id).exec(tx.db()).await?;
    changed(tx, actor, format!("removed the program {name}")).await
}

impl ProgramChoice {
    /// Without an id or a login.
    fn checked(&self) -> Result<Program> {
        if !TIME_LIMITS.contains(&self.time_limit_seconds) {
            return Err(Error::invalid("timeLimitSeconds", "A time limit is between a second and a day."));
        }
        if self.preset.as_ref().is_some_and(|name| PRESETS.iter().all(|preset| preset.name != name)) {
            let names = PRESETS.map(|preset| preset.name).join(", ");
            return Err(Error::invalid("preset", format!("There is no such preset. There are {names}.")));
        }
        within_limit("hosts", self.hosts.len(), MAX_LISTED)?;
        within_limit("folders", self.folders.len(), MAX_LISTED)?;
        within_limit("login", self.login.len(), MAX_LISTED)?;
        Ok(Program {
            id: ProgramId(0),
            name: NAME.line(&self.name)?,
            preset: self.preset.clone(),
            command: COMMAND.required(&self.command)?,
            hosts: Json(self.hosts.clone()),
            folders: Json(self.folders.iter().map(|folder| FOLDER.required(folder)).collect::<Result<_>>()?),
            time_limit_seconds: self.time_limit_seconds,
            sealed_login: Json::default(),
        })
    }
}

/// A pasted token often brings a line break with it.
fn trimmed(value: &SecretString) -> Result<SecretString> {
    match value.expose_secret().trim() {
        "" => Err(Error::invalid("value", "The value is empty.")),
        long if long.len() > MAX_VALUE_BYTES => {
            Err(Error::Limit { field: "value", message: format!("A value has at most {MAX_VALUE_BYTES} bytes.") })
        }
        value => Ok(value.into()),
    }
}
