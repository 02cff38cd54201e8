//! Chat platforms behind one trait, with one renderer and one outbox.
//!
//! A platform's folder only translates. Who may speak and what is said back are decided in `muster_domain::chats`.

pub mod render;

mod backoff;
mod chats;
mod connection;
mod messenger;
mod outbox;
mod repeats;
mod status;
mod telegram;
mod webhook;

pub use chats::{BadVariable, Chats};
