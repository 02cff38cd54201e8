//! A Bot API that answers as a test says, for faults that the fake Telegram does not have.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::extract::Path;
use axum::routing::post;
use axum::{Json, Router};
use muster_testkit::{Loopback, eventually};
use serde_json::{Value, json};

pub(crate) struct StandIn {
    pub(crate) server: Loopback,
    calls: Arc<Mutex<Vec<(Instant, Value)>>>,
}

impl StandIn {
    /// `answer` gives the body for the nth call of the method, from 0. Other methods succeed, with nothing to tell.
    pub(crate) async fn start(method: &'static str, answer: fn(usize) -> String) -> Self {
        let calls = Arc::<Mutex<Vec<_>>>::default();
        let recorded = calls.clone();
        let handler = move |Path((_, called)): Path<(String, String)>, Json(parameters): Json<Value>| async move {
            if called != method {
                return success(if called == "getMe" { json!({ "id": 1, "username": "bot" }) } else { json!([]) });
            }
            let mut calls = recorded.lock().unwrap();
            calls.push((Instant::now(), parameters));
            answer(calls.len() - 1)
        };
        Self { server: Loopback::serve(Router::new().route("/{bot}/{method}", post(handler))).await, calls }
    }

    /// When each call of the method came and its parameters, once there are this many.
    pub(crate) async fn calls(&self, at_least: usize) -> Vec<(Instant, Value)> {
        eventually("calls", async || Some(self.calls.lock().unwrap().clone()).filter(|it| it.len() >= at_least)).await
    }
}

pub(crate) fn success(result: Value) -> String {
    json!({ "ok": true, "result": result }).to_string()
}

pub(crate) fn failure(code: u16, description: &str) -> String {
    json!({ "ok": false, "error_code": code, "description": description }).to_string()
}
