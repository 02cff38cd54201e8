use std::fmt::Display;

use muster_domain::abridge;
use muster_domain::runs::ToolResult;

const LABEL_CHARS: usize = 160;
/// A little more than one read of a file gives.
const SHOWN_BYTES: usize = 52_000;

/// How a call ended: a line for people, and the output for the model.
pub(crate) struct Report {
    label: String,
    output: String,
    failed: bool,
    /// How much of the output the model is shown, since that is sent again with every later turn.
    pub(crate) max_bytes: usize,
}

impl Report {
    pub(crate) fn success(label: impl Into<String>, output: impl Into<String>) -> Self {
        Self { label: label.into(), output: output.into(), failed: false, max_bytes: SHOWN_BYTES }
    }

    pub(crate) fn failure(label: impl Into<String>, output: impl Display) -> Self {
        Self::success(label, output.to_string()).failed()
    }

    /// For a call that was wrong in itself, and did nothing.
    pub(crate) fn refusal(tool: &str, reason: impl Display) -> Self {
        Self::failure(format!("A call to {tool} was refused"), reason)
    }

    pub(crate) fn failed(self) -> Self {
        Self { failed: true, ..self }
    }

    /// Puts a warning, if there is one, before the output.
    pub(crate) fn after(self, warning: Option<String>) -> Self {
        let Some(warning) = warning else { return self };
        Self { output: format!("{warning}\n\n{}", self.output), ..self }
    }

    pub(crate) fn result(self, call_id: &str) -> ToolResult {
        let label = abridge(&self.label.split_whitespace().collect::<Vec<_>>().join(" "), LABEL_CHARS);
        ToolResult { call_id: call_id.into(), position: 0, label, output: self.output, failed: self.failed }
    }
}
