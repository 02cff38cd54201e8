//! Muster's records, operations, permissions, events and jobs.

pub mod models;
pub mod runs;
