//! The workbench, on real git and bubblewrap.

#![allow(clippy::unwrap_used, reason = "a failed step of a test's set-up should fail the test")]

mod check_command;
mod checkouts;
mod diffs;
mod files;
mod hostile_git;
mod landing;
mod publishing;
mod sandbox;
mod sources;
mod world;
