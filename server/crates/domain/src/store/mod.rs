//! The database: many readers, one writer.

mod connect;
mod db;
mod folder;
mod json;
mod signals;
mod tx;
mod writer;

use std::path::PathBuf;
use std::sync::Arc;

pub use db::Db;
use folder::Folder;
pub use json::Json;
use sea_orm::{ConnectionTrait, DbBackend};
use secrecy::SecretString;
pub(crate) use signals::{Signal, Signals};
pub use tx::Tx;
use writer::Writer;

use crate::Result;
use crate::people::Throttle;
use crate::secrets::Vault;

/// Completes a sea-orm entity. Records refer to each other by typed id, not through the ORM.
macro_rules! entity {
    () => {
        #[derive(Clone, Copy, Debug, sea_orm::EnumIter, sea_orm::DeriveRelation)]
        pub enum Relation {}

        impl sea_orm::ActiveModelBehavior for ActiveModel {}
    };
}
pub(crate) use entity;

/// A handle on the open database, cheap to clone.
#[derive(Clone)]
pub struct Store(Arc<Inner>);

struct Inner {
    readers: Db,
    writer: Writer,
    signals: Arc<Signals>,
    vault: Vault,
    throttle: Throttle,
    _folder: Folder,
}

#[derive(Clone, Debug)]
pub struct StoreOptions {
    /// Made if missing, and locked for as long as the store is open.
    pub folder: PathBuf,
    /// A PostgreSQL URL. Without one, the database is a SQLite file in the folder.
    pub database_url: Option<SecretString>,
    /// 64 hex digits. Without one, a key file is kept in the folder.
    pub secret_key: Option<SecretString>,
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("Another Muster is already using the data folder {0}. Stop it first, or choose another with --data.")]
    InUse(PathBuf),
    #[error("{0} is not a Muster's data folder. Name the right one with --data.")]
    NotSetUp(PathBuf),
    #[error("The data folder {0} cannot be used: {1}")]
    Folder(PathBuf, std::io::Error),
    #[error("The encryption key in {0} must be 64 hex digits.")]
    Key(&'static str),
    #[error("The database URL must start with postgres://. Leave it out to use SQLite.")]
    NotPostgres,
    #[error("The database cannot be opened: {0}")]
    Database(String),
}

impl Store {
    /// Opens the database and brings its schema up to date.
    pub async fn open(options: StoreOptions) -> Result<Self, OpenError> {
        Self::open_in(Folder::lock(options.folder.clone())?, options).await
    }

    /// For a short command, while a server may be running. That hears of no write, so none may leave a job.
    pub async fn open_beside_server(options: StoreOptions) -> Result<Self, OpenError> {
        Self::open_in(Folder::share(options.folder.clone())?, options).await
    }

    async fn open_in(folder: Folder, options: StoreOptions) -> Result<Self, OpenError> {
        let vault = match &options.secret_key {
            Some(key) => Vault::new(key).ok_or(OpenError::Key("MUSTER_SECRET_KEY"))?,
            None => Vault::new(&folder.key()?).ok_or(OpenError::Key("the data folder's secret.key"))?,
        };
        let pools = match &options.database_url {
            Some(url) => connect::postgres(url).await?,
            None => connect::sqlite(&folder.database()?).await?,
        };
        let signals = Arc::new(Signals::new());
        let writer = Writer::start(pools.writer, signals.clone());
        let (readers, throttle) = (Db::pool(pools.readers), Throttle::default());
        Ok(Self(Arc::new(Inner { readers, writer, signals, vault, throttle, _folder: folder })))
    }

    /// For queries, which see all that has been committed.
    pub fn db(&self) -> &Db {
        &self.0.readers
    }

    /// Runs an operation as if nothing else were writing, and answers once it is on disk. If it fails, nothing of it
    /// stays. Dropping the future does not stop it.
    ///
    /// Every other write waits meanwhile, so it must await nothing but its `Tx`.
    pub async fn write<T, F>(&self, operation: impl FnOnce(Tx) -> F + Send + 'static) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.0.writer.run(operation).await
    }

    /// For when the server stops: folds SQLite's log into its file. Nothing is lost without it.
    pub async fn tidy(&self) -> Result<()> {
        if self.db().get_database_backend() == DbBackend::Sqlite {
            self.db().execute_unprepared("PRAGMA wal_checkpoint(TRUNCATE)").await?;
        }
        Ok(())
    }

    pub(crate) fn signals(&self) -> &Signals {
        &self.0.signals
    }

    pub(crate) fn throttle(&self) -> &Throttle {
        &self.0.throttle
    }

    pub(crate) fn vault(&self) -> &Vault {
        &self.0.vault
    }
}
