//! Git checkouts, confined file access and the sandbox. Knows no database.
//!
//! Everything here is a cache. The caller stores each [`Saved`] commit, and from those and the [`Source`] any node can
//! rebuild a task's files. A task takes this path:
//!
//! 1. [`Workbench::repository`] and [`Repository::fetch`] give the [`Target`]; [`Repository::checkout`] lays it out.
//! 2. An agent works through [`Checkout::files`] and [`Checkout::run`]. [`Checkout::snapshot`] saves each step.
//! 3. [`Checkout::submit`] makes one commit, for [`Repository::diff`] and [`Repository::clean_checkout`].
//! 4. [`Repository::landing`] puts it on top of the target, and [`Repository::publish`] moves the branch.
//!    After a conflict, [`Checkout::update`] hands the markers to the coder.
//!
//! For a pull request, [`Repository::stack`] and [`Repository::publish_branch`] take the place of step 4, and
//! [`Repository::find_merged`] tells whether it has been merged.
//!
//! Dependencies come from [`Repository::prepare`], which runs a set-up command once and gives a [`Cache`].
//! [`Checkout::seed`] and [`CleanCheckout::seed`] add copies of that.

mod cache;
mod checkout;
mod commit;
mod diff;
mod disk;
mod error;
mod files;
mod git;
mod host;
mod network;
mod process;
mod project;
mod repository;
mod sandbox;
mod sidecar;
mod source;
mod spot;
mod workbench;

pub use cache::{Cache, CacheName, Prepared};
pub use checkout::{Checkout, CleanCheckout, MAX_SNAPSHOT_BYTES};
pub use commit::{Author, CommitId, Saved, Work};
pub use diff::{Change, Diff, FileDiff, MAX_DIFF_BYTES, MAX_FILE_DIFF_BYTES};
pub use error::{Error, Result};
pub use files::{
    Entry, EntryKind, Excerpt, FileError, Files, Listing, MAX_ENTRIES, MAX_FILE_BYTES, MAX_MATCHES, MAX_READ_BYTES,
    MAX_READ_LINES, Match, Matches, Search, Written,
};
pub use host::Host;
pub use network::{HostPattern, Hosts, InvalidHost, Network, Policy, Refusal, Refused, run_bridge_if_asked};
pub use project::{Fingerprint, ManifestChange, is_manifest};
pub use repository::{Landing, MergeStyle, Published, Repository, Target, Updated};
pub use sandbox::{
    Access, Command, Confinement, Ending, Exit, FLOOD_BYTES, Limits, MOUNT_POINT, Outcome, Process, Program, Sandbox,
    SandboxError, Started,
};
pub use sidecar::Sidecar;
pub use source::{Credential, Source};
pub use workbench::Workbench;
