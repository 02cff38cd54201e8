use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, DbErr, ExecResult, QueryResult, Statement,
    Value,
};

/// Something to run queries on: the readers, or the transaction of an operation.
pub struct Db(Connection);

enum Connection {
    Pool(DatabaseConnection),
    Transaction(DatabaseTransaction),
}

macro_rules! on_either {
    ($db:expr, $connection:ident => $call:expr) => {
        match &$db.0 {
            Connection::Pool($connection) => $call,
            Connection::Transaction($connection) => $call,
        }
    };
}

impl Db {
    pub(super) fn pool(pool: DatabaseConnection) -> Self {
        Self(Connection::Pool(pool))
    }

    pub(super) fn transaction(transaction: DatabaseTransaction) -> Self {
        Self(Connection::Transaction(transaction))
    }

    pub(super) async fn commit(self) -> Result<(), DbErr> {
        match self.0 {
            Connection::Pool(_) => Ok(()),
            Connection::Transaction(transaction) => transaction.commit().await,
        }
    }
}

#[async_trait::async_trait]
impl ConnectionTrait for Db {
    fn get_database_backend(&self) -> DbBackend {
        on_either!(self, db => db.get_database_backend())
    }

    async fn execute_raw(&self, statement: Statement) -> Result<ExecResult, DbErr> {
        on_either!(self, db => db.execute_raw(prepared(statement)).await)
    }

    async fn execute_unprepared(&self, sql: &str) -> Result<ExecResult, DbErr> {
        on_either!(self, db => db.execute_unprepared(sql).await)
    }

    async fn query_one_raw(&self, statement: Statement) -> Result<Option<QueryResult>, DbErr> {
        on_either!(self, db => db.query_one_raw(prepared(statement)).await)
    }

    async fn query_all_raw(&self, statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        on_either!(self, db => db.query_all_raw(prepared(statement)).await)
    }
}

fn prepared(mut statement: Statement) -> Statement {
    // Without its values, which may be secret.
    tracing::trace!("sql: {}", statement.sql);
    // SQLite peeks at these values when it plans, and so compiles the statement anew for each run. A sign hides them.
    if statement.db_backend == DbBackend::Sqlite {
        statement.sql = statement.sql.replace(" = ?", " = +?").replace(" LIMIT ?", " LIMIT +?");
    }
    // PostgreSQL refuses text with a NUL, and any message or command output may hold one.
    for value in statement.values.iter_mut().flat_map(|values| &mut values.0) {
        if let Value::String(Some(text)) = value
            && text.contains('\0')
        {
            *text = text.replace('\0', "\u{FFFD}");
        }
    }
    statement
}
