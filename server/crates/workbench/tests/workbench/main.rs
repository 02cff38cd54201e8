//! The workbench, on real git and bubblewrap.

#![allow(clippy::unwrap_used, reason = "a failed step of a test's set-up should fail the test")]

mod caches;
mod checkouts;
mod diffs;
mod files;
mod given;
mod hostile_git;
mod landing;
mod limits;
mod network;
mod project;
mod publishing;
mod sandbox;
mod seatbelt;
mod sources;
mod world;
