use std::fmt::Display;

use muster_domain::abridge;
use muster_domain::runs::{Step, ToolResult};

const LABEL_CHARS: usize = 160;
/// No result is longer, whatever the tool: it is sent again with every later turn.
const OUTPUT_CHARS: usize = 60_000;

/// How a call ended: a line for people, and the output for the model.
pub(crate) struct Report {
    label: String,
    output: String,
    failed: bool,
}

impl Report {
    pub(super) fn success(label: impl Into<String>, output: impl Into<String>) -> Self {
        Self { label: label.into(), output: output.into(), failed: false }
    }

    pub(crate) fn failure(label: impl Into<String>, output: impl Display) -> Self {
        Self { label: label.into(), output: output.to_string(), failed: true }
    }

    /// For a call that was wrong in itself, and did nothing.
    pub(crate) fn refusal(tool: &str, reason: impl Display) -> Self {
        Self::failure(format!("A call to {tool} was refused"), reason)
    }

    pub(crate) fn and_failure(self, problem: impl Display) -> Self {
        Self { output: format!("{problem}\n\n{}", self.output), failed: true, ..self }
    }

    pub(crate) fn step(self, call_id: &str) -> Step {
        let label = abridge(&self.label.split_whitespace().collect::<Vec<_>>().join(" "), LABEL_CHARS);
        let mut output = self.output;
        if let Some((end, _)) = output.char_indices().nth(OUTPUT_CHARS) {
            output.replace_range(end.., "\n[The rest was cut. Ask for less at a time.]");
        }
        Step::Result(ToolResult { call_id: call_id.into(), label, output, failed: self.failed })
    }
}
