//! Tests of the chat crate.
