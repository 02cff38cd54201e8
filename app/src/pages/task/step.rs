//! One step of a transcript. Prose is prose, and a tool call is one line that opens.

use cynic::{Enum, Id, QueryFragment};
use leptos::prelude::*;

use crate::{
    api::{Agent, schema},
    clock::Time,
    components::{Ago, Output, Prose},
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Step {
    pub(super) id: Id,
    kind: StepKind,
    pub(super) agent: Agent,
    html: Option<String>,
    tool: Option<ToolUse>,
    created_at: Time,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ToolUse {
    label: String,
    output: String,
    failed: bool,
}

#[derive(Enum, Clone, Copy, PartialEq)]
enum StepKind {
    Prompt,
    Prose,
    Tool,
    Compaction,
}

impl Step {
    /// It names its agent, unless the step `before` was that one's too.
    pub(super) fn view(self, before: Option<&Self>) -> AnyView {
        let Self { kind, agent, html, tool, created_at, .. } = self;
        let takes_over = before.is_none_or(|before| before.agent != agent);
        let speaker = takes_over.then(|| view! { <p class="speaker"><b>{agent.name}</b> <Ago time=created_at /></p> });
        let html = html.unwrap_or_default();
        let body = match (kind, tool) {
            (_, Some(tool)) => tool.view(),
            (StepKind::Prompt, _) => {
                view! { <details class="prompt"><summary>"Was given instructions"</summary> <Prose html /></details> }
                    .into_any()
            }
            (StepKind::Compaction, _) => {
                view! { <p class="compaction">"Earlier steps were shortened to fit the model's context"</p> }.into_any()
            }
            _ => view! { <Prose html /> }.into_any(),
        };
        (speaker, body).into_any()
    }
}

impl ToolUse {
    fn view(self) -> AnyView {
        let label = match self.label.strip_prefix("Ran ") {
            Some(command) => view! { "Ran " <code>{command.to_owned()}</code> }.into_any(),
            None => self.label.into_any(),
        };
        view! {
            <details class="tool">
                <summary>
                    <span class="doing">{label}</span>
                    {self.failed.then(|| view! { <span class="failed">"failed"</span> })}
                </summary>
                <Output text=as_on_a_terminal(&self.output) />
            </details>
        }
        .into_any()
    }
}

/// Without the codes for colours, and with only the last state of a line that was redrawn, such as a progress bar.
fn as_on_a_terminal(output: &str) -> String {
    let mut shown = String::new();
    for line in output.lines() {
        let mut parts = line.rsplit('\r').find(|state| !state.is_empty()).unwrap_or_default().split("\x1b[");
        shown.extend(parts.next());
        // A code ends at its first letter.
        shown.extend(parts.filter_map(|part| Some(part.split_once(|end: char| end.is_ascii_alphabetic())?.1)));
        shown.push('\n');
    }
    shown
}
