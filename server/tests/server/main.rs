//! The built binary's door: its commands, login, tokens and API.

#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself does")]

mod accounts;
mod artifacts;
mod assets;
mod board;
mod chat_settings;
mod client;
mod commands;
mod demo;
mod errors;
mod every_caller;
mod idempotency;
mod introspection;
mod login;
mod model;
mod repositories;
mod responses;
mod revisions;
mod scale;
mod setup;
mod slow_reader;
mod subscriptions;
mod tokens;
mod visits;

const MUSTER: &str = env!("CARGO_BIN_EXE_muster");
