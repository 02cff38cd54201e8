//! Chat platforms behind one trait, with one renderer and one outbox.
//!
//! A platform's folder only translates. Who may speak and what is said back are decided in `muster_domain::chats`.

pub mod render;

mod backoff;
mod chats;
mod connection;
mod discord;
mod fault;
mod fetch;
mod http;
mod mention;
mod messenger;
mod outbox;
mod pauses;
mod repeats;
mod setup;
mod signal;
mod slack;
mod socket;
mod status;
mod telegram;
mod transcriber;
mod typing;
mod webhook;
mod whatsapp;

pub use chats::{Addresses, Chats};
