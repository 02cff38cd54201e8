//! Pull requests on GitHub, and its webhook.
//!
//! It only translates. What a comment, a failed run or a merge means for a task is for the pipeline to decide.

mod api;
mod ci;
mod client;
pub mod description;
mod location;
mod protection;
mod pulls;
mod reviews;
mod settings;
mod text;
mod webhook;

pub use client::GitHubClient;
pub use settings::BadVariable;
