//! The fakes are as strict as they claim, so that a test which passes against them means something.

#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod counterparts;
mod courier;
mod discord;
mod markup;
mod model;
mod repo;
mod signal;
mod slack;
mod support;
mod telegram;
mod transcriber;
mod whatsapp;

use support::http;
