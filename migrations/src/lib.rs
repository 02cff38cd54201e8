//! The database schema, for SQLite and PostgreSQL.

mod artifacts;
mod chats;
mod columns;
mod jobs;
mod messages;
mod money;
mod people;
mod programs;
mod proof;
mod tool_servers;
mod words;
mod work;

pub use sea_orm_migration::MigratorTrait;
use sea_orm_migration::prelude::*;

pub struct Migrator;

impl MigratorTrait for Migrator {
    fn migrations() -> Vec<Box<dyn MigrationTrait>> {
        vec![Box::new(FirstSchema)]
    }
}

struct FirstSchema;

impl MigrationName for FirstSchema {
    fn name(&self) -> &str {
        "m0001_first_schema"
    }
}

#[async_trait::async_trait]
impl MigrationTrait for FirstSchema {
    async fn up(&self, schema: &SchemaManager) -> Result<(), DbErr> {
        people::create(schema).await?;
        chats::create(schema).await?;
        programs::create(schema).await?;
        work::create(schema).await?;
        proof::create(schema).await?;
        money::create(schema).await?;
        artifacts::create(schema).await?;
        tool_servers::create(schema).await?;
        messages::create(schema).await?;
        words::create(schema).await?;
        jobs::create(schema).await
    }

    /// Not SQLite's default. Without it, a kill in the middle would leave half a schema.
    fn use_transaction(&self) -> Option<bool> {
        Some(true)
    }
}
