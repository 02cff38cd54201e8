//! Muster's records, operations, permissions, events and jobs. No other crate touches the database.
//!
//! An *operation* takes a [`Tx`] and an [`Actor`]. It checks permission, and writes the change, its event and its
//! follow-up job, which [`Store::write`] commits together. A *query* takes a [`Db`]. Those without an actor fetch what
//! hangs on a record that the caller already holds, or serve the server's own jobs.

#![allow(unreachable_pub, reason = "sea-orm needs every entity to be `pub`, also those that stay in this crate")]

pub mod agents;
pub mod approvals;
pub mod artifacts;
pub mod chats;
pub mod comments;
pub mod decisions;
pub mod events;
pub mod freeze;
pub mod github;
pub mod idempotency;
pub mod jobs;
pub mod messages;
pub mod models;
pub mod money;
pub mod overview;
pub mod paths;
pub mod people;
pub mod pipeline;
pub mod programs;
pub mod pulls;
pub mod receipts;
pub mod runs;
pub mod search;
pub mod tasks;
pub mod tool_servers;
pub mod workspaces;

mod access;
mod error;
mod ids;
mod input;
mod page;
mod reach;
mod revision;
mod secrets;
mod store;

pub use access::{Actor, Right, Scope, Standing};
pub use error::{Error, Result};
pub use ids::*;
pub use input::abridge;
pub use page::{Page, PageRequest};
pub use reach::Reach;
pub use revision::Revision;
pub use secrets::random_token;
pub use store::{Db, Json, OpenError, Store, StoreOptions, Tx};
