//! The model clients, against servers on loopback.

mod models;
