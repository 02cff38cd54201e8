use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "jobs")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub kind: String,
    pub payload: String,
    pub lane: Lane,
    /// Lower goes first.
    pub rank: i32,
    /// When a worker may take it, which for a held job is the end of its lease.
    pub due_at: Option<DateTimeUtc>,
    /// Set while it is parked.
    pub awaits: Option<Change>,
    /// The worker that runs it.
    pub holder: Option<i64>,
    /// How often it has been claimed, which tells one lease from the next.
    pub claims: i32,
    /// Raised each time it is enqueued, so that finishing can tell whether more has come in.
    pub wakes: i32,
    pub failures: i32,
}
crate::store::entity!();

/// Each lane has workers of its own, so chats are answered while every task worker is busy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum Lane {
    Tasks,
    Concierge,
    /// Quick errands in the database.
    Errands,
    // What is sent to a chat platform or fetched from it. One that hangs fills only its own lane.
    Telegram,
    Slack,
    WhatsApp,
    Discord,
    Signal,
}

impl Lane {
    pub(super) const OF_AGENTS: [Self; 2] = [Self::Tasks, Self::Concierge];
}

/// What a parked job waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum Change {
    /// Of models or chats, in the dashboard or by a restart with other variables.
    Settings,
    /// Of a cap or a price.
    Caps,
    /// Another run's reservation is settled.
    Room,
    /// A freeze is lifted, or a workspace is active again.
    Go,
    /// The task before it leaves the merge queue.
    Turn,
}
