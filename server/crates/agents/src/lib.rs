//! The run loop, models, roles, tools and pipeline stages.

pub mod models;
