//! Tools and their results in MCP's terms.

use muster_domain::runs::ToolSpec;
use rmcp::model::{CallToolResult, ContentBlock, Tool};

use crate::tools::Report;

pub(crate) fn tool(spec: &ToolSpec) -> Tool {
    Tool::new(spec.name.clone(), spec.description.clone(), spec.parameters.as_object().cloned().unwrap_or_default())
}

/// A failure is a result too, so that the model reads it.
pub(crate) fn result(report: Report) -> CallToolResult {
    let result = report.result("");
    let content = vec![ContentBlock::text(result.output)];
    if result.failed { CallToolResult::error(content) } else { CallToolResult::success(content) }
}
