//! The run loop, models, roles, tools and pipeline stages.
//!
//! [`Crew`] handles the jobs. A task's job goes through `stages`, a conversation's through `concierge` and an inbox's
//! through `mail`. Each has a `runner` do the talking to the model and the calling of `tools`. Outside agents call the
//! same tools through [`mcp`].

pub mod mcp;
pub mod models;

mod acp;
mod concierge;
mod crew;
mod halt;
mod mail;
mod probes;
mod roles;
mod runner;
mod site;
mod stages;
mod tool_servers;
mod tools;

pub use crew::Crew;
pub use muster_workbench::run_bridge_if_asked;
pub use probes::ModelTester;
pub use roles::{PROMPTS, built_in_prompt};
pub use tool_servers::Redactor;
