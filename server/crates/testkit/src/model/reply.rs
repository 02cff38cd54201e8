use serde_json::{Value, json};

use crate::wait::Watched;

/// What the scripted model does with one request.
#[derive(Clone, Default)]
pub struct Reply {
    pub(super) text: String,
    /// Each tool's name, and its arguments as text.
    pub(super) calls: Vec<(String, String)>,
    pub(super) ending: Ending,
    pub(super) retry_after: Option<u32>,
    pub(super) hold: Option<Hold>,
    pub(super) output_tokens: Option<u64>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Ending {
    #[default]
    Whole,
    CutOff,
    Refused,
    Broken,
    Status(u16),
}

impl Reply {
    /// Says this and ends the turn.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Calls a tool.
    pub fn call(tool: &str, arguments: Value) -> Self {
        Self::call_verbatim(tool, &arguments.to_string())
    }

    /// Calls a tool with arguments that need not be JSON.
    pub fn call_verbatim(tool: &str, arguments: &str) -> Self {
        Self { calls: vec![(tool.into(), arguments.into())], ..Self::default() }
    }

    pub fn write(path: &str, content: &str) -> Self {
        Self::call("write_file", json!({ "path": path, "content": content }))
    }

    pub fn shell(command: &str) -> Self {
        Self::call("execute_command", json!({ "command": command }))
    }

    /// Creates a task for the coder.
    pub fn create_task(workspace: &str, title: &str) -> Self {
        Self::call(
            "task_create",
            json!({ "workspace": workspace, "title": title, "description": title, "role": "coder" }),
        )
    }

    pub fn approve(summary: &str) -> Self {
        Self::call("respond_review", json!({ "verdict": "approve", "summary": summary }))
    }

    pub fn request_changes(summary: &str) -> Self {
        Self::call("respond_review", json!({ "verdict": "request_changes", "summary": summary }))
    }

    /// Declines to answer.
    pub fn refusal(explanation: &str) -> Self {
        Self { ending: Ending::Refused, ..Self::text(explanation) }
    }

    /// Fails with an HTTP status, in the API's own error format.
    pub fn error(status: u16, message: &str) -> Self {
        Self { ending: Ending::Status(status), ..Self::text(message) }
    }

    /// Adds the text and calls of another reply to the same turn.
    pub fn and(mut self, more: Self) -> Self {
        self.text.push_str(&more.text);
        self.calls.extend(more.calls);
        self
    }

    /// Gives an error a `Retry-After` header.
    pub fn retry_after(self, seconds: u32) -> Self {
        Self { retry_after: Some(seconds), ..self }
    }

    /// Reports this much output, whatever it holds.
    pub fn costing(self, output_tokens: u64) -> Self {
        Self { output_tokens: Some(output_tokens), ..self }
    }

    /// Ends the turn at the output limit.
    pub fn cut_off(self) -> Self {
        Self { ending: Ending::CutOff, ..self }
    }

    /// Ends the stream before its stop reason.
    pub fn broken(self) -> Self {
        Self { ending: Ending::Broken, ..self }
    }

    /// Keeps the caller waiting until the hold is released.
    pub fn held(self, hold: &Hold) -> Self {
        Self { hold: Some(hold.clone()), ..self }
    }
}

/// Stops a run at a known point, so that a test can look at it, cancel it or kill the server.
#[derive(Clone, Default)]
pub struct Hold(Watched<Gate>);

#[derive(Default)]
struct Gate {
    arrivals: usize,
    open: bool,
}

impl Hold {
    pub fn new() -> Self {
        Self::default()
    }

    /// Waits until a request is being held.
    pub async fn reached(&self) {
        self.reached_by(1).await;
    }

    /// Waits until this many requests have got as far as the hold.
    pub async fn reached_by(&self, count: usize) {
        let what = format!("{count} model requests to reach a hold");
        self.0.expect(&what, |gate| gate.arrivals >= count, |gate| format!("{} did", gate.arrivals)).await;
    }

    /// Lets through the requests that wait, and all later ones.
    pub fn release(&self) {
        self.0.change(|gate| gate.open = true);
    }

    pub(super) async fn pass(&self) {
        self.0.change(|gate| gate.arrivals += 1);
        self.0.until(|gate| gate.open).await;
    }
}
