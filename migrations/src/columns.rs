//! Shorthand for the shapes that most tables share.

use sea_orm_migration::prelude::*;
pub(crate) use sea_orm_migration::schema::{
    big_integer, big_integer_null, big_pk_auto, blob, boolean, boolean_null, integer, integer_null, text, text_null,
    text_uniq, timestamp_with_time_zone as time, timestamp_with_time_zone_null as time_null,
};

/// A table, built up column by column and then created together with its indexes.
pub(crate) struct NewTable {
    name: &'static str,
    table: TableCreateStatement,
    indexes: Vec<IndexCreateStatement>,
}

pub(crate) fn table(name: &'static str, columns: impl IntoIterator<Item = ColumnDef>) -> NewTable {
    let mut table = Table::create().table(name).take();
    for column in columns {
        table.col(column);
    }
    NewTable { name, table, indexes: Vec::new() }
}

impl NewTable {
    /// Makes the column hold only ids of the other table.
    pub(crate) fn refer(mut self, column: &'static str, other: &'static str) -> Self {
        self.table.foreign_key(ForeignKey::create().from(self.name, column).to(other, "id"));
        self
    }

    pub(crate) fn key(mut self, columns: &[&'static str]) -> Self {
        self.table.primary_key(&mut over(columns));
        self
    }

    pub(crate) fn index(mut self, columns: &[&'static str]) -> Self {
        self.indexes.push(self.named_index(columns));
        self
    }

    /// Leaves out the rows in which its first column is null, so that writing those costs nothing.
    pub(crate) fn sparse_index(mut self, columns: &[&'static str]) -> Self {
        self.indexes.push(self.named_index(columns).and_where(Expr::col(columns[0]).is_not_null()).take());
        self
    }

    pub(crate) fn unique(mut self, columns: &[&'static str]) -> Self {
        self.indexes.push(self.named_index(columns).unique().take());
        self
    }

    pub(crate) async fn create(self, schema: &SchemaManager<'_>) -> Result<(), DbErr> {
        schema.create_table(self.table).await?;
        for index in self.indexes {
            schema.create_index(index).await?;
        }
        Ok(())
    }

    fn named_index(&self, columns: &[&'static str]) -> IndexCreateStatement {
        over(columns).table(self.name).name(format!("{}_by_{}", self.name, columns.join("_"))).take()
    }
}

fn over(columns: &[&'static str]) -> IndexCreateStatement {
    let mut index = Index::create();
    for column in columns {
        index.col(*column);
    }
    index
}
