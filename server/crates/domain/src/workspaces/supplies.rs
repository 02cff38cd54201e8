//! Variables and untracked files that a workspace gives its commands. They are sealed, and cannot be read back.

pub use record::SupplyKind;
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::Set;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select};
use secrecy::{ExposeSecret, SecretString};

use super::{RepositoryProbe, get};
use crate::events::{self, About};
use crate::input::Field;
use crate::{Actor, Db, Error, Result, Right, Store, Tx, WorkspaceId};

const NAME: Field = Field { name: "name", label: "name", max_chars: 500 };
const MAX_VALUE_BYTES: usize = 100_000;
const MAX_SUPPLIES: usize = 200;

#[derive(Clone, Debug)]
pub struct Supply {
    pub kind: SupplyKind,
    /// A variable's name, or a file's path in the checkout.
    pub name: String,
    pub value: SecretString,
}

/// Replaces one of the same kind and name.
pub async fn set(
    store: &Store,
    probe: &dyn RepositoryProbe,
    actor: &Actor,
    workspace: WorkspaceId,
    supply: Supply,
) -> Result<()> {
    actor.require(Right::Administer)?;
    let supply = Supply { name: NAME.required(&supply.name)?, ..supply };
    if supply.value.expose_secret().len() > MAX_VALUE_BYTES {
        return Err(Error::Limit { field: "value", message: format!("A value has at most {MAX_VALUE_BYTES} bytes.") });
    }
    probe.check_supply(&supply).map_err(|problem| Error::invalid("name", problem))?;
    let (sealed, by, Supply { kind, name, .. }) = (store.vault().seal(&supply.value)?, actor.name().to_owned(), supply);
    let save = async move |tx: Tx| {
        let summary = format!("gave the commands of {} the {kind} {name}", get(&tx, workspace).await?.name);
        Entity::delete_by_id((workspace, kind, name.clone())).exec(tx.db()).await?;
        if names(&tx, &[workspace]).await?.len() >= MAX_SUPPLIES {
            let message = format!("A workspace has at most {MAX_SUPPLIES} variables and files.");
            return Err(Error::Limit { field: "name", message });
        }
        let row = ActiveModel { workspace_id: Set(workspace), kind: Set(kind), name: Set(name), sealed: Set(sealed) };
        Entity::insert(row).exec_without_returning(tx.db()).await?;
        events::record(&tx, About::Workspace(workspace), "workspace.updated", &*by, summary).await
    };
    store.write(save).await
}

pub async fn remove(tx: &Tx, actor: &Actor, workspace: WorkspaceId, kind: SupplyKind, name: &str) -> Result<()> {
    actor.require(Right::Administer)?;
    if Entity::delete_by_id((workspace, kind, name.to_owned())).exec(tx.db()).await?.rows_affected == 0 {
        return Err(Error::NotFound(format!("This workspace has no such {kind}.")));
    }
    let summary = format!("took the {kind} {name} from the commands of {}", get(tx, workspace).await?.name);
    events::record(tx, About::Workspace(workspace), "workspace.updated", actor, summary).await
}

pub async fn names(db: &Db, workspaces: &[WorkspaceId]) -> Result<Vec<(WorkspaceId, SupplyKind, String)>> {
    let names = of(workspaces).select_only().columns([Column::WorkspaceId, Column::Kind, Column::Name]);
    Ok(names.into_tuple().all(db).await?)
}

/// For the sandbox.
pub async fn unsealed(store: &Store, workspace: WorkspaceId) -> Result<Vec<Supply>> {
    let unseal =
        |row: record::Model| Ok(Supply { value: store.vault().unseal(&row.sealed)?, kind: row.kind, name: row.name });
    of(&[workspace]).all(store.db()).await?.into_iter().map(unseal).collect()
}

fn of(workspaces: &[WorkspaceId]) -> Select<Entity> {
    let supplies = Entity::find().filter(Column::WorkspaceId.is_in(workspaces.iter().copied()));
    supplies.order_by_desc(Column::Kind).order_by_asc(Column::Name)
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::WorkspaceId;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "supplies")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub workspace_id: WorkspaceId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub kind: SupplyKind,
        #[sea_orm(primary_key, auto_increment = false)]
        pub name: String,
        pub sealed: String,
    }
    crate::store::entity!();

    #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, strum::Display)]
    #[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
    #[strum(serialize_all = "snake_case")]
    pub enum SupplyKind {
        Variable,
        File,
    }
}
