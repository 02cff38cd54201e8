//! Runs on SQLite, or on the PostgreSQL server that `MUSTER_TEST_POSTGRES` names. `bin/test` does both.

#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod access;
mod chats;
mod commands;
mod compaction;
mod events;
mod fixture;
mod jobs;
mod models;
mod money;
mod people;
mod pipeline;
mod runs;
mod steering;
mod store;
mod tasks;
mod workspaces;
