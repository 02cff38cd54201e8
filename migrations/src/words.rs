//! The text that search looks through, indexed by its runs of three characters. That finds any part of a word, in any
//! script. Each table has the id of what the text belongs to, and the text as `folded`.

use sea_orm_migration::prelude::*;
use sea_orm_migration::sea_orm::DbBackend;

const TABLES: [&str; 3] = ["task_words", "comment_words", "artifact_words"];

/// The extension `pg_trgm` would have to be installed, and skips punctuation.
const TRIGRAMS: &str = "
    CREATE FUNCTION trigrams(text) RETURNS text[] LANGUAGE sql IMMUTABLE STRICT AS $$
        SELECT coalesce(array_agg(DISTINCT three), '{}') FROM (
            SELECT one || lead(one, 1) OVER along || lead(one, 2) OVER along AS three
            FROM unnest(string_to_array($1, NULL)) WITH ORDINALITY AS characters (one, place)
            WINDOW along AS (ORDER BY place)
        ) AS runs WHERE three IS NOT NULL
    $$";

pub(crate) async fn create(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    let (db, postgres) = (schema.get_connection(), schema.get_database_backend() == DbBackend::Postgres);
    if postgres {
        db.execute_unprepared(TRIGRAMS).await?;
    }
    for table in TABLES {
        let create = if postgres {
            format!(
                "CREATE TABLE {table} (
                    rowid bigint PRIMARY KEY,
                    folded text NOT NULL,
                    trigrams text[] GENERATED ALWAYS AS (trigrams(folded)) STORED
                );
                CREATE INDEX {table}_by_trigrams ON {table} USING gin (trigrams)"
            )
        } else {
            format!(
                "CREATE VIRTUAL TABLE {table} USING fts5(folded, tokenize = 'trigram case_sensitive 1', columnsize = 0)"
            )
        };
        db.execute_unprepared(&create).await?;
    }
    Ok(())
}
