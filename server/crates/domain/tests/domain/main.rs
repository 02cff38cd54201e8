//! Runs on SQLite, or on the PostgreSQL server that `MUSTER_TEST_POSTGRES` names. `bin/test` does both.

#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod access;
mod artifacts;
mod board;
mod chats;
mod claims;
mod commands;
mod comments;
mod compaction;
mod deciders;
mod events;
mod fixture;
mod flags;
mod graph;
mod idempotency;
mod jobs;
mod merge_queue;
mod messages;
mod models;
mod money;
mod paths;
mod people;
mod pipeline;
mod plans;
mod roles;
mod runs;
mod search;
mod stages;
mod steering;
mod store;
mod tasks;
mod team;
mod tool_servers;
mod workspaces;
