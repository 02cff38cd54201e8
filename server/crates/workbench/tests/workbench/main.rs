//! The workbench, on real git and bubblewrap.

#![allow(clippy::unwrap_used, reason = "a failed step of a test's set-up should fail the test")]

mod builds;
mod caches;
mod checkouts;
mod diffs;
mod files;
mod given;
mod hostile_git;
mod landing;
mod limits;
mod merging;
mod network;
mod programs;
mod project;
mod publishing;
mod pull_requests;
mod sandbox;
mod seatbelt;
mod sources;
mod ssh_keys;
mod submodules;
mod tokens;
mod unsaved;
mod world;
