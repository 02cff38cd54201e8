//! Turning a program's updates into events.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use agent_client_protocol::RawJsonRpcNotification;
use agent_client_protocol::v1::schema::{
    ContentBlock, Meta, Plan, PlanEntryStatus, SessionNotification, SessionUpdate, ToolCall, ToolCallContent,
    ToolCallId, ToolCallStatus, ToolCallUpdate, ToolKind,
};
use muster_domain::money::Dollars;
use muster_domain::runs::excerpt;
use serde_json::Value;
use tokio::sync::oneshot;

use crate::acp::{Event, Permission, Wish};
use crate::tools::Report;

const MAX_OPEN_TOOLS: usize = 1000;
/// Of what a tool puts out.
const KEPT_BYTES: usize = 1_000_000;

/// The program's tools that are under way. An update tells only what has changed.
#[derive(Clone, Default)]
pub(super) struct Tools(Arc<Mutex<HashMap<ToolCallId, ToolCall>>>);

impl Tools {
    /// `None` for what Muster has no use for, or does not know.
    pub(super) fn event_of(&self, message: RawJsonRpcNotification) -> Option<Event> {
        if &*message.method != "session/update" {
            return None;
        }
        match serde_json::from_value::<SessionNotification>(message.params?.into_value()).ok()?.update {
            SessionUpdate::AgentMessageChunk(chunk) => text_of(&chunk.content).map(|text| Event::Text(clean(text))),
            SessionUpdate::ToolCall(call) => self.follow(call, true),
            SessionUpdate::ToolCallUpdate(update) => {
                let mut call = self.open().remove(&update.tool_call_id)?;
                let is_renamed = update.fields.title.as_ref().is_some_and(|title| *title != call.title);
                call.update(update.fields);
                if let Some(chunk) = update.meta.as_ref().and_then(printed) {
                    add_output(&mut call, chunk);
                }
                self.follow(call, is_renamed)
            }
            SessionUpdate::Plan(plan) => Some(Event::Plan(report_of(&plan))),
            SessionUpdate::UsageUpdate(usage) => {
                let cost = usage.cost.filter(|cost| cost.currency.eq_ignore_ascii_case("USD"))?;
                Dollars::entered("cost", cost.amount).ok().map(Event::Cost)
            }
            _ => None,
        }
    }

    pub(super) fn permission(&self, asked: ToolCallUpdate, allow: oneshot::Sender<()>) -> Permission {
        let known = self.open().get(&asked.tool_call_id).cloned();
        let mut call = known.unwrap_or_else(|| ToolCall::new(asked.tool_call_id, "Use a tool"));
        call.update(asked.fields);
        let input =
            |name| clean(&call.raw_input.as_ref().and_then(|input| words(&input[name])).unwrap_or(call.title.clone()));
        let wish = match call.kind {
            ToolKind::Edit | ToolKind::Delete | ToolKind::Move => Wish::Edit,
            ToolKind::Execute => Wish::Run(input("command")),
            ToolKind::Fetch => Wish::Fetch(input("url")),
            _ => Wish::Look,
        };
        Permission { tool: call.tool_call_id.to_string(), title: clean(&call.title), wish, allow }
    }

    fn follow(&self, call: ToolCall, is_news: bool) -> Option<Event> {
        let (tool, title) = (call.tool_call_id.to_string(), clean(&call.title));
        let report = match call.status {
            ToolCallStatus::Completed => Report::success(&title, output_of(&call)),
            ToolCallStatus::Failed => Report::failure(&title, output_of(&call)),
            _ => {
                let mut open = self.open();
                (open.len() < MAX_OPEN_TOOLS).then(|| open.insert(call.tool_call_id.clone(), call))?;
                return is_news.then_some(Event::Working { tool, title });
            }
        };
        let may_have_written = !matches!(call.kind, ToolKind::Read | ToolKind::Search | ToolKind::Think);
        Some(Event::Finished { tool, title, report, may_have_written })
    }

    fn open(&self) -> MutexGuard<'_, HashMap<ToolCallId, ToolCall>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Codex sends what a command prints piece by piece, outside the protocol's own fields.
fn printed(meta: &Meta) -> Option<&str> {
    ["terminal_output", "terminal_output_delta"].into_iter().find_map(|key| meta.get(key)?["data"].as_str())
}

fn add_output(call: &mut ToolCall, chunk: &str) {
    match &mut call.raw_output {
        Some(Value::String(output)) if output.len() < KEPT_BYTES => output.push_str(chunk),
        None => call.raw_output = Some(chunk.into()),
        Some(_) => {}
    }
}

fn output_of(call: &ToolCall) -> String {
    let parts = call.content.iter().filter_map(|part| match part {
        ToolCallContent::Content(part) => text_of(&part.content).map(Into::into),
        ToolCallContent::Diff(diff) => Some(format!("{}:\n{}", diff.path.display(), diff.new_text)),
        _ => None,
    });
    let raw = || call.raw_output.as_ref().map(|raw| raw.as_str().map_or_else(|| format!("{raw:#}"), Into::into));
    clean(&parts.reduce(|all: String, part| all + "\n" + &part).or_else(raw).unwrap_or_default())
}

fn report_of(plan: &Plan) -> Report {
    let is_done = |status: &PlanEntryStatus| *status == PlanEntryStatus::Completed;
    let done = plan.entries.iter().filter(|entry| is_done(&entry.status)).count();
    let lines = plan
        .entries
        .iter()
        .map(|entry| format!("[{}] {}\n", if is_done(&entry.status) { 'x' } else { ' ' }, entry.content));
    Report::success(format!("Its plan: {done} of {} done", plan.entries.len()), clean(&lines.collect::<String>()))
}

fn text_of(block: &ContentBlock) -> Option<&str> {
    if let ContentBlock::Text(block) = block { Some(&block.text) } else { None }
}

/// A command comes as one text or as a list of them.
fn words(value: &Value) -> Option<String> {
    match value {
        Value::Array(words) => Some(words.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")),
        other => other.as_str().map(Into::into),
    }
}

/// Fit to be stored.
fn clean(text: &str) -> String {
    excerpt(text, KEPT_BYTES, None).replace('\0', "")
}
