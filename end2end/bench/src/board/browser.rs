//! A first visit to a board in Chromium. `visit.js` is the other side of this file.

use serde_json::json;
use tokio::process::Command;

use super::CARD_TEXT;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/visit.js");

pub(super) struct Visit {
    pub(super) url: String,
    /// As `name=value`.
    pub(super) cookie: Option<String>,
    /// A key of local storage, and its value.
    pub(super) storage: Option<[String; 2]>,
    /// A selector that matches once the page's code has taken over.
    pub(super) usable: &'static str,
}

/// In seconds from the start of the navigation.
#[derive(Clone, Copy)]
pub(super) struct Sight {
    pub(super) visible: f64,
    pub(super) usable: f64,
}

impl Visit {
    pub(super) async fn look(self) -> Sight {
        let Self { url, cookie, storage, usable } = self;
        let order = json!({ "url": url, "cookie": cookie, "storage": storage, "text": CARD_TEXT, "usable": usable });
        let node = Command::new("node").args([SCRIPT, &order.to_string()]).output().await.expect("Node to start");
        assert!(node.status.success(), "{}", String::from_utf8_lossy(&node.stderr));
        let [visible, usable]: [f64; 2] = serde_json::from_slice(&node.stdout).expect("two times");
        Sight { visible: visible / 1e3, usable: usable / 1e3 }
    }
}
