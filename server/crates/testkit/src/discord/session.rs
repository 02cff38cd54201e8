use serde_json::{Value, json};

use super::ids::BOT;
use crate::chat::call::Loose;

const GUILD_MESSAGES: u64 = 1 << 9;
const DIRECT_MESSAGES: u64 = 1 << 12;

/// What an identify starts. It outlives its socket, and keeps its events for a resume.
pub(super) struct Session {
    pub id: String,
    /// The socket that its events go down.
    pub socket: Option<u64>,
    /// Each frame's sequence number is its place, from 1.
    pub frames: Vec<Value>,
    /// How many of them have gone down a socket.
    pub sent: usize,
    intents: u64,
}

impl Session {
    pub(super) fn new(id: String, socket: u64, intents: u64) -> Self {
        Self { id, socket: Some(socket), frames: Vec::new(), sent: 0, intents }
    }

    /// Adds an event if the intents ask for it, as much of it as they allow.
    pub(super) fn add(&mut self, name: &str, mut data: Value) -> Option<&Value> {
        if name.starts_with("MESSAGE_") {
            let in_guild = data.get("guild_id").is_some();
            if self.intents & if in_guild { GUILD_MESSAGES } else { DIRECT_MESSAGES } == 0 {
                return None;
            }
            let concerns_bot = data["mentions"].items().iter().chain([&data["author"]]).any(|user| user["id"] == BOT);
            if in_guild && !concerns_bot && data.get("content").is_some() {
                (data["content"], data["attachments"]) = (json!(""), json!([]));
            }
        }
        self.frames.push(json!({ "op": 0, "s": self.frames.len() + 1, "t": name, "d": data }));
        self.frames.last()
    }
}
