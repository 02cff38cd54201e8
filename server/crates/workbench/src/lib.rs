//! Git checkouts, confined file access and the sandbox.
