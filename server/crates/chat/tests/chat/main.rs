//! Runs in process: a real store and worker, and a fake Telegram on loopback.

#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod buttons;
mod fixture;
mod intake;
mod log;
mod outbox;
mod polling;
mod properties;
mod rendering;
mod settings;
mod splitting;
mod stand_in;
mod webhook;
