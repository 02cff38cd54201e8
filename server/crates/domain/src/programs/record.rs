use std::collections::BTreeMap;
use std::time::Duration;

use sea_orm::entity::prelude::*;

use crate::{ProgramId, Revision};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "programs")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: ProgramId,
    pub name: String,
    /// The name of the one that it was made from.
    pub preset: Option<String>,
    /// Given to `sh -c`.
    pub command: String,
    /// All that it and its commands may reach. An admin lists them, so they may be private.
    pub hosts: crate::Json<Vec<String>>,
    /// Those of the server that it may read, beside the toolchains.
    pub folders: crate::Json<Vec<String>>,
    /// How long it may work without reporting a cost.
    pub time_limit_seconds: i32,
    /// By a variable's name, or a path that starts with `~/`.
    pub(super) sealed_login: crate::Json<BTreeMap<String, String>>,
}
crate::store::entity!();

impl Model {
    pub fn time_limit(&self) -> Duration {
        Duration::from_secs(self.time_limit_seconds.unsigned_abs().into())
    }

    pub fn login_names(&self) -> impl Iterator<Item = &str> {
        self.sealed_login.keys().map(String::as_str)
    }

    /// Without the login's values, which a form never shows.
    pub fn revision(&self) -> Revision {
        let login = Vec::from_iter(self.login_names());
        Revision::of((&self.name, &self.command, &*self.hosts, &*self.folders, self.time_limit_seconds, login))
    }
}
