//! The door for people and scripts: thin calls into `muster-domain`, a file per subject.
//!
//! Doc comments on types and fields are the schema's descriptions.

// Proving that the resolvers' futures are `Send` follows the schema's types round its cycles.
#![recursion_limit = "256"]

pub mod highlight;
pub mod markdown;
pub mod patch;
pub mod table;

mod agent_tokens;
mod agents;
mod api;
mod approvals;
mod artifacts;
mod batch;
mod chats;
mod clients;
mod comments;
mod context;
mod decisions;
mod entry;
mod errors;
mod events;
mod installation;
mod limits;
mod messages;
mod models;
mod money;
mod overview;
mod page;
mod people;
mod programs;
mod receipts;
mod roles;
mod tasks;
mod tool_servers;
mod workspaces;

pub use api::{Api, mutates, sdl};
pub use context::Backend;
pub use errors::refusal;
