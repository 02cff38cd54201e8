mod step;
pub use step::{Step, Stop, ToolCall, ToolResult, ToolSpec, Turn, Usage};
