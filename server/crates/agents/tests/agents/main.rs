//! The model clients, against servers on loopback, and what keeps secrets from them.

mod models;
mod redactor;
